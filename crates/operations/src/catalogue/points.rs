//! Arithmetic on points, and key agreement.

use hushgrid_algebra::card::Work;
use hushgrid_algebra::{Curve, Result};

use super::RESULT;
use crate::declaration::{Declaration, Flag, Rule, Subject, Value};
use crate::settings::Settings;
use crate::{Operation, Role, Spelling};

pub(super) const POINT: Role = Role::key("point", Spelling::Bytes);
pub(super) const TERMS: [Role; 2] =
    [Role::new("p", Spelling::Bytes), Role::new("q", Spelling::Bytes)];

pub(super) const ECDH: Declaration = Declaration::new(
    "ecdh",
    ecdh,
    "Agree on secrets: reads `secret` and `public`, writes `shared`\n\n\
     A private --key stands for `secret`, and a public one for `public`.",
)
.on(Subject::CurveOrKey);

fn ecdh(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let (work, on) = (Work::Ecdh(curve.clone()), curve.clone());
    Ok(Operation::of(&[Role::SECRET, Role::PUBLIC], &["shared"], move |engine, c| {
        engine.ecdh(&on, c[0], c[1])
    })
    .unwrapping_keys(&curve)
    .or_on_card(work)
    .giving_secrets())
}

pub(super) const MUL: Declaration = Declaration::new(
    "mul",
    mul,
    "Multiply points: reads `scalar`, and `point` unless it is the generator, writes `result`",
)
.on(Subject::AnyCurve)
.with(&[&[
    Flag::new(
        "scalar",
        Value::Cell("scalar"),
        "One scalar for all rows; other users of the machine can see a command's arguments",
    ),
    Flag::new("point", Value::Cell("point"), "One point for all rows"),
    Flag::new(
        "vartime",
        Value::Mode,
        "Treat --scalar as public: faster, but the time taken depends on it",
    )
    .ruled(Rule::Needs("scalar")),
]]);

fn mul(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    if settings.has("vartime-scalar") {
        let scalar = settings.hex("vartime-scalar")?;
        return Ok(Operation::of(&[POINT], RESULT, move |engine, c| {
            engine.mul_vartime(&curve, &scalar, c[0])
        }));
    }
    let (work, of_generator) = (Work::Mul(curve.clone()), times_generator(curve.clone()));
    Ok(Operation::of(&[Role::scalar(&curve), POINT], RESULT, move |engine, c| {
        engine.mul(&curve, c[0], c[1])
    })
    .or_on_card(work)
    .or_without_last(of_generator))
}

pub(super) const MUL_GENERATOR: Declaration = Declaration {
    name: "mul-generator",
    help: None,
    flags: &[],
    make: |settings| settings.curve().map(times_generator),
    ..MUL
};

fn times_generator(curve: Curve) -> Operation {
    let work = Work::MulGenerator(curve.clone());
    Operation::of(&[Role::scalar(&curve)], RESULT, move |engine, c| {
        engine.mul_generator(&curve, c[0])
    })
    .or_on_card(work)
}

pub(super) const ADD: Declaration =
    Declaration::new("add", add, "Add points: reads `p` and `q`, writes `result`")
        .on(Subject::AnyCurve);

fn add(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let work = Work::Add(curve.clone());
    Ok(Operation::of(&TERMS, RESULT, move |engine, c| engine.add(&curve, c[0], c[1]))
        .or_on_card(work))
}

pub(super) const HASH_TO_CURVE: Declaration = Declaration::new(
    "hash-to-curve",
    hash_to_curve,
    "Hash to points by RFC 9380: reads `message` or `message_hex`, writes `result`",
)
.with(&[&[TAG.ruled(Rule::Required)]]);

const TAG: Flag =
    Flag::new("dst", Value::Tag, "The domain separation tag, which names your protocol");

fn hash_to_curve(settings: &mut Settings) -> Result<Operation> {
    let (curve, tag) = (settings.curve()?, settings.bytes("dst")?.unwrap_or_default());
    let work = Work::HashToCurve(curve.clone(), tag.clone());
    Ok(Operation::of(&[Role::MESSAGE], RESULT, move |engine, c| {
        engine.hash_to_curve(&curve, &tag, c[0])
    })
    .or_on_card(work))
}
