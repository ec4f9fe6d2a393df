//! The ways in which circuits are composed.

use std::sync::Arc;

use crate::{Circuit, Netlist, Wires};

/// One step of a circuit. Its outputs are the circuit's next wires.
#[derive(Clone, Debug)]
pub enum Step {
    /// Flat gates.
    Gates {
        /// The gates.
        netlist: Arc<Netlist>,
        /// Their inputs.
        inputs: Wires,
    },
    /// A circuit many times over: independent lanes if there is no state, else a loop.
    Repeat(Repeat),
    /// A cell at each point of a grid: a two-dimensional recurrence.
    Grid(Grid),
}

/// Runs `body(shared, each[i], state) -> (state, result[i])` for `i` in `0..count`.
///
/// The outputs are the last state, then every result.
#[derive(Clone, Debug)]
pub struct Repeat {
    /// What is repeated.
    pub body: Arc<Circuit>,
    /// How many times.
    pub count: usize,
    /// What every repetition reads.
    pub shared: Wires,
    /// `count` equal parts, one for each repetition.
    pub each: Wires,
    /// The first state.
    pub state: Wires,
}

/// Runs `cell(shared, row data, column data, row state, column state) -> (row state, column state)`
/// at each point. A row's state flows to the right, and a column's down.
///
/// The outputs are the last state of each row, then of each column.
#[derive(Clone, Debug)]
pub struct Grid {
    /// What runs at each point.
    pub cell: Arc<Circuit>,
    /// What every cell reads.
    pub shared: Wires,
    /// The rows.
    pub rows: Axis,
    /// The columns.
    pub columns: Axis,
}

/// The rows or the columns of a [`Grid`].
#[derive(Clone, Debug)]
pub struct Axis {
    /// How many there are: at least one.
    pub count: usize,
    /// `count` equal parts, which do not change.
    pub data: Wires,
    /// `count` equal parts: the states at the edge.
    pub state: Wires,
}

impl Axis {
    /// Wires of data, and of state, that one cell reads.
    pub fn widths(&self) -> (usize, usize) {
        (self.data.len() / self.count, self.state.len() / self.count)
    }

    fn divides(&self) -> bool {
        let even = |wires: &Wires| wires.len().is_multiple_of(self.count);
        self.count > 0 && even(&self.data) && even(&self.state)
    }
}

impl Step {
    /// The lists of wires that the step reads, in the order of its body's inputs.
    pub fn operands(&self) -> Vec<&Wires> {
        match self {
            Self::Gates { inputs, .. } => vec![inputs],
            Self::Repeat(repeat) => vec![&repeat.shared, &repeat.each, &repeat.state],
            Self::Grid(Grid { shared, rows, columns, .. }) => {
                vec![shared, &rows.data, &columns.data, &rows.state, &columns.state]
            }
        }
    }

    pub(crate) fn operands_mut(&mut self) -> Vec<&mut Wires> {
        match self {
            Self::Gates { inputs, .. } => vec![inputs],
            Self::Repeat(Repeat { shared, each, state, .. }) => vec![shared, each, state],
            Self::Grid(Grid { shared, rows, columns, .. }) => {
                vec![shared, &mut rows.data, &mut columns.data, &mut rows.state, &mut columns.state]
            }
        }
    }

    /// The circuit that is repeated, and how often.
    pub fn body(&self) -> Option<(&Arc<Circuit>, u64)> {
        match self {
            Self::Gates { .. } => None,
            Self::Repeat(repeat) => Some((&repeat.body, repeat.count as u64)),
            Self::Grid(Grid { cell, rows, columns, .. }) => {
                Some((cell, (rows.count as u64).saturating_mul(columns.count as u64)))
            }
        }
    }

    /// AND gates, with every repetition.
    pub fn and_gates(&self) -> u64 {
        match self {
            Self::Gates { netlist, .. } => netlist.and_gates(),
            _ => self.body().map_or(0, |(body, times)| body.and_gates() * times),
        }
    }

    /// The number of wires that the step sets.
    pub fn outputs(&self) -> usize {
        match self {
            Self::Gates { netlist, .. } => netlist.outputs().len(),
            Self::Repeat(Repeat { body, count, state, .. }) => {
                let result = body.outputs().len().saturating_sub(state.len());
                result.saturating_mul(*count).saturating_add(state.len())
            }
            Self::Grid(grid) => grid.rows.state.len().saturating_add(grid.columns.state.len()),
        }
    }

    /// Whether the operands are what the body takes.
    pub(crate) fn fits(&self) -> bool {
        match self {
            Self::Gates { netlist, inputs } => netlist.inputs() == inputs.len(),
            Self::Repeat(Repeat { body, count, shared, each, state }) => {
                let own = body.inputs().checked_sub(shared.len() + state.len());
                own.and_then(|own| own.checked_mul(*count)) == Some(each.len())
                    && body.outputs().len() >= state.len()
            }
            Self::Grid(Grid { cell, shared, rows, columns }) => {
                rows.divides() && columns.divides() && {
                    let (row, column) = (rows.widths(), columns.widths());
                    cell.outputs().len() == row.1 + column.1
                        && cell.inputs() == shared.len() + row.0 + column.0 + row.1 + column.1
                }
            }
        }
    }
}
