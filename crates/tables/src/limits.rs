//! The largest input that is read. Past a limit, reading stops with an error that names it.

use hushgrid_files::Fault;

/// Bytes in one cell, as UTF-8.
pub const CELL_BYTES: usize = 16 << 20;
/// Bytes in one row, as UTF-8.
pub const ROW_BYTES: usize = 64 << 20;
/// Columns in a table.
pub const COLUMNS: usize = 65_536;
/// Depth of arrays and objects inside a JSON value.
pub const JSON_DEPTH: usize = 128;
/// Groups around a Parquet column. A list or a map takes two.
pub const PARQUET_DEPTH: usize = 128;
/// Rows, blank ones aside, that are searched for the header.
pub const HEADER_SEARCH_ROWS: usize = 200;
/// Bytes in one Parquet page, once decompressed, and in the footer.
pub const PARQUET_PAGE_BYTES: usize = 512 << 20;
/// Bytes that a workbook may expand to, and that its sheet may take in memory.
pub const WORKBOOK_BYTES: u64 = 1 << 30;
/// How many times its own size a workbook may expand to, once that is over 64 MiB.
pub const WORKBOOK_RATIO: u64 = 100;
/// Bytes of a Parquet file or a workbook inside gzip or Zstandard. They go to a temporary file.
pub const EXPANDED_BYTES: u64 = 2 << 30;
/// Depth of folders around a part of a table.
pub const FOLDER_DEPTH: usize = 32;

pub(crate) fn cell_too_long() -> Fault {
    Fault::new(format!("a cell is longer than the limit of {} MiB", CELL_BYTES >> 20))
}

pub(crate) fn row_too_long() -> Fault {
    Fault::new(format!("a row is longer than the limit of {} MiB", ROW_BYTES >> 20))
}

pub(crate) fn too_many_columns() -> Fault {
    Fault::new(format!("there are more columns than the limit of {COLUMNS}"))
}
