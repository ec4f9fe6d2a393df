//! Owned columns of byte cells.

use std::fmt;

use crate::column::{Column, Shape};
use crate::memory::wipe;

/// An owned column. It may hold secrets, so it wipes the memory that it gives back.
#[derive(Clone)]
pub struct ColumnBuf {
    data: Vec<u8>,
    offsets: Vec<u64>,
    one_length: bool,
}

impl ColumnBuf {
    /// An empty column.
    pub fn new() -> Self {
        Self::with_capacity(0, 0)
    }

    /// An empty column with room for `rows` cells of `bytes` bytes in all.
    pub fn with_capacity(rows: usize, bytes: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self { data: Vec::with_capacity(bytes), offsets, one_length: true }
    }

    /// Adds a row.
    #[inline]
    pub fn push(&mut self, cell: &[u8]) {
        self.reserve(cell.len());
        self.data.extend_from_slice(cell);
        self.end_row(cell.len());
    }

    /// Adds a row of `length` bytes, if `fill` writes them and says so.
    #[doc(hidden)]
    #[inline]
    pub fn push_with(&mut self, length: usize, fill: impl FnOnce(&mut [u8]) -> bool) -> bool {
        let start = self.data.len();
        self.reserve(length);
        self.data.resize(start + length, 0);
        let is_filled = fill(&mut self.data[start..]);
        if is_filled {
            self.end_row(length)
        } else {
            self.truncate(self.len())
        }
        is_filled
    }

    /// Keeps only the first `rows`, which it must have.
    #[doc(hidden)]
    pub fn truncate(&mut self, rows: usize) {
        let end = self.offsets[rows] as usize;
        wipe(&mut self.data[end..]);
        self.data.truncate(end);
        if rows < self.len() {
            self.offsets.truncate(rows + 1);
            self.one_length = self.one_length
                || self.offsets.windows(2).all(|ends| ends[1] - ends[0] == self.offsets[1]);
        }
    }

    #[inline]
    fn end_row(&mut self, length: usize) {
        self.offsets.push(self.data.len() as u64);
        self.one_length &= self.offsets[1] == length as u64;
    }

    /// Adds all the rows of another column.
    #[doc(hidden)]
    pub fn append(&mut self, other: &Self) {
        let start = self.data.len() as u64;
        self.reserve(other.data.len());
        self.data.extend_from_slice(&other.data);
        self.offsets.extend(other.offsets[1..].iter().map(|end| start + end));
        self.one_length &=
            other.is_empty() || other.one_length && self.offsets[1] == other.offsets[1];
    }

    /// The length of all the cells together.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        self.data.len()
    }

    #[inline]
    fn reserve(&mut self, bytes: usize) {
        let needed = self.data.len() + bytes;
        if needed > self.data.capacity() {
            // Letting the vector grow itself would leave a copy in freed memory.
            let mut larger = Vec::with_capacity(needed.max(2 * self.data.capacity()));
            larger.extend_from_slice(&self.data);
            wipe(&mut self.data);
            self.data = larger;
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One cell.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn get(&self, row: usize) -> &[u8] {
        &self.data[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    /// Borrows the column: a fixed one when it has cells and all have one length.
    pub fn column(&self) -> Column<'_> {
        let shape = match self.offsets.get(1) {
            Some(&width) if self.one_length => {
                Shape::Fixed { width: width as usize, rows: self.len() }
            }
            _ => Shape::Variable { offsets: &self.offsets },
        };
        Column { data: &self.data, shape }
    }
}

impl Default for ColumnBuf {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for ColumnBuf {
    fn drop(&mut self) {
        wipe(&mut self.data);
    }
}

impl fmt::Debug for ColumnBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.column().fmt(f)
    }
}

impl<Cell: AsRef<[u8]>> FromIterator<Cell> for ColumnBuf {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let cells = cells.into_iter();
        let mut column = Self::with_capacity(cells.size_hint().0, 0);
        cells.for_each(|cell| column.push(cell.as_ref()));
        column
    }
}

impl<'a> From<&'a ColumnBuf> for Column<'a> {
    fn from(cells: &'a ColumnBuf) -> Self {
        cells.column()
    }
}
