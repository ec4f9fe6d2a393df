//! Timing a batch operation in each scope.

use std::time::Instant;

use hushgrid_algebra::prepared::{self, Prepared};
use hushgrid_algebra::{Engine, Rows};

use crate::{Measurement, Result, wrong_result};

const RUNS: usize = 5;

/// The 256-bit field products in a default batch: tens of milliseconds on either device.
const GPU_WORK: f64 = 5e9;
const CPU_WORK_PER_THREAD: f64 = 1.2e7;
const MAX_DEFAULT_ROWS: usize = 1 << 22;

pub(crate) struct Stopwatch<'a> {
    pub engine: &'a Engine,
    name: &'a str,
    rows: Option<usize>,
    /// How many operations a row counts for.
    pub operations_per_row: usize,
    /// Whether a GPU is timed from host memory too.
    pub times_copies: bool,
    /// Whether figures are the seconds of a batch, and not a rate.
    pub counts_seconds: bool,
    pub note: Option<String>,
    pub measurements: Vec<Measurement>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(engine: &'a Engine, name: &'a str, rows: Option<usize>) -> Self {
        let (operations_per_row, times_copies) = (1, true);
        Self {
            engine,
            name,
            rows,
            operations_per_row,
            times_copies,
            counts_seconds: false,
            note: None,
            measurements: vec![],
        }
    }

    /// The size of the batch, when a row costs so many field products.
    pub fn rows(&self, cost: f64) -> usize {
        let threads = self.engine.install(rayon::current_num_threads) as f64;
        let work = if self.engine.has_gpu() { GPU_WORK } else { CPU_WORK_PER_THREAD * threads };
        self.rows.unwrap_or(((work / cost) as usize).next_power_of_two().min(MAX_DEFAULT_ROWS))
    }

    /// The size of a batch that has a `usual` one.
    pub fn rows_or(&self, usual: usize) -> usize {
        self.rows.unwrap_or(usual)
    }

    pub fn require(&self, holds: bool) -> Result<()> {
        holds.then_some(()).ok_or_else(|| wrong_result(format!("{} failed its check", self.name)))
    }

    /// Builds the tables for a point that all rows share, and notes that the figure leaves them out.
    pub fn leave_out_tables(&mut self, operation: &Prepared) -> Result<()> {
        let start = Instant::now();
        operation.build_tables()?;
        let milliseconds = 1e3 * start.elapsed().as_secs_f64();
        self.note = Some(format!("leaves out {milliseconds:.1} ms for building tables"));
        Ok(())
    }

    /// Times an operation, and returns the results that every run gave.
    pub fn time(&mut self, operation: &Prepared) -> Result<Rows> {
        let mut results = operation.run()?;
        let rows = results[0].len();
        if let Some((again, times)) = operation.run_resident(1 + RUNS)? {
            self.require(again == results)?;
            let seconds = times[1..].iter().map(|time| time.as_secs_f64()).collect();
            self.record(operation.gpu(), "resident", rows, seconds);
        }
        // A chain of products in registers has no meaning at the host's scope on a GPU.
        if (self.times_copies && self.operations_per_row == 1) || operation.gpu().is_none() {
            let timed = |_| {
                let start = Instant::now();
                let again = operation.run()?;
                let seconds = start.elapsed().as_secs_f64();
                self.require(again == results).map(|()| seconds)
            };
            let seconds = (0..RUNS).map(timed).collect::<Result<_>>()?;
            self.record(operation.gpu(), "host", rows, seconds);
        }
        Ok(results.swap_remove(0))
    }

    /// Times whole calls by the clock, after one that warms up. Each must give `expected`.
    pub fn time_calls(
        &mut self,
        scope: &'static str,
        rows: usize,
        expected: &Rows,
        call: impl Fn() -> hushgrid_algebra::Result<Rows>,
    ) -> Result<()> {
        let timed = |_| {
            let start = Instant::now();
            let found = call()?;
            let seconds = start.elapsed().as_secs_f64();
            self.require(found == *expected).map(|()| seconds)
        };
        let seconds = (0..=RUNS).map(timed).collect::<Result<Vec<_>>>()?;
        self.record(prepared::gpu_of(self.engine), scope, rows, seconds[1..].to_vec());
        Ok(())
    }

    fn record(&mut self, gpu: Option<usize>, scope: &'static str, rows: usize, mut runs: Vec<f64>) {
        runs.sort_by(f64::total_cmp);
        let seconds = runs[RUNS / 2];
        let rate = (rows * self.operations_per_row) as f64 / seconds;
        self.measurements.push(Measurement {
            name: self.name.into(),
            device: gpu.map_or("cpu".into(), |ordinal| format!("cuda:{ordinal}")),
            scope: scope.into(),
            value: if self.counts_seconds { seconds } else { rate },
            unit: if self.counts_seconds { "s" } else { "ops/s" },
            rows,
            seconds,
            note: self.note.clone(),
        });
    }
}
