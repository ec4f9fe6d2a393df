//! Users' tables in and out: CSV, TSV, JSON Lines and Parquet, and Excel workbooks in.
//!
//! A [`Reader`] finds a file's format, encoding, separator and header, then yields owned
//! [`Chunk`]s of rows, in turn or on many threads. A [`CsvFormat`] turns rows into bytes on any
//! thread, and a [`Writer`] makes them appear in the format of its name, whole or not at all.
//!
//! ```
//! use hushgrid_tables::{CsvFormat, ReadOptions, Reader, Writer};
//! use std::io::Write;
//!
//! # let folder = tempfile::tempdir()?;
//! # let (input, result) = (folder.path().join("in.csv"), folder.path().join("out.csv"));
//! std::fs::write(&input, "Staff list\r\n\r\nID;Name\r\n007;Bond, James\r\n")?;
//!
//! let reader = Reader::open(&input, &ReadOptions::requiring(["id", "name"]))?;
//! let (id, name) = (reader.column("id")?, reader.column("name")?);
//! let mut output = Writer::create(Some(&result))?;
//! for chunk in reader {
//!     let mut bytes = Vec::new();
//!     for row in chunk?.rows() {
//!         CsvFormat::default().row(&mut bytes, [row.text(id), row.text(name)]);
//!     }
//!     output.write_all(&bytes)?;
//! }
//! output.commit()?;
//! assert_eq!(std::fs::read_to_string(&result)?, "007,\"Bond, James\"\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod chunk;
mod csv_format;
mod delimited;
mod header;
pub mod hex;
mod json_lines;
pub mod limits;
mod options;
mod panics;
mod parallel;
mod parquet;
mod parts;
mod reader;
mod source;
mod store;
mod text;
mod time;
mod workbook;
mod writer;

pub use chunk::{CellKind, Chunk, Row};
pub use csv_format::{CsvFormat, CsvRow};
pub use hushgrid_files::text::Encoding;
pub use hushgrid_files::{Error, Output};
pub use options::{Format, ReadOptions, Separator};
pub use parallel::Reached;
pub use reader::{Progress, Reader};
pub use writer::{Encoded, Encoder, Writer};
