//! Text cells to bytes, on all threads.

use super::input::Source;
use super::spelling::{BadCell, read_cell};
use crate::outcome::{Failure, Result};
use hushgrid::ColumnBuf;
use hushgrid_tables::Chunk;
use rayon::prelude::*;
use std::ops::Range;
use zeroize::Zeroizing;

const PIECE_ROWS: usize = 1024;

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

pub fn decode(chunk: &Chunk, columns: &[Source]) -> Result<Vec<Piece>> {
    let starts = (0..chunk.len()).into_par_iter().step_by(PIECE_ROWS);
    let pieces: Vec<_> = starts
        .map(|at| decode_rows(chunk, at..chunk.len().min(at + PIECE_ROWS), columns))
        .collect();
    let mut rejected = pieces.iter().flat_map(|piece| &piece.rejected);
    match rejected.find(|rejected| matches!(rejected.cause, BadCell::Ambiguous)) {
        Some(Rejected { row, column, cause }) => Err(Failure::input(format!(
            "row {}: {column} is {cause}; say which with `--as {column}=decimal` or `--as {column}=hex`",
            row + 1
        ))),
        None => Ok(pieces),
    }
}

fn decode_rows(chunk: &Chunk, rows: Range<usize>, columns: &[Source]) -> Piece {
    let new_column = |_| ColumnBuf::with_capacity(rows.len(), 72 * rows.len());
    let mut piece = Piece {
        rows: rows.len(),
        columns: columns.iter().map(new_column).collect(),
        rejected: Vec::new(),
    };
    // A row is held here until all its cells are known to be good.
    let mut cells = vec![Zeroizing::new(Vec::new()); columns.len()];
    for index in rows {
        let row = chunk.row(index);
        let decoded = columns.iter().zip(&mut cells).try_for_each(|(source, bytes)| {
            let &Source { role, index, notation } = source;
            read_cell((role.spelling, notation), (row.get(index), row.kind(index)), bytes)
                .map_err(|cause| (role.name, cause))
        });
        match decoded {
            Ok(()) => piece.columns.iter_mut().zip(&cells).for_each(|(to, cell)| to.push(cell)),
            Err((column, cause)) => {
                piece.rejected.push(Rejected {
                    row: chunk.first_row() + index as u64,
                    column,
                    cause,
                });
            }
        }
    }
    piece
}
