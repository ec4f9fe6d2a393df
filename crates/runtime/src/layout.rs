//! Where a chunk's columns lie in one block of device memory.
//!
//! Inputs come first, then status and outputs, then scratch, so that a chunk takes one copy in, one
//! fill with zeros and one copy out. Rooms that need no zeros come last.
//! Emulation uses the same layout, which tests it without a GPU.

use std::ops::Range;

use crate::column::Shape;
use crate::job::{Role, Transfer};
use crate::memory::{ALIGNMENT, SLACK, copy_past_cache};
use crate::outcome::Chunk;
use crate::{Batch, Cells, Job};

/// Byte positions within the block.
pub(crate) struct Layout {
    rows: Range<usize>,
    /// Where each of the job's columns starts. A variable column starts with its offsets.
    columns: Vec<usize>,
    outputs: Vec<usize>,
    /// The end of the inputs, and the start of the status.
    pub inputs_end: usize,
    /// The end of the outputs, and the start of the scratch.
    pub results_end: usize,
    pub zeros_end: usize,
    pub end: usize,
}

fn padded(bytes: usize) -> usize {
    (bytes + SLACK).next_multiple_of(ALIGNMENT)
}

fn offsets_bytes(rows: usize) -> usize {
    padded((rows + 1) * size_of::<u64>())
}

impl Layout {
    pub(crate) fn new(job: &Job, rows: Range<usize>) -> Self {
        let mut columns = vec![0; job.roles.len()];
        let mut outputs = Vec::new();
        let mut end = 0;
        for (start, role) in columns.iter_mut().zip(&job.roles) {
            if let Role::Input(column) = role {
                *start = end;
                if column.width().is_none() {
                    end += offsets_bytes(rows.len());
                }
                end += padded(column.slice(rows.clone()).bytes().len());
            }
        }
        let inputs_end = end;
        end += padded(rows.len());
        for (start, role) in columns.iter_mut().zip(&job.roles) {
            if let Role::Output { width } = role {
                *start = end;
                outputs.push(end);
                end += padded(rows.len() * width);
            }
        }
        let results_end = end;
        let [zeros_end, end] = [true, false].map(|zeros| {
            for (start, role) in columns.iter_mut().zip(&job.roles) {
                let is_zeroed = match *role {
                    Role::Scratch { .. } => true,
                    Role::Room { zeroed, .. } => zeroed,
                    Role::Input(_) | Role::Output { .. } => continue,
                };
                if is_zeroed == zeros {
                    *start = end;
                    end += padded(job.working_bytes(role, rows.len()));
                }
            }
            end
        });
        Self { rows, columns, outputs, inputs_end, results_end, zeros_end, end }
    }

    /// Writes every byte of `block[..inputs_end]`, so nothing of an earlier job is left in it.
    pub(crate) fn pack_inputs(&self, job: &Job, block: &mut [u8]) {
        for (&start, role) in self.columns.iter().zip(&job.roles) {
            let Role::Input(column) = role else { continue };
            let column = column.slice(self.rows.clone());
            let mut rest = &mut block[start..];
            if let Shape::Variable { offsets } = column.shape {
                let region;
                (region, rest) = rest.split_at_mut(offsets_bytes(self.rows.len()));
                let (words, padding) = region.split_at_mut(size_of_val(offsets));
                for (word, offset) in words.as_chunks_mut().0.iter_mut().zip(offsets) {
                    *word = (offset - offsets[0]).to_ne_bytes();
                }
                padding.fill(0);
            }
            let bytes = column.bytes();
            copy_past_cache(&mut rest[..bytes.len()], bytes);
            rest[bytes.len()..padded(bytes.len())].fill(0);
        }
    }

    /// Each stage's argument, for a block at `base`, which may be a device address.
    pub(crate) fn batches(&self, job: &Job, base: *mut u8) -> Vec<Batch> {
        let locate = |(&start, role): (&usize, &Role)| {
            let start = base.wrapping_add(start);
            match *role {
                Role::Input(column) => match column.shape {
                    Shape::Fixed { width, .. } => Cells::fixed(start, width, width),
                    Shape::Repeated => Cells::fixed(start, 0, column.data.len()),
                    Shape::Variable { .. } => Cells::variable(
                        start.wrapping_add(offsets_bytes(self.rows.len())),
                        start.cast(),
                    ),
                },
                Role::Output { width } | Role::Scratch { width } | Role::Room { width, .. } => {
                    Cells::fixed(start, width, width)
                }
            }
        };
        let columns: Vec<_> = self.columns.iter().zip(&job.roles).map(locate).collect();
        let status = base.wrapping_add(self.inputs_end);
        let batch = |stage| {
            job.batch(stage, (&columns, status), &self.rows, job.items(stage, self.rows.len()))
        };
        (0..job.stages.len()).map(batch).collect()
    }

    /// The copies into the block, or out of it: the block's bytes, and the address of the others.
    pub(crate) fn transfers(&self, job: &Job, is_inward: bool) -> Vec<(Range<usize>, usize)> {
        let transfers = job.transfers.iter().filter(|transfer| transfer.is_inward == is_inward);
        let place = |transfer: &Transfer| {
            let (start, width) =
                (self.columns[transfer.column], job.roles[transfer.column].width()?);
            Some((
                start..start + self.rows.len() * width,
                transfer.address + self.rows.start * width,
            ))
        };
        transfers.filter_map(place).collect()
    }

    /// Copies status and outputs from `results`, the block's bytes from `inputs_end` on.
    pub(crate) fn unpack_results(&self, results: &[u8], chunk: &mut Chunk) {
        chunk.status.copy_from_slice(&results[..self.rows.len()]);
        for (output, start) in chunk.outputs.iter_mut().zip(&self.outputs) {
            copy_past_cache(output, &results[start - self.inputs_end..][..output.len()]);
        }
        chunk.zero_failed_rows();
    }
}
