//! Showing what the benchmarks measure.

pub mod plot;
mod printer;
pub mod sweep;

pub use hushgrid_bench::{Benchmark, Measurement, select};
pub use printer::Printer;
