//! Splitting one record of delimited text into fields.

use crate::limits;
use crate::text::{count_line_ends, past_line_end};
use hushgrid_files::Fault;
use std::ops::Range;

/// The separator of a table with one column: a byte that UTF-8 never holds.
pub(super) const NO_SEPARATOR: u8 = 0xff;

pub(crate) struct Field {
    /// Where the text lies in the record, without enclosing quotes.
    pub range: Range<usize>,
    pub has_doubled_quotes: bool,
}

impl Field {
    pub fn append_to(&self, record: &str, out: &mut String) {
        let text = &record[self.range.clone()];
        if self.has_doubled_quotes {
            // Quotes come in pairs, so every second piece is the spare quote alone.
            out.extend(text.split_inclusive('"').step_by(2));
        } else {
            out.push_str(text);
        }
    }

    /// Whether the field is unquoted and has a space between it and the separator before it.
    pub fn is_spaced(&self, record: &str, separator: u8) -> bool {
        let bytes = record.as_bytes();
        bytes[..self.range.start].ends_with(&[separator])
            && bytes[self.range.clone()].starts_with(b" ")
    }

    pub fn is_blank(&self, record: &str) -> bool {
        // 0x1a is the end-of-file mark of DOS programs.
        record[self.range.clone()].chars().all(|c| c.is_whitespace() || c == '\x1a')
    }
}

/// How much of the text a record takes up, with its line end.
pub(crate) struct Extent {
    pub bytes: usize,
    pub lines: u64,
}

/// Whether a record is a blank row. A lone `""` is not: it is how one empty cell is written.
pub(super) fn is_blank(record: &str, fields: &[Field]) -> bool {
    fields.iter().all(|field| field.is_blank(record))
        && (fields.len() > 1 || !record.starts_with('"'))
}

/// Splits the record at the start of `text`, which lies on `line`. Gives `None` if there is no
/// whole record yet; `complete` says that no more text will come.
#[inline]
pub(crate) fn split(
    text: &[u8],
    complete: bool,
    separator: u8,
    line: u64,
    fields: &mut Vec<Field>,
) -> Result<Option<Extent>, Fault> {
    fields.clear();
    if text.is_empty() {
        return Ok(None);
    }
    let skip_spaces = |mut at: usize| {
        while text.get(at) == Some(&b' ') && separator != b' ' {
            at += 1;
        }
        at
    };
    let (mut at, mut inner_lines) = (0, 0);
    loop {
        let field_line = line + inner_lines;
        let opening = skip_spaces(at);
        let field = if text.get(opening) == Some(&b'"') {
            let Some((field, lines)) = quoted_field(text, opening + 1) else {
                return unclosed(text.len() - opening, complete)
                    .map_err(|fault| fault.at(field_line));
            };
            inner_lines += lines;
            at = skip_spaces(field.range.end + 1);
            if text.get(at).is_some_and(|byte| ![separator, b'\n', b'\r'].contains(byte)) {
                return Err(stray_quote(line + inner_lines, lines).at(field_line));
            }
            field
        } else {
            let start = at;
            at = find_any(text, at, [separator, b'\n', b'\r']);
            Field { range: start..at, has_doubled_quotes: false }
        };
        if field.range.len() > limits::CELL_BYTES {
            return Err(limits::cell_too_long().at(field_line));
        }
        if fields.len() == limits::COLUMNS {
            return Err(limits::too_many_columns().at(line));
        }
        fields.push(field);
        if text.get(at) != Some(&separator) {
            if at > limits::ROW_BYTES {
                return Err(limits::row_too_long().at(line));
            }
            let end = past_line_end(text, at, complete);
            return Ok(end.map(|bytes| Extent { bytes, lines: inner_lines + 1 }));
        }
        at += 1;
    }
}

/// The field that starts after an opening quote, and the line ends inside it.
#[inline]
fn quoted_field(text: &[u8], start: usize) -> Option<(Field, u64)> {
    let (mut at, mut has_doubled_quotes, mut has_lines) = (start, false, false);
    loop {
        at = find_any(text, at, [b'"', b'\n', b'\r']);
        match text[at..] {
            [] => return None,
            [b'"', b'"', ..] => (at, has_doubled_quotes) = (at + 2, true),
            [b'"', ..] => break,
            _ => (at, has_lines) = (at + 1, true),
        }
    }
    let lines = if has_lines { count_line_ends(&text[start..at]) } else { 0 };
    Some((Field { range: start..at, has_doubled_quotes }, lines))
}

#[cold]
fn unclosed(bytes_so_far: usize, complete: bool) -> Result<Option<Extent>, Fault> {
    if bytes_so_far > limits::CELL_BYTES + 1 {
        Err(limits::cell_too_long().within("a quote opens here and does not close in time"))
    } else if complete {
        Err(Fault::new("a quote opens here and is never closed"))
    } else {
        Ok(None)
    }
}

#[cold]
fn stray_quote(closing_line: u64, lines_inside: u64) -> Fault {
    if lines_inside == 0 {
        Fault::new("text follows a closing quote; write a quote inside a quoted cell as \"\"")
    } else {
        Fault::new(format!(
            "a quote opens here and is not closed before the one on line {closing_line}"
        ))
    }
}

/// The first position from `at` that holds one of `targets`, or the length. It tests the first
/// bytes eight at a time, which beats a call to `memchr` on short cells.
#[inline]
fn find_any(text: &[u8], mut at: usize, targets: [u8; 3]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    for bytes in text[at..].as_chunks().0.iter().take(3) {
        let word = u64::from_le_bytes(*bytes);
        let hits = |target: u8| {
            let difference = word ^ (ONES * u64::from(target));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        let any = hits(targets[0]) | hits(targets[1]) | hits(targets[2]);
        if any != 0 {
            return at + any.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    let [a, b, c] = targets;
    memchr::memchr3(a, b, c, &text[at..]).map_or(text.len(), |found| at + found)
}
