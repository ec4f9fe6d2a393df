//! Rows of CSV to the other formats, on any thread.

use super::parquet::{Cells, Group, Schema};
use super::{check_width, distinct};
use crate::delimited::record;
use crate::options::Format;
use std::io::{self, Write};

/// Turns whole rows of CSV into what a [`Writer`](super::Writer) can [`append`](super::Writer::append).
pub struct Encoder {
    width: usize,
    pub(super) target: Target,
}

pub(super) enum Target {
    Tsv,
    /// The keys, as JSON strings.
    JsonLines(Vec<String>),
    Parquet(Schema),
}

/// Rows in their file's format.
pub struct Encoded(pub(super) Vec<u8>, pub(super) Option<Group>);

/// Rows on their way there: text, or else the cells of Parquet.
#[derive(Default)]
pub(super) struct Converted {
    pub text: Vec<u8>,
    pub cells: Cells,
}

impl Encoder {
    /// For a table with these columns. CSV needs none.
    pub fn new(format: Format, names: &[String]) -> io::Result<Option<Self>> {
        let key = |name: String| serde_json::Value::from(name).to_string();
        let target = match format {
            Format::Tsv => Target::Tsv,
            Format::JsonLines => Target::JsonLines(distinct(names).into_iter().map(key).collect()),
            Format::Parquet => Target::Parquet(Schema::new(&distinct(names))?),
            _ => return Ok(None),
        };
        Ok(Some(Self { width: names.len(), target }))
    }

    /// Each slab must hold whole rows. In Parquet they all become one row group.
    pub fn encode(&self, slabs: &[Vec<u8>]) -> io::Result<Encoded> {
        let mut converted = Converted::default();
        for slab in slabs {
            if each_row(slab, |cells| self.add(cells, &mut converted))? < slab.len() {
                return Err(io::Error::other("the last row has no end"));
            }
        }
        self.finish(converted)
    }

    pub(super) fn add(&self, cells: &[String], to: &mut Converted) -> io::Result<()> {
        match &self.target {
            Target::Tsv => tsv_row(cells, &mut to.text),
            Target::JsonLines(keys) => json_row(keys, cells, &mut to.text)?,
            Target::Parquet(_) => check_width(cells, self.width).map(|()| to.cells.push(cells))?,
        }
        Ok(())
    }

    pub(super) fn finish(&self, Converted { text, cells }: Converted) -> io::Result<Encoded> {
        match &self.target {
            Target::Parquet(schema) if cells.bytes > 0 => {
                Ok(Encoded(text, Some(schema.encode(cells)?)))
            }
            _ => Ok(Encoded(text, None)),
        }
    }
}

/// Gives the cells of every whole row to `visit`, and then the length of those rows.
pub(super) fn each_row(
    csv: &[u8],
    mut visit: impl FnMut(&[String]) -> io::Result<()>,
) -> io::Result<usize> {
    let (mut done, mut fields, mut cells) = (0, Vec::new(), Vec::new());
    let invalid = |fault: hushgrid_files::Fault| io::Error::other(fault.in_file("the output"));
    while let Some(extent) =
        record::split(&csv[done..], false, b',', 1, &mut fields).map_err(invalid)?
    {
        let row = str::from_utf8(&csv[done..][..extent.bytes]).map_err(io::Error::other)?;
        cells.resize(fields.len(), String::new());
        for (cell, field) in cells.iter_mut().zip(&fields) {
            cell.clear();
            field.append_to(row, cell);
        }
        visit(&cells)?;
        done += extent.bytes;
    }
    Ok(done)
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
