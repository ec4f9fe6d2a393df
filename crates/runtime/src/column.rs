//! Borrowed columns of byte cells.

use std::fmt;
use std::ops::Range;

use crate::{Error, Result};

/// A borrowed column of byte cells.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub(crate) data: &'a [u8],
    pub(crate) shape: Shape<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    /// The data is exactly `width * rows` bytes.
    Fixed {
        width: usize,
        rows: usize,
    },
    /// There is at least one offset; they never fall, and none passes the end of the data.
    Variable {
        offsets: &'a [u64],
    },
    Repeated,
}

impl<'a> Column<'a> {
    /// Cells of `width` bytes each, end to end.
    pub fn fixed(data: &'a [u8], width: usize) -> Result<Self> {
        if width == 0 || !data.len().is_multiple_of(width) {
            return Err(Error::InvalidColumn(format!(
                "{} bytes do not divide into cells of {width} bytes",
                data.len()
            )));
        }
        Ok(Self { data, shape: Shape::Fixed { width, rows: data.len() / width } })
    }

    /// Cells of any length: row `i` is `data[offsets[i]..offsets[i + 1]]`.
    pub fn variable(data: &'a [u8], offsets: &'a [u64]) -> Result<Self> {
        let problem = match offsets.last() {
            None => "there must be one more offset than there are rows".to_owned(),
            Some(&end) if end > data.len() as u64 => {
                format!("the last offset is {end}, but there are only {} bytes", data.len())
            }
            Some(_) => match offsets.windows(2).position(|pair| pair[0] > pair[1]) {
                Some(index) => format!("offset {} is less than the one before it", index + 1),
                None => return Ok(Self { data, shape: Shape::Variable { offsets } }),
            },
        };
        Err(Error::InvalidColumn(problem))
    }

    /// The same cell in every row.
    pub fn repeated(cell: &'a [u8]) -> Self {
        Self { data: cell, shape: Shape::Repeated }
    }

    /// The number of rows, or `None` for a repeated cell.
    pub fn rows(&self) -> Option<usize> {
        match self.shape {
            Shape::Fixed { rows, .. } => Some(rows),
            Shape::Variable { offsets } => Some(offsets.len() - 1),
            Shape::Repeated => None,
        }
    }

    /// The length of every cell, or `None` for a variable column.
    pub fn width(&self) -> Option<usize> {
        match self.shape {
            Shape::Fixed { width, .. } => Some(width),
            Shape::Variable { .. } => None,
            Shape::Repeated => Some(self.data.len()),
        }
    }

    /// One cell.
    ///
    /// # Panics
    /// If the column has no such row.
    pub fn get(&self, row: usize) -> &'a [u8] {
        self.slice(row..row + 1).bytes()
    }

    /// Some of the rows.
    ///
    /// # Panics
    /// If the column has no such rows.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let Some(rows) = self.rows() else { return *self };
        assert!(range.start <= range.end && range.end <= rows, "no rows {range:?} among {rows}");
        match self.shape {
            Shape::Fixed { width, .. } => Self {
                data: &self.data[range.start * width..range.end * width],
                shape: Shape::Fixed { width, rows: range.len() },
            },
            Shape::Variable { offsets } => Self {
                data: self.data,
                shape: Shape::Variable { offsets: &offsets[range.start..=range.end] },
            },
            Shape::Repeated => *self,
        }
    }

    /// The bytes from the start of the first cell to the end of the last.
    #[doc(hidden)]
    pub fn bytes(&self) -> &'a [u8] {
        match self.shape {
            Shape::Variable { offsets } => {
                &self.data[offsets[0] as usize..offsets[offsets.len() - 1] as usize]
            }
            _ => self.data,
        }
    }

    /// Whether a kernel's 32-bit lengths can describe every cell.
    pub(crate) fn has_32_bit_lengths(&self) -> bool {
        let fits = |length: u64| length <= u64::from(u32::MAX);
        match self.shape {
            _ if fits(self.bytes().len() as u64) => true,
            Shape::Fixed { width, .. } => fits(width as u64),
            Shape::Variable { offsets } => offsets.windows(2).all(|pair| fits(pair[1] - pair[0])),
            Shape::Repeated => false,
        }
    }
}

// Cells may be secret keys, so only the shape is shown.
impl fmt::Debug for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Column").field("rows", &self.rows()).field("width", &self.width()).finish()
    }
}

impl<'a, const N: usize> From<&'a [[u8; N]]> for Column<'a> {
    fn from(cells: &'a [[u8; N]]) -> Self {
        Self { data: cells.as_flattened(), shape: Shape::Fixed { width: N, rows: cells.len() } }
    }
}

impl<'a, const N: usize> From<&'a Vec<[u8; N]>> for Column<'a> {
    fn from(cells: &'a Vec<[u8; N]>) -> Self {
        cells.as_slice().into()
    }
}
