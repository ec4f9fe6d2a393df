//! Lanes, loops and grids, each in all the lanes of whatever holds it.

use std::cell::RefCell;

use hushgrid_circuit::{CONSTANTS, Grid, Repeat};

use super::Executor;
use super::tapes::Cut;
use crate::Result;
use crate::machine::{Matrix, Rows};
use crate::turns::{Task, side_by_side};

impl Executor<'_> {
    /// Independent repetitions, which become more lanes.
    pub(super) async fn lanes(
        &self,
        repeat: &Repeat,
        [shared, each]: [Rows<'_>; 2],
        is_alone: bool,
    ) -> Result<Matrix> {
        let (Repeat { body, count, .. }, machine, lanes) = (repeat, self.machine, shared.lanes());
        let (own, results) = (body.inputs() - shared.count, body.outputs().len());
        let outputs = RefCell::new(machine.matrix(count * results, lanes)?);
        let Cut { groups, repetitions } = self.tapes.borrow_mut().cut(repeat, lanes, is_alone);
        let group = |group: usize| -> Task<()> {
            let outputs = &outputs;
            Box::pin(async move {
                for first in (group * repetitions..*count).step_by(groups * repetitions) {
                    let mut frame = self.frame(body, repetitions.min(count - first) * lanes)?;
                    machine.spread(&mut frame, CONSTANTS, shared, 0)?;
                    let each = each.part(first * own..(first + 1) * own);
                    machine.spread(&mut frame, CONSTANTS + shared.count, each, own as isize)?;
                    let done = self.circuit(body, frame, is_alone && groups == 1).await?;
                    machine.collect(
                        &mut outputs.borrow_mut(),
                        first * results,
                        done.all(),
                        results as isize,
                    )?;
                }
                Ok(())
            })
        };
        side_by_side((0..groups).map(group).collect()).await?;
        Ok(outputs.into_inner())
    }

    pub(super) async fn sequence(
        &self,
        repeat: &Repeat,
        [shared, each, state]: [Rows<'_>; 3],
        is_alone: bool,
    ) -> Result<Matrix> {
        let (Repeat { body, count, .. }, machine, lanes) = (repeat, self.machine, shared.lanes());
        let (carried, own) = (state.count, body.inputs() - shared.count - state.count);
        let results = body.outputs().len() - carried;
        let (mut outputs, mut last) =
            (machine.matrix(carried + count * results, lanes)?, None::<Matrix>);
        for turn in 0..*count {
            let mut frame = self.frame(body, lanes)?;
            machine.place(&mut frame, CONSTANTS, shared)?;
            machine.place(
                &mut frame,
                CONSTANTS + shared.count,
                each.part(turn * own..(turn + 1) * own),
            )?;
            let state = last.as_ref().map_or(state, |last| last.rows(0..carried));
            machine.place(&mut frame, CONSTANTS + shared.count + own, state)?;
            let done = last.insert(self.circuit(body, frame, is_alone).await?);
            machine.place(
                &mut outputs,
                carried + turn * results,
                done.rows(carried..carried + results),
            )?;
        }
        machine.place(
            &mut outputs,
            0,
            last.as_ref().map_or(state, |last| last.rows(0..carried)),
        )?;
        Ok(outputs)
    }

    /// The cells of an anti-diagonal run as lanes. The columns are laid out backwards, so that each
    /// anti-diagonal takes one stretch of the rows and one of the columns.
    pub(super) async fn grid(
        &self,
        grid: &Grid,
        [shared, edges @ ..]: [Rows<'_>; 5],
        is_alone: bool,
    ) -> Result<Matrix> {
        let (machine, lanes) = (self.machine, shared.lanes());
        let counts @ [rows, columns] = [grid.rows.count, grid.columns.count];
        // The rows' data, the columns' data, the rows' states and the columns' states.
        let widths: [usize; 4] = std::array::from_fn(|edge| edges[edge].count / counts[edge % 2]);
        let order = |edge: usize| match edge % 2 {
            0 => (0, widths[edge] as isize),
            _ => ((columns - 1) * widths[edge], -(widths[edge] as isize)),
        };
        let mut laid = Vec::new();
        for (edge, source) in edges.into_iter().enumerate() {
            let (mut matrix, (first, step)) =
                (machine.matrix(widths[edge], counts[edge % 2] * lanes)?, order(edge));
            machine.spread(&mut matrix, 0, source.part(first..first + widths[edge]), step)?;
            laid.push(matrix);
        }
        for diagonal in 0..rows + columns - 1 {
            let top = diagonal.saturating_sub(columns - 1);
            let length = (rows.min(diagonal + 1) - top) * lanes;
            let starts = [top * lanes, (columns - 1 + top - diagonal) * lanes];
            let (mut frame, mut row) = (self.frame(&grid.cell, length)?, CONSTANTS + shared.count);
            machine.spread(&mut frame, CONSTANTS, shared, 0)?;
            for (edge, matrix) in laid.iter().enumerate() {
                let start = starts[edge % 2];
                machine.slice(&mut frame, [row, 0], matrix.all(), start..start + length)?;
                row += widths[edge];
            }
            let done = self.circuit(&grid.cell, frame, is_alone).await?;
            for (edge, first) in [(2, 0), (3, widths[2])] {
                let state = done.rows(first..first + widths[edge]);
                machine.slice(&mut laid[edge], [0, starts[edge % 2]], state, 0..length)?;
            }
        }
        let mut outputs = machine.matrix(edges[2].count + edges[3].count, lanes)?;
        for (edge, before) in [(2, 0), (3, edges[2].count)] {
            machine.collect(
                &mut outputs,
                before + order(edge).0,
                laid[edge].all(),
                order(edge).1,
            )?;
        }
        Ok(outputs)
    }
}
