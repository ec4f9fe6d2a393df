//! Cells to bytes.

use super::input::Source;
use super::notation::Notation;
use super::spelling::{BadCell, read_cell, to_hex};
use crate::outcome::{Failure, Result};
use hushgrid::ColumnBuf;
use hushgrid_operations::Spelling;
use hushgrid_tables::{CellKind, Chunk, Row, hex};
use rayon::prelude::*;
use std::ops::Range;
use zeroize::Zeroizing;

const PIECE_ROWS: usize = 1024;
const MOST_RESERVED_WIDTH: usize = 256;

/// A row with a cell that could not be decoded.
pub struct Rejected {
    /// Its index in the table, from 0.
    pub row: u64,
    pub column: &'static str,
    pub cause: BadCell,
}

/// Consecutive rows, decoded. The columns leave out the rejected ones.
pub struct Piece {
    pub rows: usize,
    pub columns: Vec<ColumnBuf>,
    pub rejected: Vec<Rejected>,
}

/// On the threads of the pool that calls it.
pub fn decode(chunk: &Chunk, columns: &[Source]) -> Result<Vec<Piece>> {
    let starts = (0..chunk.len()).into_par_iter().step_by(PIECE_ROWS);
    let pieces: Vec<_> = starts
        .map(|at| decode_rows(chunk, at..chunk.len().min(at + PIECE_ROWS), columns))
        .collect();
    pieces.into_iter().collect()
}

pub fn decode_rows(chunk: &Chunk, rows: Range<usize>, columns: &[Source]) -> Result<Piece> {
    // Most columns have one width, which the first row shows.
    let new_column = |source: &Source| {
        let first = chunk.row(rows.start);
        let width =
            first.binary(source.index).map_or(first.text(source.index).len() / 2, <[u8]>::len);
        ColumnBuf::with_capacity(rows.len(), width.min(MOST_RESERVED_WIDTH) * rows.len())
    };
    let mut piece = Piece {
        rows: rows.len(),
        columns: columns.iter().map(new_column).collect(),
        rejected: Vec::new(),
    };
    let mut spare = Zeroizing::new(Vec::new());
    for (index, number) in rows.clone().zip(chunk.first_row() + rows.start as u64..) {
        let (row, good_rows) = (chunk.row(index), index - rows.start - piece.rejected.len());
        let decoded = columns.iter().zip(&mut piece.columns).try_for_each(|(source, to)| {
            if !push_plain(row, source, to) {
                decode_cell(row, source, &mut spare).map_err(|cause| (source.role.name, cause))?;
                to.push(&spare);
            }
            Ok(())
        });
        match decoded {
            Ok(()) => {}
            Err((column, cause @ BadCell::Ambiguous)) => {
                return Err(Failure::input(format!(
                    "row {}: {column} is {cause}; say which with `--as {column}=decimal` or `--as {column}=hex`",
                    number + 1
                )));
            }
            Err((column, cause)) => {
                piece.columns.iter_mut().for_each(|cells| cells.truncate(good_rows));
                piece.rejected.push(Rejected { row: number, column, cause });
            }
        }
    }
    Ok(piece)
}

/// Adds a cell that is plain bytes or plain hex, as nearly all are, with no copy on the way.
#[inline]
fn push_plain(row: Row, source: &Source, to: &mut ColumnBuf) -> bool {
    if !matches!(source.notation, None | Some(Notation::Hex)) {
        return false;
    } else if let Some(cell @ [_, ..]) = row.binary(source.index) {
        to.push(cell);
        return true;
    }
    let cell = row.text(source.index).as_bytes();
    let digits = hex::without_prefix(cell);
    let is_hex = match source.role.spelling {
        Spelling::Bytes
        | Spelling::AnyBytes
        | Spelling::Scalar
        | Spelling::LittleEndian
        | Spelling::Number => true,
        Spelling::Text | Spelling::Indices => false,
    };
    is_hex
        && row.kind(source.index) == CellKind::Text
        && !digits.is_empty()
        && digits.len().is_multiple_of(2)
        && to.push_with(digits.len() / 2, |bytes| hex::decode_digits(digits, bytes).is_ok())
}

fn decode_cell(row: Row, source: &Source, bytes: &mut Vec<u8>) -> std::result::Result<(), BadCell> {
    let (index, how) = (source.index, (source.role.spelling, source.notation));
    match row.binary(index) {
        None => read_cell(how, (row.get(index), row.kind(index)), bytes),
        Some(cell) => {
            read_cell(how, (Some(&Zeroizing::new(to_hex(cell))), CellKind::Binary), bytes)
        }
    }
}
