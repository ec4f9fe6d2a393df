//! Fields, curves and signatures, which the algebra crate measures itself.

use super::{Family, Measurement};
use crate::outcome::Result;
use hushgrid_algebra::{Engine, bench};

/// It claims any `OPERATION/CURVE`, and explains those that it lacks, so it is listed last.
pub const FAMILY: Family = Family { usual: bench::names, claims: |name| name.contains('/'), run };

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    let convert = |found: bench::Measurement| Measurement {
        name: found.name,
        device: found.device,
        scope: found.scope,
        value: found.value,
        unit: found.unit,
        rows: found.rows,
        seconds: found.seconds,
    };
    Ok(bench::run(engine, name, rows)?.into_iter().map(convert).collect())
}
