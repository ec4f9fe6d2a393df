//! Cutting a table, or a count of rows, into batches of the size that the device likes.

use super::cells::{Batch, Extent, Room};
use super::decode::decode;
use super::input::Layout;
use super::pipeline::no_thread;
use crate::context::Context;
use crate::outcome::{Failure, Result};
use hushgrid::Engine;
use hushgrid_tables::{Chunk, Progress, Reader};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

/// Enough to fill a large GPU.
const GPU_BATCH_ROWS: usize = 1 << 18;
/// Enough to keep a thread busy, and few enough for progress to move.
const CPU_BATCH_ROWS_PER_THREAD: usize = 4096;
/// Long messages end a batch early, which bounds memory.
const BATCH_BYTES: usize = 64 << 20;

/// The size of a batch, when `rows_at_hand` could go into it.
fn batch_rows(engine: &Engine, rows_at_hand: u64) -> usize {
    let for_cpu =
        GPU_BATCH_ROWS.min(CPU_BATCH_ROWS_PER_THREAD * engine.install(rayon::current_num_threads));
    // Asking for the GPU starts its driver, which takes longer than a small job.
    if rows_at_hand >= for_cpu as u64 && engine.has_gpu() { GPU_BATCH_ROWS } else { for_cpu }
}

/// Batches without inputs: at least one, so that even no rows get a header.
pub fn counted_batches(engine: &Engine, count: u64) -> impl Iterator<Item = Result<Batch>> {
    let most = batch_rows(engine, count);
    (0..count.max(1)).step_by(most).map(move |first_row| {
        let rows = (count - first_row).min(most as u64) as usize;
        Ok(Batch::of_count(Extent {
            first_row,
            rows,
            rejected: Vec::new(),
            total_rows: Some(count),
        }))
    })
}

/// A table's batches: at least one, so that even no rows get a header.
pub struct TableBatches<'a> {
    context: &'a Context,
    layout: Layout,
    /// `None` marks the end, so that a reader that dies cannot pass for a shorter table.
    chunks: Receiver<(Result<Option<Chunk>>, Progress, Vec<String>)>,
    room: Room,
    rows: u64,
    ended: bool,
}

impl<'a> TableBatches<'a> {
    /// Starts reading on a thread of its own, so that parsing never waits for decoding.
    pub fn start(context: &'a Context, mut reader: Reader, layout: Layout) -> Result<Self> {
        let (sender, chunks) = sync_channel(2);
        let read = move || {
            loop {
                let chunk = reader.next().transpose().map_err(Failure::from);
                let is_last = !matches!(chunk, Ok(Some(_)));
                if sender.send((chunk, reader.progress(), reader.warnings())).is_err() || is_last {
                    break;
                }
            }
        };
        thread::Builder::new().spawn(read).map_err(no_thread)?;
        Ok(Self { context, layout, chunks, room: Room::default(), rows: 0, ended: false })
    }

    fn fill(&mut self) -> Result<Batch> {
        let mut batch = Batch::starting_at(self.rows, &self.layout, &self.room);
        while !self.is_full(&batch) {
            let (chunk, progress, warnings) = self
                .chunks
                .recv()
                .map_err(|_| Failure::input("the table was not read to its end"))?;
            warnings.iter().for_each(|warning| self.context.warn(warning));
            let Some(chunk) = chunk? else {
                self.ended = true;
                batch.extent.total_rows = Some(self.rows);
                break;
            };
            let pieces = self.context.engine.install(|| decode(&chunk, &self.layout.columns))?;
            pieces.into_iter().for_each(|piece| batch.append(piece));
            self.rows = progress.rows;
            batch.extent.total_rows = estimate_rows(progress);
        }
        self.room = batch.room();
        batch.mark_repeated_keys();
        Ok(batch)
    }

    fn is_full(&self, batch: &Batch) -> bool {
        let rows = batch.extent.rows;
        batch.bytes() >= BATCH_BYTES || rows >= batch_rows(&self.context.engine, rows as u64)
    }
}

impl Iterator for TableBatches<'_> {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        match self.fill() {
            Ok(batch) if batch.extent.rows == 0 && self.rows > 0 => None,
            filled => Some(filled),
        }
    }
}

fn estimate_rows(progress: Progress) -> Option<u64> {
    let share_read = progress.bytes_read.max(1) as f64 / progress.total_bytes? as f64;
    Some(progress.rows.max((progress.rows as f64 / share_read) as u64))
}
