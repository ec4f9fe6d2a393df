//! What the header has settled, and how a record then becomes a row.

use super::record::Field;
use crate::chunk::Span;
use hushgrid_files::Fault;

#[derive(Clone)]
pub(super) struct Dialect {
    pub separator: u8,
    /// The header has a space after every separator, so that space is no part of a cell.
    pub spaced: bool,
    pub names: Vec<String>,
    pub has_header: bool,
    /// Without a header, the line of the first row.
    pub header_line: u64,
}

impl Dialect {
    /// Joined files repeat their header. With one column, that could as well be a value.
    #[inline]
    pub fn repeats_header(&self, record: &str, fields: &[Field]) -> bool {
        let cells = fields.iter().map(|field| &record[field.range.clone()]);
        self.has_header
            && self.names.len() > 1
            && cells.map(|cell| cell.trim_start_matches('\u{feff}').trim_ascii()).eq(&self.names)
    }

    /// Every row must be as wide as the first, which has `usual` cells and lies on `usual_line`.
    ///
    /// Trailing separators are harmless only when every row has them. On one row, an extra empty
    /// cell may be the last cell pushed along by an unquoted separator.
    #[inline]
    pub fn check_width(
        &self,
        record: &str,
        fields: &[Field],
        (usual, usual_line): (usize, u64),
    ) -> Result<(), Fault> {
        let (found, expected) = (fields.len(), self.names.len());
        if found == expected && found == usual {
            return Ok(());
        }
        let agrees_with_header = self.names.iter().skip(found).all(String::is_empty)
            && fields.iter().skip(expected).all(|field| field.is_blank(record));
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
        )))
    }

    /// Adds the cells of a record that lies at `base` in its chunk's text. Those with doubled quotes
    /// are spelt out at the end of `unquoted`, which lies at `unquoted_base`.
    #[inline]
    pub fn add_cells(
        &self,
        (record, base): (&str, usize),
        fields: &[Field],
        (unquoted, unquoted_base): (&mut String, usize),
        cells: &mut Vec<Span>,
    ) {
        cells.extend((0..self.names.len()).map(|column| match fields.get(column) {
            None => Span::EMPTY,
            Some(field) if field.has_doubled_quotes => {
                let start = unquoted.len();
                field.append_to(record, unquoted);
                Span::new(unquoted_base + start..unquoted_base + unquoted.len())
            }
            Some(field) if self.spaced && field.is_spaced(record, self.separator) => {
                Span::new(base + field.range.start + 1..base + field.range.end)
            }
            Some(field) => Span::new(base + field.range.start..base + field.range.end),
        }));
    }
}
