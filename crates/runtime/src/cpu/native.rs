//! Host code, run directly on the caller's inputs and the job's outputs.

use super::Mode;
use crate::column::Shape;
use crate::job::Role;
use crate::memory::AlignedBytes;
use crate::outcome::Chunk;
use crate::{Cells, Code, Column, Entry, Error, Job, Kernel, Result};

pub(super) const MODE: Mode = Mode { chunks_per_thread: 8, entry, run_chunk };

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
            Role::Scratch { width } => {
                let mut bytes = AlignedBytes::new(rows.len() * width, job.secret)?;
                let cells = Cells::fixed(bytes.as_mut_ptr(), width, width);
                scratch.push(bytes);
                cells
            }
        });
    }
    for (stage, entry) in job.stages.iter().zip(entries) {
        let batch = stage.batch(&columns, chunk.status.as_mut_ptr(), &rows);
        // SAFETY: the job is valid, so the batch describes live memory, and this thread alone has
        // the chunk's status, outputs and scratch. `Kernel::new` vouches for the code.
        unsafe { entry(&batch) };
    }
    chunk.zero_failed_rows();
    Ok(())
}
