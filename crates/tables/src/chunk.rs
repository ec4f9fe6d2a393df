//! A batch of rows that owns its text.

use crate::options::ReadOptions;
use hushgrid_files::Fault;
use std::ops::Range;

/// The limits on chunks and rows keep every offset below this bit.
const TOP_BIT: u32 = 1 << 31;

/// What a cell was before it was spelled as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    /// Any cell of CSV, a string, a null, or a value of another type, such as a date.
    Text = 0,
    /// Bytes of Parquet, spelled in hex unless they are [kept](ReadOptions::keeps_binary).
    Binary = 1,
    /// A number of JSON, Parquet or a workbook, spelled in decimal. A float may be `NaN` or `inf`.
    Number = 2,
    /// A number so large that its type cannot hold it and the next whole number apart.
    RoundedNumber = 3,
}

/// Where a cell lies in its chunk's text. The top bits of the two offsets are its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub const NULL: Self = Self { start: !TOP_BIT, end: !TOP_BIT };
    pub const EMPTY: Self = Self { start: 0, end: 0 };

    pub fn new(range: Range<usize>) -> Self {
        Self::of_kind(range, CellKind::Text)
    }

    pub fn of_kind(range: Range<usize>, kind: CellKind) -> Self {
        let (high, low) = (kind as u32 >> 1, kind as u32 & 1);
        Self {
            start: range.start as u32 | (high * TOP_BIT),
            end: range.end as u32 | (low * TOP_BIT),
        }
    }

    fn range(self) -> Range<usize> {
        (self.start & !TOP_BIT) as usize..(self.end & !TOP_BIT) as usize
    }
}

/// Where a column of a table in parts comes from.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Origin {
    Column(usize),
    Constant(Option<String>),
}

/// Consecutive rows of a table. It borrows nothing, so it can go to another thread.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub(crate) text: String,
    /// Where binary cells lie, if they are kept as bytes.
    pub(crate) binary: Option<Vec<u8>>,
    pub(crate) cells: Vec<Span>,
    /// For each row, one past its last cell.
    row_ends: Vec<u32>,
    /// Counted from `first_line`.
    lines: Vec<u64>,
    pub(crate) first_line: u64,
    pub(crate) first_row: u64,
    pub(crate) part: Option<String>,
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

    /// What to put after the table's name to name the file that these rows' lines are in. It is
    /// empty unless the table has several parts.
    pub fn part(&self) -> &str {
        self.part.as_deref().unwrap_or_default()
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
            binary: self.binary.as_deref(),
            cells: &self.cells[start as usize..self.row_ends[index] as usize],
            line: self.first_line + self.lines[index],
        }
    }

    /// The rows, in file order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// Keeps the memory, and the text, which a piece may overwrite without clearing it first.
    pub(crate) fn forget_rows(&mut self) {
        self.cells.clear();
        self.row_ends.clear();
        self.lines.clear();
        self.binary.iter_mut().for_each(Vec::clear);
        (self.first_line, self.part) = (0, None);
    }

    /// Empties it, and keeps the memory.
    pub(crate) fn start(&mut self, keeps_binary: bool) {
        self.forget_rows();
        self.text.clear();
        self.binary = keeps_binary.then(|| self.binary.take().unwrap_or_default());
    }

    /// Closes the row made of the cells pushed since the last one.
    pub(crate) fn end_row(&mut self, line: u64) {
        self.row_ends.push(self.cells.len() as u32);
        self.lines.push(line);
    }

    /// Has `read_row` append rows until there are enough, or until it gives `false`, as this then does.
    #[inline]
    pub(crate) fn fill(
        &mut self,
        options: &ReadOptions,
        mut read_row: impl FnMut(&mut Self) -> Result<bool, Fault>,
    ) -> Result<bool, Fault> {
        let most_bytes = options.most_bytes();
        while read_row(self)? {
            if self.len() >= options.chunk_rows || self.bytes() >= most_bytes {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives every row one cell for each of `origins`.
    pub(crate) fn rearrange(&mut self, origins: &[Origin]) {
        if origins.iter().enumerate().all(|(place, origin)| *origin == Origin::Column(place)) {
            return;
        }
        let fallbacks = Vec::from_iter(origins.iter().map(|origin| match origin {
            Origin::Constant(Some(value)) => {
                self.text.push_str(value);
                Span::new(self.text.len() - value.len()..self.text.len())
            }
            _ => Span::NULL,
        }));
        let (old, mut start) = (std::mem::take(&mut self.cells), 0);
        for end in &mut self.row_ends {
            let row = &old[std::mem::replace(&mut start, *end as usize)..*end as usize];
            self.cells.extend(origins.iter().zip(&fallbacks).map(
                |(origin, fallback)| match origin {
                    Origin::Column(column) => *row.get(*column).unwrap_or(fallback),
                    Origin::Constant(_) => *fallback,
                },
            ));
            *end = self.cells.len() as u32;
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
            + self.binary.as_ref().map_or(0, Vec::len)
            + size_of_val(self.cells.as_slice())
    }
}

/// One row of a [`Chunk`]. Columns go by the indexes that [`Reader::column`](crate::Reader::column) gives.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    text: &'a str,
    binary: Option<&'a [u8]>,
    cells: &'a [Span],
    line: u64,
}

impl<'a> Row<'a> {
    /// The cell, untrimmed, or `None` for a null or a missing JSON key. CSV has no nulls. A cell
    /// that is kept as [bytes](Self::binary) is empty here.
    #[inline]
    pub fn get(&self, column: usize) -> Option<&'a str> {
        let span = self.cells.get(column).filter(|&&span| span != Span::NULL)?;
        Some(if self.binary(column).is_some() { "" } else { &self.text[span.range()] })
    }

    /// A binary cell's bytes, under [`ReadOptions::keeps_binary`].
    #[inline]
    pub fn binary(&self, column: usize) -> Option<&'a [u8]> {
        let bytes = self.binary.filter(|_| self.kind(column) == CellKind::Binary)?;
        Some(&bytes[self.cells[column].range()])
    }

    /// The cell, with a null read as empty text.
    #[inline]
    pub fn text(&self, column: usize) -> &'a str {
        self.get(column).unwrap_or_default()
    }

    /// What the cell was before it was spelled as text.
    #[inline]
    pub fn kind(&self, column: usize) -> CellKind {
        let span = self.cells.get(column).unwrap_or(&Span::NULL);
        match (span.start >= TOP_BIT, span.end >= TOP_BIT) {
            (false, false) => CellKind::Text,
            (false, true) => CellKind::Binary,
            (true, false) => CellKind::Number,
            (true, true) => CellKind::RoundedNumber,
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.cells.len()
    }

    /// The line on which the row starts, from 1. For Parquet, the row's number.
    pub fn line(&self) -> u64 {
        self.line
    }
}
