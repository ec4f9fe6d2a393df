//! A netlist in the order of its levels, from which tapes are made.

use std::collections::HashMap;
use std::ops::Range;

use crate::tape::{Level, Tape};
use crate::{CONSTANTS, Netlist, Op};

/// ANDs as early as can be, so that there are few levels of them, and the XORs between.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth {
    pub(crate) ands: u32,
    xors: u32,
}

/// The netlist in the order of its levels, with its wires renumbered to match.
pub struct Levelled {
    /// The wire that the first gate sets.
    pub first_gate: usize,
    /// Each with the wires that it reads.
    pub gates: Vec<(Depth, [u32; 2])>,
    /// The wires that leave.
    pub outputs: Vec<u32>,
}

impl Depth {
    /// The kind of the gates at this depth.
    pub fn op(self) -> Op {
        if self.xors == 0 { Op::And } else { Op::Xor }
    }
}

pub(crate) fn depths(netlist: &Netlist) -> Vec<Depth> {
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

impl Levelled {
    /// Sorts the gates by their depth.
    pub fn new(netlist: &Netlist) -> Self {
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

    /// The tape of all the gates, with the netlist's inputs and outputs.
    pub fn whole_tape(&self) -> Tape {
        let levels = levels(&self.gates, self.first_gate as u32, |wire| wire);
        Tape::new(self.first_gate - CONSTANTS, &levels, &self.outputs)
    }

    /// The tape of some gates, and the earlier wires that are its inputs.
    pub fn tape(&self, gates: Range<usize>, leaving: &[usize]) -> (Tape, Vec<u32>) {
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
        let levels = levels(gates, first_local, local);
        let outputs = Vec::from_iter(leaving.iter().map(|&wire| local(wire as u32)));
        (Tape::new(reads.len(), &levels, &outputs), reads)
    }
}

/// The gates by level, setting the wires from `first` on and reading wires that are `renumbered`.
fn levels(gates: &[(Depth, [u32; 2])], first: u32, renumbered: impl Fn(u32) -> u32) -> Vec<Level> {
    let mut numbers = first..;
    let level = |level: &[(Depth, [u32; 2])]| {
        let gates = level.iter().zip(&mut numbers);
        let gates = gates.map(|(&(_, [a, b]), own)| [renumbered(a), renumbered(b), own]);
        Level { op: level[0].0.op(), gates: gates.collect() }
    };
    gates.chunk_by(|a, b| a.0 == b.0).map(level).collect()
}
