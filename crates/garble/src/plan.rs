//! Levels a netlist, and cuts it into tapes small enough to stream.

use std::collections::HashMap;
use std::ops::Range;

use hushgrid_circuit::{CONSTANTS, Circuit, Netlist, Op, Step};

use crate::tape::{Level, PIECE_ANDS, Tape};

/// The most gates on one tape.
const TAPE_GATES: usize = 1 << 17;
/// The fewest ANDs that pay for waking a thread.
pub(crate) const TASK_ANDS: usize = 1 << 11;
/// At this many gates, sharing a level out gains what it costs. Wider ones are shared.
const BREAK_EVEN_GATES: usize = 1 << 14;

/// Stages in sequence, each of parts that do not depend on each other.
///
/// Between stages, values lie in a store: the constants, the inputs, then each part's outputs.
pub(crate) struct Plan {
    pub stages: Vec<Vec<Part>>,
    pub store: usize,
    /// Places in the store.
    pub outputs: Vec<u32>,
}

pub(crate) struct Part {
    pub tape: Tape,
    /// Places in the store.
    pub inputs: Vec<u32>,
}

/// ANDs as early as can be, so that there are few levels of them, and the XORs between.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Depth {
    ands: u32,
    xors: u32,
}

/// The netlist in the order of its levels, with its wires renumbered to match.
struct Levelled {
    first_gate: usize,
    gates: Vec<(Depth, [u32; 2])>,
    outputs: Vec<u32>,
}

impl Plan {
    /// Wide levels are shared among `threads`.
    pub fn new(netlist: &Netlist, threads: usize) -> Self {
        let levelled = Levelled::new(netlist);
        let (first_gate, stages) = (levelled.first_gate, levelled.cut(threads));
        let mut last_read = vec![0; first_gate + levelled.gates.len()];
        for (index, (_, inputs)) in levelled.gates.iter().enumerate() {
            inputs.iter().for_each(|&wire| last_read[wire as usize] = index);
        }
        levelled.outputs.iter().for_each(|&wire| last_read[wire as usize] = usize::MAX);

        let (mut places, mut store) = (Vec::from_iter(0..last_read.len() as u32), first_gate);
        let mut part = |gates: Range<usize>| {
            let own = first_gate + gates.start..first_gate + gates.end;
            let leaving = Vec::from_iter(own.filter(|&wire| last_read[wire] >= gates.end));
            let (tape, reads) = levelled.tape(gates, &leaving);
            for wire in leaving {
                places[wire] = store as u32;
                store += 1;
            }
            Part { tape, inputs: reads.iter().map(|&wire| places[wire as usize]).collect() }
        };
        let stages =
            stages.into_iter().map(|parts| parts.into_iter().map(&mut part).collect()).collect();
        let outputs = levelled.outputs.iter().map(|&wire| places[wire as usize]).collect();
        Self { stages, store, outputs }
    }
}

impl Depth {
    fn op(self) -> Op {
        if self.xors == 0 { Op::And } else { Op::Xor }
    }
}

fn depths(netlist: &Netlist) -> Vec<Depth> {
    let mut depths = vec![Depth::default(); CONSTANTS + netlist.inputs()];
    for gate in netlist.gates() {
        let latest = depths[gate.inputs[0].index()].max(depths[gate.inputs[1].index()]);
        depths.push(match gate.op {
            Op::And => Depth { ands: latest.ands + 1, xors: 0 },
            Op::Xor => Depth { xors: latest.xors + 1, ..latest },
        });
    }
    depths
}

/// How many levels of ANDs follow one another when a circuit runs on one thread.
pub(crate) fn and_levels(circuit: &Circuit) -> u64 {
    let of_step = |step: &Step| match step {
        Step::Gates { netlist, .. } => {
            depths(netlist).into_iter().max().map_or(0, |d| d.ands.into())
        }
        _ if step.body().is_some_and(|(_, times)| times == 0) => 0,
        Step::Repeat(repeat) if repeat.state.is_empty() => and_levels(&repeat.body),
        Step::Repeat(repeat) => and_levels(&repeat.body) * repeat.count as u64,
        Step::Grid(grid) => {
            and_levels(&grid.cell) * (grid.rows.count + grid.columns.count - 1) as u64
        }
    };
    circuit.steps().iter().map(of_step).sum()
}

impl Levelled {
    fn new(netlist: &Netlist) -> Self {
        let (first_gate, gates) = (CONSTANTS + netlist.inputs(), netlist.gates());
        let depths = depths(netlist);
        let mut order = Vec::from_iter(first_gate..depths.len());
        order.sort_by_key(|&wire| depths[wire]);
        let mut numbers = Vec::from_iter(0..depths.len() as u32);
        order.iter().zip(first_gate as u32..).for_each(|(&wire, number)| numbers[wire] = number);
        let moved = |&wire: &usize| {
            (depths[wire], gates[wire - first_gate].inputs.map(|w| numbers[w.index()]))
        };
        let outputs = netlist.outputs().iter().map(|wire| numbers[wire.index()]).collect();
        Self { first_gate, gates: order.iter().map(moved).collect(), outputs }
    }

    /// The gates of each part of each stage.
    fn cut(&self, threads: usize) -> Vec<Vec<Range<usize>>> {
        let mut stages = Vec::new();
        let (mut start, mut end, mut ands) = (0, 0, 0);
        let close = |stages: &mut Vec<_>, gates: Range<usize>| {
            stages.extend((!gates.is_empty()).then(|| vec![gates]))
        };
        for level in self.gates.chunk_by(|a, b| a.0 == b.0) {
            let is_and = level[0].0.op() == Op::And;
            // An XOR is cheaper than an AND, but gathering its labels is not.
            let least = if is_and { TASK_ANDS } else { 4 * TASK_ANDS };
            if threads > 1 && level.len() > BREAK_EVEN_GATES {
                close(&mut stages, start..end);
                let (width, last) =
                    (level.len().div_ceil(threads).clamp(least, PIECE_ANDS), end + level.len());
                stages.push(
                    (end..last)
                        .step_by(width)
                        .map(|first| first..last.min(first + width))
                        .collect(),
                );
                (start, end, ands) = (last, last, 0);
                continue;
            }
            for _ in level {
                (end, ands) = (end + 1, ands + usize::from(is_and));
                if ands == PIECE_ANDS || end - start == TAPE_GATES {
                    close(&mut stages, start..end);
                    (start, ands) = (end, 0);
                }
            }
        }
        close(&mut stages, start..end);
        stages
    }

    /// The tape of some gates, and the earlier wires that are its inputs.
    fn tape(&self, gates: Range<usize>, leaving: &[usize]) -> (Tape, Vec<u32>) {
        let (first, gates) = ((self.first_gate + gates.start) as u32, &self.gates[gates]);
        let earlier = |wire: &u32| (CONSTANTS as u32..first).contains(wire);
        let mut reads = Vec::from_iter(gates.iter().flat_map(|gate| gate.1).filter(earlier));
        reads.sort_unstable();
        reads.dedup();
        let inputs: HashMap<u32, u32> = reads.iter().copied().zip(CONSTANTS as u32..).collect();
        let first_local = (CONSTANTS + reads.len()) as u32;
        let local = |wire: u32| match wire.checked_sub(first) {
            Some(gate) => first_local + gate,
            None => inputs.get(&wire).copied().unwrap_or(wire),
        };
        let mut numbers = first_local..;
        let level = |level: &[(Depth, [u32; 2])]| {
            let gates =
                level.iter().zip(&mut numbers).map(|(&(_, [a, b]), own)| [local(a), local(b), own]);
            Level { op: level[0].0.op(), gates: gates.collect() }
        };
        let levels = Vec::from_iter(gates.chunk_by(|a, b| a.0 == b.0).map(level));
        let outputs = Vec::from_iter(leaving.iter().map(|&wire| local(wire as u32)));
        (Tape::new(reads.len(), &levels, &outputs), reads)
    }
}
