//! Stretches of a graph that have the same operations and the same edges within them.

use std::collections::HashMap;
use std::ops::Range;

use crate::words::{Graph, Loop, Number, Operand};

/// Fewer like iterations than this are written out, which optimises better.
pub const FEWEST_TILES: usize = 3;

pub struct Tiles {
    pub starts: Vec<usize>,
    /// Nodes in each. A node's place in its tile is its offset.
    pub len: usize,
}

/// What one body has to read from outside itself.
pub struct Ports {
    /// For each port, what it is in each tile.
    pub sources: Vec<Vec<Operand>>,
    /// The port behind each operand that has one, by offset.
    pub of: Vec<[Option<usize>; 3]>,
}

impl Tiles {
    /// Groups the iterations between `bounds` into runs that are alike.
    pub fn alike(graph: &Graph, bounds: &[usize]) -> Vec<Self> {
        let mut runs: Vec<Self> = Vec::new();
        for pair in bounds.windows(2) {
            let (start, len) = (pair[0], pair[1] - pair[0]);
            match runs.last_mut() {
                Some(run) if run.len == len && same_shape(graph, run.starts[0], start, len) => {
                    run.starts.push(start);
                }
                _ => runs.push(Self { starts: vec![start], len }),
            }
        }
        runs
    }

    pub fn last(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// From the first node of the first tile to the end of the last.
    pub fn nodes(&self) -> Range<usize> {
        self.starts[0]..self.last() + self.len
    }

    /// The node at this offset in each tile.
    pub fn across(&self, offset: usize) -> impl Iterator<Item = usize> + Clone {
        self.starts.iter().map(move |start| start + offset)
    }

    /// One operand of the node at this offset, in each tile.
    pub fn operands(&self, graph: &Graph, offset: usize, which: usize) -> Vec<Operand> {
        self.across(offset).map(|node| graph.nodes[node].operands[which]).collect()
    }

    /// For each operand of the node at this offset, its own offset if it lies in the same tile.
    pub fn inner_operands(&self, graph: &Graph, offset: usize) -> [Option<usize>; 3] {
        let first = self.starts[0];
        graph.nodes[first + offset].operands.map(|operand| operand.node()?.checked_sub(first))
    }

    /// The ports of a body made of the offsets that are `kept`.
    pub fn ports(&self, graph: &Graph, kept: &[bool]) -> Ports {
        let (mut known, mut of) = (HashMap::new(), vec![[None; 3]; self.len]);
        for offset in (0..self.len).filter(|&offset| kept[offset]) {
            for (which, inner) in self.inner_operands(graph, offset).into_iter().enumerate() {
                if !inner.is_some_and(|inner| kept[inner]) {
                    let next = known.len();
                    let port = known.entry(self.operands(graph, offset, which)).or_insert(next);
                    of[offset][which] = Some(*port);
                }
            }
        }
        let mut sources = vec![Vec::new(); known.len()];
        known.into_iter().for_each(|(operands, port)| sources[port] = operands);
        Ports { sources, of }
    }

    /// Copies the kept nodes and the loops of one tile into `body`, given a value there for each
    /// port. Gives the value of each offset.
    pub fn copy(
        &self,
        (graph, loops): (&Graph, &[Loop]),
        (kept, ports): (&[bool], &Ports),
        values: &[Number],
        body: &mut Graph,
    ) -> Vec<Number> {
        let first = self.starts[0];
        let (mut copies, mut places) = (vec![Number::ZERO; self.len], vec![body.nodes.len()]);
        for (offset, node) in graph.nodes[first..][..self.len].iter().enumerate() {
            if kept[offset] {
                let inner = self.inner_operands(graph, offset);
                let operands = [0, 1, 2].map(|which| match ports.of[offset][which] {
                    Some(port) => values[port],
                    None => copies[inner[which].expect("an operand without a port is in the tile")],
                });
                copies[offset] = body.like(node, operands, false);
            }
            places.push(body.nodes.len());
        }
        body.loops = moved(Loop::among(loops, first..first + self.len), &|old| places[old - first]);
        copies
    }
}

fn moved(loops: &[Loop], place: &impl Fn(usize) -> usize) -> Vec<Loop> {
    let copies = loops.iter().map(|Loop { at, bounds, inner }| Loop {
        at: *at,
        bounds: bounds.iter().map(|&bound| place(bound)).collect(),
        inner: moved(inner, place),
    });
    copies.filter(|copy| copy.bounds[0] < copy.end()).collect()
}

fn same_shape(graph: &Graph, a: usize, b: usize, len: usize) -> bool {
    let shape = |start: usize| {
        graph.nodes[start..][..len].iter().map(move |node| {
            (node.op, node.int, node.operands.map(|operand| operand.node()?.checked_sub(start)))
        })
    };
    shape(a).eq(shape(b))
}

pub fn all_equal(operands: &[Operand]) -> bool {
    operands.iter().all(|operand| *operand == operands[0])
}
