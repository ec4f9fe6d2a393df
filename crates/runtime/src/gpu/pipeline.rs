//! Worker threads that feed a job's chunks through lanes.
//!
//! Each worker packs, copies, launches and unpacks one chunk after another. The overlap of copies
//! with kernels comes from having several workers.

use std::ops::Range;
use std::sync::OnceLock;
use std::thread;

use parking_lot::Mutex;

use super::lane::LanePool;
use super::module::Launcher;
use super::plan::Plan;
use crate::cpu::available_threads;
use crate::layout::Layout;
use crate::outcome::Chunk;
use crate::{Error, Job, Result};

struct Failure {
    error: Error,
    rows: Range<usize>,
}

pub(super) struct Pipeline<'a> {
    pub pool: &'a LanePool,
    pub job: &'a Job<'a>,
    pub launchers: &'a [Launcher],
}

impl Pipeline<'_> {
    /// Fills in `whole`. If memory runs out, other jobs may be holding it, so this one waits for them.
    pub(super) fn run(&self, mut whole: Chunk) -> Result<()> {
        static CORES: OnceLock<usize> = OnceLock::new();
        let plan = Plan::new(self.job, whole.rows(), *CORES.get_or_init(available_threads));
        let plan = if plan.is_large { plan.within(self.pool.room()?) } else { plan };
        match self.pool.among_others(|| self.attempt(plan, whole.reborrow())) {
            None => Ok(()),
            Some(Failure { error: Error::GpuMemory(_), .. }) => {
                self.pool.alone(|| self.shrinking(plan, whole))
            }
            Some(failure) => Err(failure.error),
        }
    }

    /// Starts again with smaller chunks whenever memory runs out.
    fn shrinking(&self, mut plan: Plan, mut whole: Chunk) -> Result<()> {
        while let Some(Failure { error, rows }) = self.attempt(plan, whole.reborrow()) {
            let Error::GpuMemory(what) = error else { return Err(error) };
            let bytes = Layout::new(self.job, rows.clone()).end;
            self.pool.clear();
            plan = plan.reduced(rows.len(), bytes).ok_or_else(|| {
                Error::GpuMemory(format!("{what}, with row {} alone in its chunk", rows.start + 1))
            })?;
            tracing::debug!(?plan, "out of GPU memory; retrying");
        }
        Ok(())
    }

    fn attempt(&self, plan: Plan, whole: Chunk) -> Option<Failure> {
        let left = Mutex::new(whole);
        let failure = OnceLock::new();
        let next = || {
            let mut left = left.lock();
            let rows = plan.next_rows(self.job, left.rows());
            left.take_front(rows).filter(|_| failure.get().is_none())
        };
        let work = || {
            if let Err(first) = self.work(next) {
                failure.get_or_init(|| first);
            }
        };
        self.pool.sharing(plan.lanes, |lanes| {
            thread::scope(|scope| {
                for _ in 1..lanes {
                    // The other workers take over the share of one that does not start.
                    if let Err(error) = thread::Builder::new().spawn_scoped(scope, work) {
                        tracing::debug!(%error, "a GPU worker did not start");
                    }
                }
                work();
            });
        });
        failure.into_inner()
    }

    fn work<'c>(&self, next: impl Fn() -> Option<Chunk<'c>>) -> std::result::Result<(), Failure> {
        let Some(first) = next() else { return Ok(()) };
        let (rows, is_only) = (first.rows(), first.rows().len() == self.job.rows());
        let failed = |error| Failure { error, rows: rows.clone() };
        let mut lane = self.pool.take().map_err(failed)?;
        for mut chunk in [first].into_iter().chain(std::iter::from_fn(next)) {
            let layout = Layout::new(self.job, chunk.rows());
            self.job
                .interrupt
                .check()
                .and_then(|()| {
                    lane.run(self.pool, self.job, self.launchers, &layout, &mut chunk, is_only)
                })
                .map_err(|error| Failure { error, rows: chunk.rows() })?;
        }
        lane.wipe().map_err(failed)?;
        self.pool.put_back(lane);
        Ok(())
    }
}
