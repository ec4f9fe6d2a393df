//! What a caller can ask of a reader.

use hushgrid_files::text::Encoding;
use std::str::FromStr;

const MOST_CHUNK_BYTES: usize = 1 << 28;

/// How to read a table. The default detects everything and takes the first row as the header.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Columns that must be there. Their names find the header below any title rows.
    pub required: Vec<String>,
    /// Columns the caller uses if they are there. They help to find the header too.
    pub optional: Vec<String>,
    /// Promises that only `required` and `optional` columns are looked at, so that Parquet's
    /// other columns need not be decoded. Those are then left out of the header.
    pub only_named_columns: bool,
    /// Keeps a private copy of a pipe, so that [`Reader::rewind`](crate::Reader::rewind) works on it.
    pub rewindable: bool,
    /// Overrides the format found from the content.
    pub format: Option<Format>,
    /// Overrides the separator found from the header or a `sep=` line.
    pub separator: Option<Separator>,
    /// Overrides the encoding found from the content. A byte-order mark still wins.
    pub encoding: Option<Encoding>,
    /// A workbook's sheet, by name or by number from 1. By default, the first that has rows.
    pub sheet: Option<String>,
    /// The first row of delimited text or of a sheet is data, and the columns are `1`, `2`, ...
    pub no_header: bool,
    /// Reads a binary column of Parquet as text if its first cells are text, for writers that do
    /// not mark strings. Otherwise binary cells are always hex.
    pub finds_unmarked_text: bool,
    /// Leaves Parquet's binary cells as bytes, for [`Row::binary`](crate::Row::binary), where they
    /// would be spelt in hex.
    pub keeps_binary: bool,
    /// The most rows in a chunk: 65,536 by default.
    pub chunk_rows: usize,
    /// A chunk ends with the row that brings it to this size: 4 MiB by default, 256 MiB at most.
    pub chunk_bytes: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            required: Vec::new(),
            optional: Vec::new(),
            only_named_columns: false,
            rewindable: false,
            format: None,
            separator: None,
            encoding: None,
            sheet: None,
            no_header: false,
            finds_unmarked_text: false,
            keeps_binary: false,
            chunk_rows: 65_536,
            chunk_bytes: 4 << 20,
        }
    }
}

impl ReadOptions {
    /// The defaults, with these columns required.
    pub fn requiring(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { required: columns.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(crate) fn most_bytes(&self) -> usize {
        self.chunk_bytes.min(MOST_CHUNK_BYTES)
    }

    /// How many rows of this size make a chunk.
    pub(crate) fn rows_in_chunk(&self, row_bytes: usize) -> usize {
        self.chunk_rows.min(self.most_bytes() / row_bytes.max(1))
    }

    pub(crate) fn named_columns(&self) -> impl Iterator<Item = &str> {
        self.required.iter().chain(&self.optional).map(String::as_str)
    }
}

/// A file format. Parses from `csv`, `tsv`, `jsonl` (or `ndjson`), `parquet` and `xlsx`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Delimited text, with any separator.
    Csv,
    /// Delimited text, with tabs.
    Tsv,
    /// One JSON object a line.
    JsonLines,
    /// Apache Parquet.
    Parquet,
    /// An Excel workbook.
    Xlsx,
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "tsv" => Ok(Self::Tsv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "parquet" => Ok(Self::Parquet),
            "xlsx" => Ok(Self::Xlsx),
            _ => Err(format!("unknown format {name:?}; choose csv, tsv, jsonl, parquet or xlsx")),
        }
    }
}

/// The character between cells. Parses from `tab`, `\t`, or one ASCII punctuation mark or space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Separator(pub(crate) u8);

impl FromStr for Separator {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match *name.as_bytes() {
            [b'\t'] | [b'\\', b't'] => Ok(Self(b'\t')),
            [byte] if byte == b' ' || byte.is_ascii_punctuation() && byte != b'"' => Ok(Self(byte)),
            _ if name.eq_ignore_ascii_case("tab") => Ok(Self(b'\t')),
            _ => Err(format!("{name:?} is no separator; give `tab` or one punctuation mark")),
        }
    }
}
