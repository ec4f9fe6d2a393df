//! Sums of products of scalars and points.

use std::iter::repeat_n;

use hushgrid_algebra::{Column, ColumnBuf, Curve, Engine, Error, Result, Rows, count_rows};

use super::RESULT;
use crate::declaration::{Declaration, Flag, Rule, Shape, Value};
use crate::settings::Settings;
use crate::{Operation, Role, Spelling};

const POINT: Role = Role::new("point", Spelling::Bytes);

pub(super) const MSM: Declaration = Declaration::new(
    "msm",
    msm,
    "Multi-scalar multiplication: print the sum of each `scalar` times its `point`\n\n\
     The time taken depends on the scalars, so they should be public.",
)
.shaped(Shape::Total)
.with(&[&[
    Flag::new("points", Value::Points(POINT), "Take `point` from this table, row for row"),
    Flag::new(
        "each",
        Value::Mode,
        "Write one sum for each row, whose cells hold several scalars and points concatenated",
    )
    .ruled(Rule::Excludes(&["points"])),
]]);

fn msm(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let scalar = Role::new("scalar", Role::scalar(&curve).spelling);
    Ok(match settings.points.take() {
        Some(points) => {
            Operation::of(&[scalar], RESULT, move |engine, c| engine.msm(&points, c[0]))
        }
        None => Operation::of(&[scalar, POINT], RESULT, move |engine, c| {
            total(engine, &curve, c[0], c[1])
        }),
    })
}

/// One row, or an error that names a bad one.
fn total(engine: &Engine, curve: &Curve, scalars: Column, points: Column) -> Result<Rows> {
    let rows = count_rows(&[scalars, points])?;
    let copies =
        points.rows().is_none().then(|| ColumnBuf::from_iter(repeat_n(points.get(0), rows)));
    let points = engine.points(curve, copies.as_ref().map_or(points, ColumnBuf::column))?;
    let sum = engine.msm(&points, scalars)?;
    if sum.all_ok() {
        return Ok(sum);
    }
    let is_odd = |&row: &usize| !(1..=curve.secret_bytes()).contains(&scalars.get(row).len());
    let suspects = Vec::from_iter((0..rows).filter(is_odd));
    let cells = ColumnBuf::from_iter(suspects.iter().map(|&row| scalars.get(row)));
    let products = engine.mul_generator(curve, &cells)?;
    match (0..products.len()).find(|&index| !products.status(index).is_ok()) {
        Some(index) => Err(Error::BadRow { row: suspects[index], status: products.status(index) }),
        None => Ok(sum),
    }
}

pub(super) const MSM_EACH: Declaration = Declaration {
    name: "msm-each",
    help: None,
    shape: Shape::ByRow,
    flags: &[],
    make: msm_each,
    ..MSM
};

fn msm_each(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let inputs = ["scalar", "point"].map(|name| Role::new(name, Spelling::AnyBytes));
    Ok(Operation::of(&inputs, RESULT, move |engine, c| engine.msm_each(&curve, c[0], c[1])))
}
