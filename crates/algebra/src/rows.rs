//! The results of a batch.

use std::fmt;

use hushgrid_runtime::map_in_order;
use zeroize::Zeroize;

use crate::{Column, Status};

/// A result and a [`Status`] for each row of a batch. Secret results are wiped on drop.
#[derive(Clone, PartialEq, Eq)]
pub struct Rows {
    status: Vec<u8>,
    data: Vec<u8>,
    width: usize,
    /// Set when cells differ in length, and `width` no longer applies.
    offsets: Option<Vec<u64>>,
    secret: bool,
}

impl Rows {
    pub(crate) fn new(status: Vec<u8>, data: Vec<u8>, width: usize, secret: bool) -> Self {
        debug_assert_eq!(status.len() * width, data.len());
        Self { status, data, width, offsets: None, secret }
    }

    /// Rows that all succeeded.
    pub(crate) fn of_cells(data: Vec<u8>, width: usize) -> Self {
        Self::new(vec![0; data.len() / width], data, width, false)
    }

    /// One row with no result.
    #[doc(hidden)]
    pub fn of_verdict(status: Status) -> Self {
        Self::new(vec![status as u8], vec![], 0, false)
    }

    /// Rows with no results.
    #[doc(hidden)]
    pub fn of_verdicts(statuses: impl IntoIterator<Item = Status>) -> Self {
        Self::new(statuses.into_iter().map(|status| status as u8).collect(), vec![], 0, false)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.status.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.status.is_empty()
    }

    /// A row's verdict.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn status(&self, row: usize) -> Status {
        Status::from_code(self.status[row])
    }

    /// A row's result, or `None` if it failed. A valid signature's result is empty.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        (self.status[row] == 0).then(|| match &self.offsets {
            Some(offsets) => &self.data[offsets[row] as usize..offsets[row + 1] as usize],
            None => &self.data[row * self.width..][..self.width],
        })
    }

    /// Whether every row succeeded.
    pub fn all_ok(&self) -> bool {
        self.failed_rows().next().is_none()
    }

    /// How many rows failed.
    pub fn failures(&self) -> usize {
        self.status.iter().filter(|&&code| code != 0).count()
    }

    /// The results as the input of another call. A row that failed is zeros, or empty.
    pub fn column(&self) -> Column<'_> {
        match &self.offsets {
            Some(offsets) => Column::variable(&self.data, offsets),
            None if self.width == 0 => Ok(Column::repeated(&[])),
            None => Column::fixed(&self.data, self.width),
        }
        .expect("rows keep their data and offsets in step")
    }

    /// The status codes, the cells end to end, and their offsets unless they have one width.
    #[doc(hidden)]
    pub fn raw_parts(&self) -> (&[u8], &[u8], Option<&[u64]>) {
        (&self.status, &self.data, self.offsets.as_deref())
    }

    /// The length of every cell, even if there are no rows; or `None` if they differ.
    #[doc(hidden)]
    pub fn width(&self) -> Option<usize> {
        self.offsets.is_none().then_some(self.width)
    }

    /// The rows that failed. It skips whole runs, to keep up with a GPU.
    pub(crate) fn failed_rows(&self) -> impl Iterator<Item = usize> {
        const RUN: usize = 16;
        let runs = self.status.chunks(RUN).enumerate();
        runs.filter(|(_, run)| **run != [0; RUN]).flat_map(|(index, run)| {
            (index * RUN..).zip(run).filter_map(|(row, &code)| (code != 0).then_some(row))
        })
    }

    /// The same verdicts, without the first bytes of each cell. The cells must have one width.
    pub(crate) fn without_prefix(&self, skip: usize) -> Self {
        let mut data = Vec::with_capacity(self.len() * (self.width - skip));
        self.data.chunks(self.width).for_each(|cell| data.extend_from_slice(&cell[skip..]));
        Self::new(self.status.clone(), data, self.width - skip, self.secret)
    }

    /// Overrules a row's status. The cells must still have one width.
    #[doc(hidden)]
    pub fn set_status(&mut self, row: usize, status: Status) {
        self.status[row] = status as u8;
        if !status.is_ok() {
            self.data[row * self.width..][..self.width].fill(0);
        }
    }

    /// Gives each row that failed in `earlier` its status from there.
    #[doc(hidden)]
    pub fn take_failures(&mut self, earlier: &Self) {
        for row in (0..earlier.len()).filter(|&row| earlier.status[row] != 0) {
            self.set_status(row, earlier.status(row));
        }
    }

    /// These SEC 1 points, with infinity as one zero byte rather than a whole cell of them.
    pub(crate) fn with_short_infinity(self) -> Self {
        let is_infinity = |cell: &[u8]| cell[0] == 0;
        // One thread cannot look through a large batch as fast as a GPU makes it.
        const ROWS_A_THREAD: usize = 1 << 18;
        let search = |start: usize| {
            let mut rows = start..self.len().min(start + ROWS_A_THREAD);
            if rows.any(|row| self.get(row).is_some_and(is_infinity)) { Err(()) } else { Ok(()) }
        };
        let starts = (0..self.len()).step_by(ROWS_A_THREAD);
        if map_in_order(starts.len().min(8), starts, search, Ok).is_ok() {
            return self;
        }
        self.recoded(|cell, output| {
            output.extend(if is_infinity(cell) { &cell[..1] } else { cell })
        })
    }

    /// These rows and then others of the same width.
    #[doc(hidden)]
    pub fn followed_by(mut self, others: &Self) -> Self {
        self.status.extend(&others.status);
        self.data.extend(&others.data);
        self
    }

    /// The same verdicts, with each result rewritten to any length.
    pub(crate) fn recoded(&self, recode: impl Fn(&[u8], &mut Vec<u8>)) -> Self {
        let mut data = Vec::with_capacity(self.data.len() + 9 * self.len());
        let mut offsets = Vec::with_capacity(self.len() + 1);
        offsets.push(0);
        for row in 0..self.len() {
            if let Some(cell) = self.get(row) {
                recode(cell, &mut data);
            }
            offsets.push(data.len() as u64);
        }
        let status = self.status.clone();
        Self { status, data, width: 0, offsets: Some(offsets), secret: self.secret }
    }
}

/// How many rows a batch of these columns has: one if all are repeated.
#[doc(hidden)]
pub fn count_rows(columns: &[Column]) -> crate::Result<usize> {
    crate::plan::Plan::over(columns).map(|plan| plan.rows)
}

impl<'a> From<&'a Rows> for Column<'a> {
    fn from(rows: &'a Rows) -> Self {
        rows.column()
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        if self.secret {
            // Whole words at a time: a volatile write for each byte would cost more than the kernel.
            self.data.fill(0);
            std::hint::black_box(&mut self.data);
            self.data.spare_capacity_mut().zeroize();
        }
    }
}

// Results may be secret keys, so only counts are shown.
impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows")
            .field("len", &self.len())
            .field("failures", &self.failures())
            .finish()
    }
}
