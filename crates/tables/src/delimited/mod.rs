//! CSV and TSV.

mod dialect;
mod pieces;
pub(crate) mod record;
mod sniff;

use crate::chunk::Chunk;
use crate::header::numbered;
use crate::options::ReadOptions;
use crate::parallel::{Pieces, Stretch};
use crate::source::Table;
use crate::text::TextWindow;
use dialect::Dialect;
use hushgrid_files::Fault;
use record::{Extent, Field};

pub(crate) struct Delimited {
    window: TextWindow,
    dialect: Dialect,
    /// The width and line of the first row, which every other row must match.
    first_row: Option<(usize, u64)>,
    fields: Vec<Field>,
}

impl Delimited {
    pub fn new(mut window: TextWindow, options: &ReadOptions) -> Result<Self, Fault> {
        let separator = sniff::seek_header(&mut window, options)?;
        let dialect = Dialect {
            separator,
            spaced: false,
            names: Vec::new(),
            has_header: !options.no_header,
            header_line: 0,
        };
        let mut table = Self { window, dialect, first_row: None, fields: Vec::new() };
        let extent = table
            .next_record()?
            .ok_or_else(|| Fault::new("it is empty: there is no header row"))?;
        table.dialect.header_line = table.window.line;
        if options.no_header {
            table.dialect.names = numbered(table.fields.len());
            return Ok(table);
        }
        for field in &table.fields {
            let mut name = String::new();
            field.append_to(table.window.rest(), &mut name);
            table.dialect.names.push(name.trim().to_owned());
        }
        table.dialect.spaced =
            table.fields[1..].iter().all(|field| field.is_spaced(table.window.rest(), separator));
        table.window.consume(extent.bytes, extent.lines);
        Ok(table)
    }

    /// Splits the next record that is not blank into `fields`, leaving it at the window's start.
    #[inline]
    fn next_record(&mut self) -> Result<Option<Extent>, Fault> {
        loop {
            let (text, complete) = (self.window.rest(), self.window.is_complete());
            let line = self.window.line;
            match record::split(
                text.as_bytes(),
                complete,
                self.dialect.separator,
                line,
                &mut self.fields,
            )? {
                Some(extent) if record::is_blank(text, &self.fields) => {
                    self.window.consume(extent.bytes, extent.lines);
                }
                Some(extent) => return Ok(Some(extent)),
                None if complete => return Ok(None),
                None => self.window.extend()?,
            }
        }
    }

    /// Appends the next row to `chunk`, or gives `false` at the end.
    fn read_row(&mut self, chunk: &mut Chunk) -> Result<bool, Fault> {
        let extent = loop {
            match self.next_record()? {
                None => return Ok(false),
                Some(extent) if self.dialect.repeats_header(self.window.rest(), &self.fields) => {
                    self.window.consume(extent.bytes, extent.lines)
                }
                Some(extent) => break extent,
            }
        };
        let (record, line) = (&self.window.rest()[..extent.bytes], self.window.line);
        let first_row = *self.first_row.get_or_insert((self.fields.len(), line));
        self.dialect
            .check_width(record, &self.fields, first_row)
            .map_err(|fault| fault.at(line))?;
        let base = chunk.text.len();
        chunk.text.push_str(record);
        self.dialect.add_cells(
            (record, base),
            &self.fields,
            (&mut chunk.text, 0),
            &mut chunk.cells,
        );
        chunk.end_row(line);
        self.window.consume(extent.bytes, extent.lines);
        Ok(true)
    }
}

impl Table for Delimited {
    fn names(&self) -> &[String] {
        &self.dialect.names
    }

    fn at_header(&self, fault: Fault) -> Fault {
        fault.at(self.dialect.header_line)
    }

    fn bytes_read(&self) -> u64 {
        self.window.bytes_read()
    }

    fn warnings(&self) -> Vec<String> {
        self.window.warnings()
    }

    fn fill(&mut self, chunk: &mut Chunk, options: &ReadOptions) -> Result<bool, Fault> {
        chunk.fill(options, |chunk| self.read_row(chunk))
    }

    fn pieces(&self, options: &ReadOptions) -> Option<Pieces> {
        let place = (self.window.verbatim()?, self.window.line);
        pieces::cut(place, (&self.dialect, self.first_row?), options)
    }

    fn accept(&mut self, chunk: &mut Chunk, stretch: &Stretch) -> bool {
        chunk.first_line = self.window.line;
        self.window.pass_over(stretch)
    }
}
