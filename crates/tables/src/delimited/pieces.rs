//! Reading a plain file of UTF-8 by ranges of bytes. A piece has the records that start in its range.

use super::dialect::Dialect;
use super::record;
use crate::chunk::{Chunk, Span};
use crate::options::ReadOptions;
use crate::parallel::{Piece, Pieces, Stretch};
use crate::text::{Verbatim, past_line_end};
use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

/// A piece reads this far past its range, and eight usual rows more, to finish its last record.
const OVERRUN_BYTES: usize = 8 << 10;
/// A line may start inside a quoted cell. The piece then seldom parses, and the next line is tried.
const FIRST_LINES_TRIED: usize = 16;
const FEWEST_ROWS: usize = 4;

struct Cutting {
    file: Verbatim,
    dialect: Dialect,
    first_row: (usize, u64),
    overrun: usize,
    most_rows: usize,
}

/// `line` is the number of the line at the file's position.
pub(super) fn cut(
    (file, line): (Verbatim, u64),
    (dialect, first_row): (&Dialect, (usize, u64)),
    options: &ReadOptions,
) -> Option<Pieces> {
    let line_bytes = file.position.div_ceil(line) as usize;
    let rows = options.rows_in_chunk(line_bytes + size_of::<Span>() * dialect.names.len());
    let (bytes, range) = (rows * line_bytes, file.position..file.store.len);
    if rows < FEWEST_ROWS || range.start + bytes as u64 >= range.end {
        return None;
    }
    let (dialect, overrun) = (dialect.clone(), OVERRUN_BYTES + 8 * line_bytes);
    let cutting = Arc::new(Cutting { file, dialect, first_row, overrun, most_rows: 4 * rows });
    Some(Box::new(range.step_by(bytes).map(move |start| {
        let cutting = Arc::clone(&cutting);
        Box::new(move |chunk: &mut Chunk| cutting.read(start..start + bytes as u64, chunk)) as Piece
    })))
}

impl Cutting {
    fn read(&self, range: Range<u64>, chunk: &mut Chunk) -> Option<Stretch> {
        let Verbatim { store, position, must_be_ascii } = &self.file;
        // The byte before the range tells whether a line starts with it.
        let (base, end) = (range.start - 1, store.len.min(range.end + self.overrun as u64));
        let (mut bytes, complete) =
            (std::mem::take(&mut chunk.text).into_bytes(), end == store.len);
        bytes.resize((end - base) as usize, 0);
        store.read_from(base).read_exact(&mut bytes).ok()?;
        let next_line = |bytes: &[u8], from: usize| {
            let at =
                memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |at| from + at);
            past_line_end(bytes, at, complete)
        };
        let is_sure = range.start == *position;
        let mut start = if is_sure { 1 } else { next_line(&bytes, 0)? };
        // Either end may be in the middle of a character.
        bytes[..start].fill(b' ');
        if !complete {
            bytes.truncate(memchr::memrchr2(b'\n', b'\r', &bytes)? + 1);
        }
        if *must_be_ascii && !bytes.is_ascii() {
            return None;
        }
        chunk.text = String::from_utf8(bytes).ok()?;
        for _ in 0..if is_sure { 1 } else { FIRST_LINES_TRIED } {
            if let Some((end, lines)) =
                self.split(start..(range.end - base) as usize, complete, chunk)
            {
                return Some(Stretch { range: base + start as u64..base + end as u64, lines });
            }
            chunk.forget_rows();
            start = next_line(chunk.text.as_bytes(), start)?;
        }
        None
    }

    /// Makes rows of the chunk's own text, as many as it can. Gives where they end, and their lines.
    fn split(
        &self,
        starts: Range<usize>,
        complete: bool,
        chunk: &mut Chunk,
    ) -> Option<(usize, u64)> {
        let (dialect, mut at, mut lines) = (&self.dialect, starts.start, 0);
        let (mut fields, mut unquoted) = (Vec::new(), String::new());
        while at < starts.end && chunk.len() < self.most_rows {
            let rest = &chunk.text[at..];
            let split = record::split(rest.as_bytes(), complete, dialect.separator, 0, &mut fields);
            let Some(extent) = split.ok()? else { break };
            if !record::is_blank(rest, &fields) && !dialect.repeats_header(rest, &fields) {
                dialect.check_width(rest, &fields, self.first_row).ok()?;
                let after_text = (&mut unquoted, chunk.text.len());
                dialect.add_cells((rest, at), &fields, after_text, &mut chunk.cells);
                chunk.end_row(lines);
            }
            (at, lines) = (at + extent.bytes, lines + extent.lines);
        }
        chunk.text.push_str(&unquoted);
        Some((at, lines))
    }
}
