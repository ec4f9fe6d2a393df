//! Host code, run directly on the caller's inputs and the job's outputs.

use rayon::prelude::*;

use super::{Mode, ROW_GROUP};
use crate::column::Shape;
use crate::job::Role;
use crate::memory::AlignedBytes;
use crate::outcome::Chunk;
use crate::{Batch, Cells, Code, Column, Entry, Error, Job, Kernel, Result};

pub(super) const MODE: Mode = Mode { chunks_per_thread: 8, entry, run_chunk };

/// Groups with rooms this large may be too few for the threads, so idle ones help with their items.
const SHARED_FROM_BYTES: usize = 256 << 10;

struct Shared(Batch);

// SAFETY: kernels allow calls from several threads at once, each on items of its own.
unsafe impl Sync for Shared {}

/// The items that one thread takes at a time.
fn share_of(items: usize) -> usize {
    let threads = rayon::current_num_threads();
    let share = items.div_ceil(4 * threads).max(1);
    if items >= ROW_GROUP * threads { share.next_multiple_of(ROW_GROUP) } else { share }
}

fn entry(kernel: &Kernel) -> Result<Entry> {
    match kernel.code {
        Code::Host { entry, .. } => Ok(entry),
        Code::Device { .. } => Err(Error::InvalidJob("a CPU cannot run device code".into())),
    }
}

fn input_cells(column: Column) -> Cells {
    let data = column.data.as_ptr().cast_mut();
    match column.shape {
        Shape::Fixed { width, .. } => Cells::fixed(data, width, width),
        Shape::Variable { offsets } => Cells::variable(data, offsets.as_ptr()),
        Shape::Repeated => Cells::fixed(data, 0, column.data.len()),
    }
}

fn run_chunk(job: &Job, entries: &[Entry], mut chunk: Chunk) -> Result<()> {
    if !job.transfers.is_empty() {
        return Err(Error::InvalidJob("a CPU cannot reach a GPU's memory".into()));
    }
    let rows = chunk.rows();
    let mut scratch = Vec::new();
    let mut outputs_seen = 0;
    let mut columns = Vec::with_capacity(job.roles.len());
    for role in &job.roles {
        columns.push(match *role {
            Role::Input(column) => input_cells(column.slice(rows.clone())),
            Role::Output { width } => {
                outputs_seen += 1;
                Cells::fixed(chunk.outputs[outputs_seen - 1].as_mut_ptr(), width, width)
            }
            Role::Scratch { width } | Role::Room { width, .. } => {
                let mut bytes = AlignedBytes::new(job.working_bytes(role, rows.len()), job.secret)?;
                let cells = Cells::fixed(bytes.as_mut_ptr(), width, width);
                scratch.push(bytes);
                cells
            }
        });
    }
    let memory = (&columns[..], chunk.status.as_mut_ptr());
    for (stage, entry) in entries.iter().enumerate() {
        // SAFETY: the job is valid, so the batch describes live memory, and this call alone has the
        // chunk's status, outputs and scratch. `Kernel::new` vouches for the code.
        let run = |batch: &Shared| unsafe { entry(&batch.0) };
        let items = job.items(stage, rows.len());
        let share = match job.across[stage] {
            Some(_) if job.room_bytes() >= SHARED_FROM_BYTES => share_of(items.len()),
            _ => items.len(),
        };
        let batch = |first: usize| {
            Shared(job.batch(stage, memory, &rows, first..items.end.min(first + share)))
        };
        if share >= items.len() {
            run(&batch(0));
        } else {
            job.interrupt.check()?;
            Vec::from_iter(items.clone().step_by(share).map(batch)).par_iter().for_each(run);
        }
    }
    chunk.zero_failed_rows();
    Ok(())
}
