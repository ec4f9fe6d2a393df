//! A table written in the format that its file's name asks for.

mod encoder;
mod parquet;

use crate::csv_format::CsvFormat;
use crate::options::Format;
use encoder::{Converted, Target, each_row};
pub use encoder::{Encoded, Encoder};
use hushgrid_files::{Compression, Compressor, Error, Fault, Output};
use parquet::ParquetFile;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

type Bytes = Compressor<Output>;

/// A row group is written once its cells take this much memory.
const GROUP_BYTES: usize = 16 << 20;

/// Takes CSV through [`Write`], header first and in pieces of any size, and writes it as `.tsv`,
/// `.jsonl`, `.parquet` or CSV, compressed if the name then ends in `.gz` or `.zst`.
///
/// Rows are made as CSV on many threads whatever the format, so that each command has one way to
/// make them. Use the [`csv_format`](Self::csv_format) that suits the file, then [`commit`](Self::commit).
pub struct Writer {
    name: String,
    format: Format,
    /// Parquet's file takes it over when the header comes.
    bytes: Option<Bytes>,
    parquet: Option<Box<ParquetFile<Bytes>>>,
    /// It is made from the header.
    encoder: Option<Encoder>,
    /// CSV that is not yet a whole row, and rows that are not yet written.
    pending: Vec<u8>,
    converted: Converted,
}

impl Writer {
    /// As [`Output::create`].
    pub fn create(path: Option<&Path>) -> Result<Self, Error> {
        Self::new(Output::create(path)?, path)
    }

    /// As [`Output::create_private`].
    pub fn create_private(path: Option<&Path>) -> Result<Self, Error> {
        Self::new(Output::create_private(path)?, path)
    }

    fn new(output: Output, path: Option<&Path>) -> Result<Self, Error> {
        let name = output.name().to_owned();
        let bytes = Compressor::new(output, path.and_then(Compression::of_name));
        let bytes = bytes.map_err(|error| Fault::from(error).in_file(&name))?;
        let (format, bytes) = (Self::format_of(path), Some(bytes));
        let (parquet, encoder, pending, converted) = Default::default();
        Ok(Self { name, format, bytes, parquet, encoder, pending, converted })
    }

    /// The format that is written to `path`.
    pub fn format_of(path: Option<&Path>) -> Format {
        let named = || {
            let name = if Compression::of_name(path?).is_some() {
                path?.file_stem()?
            } else {
                path?.as_os_str()
            };
            Path::new(name).extension()?.to_str()?.parse().ok()
        };
        named().filter(|&format| format != Format::Xlsx).unwrap_or(Format::Csv)
    }

    /// How to make rows for `path`. No spreadsheet runs a cell of JSON or Parquet, so those are
    /// never escaped.
    pub fn csv_format(path: Option<&Path>, raw: bool) -> CsvFormat {
        CsvFormat {
            raw: raw || matches!(Self::format_of(path), Format::JsonLines | Format::Parquet),
        }
    }

    /// Adds rows after those that were written, of which the header must be one.
    pub fn append(&mut self, rows: Encoded) -> io::Result<()> {
        self.pass_on().and_then(|()| self.put(rows))
    }

    /// Ends the table, and puts the file in place.
    pub fn commit(mut self) -> Result<(), Error> {
        let bytes = self.pass_on().and_then(|()| match (self.parquet, self.bytes) {
            _ if !self.pending.is_empty() => Err(io::Error::other("the last row has no end")),
            (Some(file), _) => file.finish(),
            (None, Some(bytes)) if self.format != Format::Parquet => Ok(bytes),
            _ => Err(io::Error::other("the table has no header")),
        });
        let output = bytes.and_then(Compressor::finish).map_err(|error| {
            // The output's own errors already name it.
            error.downcast().unwrap_or_else(|error| Fault::from(error).in_file(&self.name))
        });
        output?.commit()
    }

    /// Takes a row, of which the first is the header.
    fn add(&mut self, cells: &[String]) -> io::Result<()> {
        if let Some(encoder) = &self.encoder {
            encoder.add(cells, &mut self.converted)?;
            return if self.converted.cells.bytes < GROUP_BYTES { Ok(()) } else { self.pass_on() };
        }
        self.encoder = Encoder::new(self.format, cells)?;
        match self.encoder.as_ref().map(|encoder| &encoder.target) {
            Some(Target::Tsv) => return self.add(cells),
            Some(Target::Parquet(schema)) => {
                let start = |bytes| ParquetFile::new(bytes, schema).map(Box::new);
                self.parquet = self.bytes.take().map(start).transpose()?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Writes the rows that are held.
    fn pass_on(&mut self) -> io::Result<()> {
        let Some(encoder) = &self.encoder else { return Ok(()) };
        let rows = encoder.finish(std::mem::take(&mut self.converted))?;
        self.put(rows)
    }

    fn put(&mut self, Encoded(text, group): Encoded) -> io::Result<()> {
        match (group, &mut self.parquet, &mut self.bytes) {
            (Some(group), Some(file), _) => file.append(group),
            (None, _, Some(bytes)) => bytes.write_all(&text),
            (None, Some(_), None) if text.is_empty() => Ok(()),
            _ => Err(io::Error::other("the rows do not suit the table's format")),
        }
    }
}

impl Write for Writer {
    fn write(&mut self, csv: &[u8]) -> io::Result<usize> {
        if let (Format::Csv, Some(bytes)) = (self.format, &mut self.bytes) {
            return bytes.write(csv);
        }
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend_from_slice(csv);
        let done = each_row(&pending, |cells| self.add(cells))?;
        pending.drain(..done);
        self.pending = pending;
        if self.format != Format::Parquet {
            self.pass_on()?;
        }
        Ok(csv.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.bytes.as_mut().map_or(Ok(()), Write::flush)
    }
}

/// The names, with a number after each that repeats an earlier one: no cell may hide another.
fn distinct(names: &[String]) -> Vec<String> {
    let (given, mut seen): (HashSet<_>, _) = (names.iter().collect(), HashSet::new());
    let rename = |(place, name): (usize, &String)| {
        let mut fresh = name.clone();
        while seen.contains(&fresh) || fresh != *name && given.contains(&fresh) {
            fresh = format!("{fresh}_{place}");
        }
        seen.insert(fresh.clone());
        fresh
    };
    (1..).zip(names).map(rename).collect()
}

fn check_width(cells: &[String], width: usize) -> io::Result<()> {
    match cells.len() == width {
        true => Ok(()),
        false => Err(io::Error::other("a row to be written is not as wide as its header")),
    }
}
