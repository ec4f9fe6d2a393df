//! Visiting every gate in order: to evaluate in the clear, to flatten, or to inline.

use crate::error::require;
use crate::{
    CONSTANTS, Circuit, Gate, Grid, MAX_FLAT_GATES, Netlist, Op, Result, Step, Wire, Wires,
};

impl Circuit {
    /// The outputs for these inputs, computed in the clear.
    ///
    /// # Panics
    /// If the number of inputs is wrong.
    pub fn evaluate(&self, inputs: &[bool]) -> Vec<bool> {
        self.walk([false, true], inputs, &mut |op, a, b| if op == Op::And { a & b } else { a ^ b })
    }

    /// Like [`evaluate`](Self::evaluate), for 64 lanes at once, one in each bit.
    pub fn evaluate_words(&self, inputs: &[u64]) -> Vec<u64> {
        self.walk([0, !0], inputs, &mut |op, a, b| if op == Op::And { a & b } else { a ^ b })
    }

    /// The same gates with every repetition written out, if they fit one netlist.
    pub fn flatten(&self) -> Result<Netlist> {
        let count = self.and_gates() + self.free_gates();
        require(count <= MAX_FLAT_GATES as u64, || {
            format!("the circuit has {count} gates, and a flat one may have {MAX_FLAT_GATES}")
        })?;
        let first = CONSTANTS + self.inputs();
        let (inputs, mut gates) = (Wires::run(CONSTANTS..first).to_vec(), Vec::new());
        let outputs = self.walk([Wire::ZERO, Wire::ONE], &inputs, &mut |op, a, b| {
            gates.push(Gate { op, inputs: [a, b] });
            Wire::at(first + gates.len() - 1)
        });
        Netlist::new(self.inputs(), gates, outputs)
    }

    pub(crate) fn walk<T: Copy>(
        &self,
        constants: [T; 2],
        inputs: &[T],
        gate: &mut impl FnMut(Op, T, T) -> T,
    ) -> Vec<T> {
        assert_eq!(inputs.len(), self.inputs(), "the number of inputs");
        let mut values = [&constants, inputs].concat();
        for step in self.steps() {
            let read = |wires: &Wires| read(wires, &values);
            let outputs = match step {
                Step::Gates { netlist, inputs } => {
                    let mut wires =
                        Vec::with_capacity(CONSTANTS + inputs.len() + netlist.gates().len());
                    wires.extend(constants);
                    inputs.gather(&values, &mut wires);
                    for &Gate { op, inputs: [a, b] } in netlist.gates() {
                        wires.push(gate(op, wires[a.index()], wires[b.index()]));
                    }
                    netlist.outputs().iter().map(|wire| wires[wire.index()]).collect()
                }
                Step::Repeat(repeat) => {
                    let (shared, each) = (read(&repeat.shared), read(&repeat.each));
                    let (mut state, mut results) = (read(&repeat.state), Vec::new());
                    for index in 0..repeat.count {
                        let inputs = [&shared, part(&each, repeat.count, index), &state].concat();
                        state = repeat.body.walk(constants, &inputs, gate);
                        results.extend(state.drain(repeat.state.len()..));
                    }
                    [state, results].concat()
                }
                Step::Grid(grid) => walk_grid(grid, &values, gate),
            };
            values.extend(outputs);
        }
        read(self.outputs(), &values)
    }
}

fn walk_grid<T: Copy>(grid: &Grid, values: &[T], gate: &mut impl FnMut(Op, T, T) -> T) -> Vec<T> {
    let Grid { cell, shared, rows, columns } = grid;
    let [shared, row_data, column_data, mut across, mut down] =
        [shared, &rows.data, &columns.data, &rows.state, &columns.state].map(|w| read(w, values));
    let (row_width, column_width) = (rows.widths().1, columns.widths().1);
    for row in 0..rows.count {
        let across = &mut across[row * row_width..][..row_width];
        for column in 0..columns.count {
            let down = &mut down[column * column_width..][..column_width];
            let data =
                (part(&row_data, rows.count, row), part(&column_data, columns.count, column));
            let inputs = [&shared, data.0, data.1, across, down].concat();
            let outputs = cell.walk([values[0], values[1]], &inputs, gate);
            across.copy_from_slice(&outputs[..row_width]);
            down.copy_from_slice(&outputs[row_width..]);
        }
    }
    [across, down].concat()
}

fn read<T: Copy>(wires: &Wires, values: &[T]) -> Vec<T> {
    let mut read = Vec::with_capacity(wires.len());
    wires.gather(values, &mut read);
    read
}

fn part<T>(whole: &[T], parts: usize, index: usize) -> &[T] {
    let width = whole.len() / parts;
    &whole[index * width..][..width]
}
