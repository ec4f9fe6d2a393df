//! Compiles C to parallel Boolean circuits. Internal to hushgrid: no stable interface.
//!
//! The stages are `preprocess`, `source` (parsing), `check` (types), `trace` (one run on unknown
//! inputs, into `words`) and `lower` (loops into lanes, trees and wavefronts; operations into gates).
//!
//! ```
//! use hushgrid_compiler::{Options, compile};
//!
//! let source = "int mpc_main(int INPUT_A, int INPUT_B) { return INPUT_A + INPUT_B; }";
//! let compiled = compile("sum.c".as_ref(), source.as_bytes(), &Options::default())?;
//! assert_eq!(compiled.program().circuit().and_gates(), 31);
//! # Ok::<(), hushgrid_compiler::Error>(())
//! ```
#![forbid(unsafe_code)]

mod check;
mod compiled;
mod error;
mod explain;
mod file;
mod gates;
mod library;
mod limits;
mod lower;
mod preprocess;
mod shape;
mod source;
mod trace;
mod tree;
mod types;
mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub use compiled::Compiled;
pub use error::{Error, Result};
pub use shape::whole_number;
use source::Source;

/// What loops may become. The outputs are the same for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loops {
    /// Lanes, trees and wavefronts where they are proved right, and else rolled.
    #[default]
    Parallel,
    /// Rolled: one iteration after another.
    Sequential,
    /// Written out as flat gates.
    Unrolled,
}

/// How to compile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The entry function, if not `mpc_main`, `main` or the only one with inputs.
    pub entry: Option<String>,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Folders to search for included files.
    pub includes: Vec<PathBuf>,
    /// The most iterations of a loop, or levels of a recursion, that a secret decides.
    pub unwind: Option<usize>,
    /// What loops may become.
    pub loops: Loops,
    /// Traces calls and loops once wherever it can, as it otherwise does only in large programs.
    #[doc(hidden)]
    pub shares_all: bool,
    /// Counts the work, for tests.
    #[doc(hidden)]
    pub meter: Arc<Meter>,
}

/// The work of tracing in steps, to the nearest million, and the gates that were made.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Meter {
    pub steps: AtomicU64,
    pub gates: AtomicU64,
}

/// Compiles `source`. `path` names it in messages, and includes are looked for beside it.
pub fn compile(path: &Path, source: &[u8], options: &Options) -> Result<Compiled> {
    Ok(on_large_stack(|| build(path, source, options, false))?.0)
}

/// Like [`compile`], and also tells what became of each loop where the ANDs are, and how to need fewer.
pub fn explain(path: &Path, source: &[u8], options: &Options) -> Result<(Compiled, String)> {
    on_large_stack(|| build(path, source, options, true))
}

fn build(
    path: &Path,
    source: &[u8],
    options: &Options,
    explains: bool,
) -> Result<(Compiled, String)> {
    if source.len() > limits::SOURCE_BYTES {
        return Err(Error(format!(
            "{}: it is over {} MiB",
            path.display(),
            limits::SOURCE_BYTES >> 20
        )));
    }
    let text = hushgrid_circuit::text::decode(source);
    if text.trim().is_empty() {
        return Err(Error(format!("{}: it is empty", path.display())));
    }
    let source = Source::new(&preprocess::preprocess(path, &text, options)?);
    let located = |fault: Box<error::Fault>| source.error(&fault);
    let unit =
        source.parse().and_then(|parsed| check::check(&parsed, source.start)).map_err(located)?;
    let trace = trace::trace(&unit, options).map_err(located)?;
    let mut session = lower::Session::new(
        (options, &unit),
        &trace.routines,
        trace.verdicts,
        explains,
        trace.entry,
    );
    let lowered = session.lower(&trace.graph, &trace.results).map_err(located)?;
    let report = explains.then(|| session.verdicts.report(&source, &unit, &lowered.tally));
    Ok((Compiled::new(lowered.circuit, trace.inputs, trace.outputs)?, report.unwrap_or_default()))
}

/// The parser and the tracer recurse as deeply as the program nests. Untouched stack costs nothing.
fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Error(format!("cannot start the compiler: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
