//! The decoded inputs of one engine call.

use super::decode::{Piece, Rejected};
use super::input::{Layout, Source};
use super::spelling::MESSAGE_HEX;
use hushgrid::{Column, ColumnBuf, Operation};
use hushgrid_operations::Role;

/// Where a batch lies in its table, and which of its rows never reach the engine.
#[derive(Default)]
pub struct Extent {
    /// Rows of the table before this batch.
    pub first_row: u64,
    /// Rows of the table in this batch, rejected ones included.
    pub rows: usize,
    /// In rising order.
    pub rejected: Vec<Rejected>,
    /// The table's rows in all: an estimate until the last batch, and unknown for a pipe.
    pub total_rows: Option<u64>,
}

/// The size of a batch to come, to be reserved so that its columns need not grow.
#[derive(Default)]
pub struct Room {
    rows: usize,
    column_bytes: Vec<usize>,
}

struct Cells {
    role: Role,
    cells: ColumnBuf,
    /// The first cell stands for all rows.
    repeated: bool,
}

/// The well-formed rows of a stretch of the table.
#[derive(Default)]
pub struct Batch {
    pub(super) extent: Extent,
    inputs: Vec<Cells>,
}

impl Batch {
    /// Rows without inputs.
    pub(super) fn of_count(extent: Extent) -> Self {
        Self { extent, ..Self::default() }
    }

    /// One row, from the values that flags give.
    pub(super) fn of_flags(layout: &Layout) -> Self {
        let mut batch = Self::starting_at(0, layout, &Room::default());
        batch.inputs.iter_mut().for_each(|input| input.repeated = false);
        batch.extent.rows = 1;
        batch
    }

    /// No rows yet. The table's columns come first among the inputs, in the layout's order.
    pub(super) fn starting_at(first_row: u64, layout: &Layout, room: &Room) -> Self {
        let columns = layout.columns.iter().enumerate().map(|(index, &Source { role, .. })| {
            let bytes = room.column_bytes.get(index).copied().unwrap_or(0);
            let cells = ColumnBuf::with_capacity(room.rows, bytes);
            Cells { role, cells, repeated: false }
        });
        let fixed = layout.fixed.iter().map(|(role, value)| Cells {
            role: *role,
            cells: ColumnBuf::from_iter([value]),
            repeated: true,
        });
        let extent = Extent { first_row, ..Extent::default() };
        Self { extent, inputs: columns.chain(fixed).collect() }
    }

    /// The rows of these pieces, which start at `first_row`.
    pub(super) fn of_pieces(first_row: u64, layout: &Layout, pieces: Vec<Piece>) -> Self {
        let bytes = |column: usize| pieces.iter().map(|piece| piece.columns[column].bytes()).sum();
        let room = Room {
            rows: pieces.iter().map(|piece| piece.rows).sum(),
            column_bytes: (0..layout.columns.len()).map(bytes).collect(),
        };
        let mut batch = Self::starting_at(first_row, layout, &room);
        pieces.into_iter().for_each(|piece| batch.append(piece));
        batch.mark_repeated_keys();
        batch
    }

    pub(super) fn append(&mut self, piece: Piece) {
        for (input, cells) in self.inputs.iter_mut().zip(&piece.columns) {
            input.cells.append(cells);
        }
        self.extent.rows += piece.rows;
        self.extent.rejected.extend(piece.rejected);
    }

    /// Finds keys that are the same in every row, for which the engine has faster paths.
    fn mark_repeated_keys(&mut self) {
        for index in 0..self.inputs.len() {
            // One whole column must remain, to tell the engine how many rows there are.
            let is_last = self.inputs.iter().filter(|input| !input.repeated).count() == 1;
            let input = &mut self.inputs[index];
            input.repeated |= !is_last && input.role.gains_from_repeating && all_same(&input.cells);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.inputs.iter().map(|input| input.cells.bytes()).sum()
    }

    /// The number of rows for the engine.
    pub fn rows(&self) -> usize {
        self.extent.rows - self.extent.rejected.len()
    }

    /// The operation's inputs, in its order.
    pub fn columns(&self, operation: &Operation) -> Vec<Column<'_>> {
        operation.roles().iter().map(|&role| self.column(role)).collect()
    }

    pub fn column(&self, role: Role) -> Column<'_> {
        let find = |role| self.inputs.iter().find(|input| input.role == role);
        let input = find(role).or_else(|| find(MESSAGE_HEX));
        let Cells { cells, repeated, .. } = input.expect("the layout has every input");
        if *repeated { Column::repeated(cells.get(0)) } else { cells.column() }
    }
}

fn all_same(cells: &ColumnBuf) -> bool {
    // The cells may be secrets, so the time taken must not tell where two of them differ.
    let same = |a: &[u8], b: &[u8]| {
        a.len() == b.len() && a.iter().zip(b).fold(0, |differ, (a, b)| differ | (a ^ b)) == 0
    };
    cells.len() > 1 && (1..cells.len()).all(|row| same(cells.get(0), cells.get(row)))
}
