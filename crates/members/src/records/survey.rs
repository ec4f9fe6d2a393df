//! The first pass over a table, which finds the size of a slot and refuses what cannot be sealed.

use super::bucket::{CELL_OVERHEAD, SLOT_OVERHEAD};
use super::store::{Description, MOST_BUCKET_BYTES, MOST_DESCRIPTION_BYTES};
use crate::{Error, Result};
use hushgrid_tables::Reader;
use std::fmt::Display;

/// Sealing keeps 16 bytes for each in memory.
const MOST_RECORDS: usize = 50_000_000;
const MOST_PADDED_BYTES: u64 = 64 << 30;

pub(super) struct Survey {
    pub table: String,
    pub key_column: usize,
    pub columns: Vec<String>,
    pub records: usize,
    pub slot_bytes: usize,
    /// The line of the record to which all are padded.
    longest_line: u64,
}

impl Survey {
    pub fn of(reader: &mut Reader, key: &str) -> Result<Self> {
        let (table, key_column) = (reader.name().to_owned(), reader.column(key)?);
        let (mut records, mut longest) = (0, (0, 0));
        while let Some(chunk) = reader.next() {
            for row in chunk?.rows() {
                if row.text(key_column).trim().is_empty() {
                    return Err(Error::Input(format!(
                        "{table}, line {}: the key is empty",
                        row.line()
                    )));
                }
                let text: usize = (0..reader.header().len()).map(|cell| row.text(cell).len()).sum();
                longest = longest.max((text, row.line()));
                records += 1;
            }
            if records > MOST_RECORDS {
                return Err(Error::Input(format!(
                    "{table}: a store holds at most {MOST_RECORDS} records"
                )));
            }
        }
        let columns = reader.header().to_vec();
        let slot_bytes = SLOT_OVERHEAD + CELL_OVERHEAD * columns.len() + longest.0;
        let survey =
            Self { table, key_column, columns, records, slot_bytes, longest_line: longest.1 };
        if records == 0 {
            Err(survey.fault("it has no rows"))
        } else if Description::signed_bytes(&survey.columns) > MOST_DESCRIPTION_BYTES {
            Err(survey.fault("its column names take more than 1 MiB"))
        } else if records as u64 * slot_bytes as u64 > MOST_PADDED_BYTES {
            Err(survey.too_large("all of them", MOST_PADDED_BYTES, "split the table"))
        } else {
            Ok(survey)
        }
    }

    pub fn check_bucket(&self, slots: usize) -> Result<()> {
        if (slots as u64 + 2) * self.slot_bytes as u64 > MOST_BUCKET_BYTES {
            return Err(self.too_large(
                format!("a bucket of {slots}"),
                MOST_BUCKET_BYTES,
                "lower k",
            ));
        }
        Ok(())
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        Error::Input(format!("{}: {cause}", self.table))
    }

    fn too_large(&self, what: impl Display, limit: u64, cure: &str) -> Error {
        self.fault(format!(
            "records are padded to {} bytes, as line {} needs, so {what} would pass the limit of \
             {} MiB; shorten that record or {cure}",
            self.slot_bytes,
            self.longest_line,
            limit >> 20
        ))
    }
}
