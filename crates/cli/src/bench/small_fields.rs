//! The η_T pairing and binary fields, which their crate measures itself.

use super::{Family, Measurement};
use crate::outcome::Result;
use hushgrid_algebra::Engine;
use hushgrid_small_fields::bench;

pub const FAMILY: Family = Family { usual: || bench::USUAL.to_vec(), claims: bench::claims, run };

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    Ok(bench::run(engine, name, rows)?.into_iter().map(Measurement::from).collect())
}
