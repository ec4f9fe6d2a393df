//! Making circuits, with constant folding, structural hashing and removal of dead gates.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::require;
use crate::{
    CONSTANTS, Circuit, Gate, Grid, MAX_WIRES, Netlist, Op, Repeat, Result, Step, Wire, Wires, Word,
};

/// Equal gates are merged only while they are remembered. A larger table would not fit a cache.
const REMEMBERED_GATES: usize = 7 << 16;

/// A circuit under construction. Wires belong to the builder that gave them.
///
/// Mistakes of shape and size are reported by [`finish`](Self::finish).
pub struct Builder {
    inputs: usize,
    /// Each with the wires that it sets.
    blocks: Vec<(Range<usize>, Block)>,
    next: usize,
    known: FxHashMap<Gate, Wire>,
}

enum Block {
    Gates(Vec<Gate>),
    Region(Step),
}

impl Builder {
    /// A builder, and its inputs in groups of these widths.
    pub fn new<const N: usize>(widths: [usize; N]) -> (Self, [Wires; N]) {
        let mut next = CONSTANTS;
        let inputs = widths.map(|width| Wires::run(take(&mut next, width)));
        (
            Self {
                inputs: next - CONSTANTS,
                blocks: Vec::new(),
                next,
                known: FxHashMap::default(),
            },
            inputs,
        )
    }

    /// Like [`new`](Self::new), with the inputs ready for gadgets.
    pub fn with_words<const N: usize>(widths: [usize; N]) -> (Self, [Word; N]) {
        let (builder, inputs) = Self::new(widths);
        (builder, inputs.map(|wires| wires.to_vec()))
    }

    /// `a ⊕ b`.
    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (a, b) if a == b => Wire::ZERO,
            (Wire::ZERO, b) => b,
            (a, b) => {
                let sum = self.gate(Op::Xor, a, b);
                // So that a double negation, or any term added twice, cancels.
                for (term, other) in [(a, b), (b, a)] {
                    let inputs = [term.min(sum), term.max(sum)];
                    self.known.entry(Gate { op: Op::Xor, inputs }).or_insert(other);
                }
                sum
            }
        }
    }

    /// `a ∧ b`.
    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::ZERO, _) => Wire::ZERO,
            (a, b) if a == b || a == Wire::ONE => b,
            (a, b) if self.known.get(&Gate { op: Op::Xor, inputs: [a, b] }) == Some(&Wire::ONE) => {
                Wire::ZERO
            }
            (a, b) => self.gate(Op::And, a, b),
        }
    }

    /// `¬a`.
    pub fn not(&mut self, a: Wire) -> Wire {
        self.xor(a, Wire::ONE)
    }

    /// Copies the gates of `circuit` into this one, where they are optimised with the rest.
    ///
    /// # Panics
    /// If the number of inputs is wrong.
    pub fn inline(&mut self, circuit: &Circuit, inputs: &[Wire]) -> Word {
        circuit.walk([Wire::ZERO, Wire::ONE], inputs, &mut |op, a, b| match op {
            Op::Xor => self.xor(a, b),
            Op::And => self.and(a, b),
        })
    }

    /// Runs `body(shared, each[i])` for `count` independent lanes, and gives all their outputs.
    pub fn lanes(
        &mut self,
        body: &Arc<Circuit>,
        count: usize,
        shared: Wires,
        each: Wires,
    ) -> Wires {
        self.repeat(Repeat { body: Arc::clone(body), count, shared, each, state: Wires::default() })
    }

    /// Adds a loop, and gives its last state and then its results.
    pub fn repeat(&mut self, repeat: Repeat) -> Wires {
        self.region(Step::Repeat(repeat))
    }

    /// Adds a recurrence, and gives the last states of the rows and of the columns.
    pub fn grid(&mut self, grid: Grid) -> (Wires, Wires) {
        if grid.rows.count == 0 || grid.columns.count == 0 {
            return (grid.rows.state, grid.columns.state);
        }
        let split = grid.rows.state.len();
        let states = self.region(Step::Grid(grid));
        (states.slice(0..split), states.slice(split..states.len()))
    }

    /// The circuit that computes `outputs`, without what they do not depend on.
    pub fn finish(self, outputs: impl Into<Wires>) -> Result<Arc<Circuit>> {
        let (Self { inputs, blocks, next, .. }, outputs) = (self, outputs.into());
        require(next <= MAX_WIRES, || format!("the circuit has more than {MAX_WIRES} wires"))?;
        let mut needed = vec![false; next];
        mark(&mut needed, &outputs, next)?;
        let mut steps = Vec::new();
        for (wires, block) in blocks.into_iter().rev() {
            let kept = Wires::from_iter(wires.clone().filter(|&wire| needed[wire]).map(Wire::at));
            if !kept.is_empty() {
                let (sets, step) = match block {
                    Block::Gates(gates) => (kept.clone(), leaf(&gates, wires.start, &kept)?),
                    Block::Region(step) => (Wires::run(wires.clone()), step),
                };
                for operand in step.operands() {
                    mark(&mut needed, operand, wires.start)?;
                }
                steps.push((sets, step));
            }
        }
        steps.reverse();

        let all_inputs = Wires::run(0..CONSTANTS + inputs);
        let survivors = Wires::concat([&all_inputs].into_iter().chain(steps.iter().map(|s| &s.0)));
        let renumber = renumbering(&survivors);
        for operand in steps.iter_mut().flat_map(|(_, step)| step.operands_mut()) {
            *operand = renumber(operand);
        }
        Circuit::new(inputs, steps.into_iter().map(|(_, step)| step).collect(), renumber(&outputs))
    }

    fn gate(&mut self, op: Op, a: Wire, b: Wire) -> Wire {
        let gate = Gate { op, inputs: [a, b] };
        if self.known.len() + 3 > REMEMBERED_GATES {
            self.known.clear();
        }
        *self.known.entry(gate).or_insert_with(|| {
            let own = take(&mut self.next, 1);
            match self.blocks.last_mut() {
                Some((wires, Block::Gates(gates))) => {
                    wires.end = own.end;
                    gates.push(gate);
                }
                _ => self.blocks.push((own.clone(), Block::Gates(vec![gate]))),
            }
            Wire::at(own.start)
        })
    }

    fn region(&mut self, step: Step) -> Wires {
        let wires = take(&mut self.next, step.outputs());
        self.blocks.push((wires.clone(), Block::Region(step)));
        Wires::run(wires)
    }
}

fn take(next: &mut usize, count: usize) -> Range<usize> {
    let start = std::mem::replace(next, next.saturating_add(count));
    start..*next
}

fn mark(needed: &mut [bool], wires: &Wires, end: usize) -> Result<()> {
    require(wires.runs().iter().all(|run| run.end <= end), || {
        "a wire is from another builder".into()
    })?;
    wires.runs().iter().for_each(|run| needed[run.clone()].fill(true));
    Ok(())
}

/// The step that computes `outputs` from those of `gates` that matter. Gate 0 sets wire `first`.
fn leaf(gates: &[Gate], first: usize, outputs: &Wires) -> Result<Step> {
    let (mut live, mut inputs) = (vec![false; gates.len()], Vec::new());
    outputs.iter().for_each(|wire| live[wire.index() - first] = true);
    for (index, gate) in gates.iter().enumerate().rev() {
        for wire in gate.inputs.into_iter().filter(|wire| wire.index() >= CONSTANTS) {
            match wire.index().checked_sub(first) {
                _ if !live[index] => {}
                Some(source) if source < index => live[source] = true,
                // A wire that is not yet set lands here too, and the caller refuses it.
                _ => inputs.push(wire),
            }
        }
    }
    inputs.sort_unstable();
    inputs.dedup();

    let (mut kept, mut places) = (Vec::new(), vec![Wire::ZERO; gates.len()]);
    for (index, gate) in gates.iter().enumerate().filter(|&(index, _)| live[index]) {
        let local = gate.inputs.map(|wire| match inputs.binary_search(&wire) {
            Ok(place) => Wire::at(CONSTANTS + place),
            Err(_) => wire.index().checked_sub(first).map_or(wire, |source| places[source]),
        });
        places[index] = Wire::at(CONSTANTS + inputs.len() + kept.len());
        kept.push(Gate { op: gate.op, inputs: local });
    }
    let outputs = outputs.iter().map(|wire| places[wire.index() - first]).collect();
    let netlist = Arc::new(Netlist::new(inputs.len(), kept, outputs)?);
    Ok(Step::Gates { netlist, inputs: inputs.into() })
}

/// Maps wires to their places among `survivors`, which ascend.
pub(crate) fn renumbering(survivors: &Wires) -> impl Fn(&Wires) -> Wires + use<> {
    let mut next = 0;
    let moves = Vec::from_iter(
        survivors.runs().iter().map(|run| (run.start, take(&mut next, run.len()).start)),
    );
    // Adjacent survivors share a run, so no run of live wires spans two.
    move |wires| {
        let mut moved = Wires::default();
        for run in wires.runs() {
            let (old, new) = moves[moves.partition_point(|&(old, _)| old <= run.start) - 1];
            moved.push_run(run.start - old + new..run.end - old + new);
        }
        moved
    }
}
