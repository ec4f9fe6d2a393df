//! Picking bits, as in `x >> i` or `x >>= 1`, is mere wiring once it is written out. In a repeated
//! body it would cost a shifter or be a dependence, so it is done ahead of the loop.

use super::tiles::{Tiles, all_equal};
use crate::words::{Graph, Op};

/// Up to about this many gates are written out to gain from constants that vary by iteration.
const UNROLLED_GATES: usize = 1 << 19;
/// A carried shift is written out only in a loop this short.
const SHIFTING_TILES: usize = 128;

/// The offsets to write out ahead of the loop. They read only each other and earlier nodes.
/// Gives none if the whole loop is better written out.
pub fn hoisted(graph: &Graph, tiles: &Tiles, live: &[bool]) -> Option<Vec<bool>> {
    let (first, nodes) = (tiles.starts[0], &graph.nodes[tiles.starts[0]..][..tiles.len]);
    let is_shift = |offset: usize| {
        matches!(nodes[offset].op, Op::ShiftLeft | Op::ShiftRight)
            && nodes[offset].operands[1].node().is_none()
    };
    let is_bitwise = |offset: usize| {
        matches!(nodes[offset].op, Op::Cast | Op::And | Op::Or | Op::Xor | Op::Equal)
    };
    let mut ready =
        Vec::from_iter((0..tiles.len).map(|at| live[at] && (is_shift(at) || is_bitwise(at))));

    let (mut sources, mut readers) = (vec![Vec::new(); tiles.len], vec![Vec::new(); tiles.len]);
    for offset in (0..tiles.len).filter(|&offset| ready[offset]) {
        let operands = tiles.across(offset).flat_map(|node| graph.nodes[node].operands);
        let list = &mut sources[offset];
        list.extend(operands.filter_map(|x| Some(x.node()?.checked_sub(first)? % tiles.len)));
        list.sort_unstable();
        list.dedup();
        list.iter().for_each(|&source| readers[source].push(offset));
    }
    spread(&mut ready, false, &readers);

    let (mut hoisted, mut gates, mut stuck) = (vec![false; tiles.len], 0, false);
    for offset in (0..tiles.len).filter(|&offset| live[offset]) {
        let costly = has_costly_constant(graph, tiles, offset);
        let carried = is_shift(offset)
            && tiles.starts.len() <= SHIFTING_TILES
            && sources[offset].iter().any(|&source| source >= offset);
        let tests_mask = nodes[offset].op == Op::Equal
            && sources[offset].iter().any(|&source| hoisted[source] && nodes[source].op == Op::And);
        hoisted[offset] = ready[offset] && (costly || carried || tests_mask);
        stuck |= costly && !ready[offset];
        let (op, width) = (nodes[offset].op, nodes[offset].int.width());
        gates += 4 * match op {
            Op::Call(_) | Op::Float(..) => nodes[offset].rough_gates(),
            _ => width * if op.is_heavy() { width } else { 1 },
        };
    }
    spread(&mut hoisted, true, &sources);
    (!stuck || gates * tiles.starts.len() > UNROLLED_GATES).then_some(hoisted)
}

/// Gives `mark` to everything that edges lead to from what has it.
fn spread(marks: &mut [bool], mark: bool, edges: &[Vec<usize>]) {
    let mut waiting = Vec::from_iter((0..marks.len()).filter(|&offset| marks[offset] == mark));
    while let Some(offset) = waiting.pop() {
        for &next in &edges[offset] {
            if std::mem::replace(&mut marks[next], mark) != mark {
                waiting.push(next);
            }
        }
    }
}

/// Whether an operand is a constant that varies by tile, where a fixed one would save most gates.
fn has_costly_constant(graph: &Graph, tiles: &Tiles, offset: usize) -> bool {
    let mut costly = match graph.nodes[tiles.starts[0] + offset].op {
        Op::Multiply | Op::And | Op::Or => 0..2,
        Op::ShiftLeft | Op::ShiftRight | Op::Divide | Op::Remainder => 1..2,
        _ => 0..0,
    };
    costly.any(|which| {
        let operands = tiles.operands(graph, offset, which);
        operands.iter().all(|operand| operand.node().is_none()) && !all_equal(&operands)
    })
}
