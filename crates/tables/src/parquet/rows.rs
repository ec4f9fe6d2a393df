//! Spelling out consecutive rows of one row group.

use super::column::Column;
use super::guard;
use super::spelling::Meaning;
use crate::chunk::{CellKind, Chunk, Span};
use crate::limits;
use hushgrid_files::Fault;
use parquet::file::metadata::RowGroupMetaData;
use std::ops::Range;

/// Rows are decoded in batches of about this size, so that wide rows do not fill memory.
const BATCH_BYTES: u64 = 4 << 20;
const MOST_BATCH_ROWS: u64 = 1024;

#[derive(Default)]
pub(super) struct Rows {
    columns: Vec<Box<dyn Column>>,
    /// The rows to come, by their places in the table.
    pub left: Range<u64>,
    batch_rows: u64,
    left_in_batch: u64,
}

impl Rows {
    /// The columns must stand at the first of these rows.
    pub fn new(columns: Vec<Box<dyn Column>>, group: &RowGroupMetaData, left: Range<u64>) -> Self {
        let row_bytes =
            group.total_byte_size().unsigned_abs() / group.num_rows().unsigned_abs().max(1);
        let batch_rows = (BATCH_BYTES / row_bytes.max(1)).clamp(1, MOST_BATCH_ROWS);
        Self { columns, left, batch_rows, left_in_batch: 0 }
    }

    /// Appends the next row to `chunk`. There must be one.
    #[inline]
    pub fn read(
        &mut self,
        (names, meanings): (&[String], &mut [Meaning]),
        chunk: &mut Chunk,
    ) -> Result<(), Fault> {
        if self.left_in_batch == 0 {
            self.left_in_batch = self.batch_rows.min(self.left.end - self.left.start);
            let (rows, mut columns) =
                (self.left_in_batch as usize, self.columns.iter_mut().zip(meanings));
            guard::contain(|| {
                columns.try_for_each(|(column, meaning)| column.load(rows, meaning))
            })?;
        }
        self.left_in_batch -= 1;
        self.left.start += 1;
        let mut row_bytes = 0;
        for (column, name) in self.columns.iter_mut().zip(names) {
            let place =
                |fault: Fault| fault.within(format!("row {}, column {name:?}", self.left.start));
            let start = chunk.text.len();
            let (span, spelt_bytes) = if let Some(binary) = &mut chunk.binary
                && let Some(bytes) = column.next_binary()
            {
                let start = binary.len();
                binary.extend_from_slice(bytes);
                (Span::of_kind(start..binary.len(), CellKind::Binary), 2 * bytes.len())
            } else {
                let kind = column.spell_next(&mut chunk.text).map_err(place)?;
                let end = chunk.text.len();
                (kind.map_or(Span::NULL, |kind| Span::of_kind(start..end, kind)), end - start)
            };
            row_bytes += spelt_bytes;
            if spelt_bytes > limits::CELL_BYTES {
                return Err(place(limits::cell_too_long()));
            }
            if row_bytes > limits::ROW_BYTES {
                return Err(place(limits::row_too_long()));
            }
            chunk.cells.push(span);
        }
        chunk.end_row(self.left.start);
        Ok(())
    }
}
