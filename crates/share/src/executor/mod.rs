//! Walks a circuit on shares, across any number of lanes, and never flattens it.

mod regions;
mod tapes;

use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use hushgrid_circuit::{CONSTANTS, Circuit, Netlist, Step, Wires};

use crate::Result;
use crate::exchange::Exchange;
use crate::machine::{LoadedTape, Machine, Matrix, RowList, Rows};
use crate::triples::Triples;
use crate::turns::{Task, end_turn};
pub use tapes::Tapes;

pub(crate) struct Executor<'a> {
    pub machine: &'a Machine,
    pub triples: RefCell<Triples>,
    pub exchange: RefCell<Exchange<'a>>,
    pub count: &'a (dyn Fn(u64) + Sync),
    pub tapes: RefCell<Tapes>,
    pub loaded: RefCell<Loaded>,
}

/// What the kernel has been given of the circuit in hand, by its address.
#[derive(Default)]
pub(crate) struct Loaded {
    tapes: HashMap<*const Netlist, Rc<LoadedTape>>,
    lists: HashMap<*const Wires, RowList>,
}

/// The shares that a step reads. A program's inputs can be large, so they are not copied.
enum Operand<'a> {
    InPlace(Rows<'a>),
    Selected(Matrix),
}

impl Operand<'_> {
    fn rows(&self) -> Rows<'_> {
        match self {
            Self::InPlace(rows) => *rows,
            Self::Selected(matrix) => matrix.all(),
        }
    }
}

impl Executor<'_> {
    /// Another circuit may come to have the addresses of the last.
    pub fn forget_circuits(&mut self) {
        (*self.loaded.get_mut(), *self.tapes.get_mut()) = Default::default();
    }

    fn tape(&self, netlist: &Arc<Netlist>) -> Result<Rc<LoadedTape>> {
        let tapes = &mut self.loaded.borrow_mut().tapes;
        if let Some(tape) = tapes.get(&Arc::as_ptr(netlist)) {
            return Ok(Rc::clone(tape));
        }
        let tape = Rc::new(self.machine.load(&self.tapes.borrow_mut().of(netlist))?);
        Ok(Rc::clone(tapes.entry(Arc::as_ptr(netlist)).or_insert(tape)))
    }

    fn read<'m>(&self, frame: &'m Matrix, wires: &Wires) -> Result<Operand<'m>> {
        if let [] | [_] = wires.runs() {
            return Ok(Operand::InPlace(frame.rows(wires.runs().first().cloned().unwrap_or(0..0))));
        }
        let lists = &mut self.loaded.borrow_mut().lists;
        if !lists.contains_key(&ptr::from_ref(wires)) {
            let numbers = Vec::from_iter(wires.iter().map(|wire| wire.index() as u32));
            lists.insert(wires, self.machine.row_list(&numbers)?);
        }
        self.machine.select(frame, &lists[&ptr::from_ref(wires)]).map(Operand::Selected)
    }

    fn with_constants(&self, rows: usize, lanes: usize) -> Result<Matrix> {
        let mut frame = self.machine.matrix(rows, lanes)?;
        self.machine.set_constants(&mut frame).map(|()| frame)
    }

    /// Room to run a circuit in. The caller puts the inputs after the constants.
    pub fn frame(&self, circuit: &Circuit, lanes: usize) -> Result<Matrix> {
        match circuit.only_gates() {
            Some(netlist) => self.with_constants(self.tape(netlist)?.slots, lanes),
            None => self.with_constants(circuit.wires(), lanes),
        }
    }

    /// The outputs. `is_alone` says that no other group of lanes is in flight.
    pub fn circuit<'s>(
        &'s self,
        circuit: &'s Circuit,
        mut frame: Matrix,
        is_alone: bool,
    ) -> Task<'s, Matrix> {
        Box::pin(async move {
            if let Some(netlist) = circuit.only_gates() {
                return self.gates(&*self.tape(netlist)?, frame).await;
            }
            let mut set = CONSTANTS + circuit.inputs();
            for step in circuit.steps() {
                let operands = step.operands().into_iter().map(|wires| self.read(&frame, wires));
                let outputs =
                    self.step(step, &operands.collect::<Result<Vec<_>>>()?, is_alone).await?;
                self.machine.place(&mut frame, set, outputs.all())?;
                set += step.outputs();
            }
            match self.read(&frame, circuit.outputs())? {
                Operand::Selected(outputs) => Ok(outputs),
                Operand::InPlace(rows) => {
                    let mut outputs = self.machine.matrix(rows.count, frame.lanes())?;
                    self.machine.place(&mut outputs, 0, rows).map(|()| outputs)
                }
            }
        })
    }

    async fn step(&self, step: &Step, operands: &[Operand<'_>], is_alone: bool) -> Result<Matrix> {
        let operand = |index: usize| operands[index].rows();
        match step {
            Step::Gates { netlist, .. } => {
                let tape = self.tape(netlist)?;
                let mut slots = self.with_constants(tape.slots, operand(0).lanes())?;
                self.machine.place(&mut slots, CONSTANTS, operand(0))?;
                self.gates(&tape, slots).await
            }
            Step::Repeat(repeat) if repeat.state.is_empty() => {
                self.lanes(repeat, [0, 1].map(operand), is_alone).await
            }
            Step::Repeat(repeat) => self.sequence(repeat, [0, 1, 2].map(operand), is_alone).await,
            Step::Grid(grid) => self.grid(grid, [0, 1, 2, 3, 4].map(operand), is_alone).await,
        }
    }

    async fn gates(&self, tape: &LoadedTape, mut slots: Matrix) -> Result<Matrix> {
        for (index, stage) in tape.stages.iter().enumerate() {
            let (ands, mut opening) = (stage.ands * slots.lanes(), None);
            if ands > 0 {
                let triples = self.triples.borrow_mut().take(self.machine, ands)?;
                let opening = opening.insert(self.machine.open(tape, index, &mut slots, triples)?);
                self.exchange.borrow_mut().send(opening)?;
                end_turn().await;
                self.exchange.borrow_mut().receive(opening)?;
                (self.count)(ands as u64);
            }
            self.machine.advance(tape, index, &mut slots, opening)?;
        }
        self.machine.select(&slots, &tape.outputs)
    }
}
