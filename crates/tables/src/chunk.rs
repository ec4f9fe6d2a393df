//! A batch of rows that owns its text.

use std::ops::Range;

/// Where a cell lies in its chunk's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub const NULL: Self = Self { start: u32::MAX, end: u32::MAX };
    pub const EMPTY: Self = Self { start: 0, end: 0 };

    /// The limits on chunks and rows keep every offset far below 2^32.
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// Consecutive rows of a table. It borrows nothing, so it can go to another thread.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub(crate) text: String,
    pub(crate) cells: Vec<Span>,
    /// For each row, one past its last cell.
    row_ends: Vec<u32>,
    lines: Vec<u64>,
    pub(crate) first_row: u64,
}

impl Chunk {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are no rows. A reader never yields an empty chunk.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// How many rows of the table come before this chunk.
    pub fn first_row(&self) -> u64 {
        self.first_row
    }

    /// The row at `index` in this chunk.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        let start = index.checked_sub(1).map_or(0, |previous| self.row_ends[previous]);
        Row {
            text: &self.text,
            cells: &self.cells[start as usize..self.row_ends[index] as usize],
            line: self.lines[index],
        }
    }

    /// The rows, in file order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// Closes the row made of the cells pushed since the last one.
    pub(crate) fn end_row(&mut self, line: u64) {
        self.row_ends.push(self.cells.len() as u32);
        self.lines.push(line);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.cells.as_slice())
    }
}

/// One row of a [`Chunk`]. Columns go by the indexes that [`Reader::column`](crate::Reader::column) gives.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    text: &'a str,
    cells: &'a [Span],
    line: u64,
}

impl<'a> Row<'a> {
    /// The cell, untrimmed, or `None` for a null or a missing JSON key. CSV has no nulls.
    #[inline]
    pub fn get(&self, column: usize) -> Option<&'a str> {
        let span = self.cells.get(column).filter(|&&span| span != Span::NULL)?;
        Some(&self.text[span.start as usize..span.end as usize])
    }

    /// The cell, with a null read as empty text.
    #[inline]
    pub fn text(&self, column: usize) -> &'a str {
        self.get(column).unwrap_or_default()
    }

    /// The line on which the row starts, from 1. For Parquet, the row's number.
    pub fn line(&self) -> u64 {
        self.line
    }
}
