//! Cutting a table, or a count of rows, into batches of the size that the device likes.

use super::cells::{Batch, Extent};
use super::decode::{Piece, decode_rows};
use super::input::Layout;
use super::pipeline::no_thread;
use crate::context::Context;
use crate::outcome::{Failure, Result};
use hushgrid::{ColumnBuf, Engine};
use hushgrid_tables::{Chunk, Progress, Reached, Reader};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

/// A few of these at once fill a large GPU.
const GPU_BATCH_ROWS: usize = 1 << 16;
/// These keep up with a GPU, and each costs memory.
const MOST_READERS: usize = 12;
/// Enough to keep a thread busy, and few enough for progress to move.
const CPU_BATCH_ROWS_PER_THREAD: usize = 4096;
/// Long messages end a batch early, which bounds memory.
const BATCH_BYTES: usize = 16 << 20;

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
    layout: Arc<Layout>,
    /// `None` marks the end, so that a reader that dies cannot pass for a shorter table.
    pieces: Receiver<(Result<Option<Piece>>, Reached)>,
    rows: u64,
    ended: bool,
}

/// A batch whose cells still lie in pieces. The thread that computes it puts them together.
pub struct Scattered {
    layout: Arc<Layout>,
    pieces: Vec<Piece>,
    first_row: u64,
    total_rows: Option<u64>,
}

impl From<Scattered> for Batch {
    fn from(Scattered { layout, pieces, first_row, total_rows }: Scattered) -> Self {
        let mut batch = Self::of_pieces(first_row, &layout, pieces);
        batch.extent.total_rows = total_rows;
        batch
    }
}

impl<'a> TableBatches<'a> {
    /// Starts reading and decoding on threads of their own. Nothing can break off a read from a
    /// silent pipe, so nothing waits for them.
    pub fn start(context: &'a Context, mut reader: Reader, layout: Layout) -> Result<Self> {
        let threads = context.engine.install(rayon::current_num_threads).min(MOST_READERS);
        let ((sender, pieces), columns) = (sync_channel(threads), layout.columns.clone());
        reader.keep_binary();
        let read = move || {
            // A failure goes on as a result, which is seen even while another thread is reading.
            let decode = |chunk: &Chunk| Ok(decode_rows(chunk, 0..chunk.len(), &columns).map(Some));
            let send =
                |piece, reached| sender.send((piece, reached)).map_err(|_| Failure::ClosedPipe);
            let end = reader.map_chunks(threads, decode, send).map(|()| None);
            _ = send(end, Reached { progress: reader.progress(), warnings: reader.warnings() });
        };
        thread::Builder::new().spawn(read).map_err(no_thread)?;
        Ok(Self { context, layout: Arc::new(layout), pieces, rows: 0, ended: false })
    }

    fn fill(&mut self) -> Result<Scattered> {
        let layout = Arc::clone(&self.layout);
        let mut batch =
            Scattered { layout, pieces: Vec::new(), first_row: self.rows, total_rows: None };
        let (mut rows, mut bytes) = (0, 0);
        // Asking for the size starts the GPU, while the readers go on.
        while bytes < BATCH_BYTES && rows < batch_rows(&self.context.engine, rows as u64) {
            let (piece, Reached { progress, warnings }) = self
                .pieces
                .recv()
                .map_err(|_| Failure::input("the table was not read to its end"))?;
            warnings.iter().for_each(|warning| self.context.warn(warning));
            let Some(piece) = piece? else {
                (self.ended, batch.total_rows) = (true, Some(self.rows));
                break;
            };
            rows += piece.rows;
            bytes += piece.columns.iter().map(ColumnBuf::bytes).sum::<usize>();
            batch.pieces.push(piece);
            (self.rows, batch.total_rows) = (progress.rows, estimate_rows(progress));
        }
        Ok(batch)
    }
}

impl Iterator for TableBatches<'_> {
    type Item = Result<Scattered>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let filled = self.fill();
        self.ended |= filled.is_err();
        match filled {
            Ok(batch) if batch.pieces.is_empty() && self.rows > 0 => None,
            filled => Some(filled),
        }
    }
}

fn estimate_rows(progress: Progress) -> Option<u64> {
    let share_read = progress.bytes_read.max(1) as f64 / progress.total_bytes? as f64;
    Some(progress.rows.max((progress.rows as f64 / share_read) as u64))
}
