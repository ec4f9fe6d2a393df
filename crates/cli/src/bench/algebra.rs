//! Fields, curves and signatures, which the algebra crate measures itself.

use super::{Family, Measurement};
use crate::outcome::Result;
use hushgrid_algebra::{Engine, bench};

/// It claims any `OPERATION/CURVE`, and explains those that it lacks, so it is listed last.
pub const FAMILY: Family = Family { usual: bench::names, claims: |name| name.contains('/'), run };

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    Ok(bench::run(engine, name, rows)?.into_iter().map(Measurement::from).collect())
}

impl From<bench::Measurement> for Measurement {
    fn from(found: bench::Measurement) -> Self {
        let bench::Measurement { name, device, scope, value, unit, rows, seconds, .. } = found;
        Self { name, device, scope, value, unit, rows, seconds }
    }
}
