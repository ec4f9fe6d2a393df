//! CSV and TSV.

pub(crate) mod record;
mod sniff;

use crate::chunk::{Chunk, Span};
use crate::header::numbered;
use crate::options::ReadOptions;
use crate::source::Table;
use crate::text::TextWindow;
use hushgrid_files::Fault;
use record::{Extent, Field};

pub(crate) struct Delimited {
    window: TextWindow,
    separator: u8,
    /// The header has a space after every separator, so that space is no part of a cell.
    spaced: bool,
    names: Vec<String>,
    has_header: bool,
    /// Without a header, the line of the first row.
    header_line: u64,
    /// The width and line of the first row, which every other row must match.
    first_row: Option<(usize, u64)>,
    fields: Vec<Field>,
}

impl Delimited {
    pub fn new(mut window: TextWindow, options: &ReadOptions) -> Result<Self, Fault> {
        let separator = sniff::seek_header(&mut window, options)?;
        let mut table = Self {
            window,
            separator,
            spaced: false,
            names: Vec::new(),
            has_header: !options.no_header,
            header_line: 0,
            first_row: None,
            fields: Vec::new(),
        };
        let extent = table
            .next_record()?
            .ok_or_else(|| Fault::new("it is empty: there is no header row"))?;
        table.header_line = table.window.line;
        if options.no_header {
            table.names = numbered(table.fields.len());
            return Ok(table);
        }
        for field in &table.fields {
            let mut name = String::new();
            field.append_to(table.window.rest(), &mut name);
            table.names.push(name.trim().to_owned());
        }
        table.spaced =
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
            match record::split(text.as_bytes(), complete, self.separator, line, &mut self.fields)?
            {
                Some(extent) if record::is_blank(text, &self.fields) => {
                    self.window.consume(extent.bytes, extent.lines);
                }
                Some(extent) => return Ok(Some(extent)),
                None if complete => return Ok(None),
                None => self.window.extend()?,
            }
        }
    }

    /// Joined files repeat their header. With one column, that could as well be a value.
    fn repeats_header(&self) -> bool {
        let record = self.window.rest();
        let cells = self.fields.iter().map(|field| &record[field.range.clone()]);
        self.has_header
            && self.names.len() > 1
            && cells.map(|cell| cell.trim_start_matches('\u{feff}').trim_ascii()).eq(&self.names)
    }

    /// Trailing separators are harmless only when every row has them. On one row, an extra empty
    /// cell may be the last cell pushed along by an unquoted separator.
    fn check_width(&mut self) -> Result<(), Fault> {
        let (found, expected, line) = (self.fields.len(), self.names.len(), self.window.line);
        let (usual, usual_line) = *self.first_row.get_or_insert((found, line));
        if found == expected && found == usual {
            return Ok(());
        }
        let record = self.window.rest();
        let agrees_with_header = self.names.iter().skip(found).all(String::is_empty)
            && self.fields.iter().skip(expected).all(|field| field.is_blank(record));
        let other = match (agrees_with_header, found == usual) {
            (true, true) => return Ok(()),
            (true, false) => format!("the row on line {usual_line} has {usual}"),
            (false, _) if !self.has_header => format!("the row on line {usual_line} has {usual}"),
            (false, _) => format!("the header on line {} has {expected}", self.header_line),
        };
        Err(Fault::new(format!(
            "this row has {found} cell{}, but {other}; give every row the same cells, and quote those that hold {:?}",
            if found == 1 { "" } else { "s" },
            self.separator as char
        ))
        .at(line))
    }

    /// Appends the next row to `chunk`, or gives `false` at the end.
    fn read_row(&mut self, chunk: &mut Chunk) -> Result<bool, Fault> {
        let extent = loop {
            match self.next_record()? {
                None => return Ok(false),
                Some(extent) if self.repeats_header() => {
                    self.window.consume(extent.bytes, extent.lines)
                }
                Some(extent) => break extent,
            }
        };
        self.check_width()?;
        // One copy for the row; only cells with doubled quotes need another.
        let (record, base) = (&self.window.rest()[..extent.bytes], chunk.text.len());
        chunk.text.push_str(record);
        for column in 0..self.names.len() {
            chunk.cells.push(match self.fields.get(column) {
                None => Span::EMPTY,
                Some(field) if field.has_doubled_quotes => {
                    let start = chunk.text.len();
                    field.append_to(record, &mut chunk.text);
                    Span::new(start..chunk.text.len())
                }
                Some(field) if self.spaced && field.is_spaced(record, self.separator) => {
                    Span::new(base + field.range.start + 1..base + field.range.end)
                }
                Some(field) => Span::new(base + field.range.start..base + field.range.end),
            });
        }
        chunk.end_row(self.window.line);
        self.window.consume(extent.bytes, extent.lines);
        Ok(true)
    }
}

impl Table for Delimited {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn at_header(&self, fault: Fault) -> Fault {
        fault.at(self.header_line)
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
}
