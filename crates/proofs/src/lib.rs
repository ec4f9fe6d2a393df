//! KZG commitments and Groth16 verification, with a verdict for each row. Internal to hushgrid: no
//! stable interface. The tests are those of `hushgrid-operations`.
#![forbid(unsafe_code)]

pub mod groth16;
pub mod kzg;

use std::sync::OnceLock;

use hushgrid_algebra::prepared::moduli;
use hushgrid_algebra::{Column, Curve, Engine, Error, Group, Result, Rows, Status};

/// A curve's two groups, whose points are written uncompressed, as they are read back faster.
fn groups(curve: &Curve) -> Result<[Curve; 2]> {
    Ok([curve.group(Group::G1)?.uncompressed(), curve.group(Group::G2)?.uncompressed()])
}

/// The result of a batch of one row, or what is wrong with the part of a file that it came from.
fn only(rows: Rows, file: &str, part: &str) -> Result<Vec<u8>> {
    rows.get(0).map(Vec::from).ok_or_else(|| refuse(file, format!("{part}: {}", rows.status(0))))
}

fn refuse(file: &str, cause: impl std::fmt::Display) -> Error {
    Error::InvalidArgument(format!("{file}: {cause}"))
}

/// The opposite of a point, which is validated on the way.
fn negated(engine: &Engine, group: &Curve, point: &[u8]) -> Result<Rows> {
    let minus_one = (moduli(group)[1] - 1u8).to_bytes_be();
    engine.mul(group, Column::repeated(&minus_one), Column::repeated(point))
}

/// Whether each row's product of pairings has the value that it should.
fn compare(products: &Rows, expected: &[u8]) -> Rows {
    Rows::of_verdicts((0..products.len()).map(|row| match products.get(row) {
        Some(value) if value != expected => Status::ProofMismatch,
        _ => products.status(row),
    }))
}

/// Gives each row the status of the first of these steps in which it failed.
fn after(steps: &[&Rows], mut last: Rows) -> Rows {
    steps.iter().rev().for_each(|step| last.take_failures(step));
    last
}

/// A file's points are validated at its first use, as that takes an engine.
fn loaded<T>(place: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    match place.get() {
        Some(value) => Ok(value),
        None => load().map(|value| place.get_or_init(|| value)),
    }
}
