//! A table written in the format that its file's name asks for.

mod parquet;

use crate::csv_format::CsvFormat;
use crate::delimited::record::{self, Field};
use crate::options::Format;
use hushgrid_files::{Compression, Compressor, Error, Fault, Output};
use parquet::ParquetRows;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

type Bytes = Compressor<Output>;

/// Takes CSV through [`Write`], header first and in pieces of any size, and writes it as `.tsv`,
/// `.jsonl`, `.parquet` or CSV, compressed if the name then ends in `.gz` or `.zst`.
///
/// Rows are made as CSV on many threads whatever the format, so that each command has one way to
/// make them. Use the [`csv_format`](Self::csv_format) that suits the file, then [`commit`](Self::commit).
pub struct Writer {
    name: String,
    sink: Sink,
    /// CSV that is not yet a whole row.
    pending: Vec<u8>,
    fields: Vec<Field>,
    cells: Vec<String>,
}

enum Sink {
    Csv(Bytes),
    Tsv(Bytes),
    /// The keys, as JSON strings, once the header has come.
    JsonLines(Bytes, Option<Vec<String>>),
    Parquet(Box<ParquetRows<Bytes>>),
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
        let sink = match Self::format_of(path) {
            Format::Tsv => Sink::Tsv(bytes),
            Format::JsonLines => Sink::JsonLines(bytes, None),
            Format::Parquet => Sink::Parquet(Box::new(ParquetRows::new(bytes))),
            _ => Sink::Csv(bytes),
        };
        Ok(Self { name, sink, pending: Vec::new(), fields: Vec::new(), cells: Vec::new() })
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

    /// Ends the table, and puts the file in place.
    pub fn commit(self) -> Result<(), Error> {
        let bytes = match self.sink {
            _ if !self.pending.is_empty() => Err(io::Error::other("the last row has no end")),
            Sink::Csv(bytes) | Sink::Tsv(bytes) | Sink::JsonLines(bytes, _) => Ok(bytes),
            Sink::Parquet(rows) => rows.finish(),
        };
        let output = bytes.and_then(Compressor::finish).map_err(|error| {
            // The output's own errors already name it.
            error.downcast().unwrap_or_else(|error| Fault::from(error).in_file(&self.name))
        });
        output?.commit()
    }

    /// Passes on every whole row of `pending`.
    fn convert(&mut self) -> io::Result<()> {
        let (mut done, mut out) = (0, Vec::new());
        let invalid = |fault: Fault| io::Error::other(fault.in_file(&self.name));
        while let Some(extent) =
            record::split(&self.pending[done..], false, b',', 1, &mut self.fields)
                .map_err(invalid)?
        {
            let row =
                str::from_utf8(&self.pending[done..][..extent.bytes]).map_err(io::Error::other)?;
            self.cells.resize(self.fields.len(), String::new());
            for (cell, field) in self.cells.iter_mut().zip(&self.fields) {
                cell.clear();
                field.append_to(row, cell);
            }
            match &mut self.sink {
                Sink::Csv(_) | Sink::Tsv(_) => tsv_row(&self.cells, &mut out),
                Sink::JsonLines(_, Some(keys)) => json_row(keys, &self.cells, &mut out)?,
                Sink::JsonLines(_, keys) => {
                    let names = distinct(&self.cells).into_iter();
                    *keys =
                        Some(names.map(|name| serde_json::Value::from(name).to_string()).collect());
                }
                Sink::Parquet(rows) if rows.has_header() => rows.push(&self.cells)?,
                Sink::Parquet(rows) => rows.start(&distinct(&self.cells))?,
            }
            done += extent.bytes;
        }
        self.pending.drain(..done);
        match &mut self.sink {
            Sink::Csv(bytes) | Sink::Tsv(bytes) | Sink::JsonLines(bytes, _) => {
                bytes.write_all(&out)
            }
            Sink::Parquet(_) => Ok(()),
        }
    }
}

impl Write for Writer {
    fn write(&mut self, csv: &[u8]) -> io::Result<usize> {
        if let Sink::Csv(bytes) = &mut self.sink {
            return bytes.write(csv);
        }
        self.pending.extend_from_slice(csv);
        self.convert().map(|()| csv.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Csv(bytes) | Sink::Tsv(bytes) | Sink::JsonLines(bytes, _) => bytes.flush(),
            Sink::Parquet(_) => Ok(()),
        }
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

fn tsv_row(cells: &[String], out: &mut Vec<u8>) {
    for (place, cell) in cells.iter().enumerate() {
        if place > 0 {
            out.push(b'\t');
        }
        if cell.contains(['\t', '"', '\n', '\r']) || cell.is_empty() && cells.len() == 1 {
            out.extend(format!("\"{}\"", cell.replace('"', "\"\"")).bytes());
        } else {
            out.extend(cell.bytes());
        }
    }
    out.push(b'\n');
}

fn json_row(keys: &[String], cells: &[String], out: &mut Vec<u8>) -> io::Result<()> {
    check_width(cells, keys.len())?;
    for (place, (key, cell)) in keys.iter().zip(cells).enumerate() {
        write!(out, "{}{key}:", if place == 0 { '{' } else { ',' })?;
        serde_json::to_writer(&mut *out, cell)?;
    }
    out.write_all(b"}\n")
}

fn check_width(cells: &[String], width: usize) -> io::Result<()> {
    match cells.len() == width {
        true => Ok(()),
        false => Err(io::Error::other("a row to be written is not as wide as its header")),
    }
}
