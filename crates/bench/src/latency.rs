//! `verify-64/CURVE` and `pairing-64/CURVE`: the time of one small batch, from host memory to host
//! memory.

use crate::{Family, Figures, Measurement, curves};
use hushgrid_algebra::Engine;

const BATCH_ROWS: usize = 64;

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["verify-64/secp256k1", "pairing-64/bls12-381"],
    claims: |name| name.starts_with("verify-64/") || name.starts_with("pairing-64/"),
    run: crate::Run::Alone(run),
};

/// The name fixes the rows. On a GPU a second figure has the kernels alone.
fn run(engine: &Engine, name: &str, _rows: Option<usize>) -> Figures {
    let figures = curves::run(engine, &name.replacen("-64/", "/", 1), Some(BATCH_ROWS))?;
    let in_seconds = |figure: Measurement| {
        let suffix = if figure.scope == "host" { "" } else { ":kernels" };
        Measurement { name: format!("{name}{suffix}"), value: figure.seconds, unit: "s", ..figure }
    };
    Ok(figures.into_iter().rev().map(in_seconds).collect())
}
