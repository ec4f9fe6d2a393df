//! Arithmetic in a field.

use hushgrid_algebra::card::Work;
use hushgrid_algebra::{Field, Result};
use hushgrid_small_fields::Basis;

use super::{RESULT, small_fields};
use crate::declaration::{Declaration, Flag, Rule, Subject, Value};
use crate::settings::Settings;
use crate::{Operation, Role, Spelling, invalid};

pub(super) const A: &[Role] = &[Role::new("a", Spelling::Number)];
pub(super) const A_AND_B: &[Role] = &[A[0], Role::new("b", Spelling::Number)];

const OPERATIONS: Value = Value::Word(&[
    ("add", None),
    ("sub", None),
    ("mul", None),
    ("sqr", None),
    ("inv", None),
    ("pow", Some("With --modulus")),
    ("sqrt", Some("With --modulus")),
    ("cube", Some("With --ternary")),
    ("to-reordered", Some("With --binary: from the normal basis to the reordered one")),
    ("to-normal", Some("With --binary: from the reordered basis to the normal one")),
]);
const DEGREE: Value = Value::Number("M", 0, u32::MAX);

pub(super) const FIELD: Declaration = Declaration::new(
    "field",
    field,
    "Compute in a field: reads `a`, and `b` for add, sub, mul and pow, writes `result`",
)
.on(Subject::Field)
.with(&[&[
    Flag::new("operation", OPERATIONS, "").ruled(Rule::Required),
    Flag::new("modulus", Value::Hex(Spelling::Number), "An odd prime of 112 to 521 bits")
        .ruled(Rule::OneOf("field")),
    Flag::new(
        "binary",
        DEGREE,
        "GF(2^M) in a type-II optimal normal basis, as for M = 173, 233, 281, 410 or 575",
    )
    .ruled(Rule::OneOf("field")),
    Flag::new("ternary", DEGREE, "GF(3^M), for M = 97, 193 or 509").ruled(Rule::OneOf("field")),
    Flag::parsed::<Basis>(
        "basis",
        "NAME",
        "The basis of --binary's operands and results: normal (the default) or reordered",
    )
    .ruled(Rule::Excludes(&["modulus", "ternary"])),
    Flag::new("constant", Value::Cell("b"), "One b for all rows"),
]]);

fn field(settings: &mut Settings) -> Result<Operation> {
    let name: String = settings.value("operation")?;
    if settings.has("binary") {
        return small_fields::binary(&name, settings);
    } else if settings.has("ternary") {
        return small_fields::ternary(&name, settings);
    }
    let field = Field::new(&settings.number("modulus")?)?;
    if let Ok(operation) = name.parse() {
        let work = Work::Field(field.clone(), operation);
        Ok(Operation::of(A_AND_B, RESULT, move |engine, c| {
            engine.field(&field, operation, c[0], c[1])
        })
        .or_on_card(work))
    } else if let Ok(operation) = name.parse() {
        let work = Work::FieldUnary(field.clone(), operation);
        Ok(Operation::of(A, RESULT, move |engine, c| engine.field_unary(&field, operation, c[0]))
            .or_on_card(work))
    } else {
        invalid(format!("a prime field has add, sub, mul, pow, sqr, inv and sqrt, not {name:?}"))
    }
}
