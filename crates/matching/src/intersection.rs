//! The answer of `psi`, and writing its rows.

use crate::sending::Received;
use crate::storage::key_set::Marks;
use crate::storage::memory::Memory;
use crate::tables::output;
use crate::tables::table::Table;
use crate::{Error, Options, Result, Summary};
use hushgrid_tables::CsvFormat;
use std::io::Write;
use std::sync::Arc;

/// What one side learned.
pub struct Intersection {
    pub(crate) summary: Summary,
    pub(crate) table: Table,
    pub(crate) options: Options,
    pub(crate) memory: Arc<Memory>,
    pub(crate) marks: Marks,
    pub(crate) received: Option<Received>,
}

impl Intersection {
    /// Counts and warnings. For [`Answer::Count`], the answer is its `shared_keys`.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The matching rows' numbers, from 0 and ascending. There are none if no rows were learned.
    pub fn row_numbers(&self) -> impl Iterator<Item = u64> {
        (0..self.summary.rows).filter(|&row| self.marks.rows.get(row))
    }

    /// The matching rows' numbers, in the order in which [`write_csv`](Self::write_csv) writes
    /// them. Under [`Answer::AlignedRows`] it reads the table again, and fails if that has changed.
    pub fn row_numbers_as_written(&mut self) -> Result<Vec<u64>> {
        let Some(first_rows) = &self.marks.first_rows else {
            return Ok(self.row_numbers().collect());
        };
        let repeats = Vec::from_iter(self.row_numbers().filter(|&row| !first_rows.get(row)));
        self.table.rewind()?;
        let firsts =
            output::aligned_numbers(&mut self.table, &self.options, &self.memory, first_rows)?;
        Ok([firsts, repeats].concat())
    }

    /// The columns that the peer sent, each as `peer.COLUMN`.
    pub fn peer_columns(&self) -> &[String] {
        self.received.as_ref().map_or(&[], |received| &received.columns)
    }

    /// Shows each matching row's number with the sent cells of each of the peer's rows of its key,
    /// by ascending numbers. A null is `None`. It shows nothing if the peer sent no column.
    pub fn each_pair(&self, visit: impl FnMut(u64, &[Option<&str>])) -> Result<()> {
        self.received.as_ref().map_or(Ok(()), |received| received.each(visit))
    }

    /// Reads the table again, and writes its header and the matching rows, with any of the peer's
    /// columns after them.
    ///
    /// It fails if this side learned no rows, or if the table has changed.
    pub fn write_csv(&mut self, out: &mut (dyn Write + Send)) -> Result<()> {
        let Self { summary, table, options, memory, marks, received } = self;
        if summary.matching_rows.is_none() {
            return Err(Error::Input("this side does not learn which rows match".into()));
        }
        table.rewind()?;
        let format = CsvFormat { raw: !options.escape_formulas };
        let mut header = Vec::new();
        let peer_columns = received.iter().flat_map(|received| &received.columns);
        format.row(&mut header, table.header().iter().chain(peer_columns));
        output::write(out, &header)?;
        let width = table.header().len();
        let writer = output::RowWriter { options, memory, matching: &marks.rows, format, width };
        match (&marks.first_rows, received) {
            (_, Some(received)) => received.write(table, (options, memory, &marks.rows), out)?,
            (Some(first_rows), _) => writer.aligned(table, first_rows, out)?,
            (None, None) => writer.in_input_order(table, out)?,
        }
        summary.bytes_spilled = memory.spilled();
        Ok(())
    }
}
