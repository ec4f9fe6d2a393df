//! Timing a plan in each scope.

use std::time::Instant;

use super::Measurement;
use crate::engine::executor::Executor;
use crate::kernel::KernelId;
use crate::plan::Plan;
use crate::{Engine, Error, Result, Rows};

const RUNS: usize = 5;

/// The 256-bit field products in a default batch: tens of milliseconds on either device.
const GPU_WORK: f64 = 5e9;
const CPU_WORK_PER_THREAD: f64 = 1.2e7;
const MAX_DEFAULT_ROWS: usize = 1 << 22;

pub(crate) struct Stopwatch<'a> {
    pub engine: &'a Engine,
    gpu: Option<&'a Executor>,
    name: &'a str,
    rows: Option<usize>,
    /// How many operations a row counts for.
    pub operations_per_row: usize,
    /// Whether a GPU is timed from host memory too.
    pub times_copies: bool,
    pub measurements: Vec<Measurement>,
}

fn median(mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut seconds = (0..RUNS).map(|_| run()).collect::<Result<Vec<_>>>()?;
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[RUNS / 2])
}

impl<'a> Stopwatch<'a> {
    pub fn new(engine: &'a Engine, name: &'a str, rows: Option<usize>) -> Self {
        Self {
            engine,
            gpu: engine.usable_gpu(),
            name,
            rows,
            operations_per_row: 1,
            times_copies: true,
            measurements: vec![],
        }
    }

    /// The size of the batch, when this kernel does most of its work.
    pub fn rows(&self, kernel: &KernelId) -> usize {
        let threads = self.engine.threads.threads() as f64;
        let work = if self.gpu.is_some() { GPU_WORK } else { CPU_WORK_PER_THREAD * threads };
        self.rows
            .unwrap_or(((work / kernel.cost()) as usize).next_power_of_two().min(MAX_DEFAULT_ROWS))
    }

    pub fn require(&self, holds: bool) -> Result<()> {
        if holds {
            Ok(())
        } else {
            Err(Error::WrongResult(format!("{} failed its check", self.name)))
        }
    }

    fn record(&mut self, scope: &'static str, rows: usize, seconds: f64) {
        let ordinal = self.gpu.and_then(Executor::gpu).map(|gpu| gpu.ordinal());
        self.measurements.push(Measurement {
            name: self.name.into(),
            device: ordinal.map_or("cpu".into(), |ordinal| format!("cuda:{ordinal}")),
            scope,
            value: (rows * self.operations_per_row) as f64 / seconds,
            unit: "ops/s",
            rows,
            seconds,
        });
    }

    /// Times a plan, and returns the results that every run gave.
    pub fn time(&mut self, plan: &Plan) -> Result<Rows> {
        let executor = self.gpu.unwrap_or(&self.engine.cpu);
        executor.load(&plan.kernels())?;
        let mut results = executor.run(plan, plan.rows)?;
        if let Some(gpu) = executor.gpu() {
            let resident = gpu.upload(&executor.job(plan, plan.rows)?)?;
            resident.launch()?;
            let seconds = median(|| Ok(resident.launch()?.as_secs_f64()))?;
            self.require(plan.results(resident.download()?) == results)?;
            self.record("resident", plan.rows, seconds);
        }
        // A chain of products in registers has no meaning at the host's scope on a GPU.
        if (self.times_copies && self.operations_per_row == 1) || self.gpu.is_none() {
            let seconds = median(|| {
                let start = Instant::now();
                let again = executor.run(plan, plan.rows)?;
                let seconds = start.elapsed().as_secs_f64();
                self.require(again == results).map(|()| seconds)
            })?;
            self.record("host", plan.rows, seconds);
        }
        Ok(results.swap_remove(0))
    }
}
