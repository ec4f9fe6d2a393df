//! The benchmarks. Each runs on fresh random inputs, and fails on a wrong result.
//!
//! To add a family, write a module with a `Family`, and list it in `FAMILIES`. No library crate
//! uses this one.
#![forbid(unsafe_code)]

mod circuits;
mod curves;
mod files;
mod index;
mod kzg;
mod latency;
mod members;
mod on_matches;
mod psi;
mod queue;
mod route;
mod silent;
mod small_fields;
mod stopwatch;

pub use files::set_command;
use hushgrid_algebra::Engine;
use hushgrid_channel::{Error, Result};
pub use route::Route;

const FAMILIES: &[Family] = &[
    circuits::FAMILY,
    circuits::compiled::FAMILY,
    silent::FAMILY,
    psi::FAMILY,
    on_matches::FAMILY,
    index::FAMILY,
    queue::FAMILY,
    members::FAMILY,
    kzg::FAMILY,
    files::FAMILY,
    latency::FAMILY,
    small_fields::FAMILY,
    curves::FAMILY,
];

/// Benchmarks that one piece of code runs. Each is named `OPERATION/VARIANT`.
struct Family {
    /// The benchmarks that run when none is named.
    usual: fn() -> Vec<&'static str>,
    /// Whether a name is the family's to run or to refuse. The first family to claim it gets it.
    claims: fn(&str) -> bool,
    /// Runs one, on a number of rows if that is given. A wrong result must be an error.
    run: Run,
}

type Figures = Result<Vec<Measurement>>;

enum Run {
    Alone(fn(&Engine, &str, Option<usize>) -> Figures),
    TwoParties(fn(&Engine, &str, Option<usize>, &Route) -> Figures),
}

/// One figure, as a rule the median of five runs.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// `OPERATION/VARIANT`, with a suffix for a figure beside the main one.
    pub name: String,
    /// `cpu` or `cuda:N`.
    pub device: String,
    /// `resident`, `host`, `online`, `file`, or the speed of a slower link.
    pub scope: String,
    /// The rate, time or size.
    pub value: f64,
    /// What `value` counts.
    pub unit: &'static str,
    /// The size of the batch.
    pub rows: usize,
    /// The time of one batch.
    pub seconds: f64,
    /// What a reader must know, so as not to take the figure for more than it is.
    pub note: Option<String>,
}

/// One benchmark.
pub struct Benchmark {
    /// `OPERATION/VARIANT`.
    pub name: String,
    family: &'static Family,
}

impl Benchmark {
    /// Runs it on so many rows, or by default on enough to fill the device.
    pub fn run(&self, engine: &Engine, rows: Option<usize>) -> Result<Vec<Measurement>> {
        self.run_over(&Route::default(), engine, rows)
    }

    /// Like [`run`](Self::run), with a route between its two parties.
    pub fn run_over(&self, route: &Route, engine: &Engine, rows: Option<usize>) -> Figures {
        match self.family.run {
            Run::TwoParties(run) => run(engine, &self.name, rows, route),
            Run::Alone(run) if route.is_loopback() => run(engine, &self.name, rows),
            Run::Alone(_) => {
                Err(bad_input(format!("{} has one party, so --link does not apply", self.name)))
            }
        }
    }

    /// Whether it runs two parties.
    pub fn has_link(&self) -> bool {
        matches!(self.family.run, Run::TwoParties(_))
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
                Error::Input(format!("there is no benchmark {name:?}; see `hushgrid bench --list`"))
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

fn wrong_result(what: impl Into<String>) -> Error {
    hushgrid_algebra::Error::WrongResult(what.into()).into()
}

fn bad_input(problem: impl ToString) -> Error {
    Error::Input(problem.to_string())
}
