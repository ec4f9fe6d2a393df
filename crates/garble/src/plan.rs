//! Cuts a netlist into tapes small enough to stream.

use std::ops::Range;

use hushgrid_circuit::{Levelled, Netlist, Op};

use crate::tape::{PIECE_ANDS, Tape};

/// The most gates on one tape.
const TAPE_GATES: usize = 1 << 17;
/// The fewest ANDs that pay for waking a thread.
pub(crate) const TASK_ANDS: usize = 1 << 11;
/// Sharing a level out wakes every thread. At this many gates that gains only what it costs, and at
/// half as many it loses, so only wider levels are shared.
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

impl Plan {
    /// Wide levels are shared among `threads`.
    pub fn new(netlist: &Netlist, threads: usize) -> Self {
        let levelled = Levelled::new(netlist);
        let (first_gate, stages) = (levelled.first_gate, cut(&levelled, threads));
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

/// The gates of each part of each stage.
fn cut(levelled: &Levelled, threads: usize) -> Vec<Vec<Range<usize>>> {
    let mut stages = Vec::new();
    let (mut start, mut end, mut ands) = (0, 0, 0);
    let close = |stages: &mut Vec<_>, gates: Range<usize>| {
        stages.extend((!gates.is_empty()).then(|| vec![gates]))
    };
    for level in levelled.gates.chunk_by(|a, b| a.0 == b.0) {
        let is_and = level[0].0.op() == Op::And;
        // An XOR is cheaper than an AND, but gathering its labels is not.
        let least = if is_and { TASK_ANDS } else { 4 * TASK_ANDS };
        if threads > 1 && level.len() > BREAK_EVEN_GATES {
            close(&mut stages, start..end);
            let (width, last) =
                (level.len().div_ceil(threads).clamp(least, PIECE_ANDS), end + level.len());
            stages.push(
                (end..last).step_by(width).map(|first| first..last.min(first + width)).collect(),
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
