//! What the lowering of a program and of all its loop bodies share.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use hushgrid_circuit::{Builder, Circuit, Repeat, Step, Wire, Wires};
use rustc_hash::FxHashMap;

use super::Lowered;
use super::arithmetic::{Bits, operate};
use crate::error::{Outcome, Position, fault};
use crate::explain::{Verdicts, advice};
use crate::tree::Unit;
use crate::words::{Cause, Int, Op, Range, Routine};
use crate::{Loops, Meter, Options, limits};

/// Once so many gates are written out, costly operations and routines are called, and not copied.
const COPIED_GATES: usize = 1 << 20;

/// An operation, its type, its operands' ranges, whether the first two are the same, and whether it is called.
type Operation = (Op, Int, [Range; 3], bool, bool);

pub struct Session<'a> {
    pub loops: Loops,
    meter: &'a Meter,
    unit: &'a Unit,
    pub routines: &'a [Routine],
    pub verdicts: Verdicts,
    /// Whether a tally is wanted.
    pub explains: bool,
    /// The circuits of routines, by their numbers and the results that they give.
    pub called: FxHashMap<(u16, Vec<usize>), Rc<Lowered>>,
    circuits: FxHashMap<[u8; 32], Arc<Circuit>>,
    operations: FxHashMap<Operation, Arc<Circuit>>,
    /// The loop in hand, or the entry function.
    at: Position,
    /// Written out, without and with those of circuits that turned out to be equal to others.
    gates: usize,
    made: usize,
}

impl<'a> Session<'a> {
    pub fn new(
        (options, unit): (&'a Options, &'a Unit),
        routines: &'a [Routine],
        verdicts: Verdicts,
        explains: bool,
        at: Position,
    ) -> Self {
        let (called, circuits, operations) = Default::default();
        Self {
            loops: options.loops,
            meter: &options.meter,
            unit,
            routines,
            verdicts,
            explains,
            called,
            circuits,
            operations,
            at,
            gates: 0,
            made: 0,
        }
    }

    /// Makes this the loop in hand, and gives the last.
    pub(super) fn enter(&mut self, at: Option<Position>) -> Position {
        let at = at.unwrap_or(self.at);
        std::mem::replace(&mut self.at, at)
    }

    pub(super) fn has_room(&self) -> bool {
        self.gates < COPIED_GATES
    }

    pub(super) fn spend(&mut self, gates: usize) -> Outcome<()> {
        self.gates += gates;
        self.made += gates;
        self.meter.gates.store(self.made as u64, Relaxed);
        if self.gates <= limits::GATES && self.made <= limits::GATES_MADE {
            return Ok(());
        }
        self.too_many_gates(None)
    }

    /// The gates that count, and the number of operations that have a circuit of their own.
    pub(super) fn spent(&self) -> (usize, usize) {
        (self.gates, self.operations.len())
    }

    /// `costliest` is what most of them are for, if that is known.
    pub(super) fn too_many_gates(&self, costliest: Option<(Cause, Op)>) -> Outcome<()> {
        let remedy = self.verdicts.remedy(self.at, self.unit);
        let cheaper =
            costliest.map_or(String::new(), |(cause, op)| format!(". {}", advice(cause, op)));
        fault(
            self.at,
            format!("more than {} gates would be written out; {remedy}{cheaper}", limits::GATES),
        )
    }

    pub(super) fn finish(&self, builder: Builder, outputs: Wires) -> Outcome<Arc<Circuit>> {
        builder
            .finish(outputs)
            .or_else(|error| fault(self.at, format!("{error}; give it less data")))
    }

    /// An equal circuit that was made before stands in for it, and its gates no longer count.
    pub(super) fn remember(&mut self, circuit: Arc<Circuit>) -> Arc<Circuit> {
        let first = self.circuits.entry(*circuit.digest()).or_insert_with(|| Arc::clone(&circuit));
        for step in circuit.steps().iter().filter(|_| !Arc::ptr_eq(first, &circuit)) {
            if let Step::Gates { netlist, .. } = step {
                self.gates = self.gates.saturating_sub(netlist.gates().len());
            }
        }
        Arc::clone(first)
    }

    /// The circuit of one operation by itself. Its inputs are the wires of all three operands.
    /// Its gates count against the limit if it is to be called.
    pub(super) fn operation(
        &mut self,
        op: Op,
        int: Int,
        operands: [&Bits; 3],
        is_called: bool,
    ) -> Outcome<Arc<Circuit>> {
        let (twice, ranges) =
            (operands[0].word == operands[1].word, operands.map(|bits| bits.range));
        if let Some(known) = self.operations.get(&(op, int, ranges, twice, is_called)) {
            return Ok(Arc::clone(known));
        }
        let (mut builder, words) = Builder::with_words(operands.map(|bits| bits.word.len()));
        let [a, b, c] = [0, if twice { 0 } else { 1 }, 2].map(|index| {
            let secret = || Bits { word: words[index].clone(), range: ranges[index] };
            ranges[index].single().map_or_else(secret, Bits::known)
        });
        let result = operate(&mut builder, op, int, [&a, &b, &c]);
        let circuit = self.finish(builder, result.word.into())?;
        self.operations.insert((op, int, ranges, twice, is_called), Arc::clone(&circuit));
        let gates = circuit.and_gates() + circuit.free_gates();
        self.spend(if is_called { gates as usize } else { 0 }).map(|()| circuit)
    }

    /// Lanes as a loop, by giving them a state of one wire.
    pub(super) fn in_turn(&self, lanes: Repeat) -> Outcome<Repeat> {
        let (mut builder, [inputs, idle]) = Builder::new([lanes.body.inputs(), 1]);
        let results = builder.lanes(&lanes.body, 1, inputs, Wires::default());
        let body = self.finish(builder, Wires::concat([&idle, &results]))?;
        Ok(Repeat { body, state: [Wire::ZERO].into(), ..lanes })
    }
}
