//! The executor for CPU cores.

#[cfg(feature = "emulation")]
mod emulation;
mod native;

use std::num::NonZero;
use std::sync::Arc;
use std::{iter, thread};

use rayon::prelude::*;

use crate::memory::AlignedBytes;
use crate::outcome::Chunk;
use crate::table::{ExecutorId, Storage};
use crate::{Entry, Error, Job, Kernel, Outcome, Result, Table};

/// Kernels keep window tables and batches of field elements on the stack.
const STACK_BYTES: usize = 16 << 20;
const MAX_THREADS: usize = 4096;
/// Kernels share inversions and vector lanes among this many rows.
pub(crate) const ROW_GROUP: usize = 32;
/// Keeps a chunk's columns in cache from one stage to the next.
const MAX_CHUNK_ROWS: usize = 2048;
/// The same for the rooms of a chunk's groups, unless one group takes more.
const MAX_ROOM_BYTES: usize = 4 << 20;

/// How one kind of code runs on a CPU thread.
#[derive(Debug)]
struct Mode {
    /// More chunks even out the threads' loads; fewer let kernels share more work.
    chunks_per_thread: usize,
    entry: fn(&Kernel) -> Result<Entry>,
    run_chunk: fn(&Job, &[Entry], Chunk) -> Result<()>,
}

/// Runs jobs on its own pool of threads.
#[derive(Debug)]
pub struct Cpu {
    pub(crate) id: ExecutorId,
    pool: rayon::ThreadPool,
    mode: Mode,
}

pub(crate) fn available_threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

impl Cpu {
    /// An executor for host code, with one thread a core unless told otherwise.
    pub fn new(threads: Option<usize>) -> Result<Self> {
        Self::with_mode(threads, native::MODE)
    }

    /// An executor for device code, which it compiles for the host with `c++` and `HG_EMULATED`.
    #[cfg(feature = "emulation")]
    pub fn emulating_gpu(threads: Option<usize>) -> Result<Self> {
        Self::with_mode(threads, emulation::MODE)
    }

    fn with_mode(threads: Option<usize>, mode: Mode) -> Result<Self> {
        let threads = threads.unwrap_or_else(available_threads);
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::InvalidSetting(format!(
                "the number of threads must be from 1 to {MAX_THREADS}, not {threads}"
            )));
        }
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .thread_name(|index| format!("hushgrid-{index}"))
            .build()
            .map_err(|error| Error::Threads(error.to_string()))?;
        Ok(Self { id: ExecutorId::new(), pool, mode })
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Calls `work` in the pool, so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Runs a job.
    pub fn run(&self, job: &Job) -> Result<Outcome> {
        job.validate(self.id)?;
        let mut outcome = Outcome::zeroed(job.rows(), job.output_widths())?;
        match self.execute(job, outcome.as_chunk(), ROW_GROUP) {
            Ok(()) => Ok(outcome),
            Err(error) => {
                outcome.discard(job.secret);
                Err(error)
            }
        }
    }

    /// Runs a job and keeps its first output. Every row must succeed.
    pub fn table(&self, job: &Job) -> Result<Arc<Table>> {
        job.validate(self.id)?;
        let mut table = AlignedBytes::new(job.table_bytes()?, job.secret)?;
        let mut rest = Outcome::zeroed(job.rows(), job.output_widths().skip(1))?;
        let mut whole = rest.as_chunk();
        whole.outputs.insert(0, &mut table);
        // A table often has a few slow rows, which would make one chunk of a whole group.
        let result = self.execute(job, whole, 1).and_then(|()| rest.check_table_rows());
        rest.discard(job.secret);
        result?;
        Ok(Arc::new(Table { owner: self.id, storage: Storage::Host(table) }))
    }

    pub(crate) fn execute(&self, job: &Job, mut whole: Chunk, row_group: usize) -> Result<()> {
        let entries = job.stages.iter().map(|stage| (self.mode.entry)(&stage.kernel));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        let share = job.rows().div_ceil(self.threads() * self.mode.chunks_per_thread);
        let rows = share.next_multiple_of(row_group).min(MAX_CHUNK_ROWS);
        let most_groups = MAX_ROOM_BYTES.checked_div(job.room_bytes()).unwrap_or(usize::MAX);
        let rows = job.groups(rows).min(most_groups.max(1)) * job.group_rows;
        let chunks: Vec<_> = iter::from_fn(|| whole.take_front(rows)).collect();
        self.install(|| {
            let chunks = chunks.into_par_iter().with_max_len(1);
            chunks.try_for_each(|chunk| {
                job.interrupt.check()?;
                (self.mode.run_chunk)(job, &entries, chunk)
            })
        })
    }
}
