//! One batch on several devices at once.

use std::thread;

use crate::cpu::ROW_GROUP;
use crate::outcome::Chunk;
use crate::{Cpu, Error, Gpu, Job, Outcome, Result};

/// An executor of either kind.
#[derive(Clone, Copy, Debug)]
pub enum Worker<'a> {
    /// CPU cores, which may emulate a GPU.
    Cpu(&'a Cpu),
    /// A GPU.
    Gpu(&'a Gpu),
}

impl Worker<'_> {
    fn fill(self, job: &Job, chunk: Chunk) -> Result<()> {
        match self {
            Self::Cpu(cpu) => {
                job.validate(cpu.id).and_then(|()| cpu.execute(job, chunk, ROW_GROUP))
            }
            Self::Gpu(gpu) => gpu.fill(job, chunk),
        }
    }
}

/// Gives each worker an equal run of the rows, which keep their numbers. Each worker has its own
/// copy of the whole job, since tables belong to one device. If any fails, the batch does.
pub fn spread(shares: &[(Worker, Job)]) -> Result<Outcome> {
    let shape = |job: &Job| (job.rows(), Vec::from_iter(job.output_widths()));
    let first = shares.first().map(|(_, job)| job);
    let first = first
        .filter(|first| shares.iter().all(|(_, job)| shape(job) == shape(first)))
        .ok_or_else(|| Error::InvalidJob("workers must share jobs of one shape".into()))?;
    let mut outcome = Outcome::zeroed(first.rows(), first.output_widths())?;
    let (mut left, rows) = (outcome.as_chunk(), first.rows().div_ceil(shares.len()));
    let done = thread::scope(|scope| {
        let start = |(worker, job): &'_ (_, _)| {
            let (chunk, worker, job): (_, Worker, Job) =
                (left.take_front(rows)?, *worker, Job::clone(job));
            Some(thread::Builder::new().spawn_scoped(scope, move || worker.fill(&job, chunk)))
        };
        let threads: Vec<_> = shares.iter().filter_map(start).collect();
        threads.into_iter().try_for_each(|thread| {
            let thread = thread.map_err(|error| Error::Threads(error.to_string()))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    });
    match done {
        Ok(()) => Ok(outcome),
        Err(error) => {
            outcome.discard(first.secret);
            Err(error)
        }
    }
}
