//! Work that is traced once and stands in a graph as a call: a function, a loop or a table.

use super::{Graph, Int, Number, Op, Range};
use crate::error::Position;

/// Growing ranges are followed through every iteration only if that visits fewer nodes than this.
const MOST_RANGE_STEPS: usize = 1 << 25;
/// Passes before a range that still grows is given up, and as many again before all are.
const PATIENCE: usize = 4;

pub enum Routine {
    Table(Vec<i128>),
    Body(Box<Body>),
}

/// A graph that runs `count` times. A function is a body with only shared inputs, which runs once.
///
/// Its arguments are the shared inputs, those of each iteration in turn, and the first state. Its
/// results are the last state, and those of each iteration in turn.
pub struct Body {
    /// Its inputs are the shared ones, those of one iteration, and the state.
    pub graph: Graph,
    pub shared: usize,
    pub each: usize,
    pub count: usize,
    /// The next state.
    pub next: Vec<Number>,
    pub results: Vec<Number>,
    /// Of a loop: where it is, and how many of its iterations the graph does at a time.
    pub at: Option<(Position, usize)>,
}

impl Body {
    /// The numbers of the nodes that are the state.
    pub fn state(&self) -> std::ops::Range<usize> {
        self.shared + self.each..self.shared + self.each + self.next.len()
    }

    /// The range of each result of a call.
    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        let state = self.state().map(|node| self.graph.nodes[node].range());
        let each = self.results.iter().map(|&result| self.graph.range(result)).cycle();
        state.chain(each.take(self.count * self.results.len()))
    }
}

impl Graph {
    /// Calls a routine, and gives its results, which lie in `ranges`.
    pub fn call(
        &mut self,
        routine: u16,
        arguments: &[Number],
        ranges: impl IntoIterator<Item = Range>,
    ) -> Vec<Number> {
        let (mut last, bit) = (Number::ZERO, Int::BOOL.range());
        for pair in arguments.chunks(2) {
            last = self.push(Op::Argument, Int::BOOL, [pair[0], pair[pair.len() - 1], last], bit);
        }
        let call = self.push(Op::Call(routine), Int::BOOL, [last, Number::ZERO, Number::ZERO], bit);
        let result = |(place, range): (i128, Range)| {
            let operands = [call, Number::Known(place), Number::ZERO];
            range.single().map_or_else(
                || self.push(Op::Result, range.format(), operands, range),
                Number::Known,
            )
        };
        (0..).zip(ranges).map(result).collect()
    }

    /// The nodes that hold the arguments of a call, the last first.
    pub fn argument_nodes(&self, call: usize) -> impl Iterator<Item = usize> {
        let last = self.nodes[call].operands[0].node();
        std::iter::successors(last, |&node| self.nodes[node].operands[2].node())
    }

    /// The arguments of a call. If their number is odd, the last comes twice.
    pub fn arguments(&self, call: usize) -> Vec<Number> {
        let pairs = self
            .argument_nodes(call)
            .flat_map(|node| [1, 0].map(|which| self.number(self.nodes[node].operands[which])));
        let mut arguments = Vec::from_iter(pairs);
        arguments.reverse();
        arguments
    }

    /// Widens the ranges of a loop's state until they hold through `count` iterations, and tells how
    /// many nodes that visited. `inputs` has each input's node and first range, and ends with the
    /// state. No value leaves the range that its node has now.
    pub fn settle(&self, inputs: &mut [(usize, Range)], next: &[Number], count: usize) -> usize {
        let mut ranges = Vec::from_iter(self.nodes.iter().map(|node| node.range()));
        let first_state = inputs.len() - next.len();
        let mut varies = vec![false; ranges.len()];
        inputs[first_state..].iter().for_each(|&(node, _)| varies[node] = true);
        let mut work =
            Vec::from_iter((0..ranges.len()).filter(|&at| !self.nodes[at].op.is_opaque()));
        let mut visits = 0;
        for pass in 0..count {
            inputs.iter().for_each(|&(node, range)| ranges[node] = range);
            let range = |ranges: &[Range], number| match number {
                Number::Known(value) => Range::point(value),
                Number::Secret(node) => ranges[node],
            };
            for &index in &work {
                let node = &self.nodes[index];
                let operands = node.operands.map(|operand| range(&ranges, self.number(operand)));
                let (found, known) = (Range::of(node.op, node.int, operands), node.range());
                ranges[index] = if found.is_within(known) { found } else { known };
            }
            visits += work.len() + inputs.len();
            if pass == 0 {
                work.retain(|&index| {
                    let mut sources = self.nodes[index].operands.iter().filter_map(|x| x.node());
                    varies[index] = sources.any(|source| varies[source]);
                    varies[index]
                });
            }
            let is_hurried = count.saturating_mul(work.len() + inputs.len()) > MOST_RANGE_STEPS;
            let mut grew = false;
            for ((node, own), &next) in inputs[first_state..].iter_mut().zip(next) {
                let (wider, widest) = (own.join(range(&ranges, next)), self.nodes[*node].range());
                let gives_up = is_hurried && pass >= if wider == *own { 2 } else { 1 } * PATIENCE;
                let wider = if gives_up || !wider.is_within(widest) { widest } else { wider };
                grew |= std::mem::replace(own, wider) != wider;
            }
            if !grew {
                break;
            }
        }
        visits
    }
}
