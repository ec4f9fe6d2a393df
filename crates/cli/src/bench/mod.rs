//! The benchmarks. To add a family, write a module with a [`Family`], and list it in [`FAMILIES`].

mod algebra;
mod garble;
pub mod plot;
mod printer;
mod program;
mod psi;
mod queue;
mod records;
mod small_fields;
pub mod sweep;

pub use printer::Printer;

use crate::outcome::{Failure, Result};
use hushgrid_algebra::Engine;

const FAMILIES: &[Family] = &[
    garble::FAMILY,
    program::FAMILY,
    psi::FAMILY,
    queue::FAMILY,
    records::FAMILY,
    small_fields::FAMILY,
    algebra::FAMILY,
];

/// Benchmarks that one piece of code runs. Each is named `OPERATION/VARIANT`.
pub struct Family {
    /// The benchmarks that run when none is named.
    pub usual: fn() -> Vec<&'static str>,
    /// Whether a name is the family's to run or to refuse. The first family to claim it gets it.
    pub claims: fn(&str) -> bool,
    /// Runs one, on a number of rows if that is given. A wrong result must be an error.
    pub run: fn(&Engine, &str, Option<usize>) -> Result<Vec<Measurement>>,
}

pub struct Measurement {
    pub name: String,
    pub device: String,
    /// `resident`, `host` or `online`.
    pub scope: &'static str,
    pub value: f64,
    pub unit: &'static str,
    pub rows: usize,
    /// The time of one batch.
    pub seconds: f64,
}

pub struct Benchmark {
    pub name: String,
    family: &'static Family,
}

impl Benchmark {
    pub fn run(&self, engine: &Engine, rows: Option<usize>) -> Result<Vec<Measurement>> {
        (self.family.run)(engine, &self.name, rows)
    }
}

/// The benchmarks that these names stand for; no names stand for all the usual ones.
pub fn select(names: &[String]) -> Result<Vec<Benchmark>> {
    if names.is_empty() {
        return Ok(usual().collect());
    }
    let mut selected = Vec::new();
    for name in names {
        let before = selected.len();
        selected.extend(usual().filter(|usual| operation(&usual.name) == name));
        if selected.len() == before {
            let family = FAMILIES.iter().find(|family| (family.claims)(name)).ok_or_else(|| {
                Failure::input(format!(
                    "there is no benchmark {name:?}; see `hushgrid bench --list`"
                ))
            })?;
            selected.push(Benchmark { name: name.clone(), family });
        }
    }
    Ok(selected)
}

fn usual() -> impl Iterator<Item = Benchmark> {
    FAMILIES.iter().flat_map(|family| {
        (family.usual)().into_iter().map(move |name| Benchmark { name: name.to_owned(), family })
    })
}

fn operation(name: &str) -> &str {
    name.split_once('/').map_or(name, |(operation, _)| operation)
}
