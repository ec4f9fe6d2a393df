//! A job's results, whole and in chunks.

use std::mem;
use std::ops::Range;

use crate::memory::{wipe, zeroed};
use crate::{Error, Result};

/// What a job produced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// One byte a row: zero, or the row's first failure.
    pub status: Vec<u8>,
    /// The cells of each output, end to end. They are zero in rows that failed.
    pub outputs: Vec<Vec<u8>>,
}

impl Outcome {
    pub(crate) fn zeroed(rows: usize, widths: impl Iterator<Item = usize>) -> Result<Self> {
        let outputs = widths.map(|width| zeroed(rows * width)).collect::<Result<_>>()?;
        Ok(Self { status: zeroed(rows)?, outputs })
    }

    /// All the rows as one chunk.
    pub(crate) fn as_chunk(&mut self) -> Chunk<'_> {
        let outputs = self.outputs.iter_mut().map(Vec::as_mut_slice).collect();
        Chunk { first_row: 0, status: &mut self.status, outputs }
    }

    /// A table has no status to tell its readers which rows are bad, so none may be.
    pub(crate) fn check_table_rows(&self) -> Result<()> {
        match self.status.iter().find(|&&status| status != 0) {
            Some(&status) => Err(Error::TableRow { status }),
            None => Ok(()),
        }
    }

    /// Wipes outputs that the caller will never see.
    pub(crate) fn discard(mut self, secret: bool) {
        if secret {
            self.outputs.iter_mut().for_each(|output| wipe(output));
        }
    }
}

/// Where the results of some neighbouring rows go.
pub(crate) struct Chunk<'a> {
    first_row: usize,
    pub status: &'a mut [u8],
    pub outputs: Vec<&'a mut [u8]>,
}

impl Chunk<'_> {
    pub(crate) fn rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.status.len()
    }

    /// The same rows, for a run that may have to start again.
    pub(crate) fn reborrow(&mut self) -> Chunk<'_> {
        let outputs = self.outputs.iter_mut().map(|output| &mut **output).collect();
        Chunk { first_row: self.first_row, status: self.status, outputs }
    }

    /// Splits off up to `rows` rows, or gives `None` when none are left.
    pub(crate) fn take_front(&mut self, rows: usize) -> Option<Self> {
        fn take<'a>(bytes: &mut &'a mut [u8], count: usize) -> &'a mut [u8] {
            let (front, rest) = mem::take(bytes).split_at_mut(count);
            *bytes = rest;
            front
        }

        let left = self.status.len();
        let rows = Some(rows.min(left)).filter(|&rows| rows > 0)?;
        let outputs = self.outputs.iter_mut().map(|bytes| take(bytes, bytes.len() / left * rows));
        let front = Self {
            first_row: self.first_row,
            outputs: outputs.collect(),
            status: take(&mut self.status, rows),
        };
        self.first_row += rows;
        Some(front)
    }

    pub(crate) fn zero_failed_rows(&mut self) {
        let rows = self.status.len();
        if self.status.iter().fold(0, |any, status| any | status) == 0 {
            return;
        }
        for output in self.outputs.iter_mut().filter(|output| !output.is_empty()) {
            let cells = output.chunks_exact_mut(output.len() / rows);
            for (cell, _) in cells.zip(&*self.status).filter(|&(_, &status)| status != 0) {
                cell.fill(0);
            }
        }
    }
}
