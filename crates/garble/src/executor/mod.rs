//! Walks a circuit in one direction of garbling, across any number of lanes.
//!
//! Labels lie lane by lane. Every call is given the ordinal of its first AND and uses exactly as
//! many as it has, so no two gates of a run share a tweak, however the work is shared out.

mod flat;
mod grid;
mod repeat;
mod team;
#[cfg(test)]
mod tests;

use hushgrid_circuit::{CONSTANTS, Circuit, Step, Wires};

use crate::Result;
use crate::labels::{self, Label, Labels};
pub(crate) use grid::GridInputs;
pub(crate) use team::{Executor, Team};

/// Where some work stands in the run.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub team: Team,
    pub lanes: usize,
    pub ordinal: u64,
}

impl Place {
    /// The whole team on one lane.
    pub fn top(ordinal: u64) -> Self {
        Self { team: Team::All, lanes: 1, ordinal }
    }

    /// Gives this place, and moves on by `ands` gates in each lane.
    pub fn advance(&mut self, ands: u64) -> Self {
        let next = Self { ordinal: self.ordinal + ands * self.lanes as u64, ..*self };
        std::mem::replace(self, next)
    }
}

/// The labels that a step reads. A program's inputs can be large, so they are not copied.
pub(crate) enum Operand<'a> {
    InPlace(&'a [Label]),
    Gathered(Labels),
}

impl std::ops::Deref for Operand<'_> {
    type Target = [Label];

    fn deref(&self) -> &[Label] {
        match self {
            Self::InPlace(labels) => labels,
            Self::Gathered(labels) => labels,
        }
    }
}

/// The labels of a circuit's wires in each lane, as far as they are set.
pub(crate) struct Frame {
    labels: Labels,
    wires: usize,
    lanes: usize,
    set: usize,
}

impl Frame {
    pub fn new(wires: usize, lanes: usize, one: Label, inputs: &[Label]) -> Self {
        let mut frame = Self { labels: labels::zeros(wires * lanes), wires, lanes, set: CONSTANTS };
        frame.labels.chunks_mut(wires).for_each(|lane| lane[1] = one);
        frame.append(inputs);
        frame
    }

    pub fn append(&mut self, labels: &[Label]) {
        let width = labels.len() / self.lanes;
        for (index, lane) in self.labels.chunks_mut(self.wires).enumerate() {
            lane[self.set..][..width].copy_from_slice(&labels[index * width..][..width]);
        }
        self.set += width;
    }

    pub fn read(&self, wires: &Wires) -> Labels {
        let mut read = labels::with_capacity(self.lanes * wires.len());
        self.labels.chunks(self.wires).for_each(|lane| wires.gather(lane, &mut read));
        read
    }

    pub fn operands(&self, step: &Step) -> Vec<Operand<'_>> {
        let operand = |wires: &Wires| match wires.runs() {
            [run] if self.lanes == 1 => Operand::InPlace(&self.labels[run.clone()]),
            _ => Operand::Gathered(self.read(wires)),
        };
        step.operands().into_iter().map(operand).collect()
    }
}

impl Executor<'_> {
    fn circuit(&self, mut place: Place, circuit: &Circuit, inputs: &[Label]) -> Result<Labels> {
        if let Some(netlist) = circuit.only_gates() {
            return self.flat(place, netlist, inputs);
        }
        let mut frame = Frame::new(circuit.wires(), place.lanes, self.one(), inputs);
        for step in circuit.steps() {
            let outputs =
                self.step(place.advance(step.and_gates()), step, &frame.operands(step))?;
            frame.append(&outputs);
        }
        Ok(frame.read(circuit.outputs()))
    }

    pub fn step(&self, place: Place, step: &Step, operands: &[Operand]) -> Result<Labels> {
        let operand = |index: usize| &operands[index][..];
        match step {
            Step::Gates { netlist, .. } => self.flat(place, netlist, operand(0)),
            Step::Repeat(repeat) if repeat.state.is_empty() => {
                self.lanes(place, &repeat.body, repeat.count, operand(0), operand(1))
            }
            Step::Repeat(repeat) => self.sequence(place, repeat, [0, 1, 2].map(operand)),
            Step::Grid(grid) => self.grid(place, &grid.cell, GridInputs::new(grid, operands)),
        }
    }
}
