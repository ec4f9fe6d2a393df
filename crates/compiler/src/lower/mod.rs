//! From operations to gates.
//!
//! Loops arrive written out, so every dependence, through any call or pointer, is an edge of the
//! graph. Iterations become one repeated circuit only where every node and edge has been compared.

mod arithmetic;
mod hoist;
mod reduction;
mod repeat;
mod store;
mod tiles;
mod wavefront;

use std::collections::HashMap;
use std::sync::Arc;

use hushgrid_circuit::{Builder, Circuit};

use crate::Loops;
use crate::error::{Outcome, Position, fault};
use crate::explain::{Obstacle, Verdict, Verdicts};
use crate::limits;
use crate::words::{Graph, Int, Loop, Number, Op, Range};
use arithmetic::{Bits, operate};
use store::Store;
use tiles::{FEWEST_TILES, Tiles};

/// ANDs by function.
pub type Tally = HashMap<u16, u64>;

/// An operation, its type, the ranges of its operands, and whether the first two are the same.
type Operation = (Op, Int, [Range; 3], bool);

/// What the lowering of a program and of all its loop bodies share.
pub struct Session {
    loops: Loops,
    pub verdicts: Verdicts,
    /// The ANDs of operations that have been priced, if a tally is wanted.
    prices: Option<HashMap<Operation, u64>>,
    /// The loop in hand, or the entry function.
    at: Position,
    gates: usize,
}

pub struct Lowered {
    pub circuit: Arc<Circuit>,
    pub tally: Tally,
}

impl Session {
    pub fn new(loops: Loops, verdicts: Verdicts, tally: bool, at: Position) -> Self {
        Self { loops, verdicts, prices: tally.then(HashMap::new), at, gates: 0 }
    }

    /// The circuit that computes `outputs`, each on so many wires.
    pub fn lower(&mut self, graph: &Graph, outputs: &[(Number, usize)]) -> Outcome<Lowered> {
        let inputs = graph.nodes.iter().take_while(|node| node.op == Op::Input);
        let (builder, [wires]) = Builder::new([inputs.clone().map(|node| node.int.width()).sum()]);
        let mut store = Store::new(graph);
        let mut cursor = store.adopt(wires);
        for (index, node) in inputs.enumerate() {
            store.hold(index, cursor.take(node.int));
        }
        let last_use = last_uses(graph, outputs);
        let tally = Tally::new();
        let mut level = Level { graph, builder, store, last_use, tally, wires: 0, session: self };
        level.span(0..graph.nodes.len(), &graph.loops)?;
        let Level { builder, store, tally, .. } = level;
        let circuit = builder.finish(store.bus(outputs.iter().copied()));
        Ok(Lowered { circuit: circuit.or_else(|error| fault(self.at, error.to_string()))?, tally })
    }

    /// The ANDs of one operation by itself.
    fn price(&mut self, op: Op, int: Int, operands: [&Bits; 3]) -> u64 {
        let Some(prices) = &mut self.prices else { return 0 };
        let twice = operands[0].word == operands[1].word;
        let ranges = operands.map(|bits| bits.range);
        *prices.entry((op, int, ranges, twice)).or_insert_with(|| {
            let (mut builder, words) = Builder::with_words(operands.map(|bits| bits.word.len()));
            let [a, b, c] = [0, if twice { 0 } else { 1 }, 2].map(|index| {
                let secret = || Bits { word: words[index].clone(), range: ranges[index] };
                ranges[index].single().map_or_else(secret, Bits::known)
            });
            let result = operate(&mut builder, op, int, [&a, &b, &c]);
            builder.finish(result.word).map_or(0, |circuit| circuit.and_gates())
        })
    }
}

/// For each node, the last node that matters and reads it; 0 if there is none.
fn last_uses(graph: &Graph, outputs: &[(Number, usize)]) -> Vec<u32> {
    let mut last_use = vec![0; graph.nodes.len()];
    for (output, _) in outputs {
        if let Number::Secret(node) = *output {
            last_use[node] = u32::MAX;
        }
    }
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        if last_use[index] != 0 {
            for source in node.operands.iter().filter_map(|operand| operand.node()) {
                last_use[source] = last_use[source].max(index as u32);
            }
        }
    }
    last_use
}

/// One circuit under construction: the program, or a loop's body.
struct Level<'a> {
    graph: &'a Graph,
    builder: Builder,
    store: Store<'a>,
    last_use: Vec<u32>,
    tally: Tally,
    /// The highest wire that a flat operation has set.
    wires: usize,
    session: &'a mut Session,
}

impl Level<'_> {
    fn span(&mut self, nodes: std::ops::Range<usize>, loops: &[Loop]) -> Outcome<()> {
        let mut next = nodes.start;
        for inner in Loop::among(loops, nodes.clone()) {
            (next..inner.bounds[0]).try_for_each(|node| self.flat(node))?;
            let outer = std::mem::replace(&mut self.session.at, inner.at);
            self.iterations(inner)?;
            self.session.at = outer;
            next = inner.end();
        }
        (next..nodes.end).try_for_each(|node| self.flat(node))
    }

    fn iterations(&mut self, of: &Loop) -> Outcome<()> {
        for tiles in Tiles::alike(self.graph, &of.bounds) {
            let verdict = match self.session.loops {
                _ if !tiles.nodes().any(|node| self.is_live(node)) => Verdict::Gateless,
                Loops::Unrolled => Verdict::Unrolled(Obstacle::Asked),
                _ if of.bounds.len() <= FEWEST_TILES => Verdict::Unrolled(Obstacle::Few),
                _ if tiles.starts.len() < FEWEST_TILES => Verdict::Unrolled(Obstacle::Unlike),
                _ => match self.wavefront(&tiles, &of.inner)? {
                    Some(verdict) => verdict,
                    None => self.repeat(&tiles, &of.inner)?,
                },
            };
            if matches!(verdict, Verdict::Unrolled(_)) {
                self.span(tiles.nodes(), &of.inner)?;
            }
            self.session.verdicts.record(of.at, verdict, tiles.starts.len());
        }
        Ok(())
    }

    fn is_live(&self, node: usize) -> bool {
        self.last_use[node] != 0
    }

    /// Writes out the gates of one node, if it matters.
    fn flat(&mut self, index: usize) -> Outcome<()> {
        let node = &self.graph.nodes[index];
        if self.is_live(index) && node.op != Op::Input {
            let [a, b, c] =
                node.operands.map(|operand| self.store.bits(self.graph.number(operand)));
            let result = self.operate(node.op, node.int, [&a, &b, &c], node.function)?;
            self.store.keep(index, &result);
        }
        Ok(())
    }

    fn operate(&mut self, op: Op, int: Int, operands: [&Bits; 3], function: u16) -> Outcome<Bits> {
        let result = operate(&mut self.builder, op, int, operands);
        *self.tally.entry(function).or_default() += self.session.price(op, int, operands);
        // Wires are numbered in order, so those beyond the inputs and the loops' results are gates.
        let highest = result.word.iter().map(|wire| wire.index()).max().unwrap_or(0);
        self.wires = self.wires.max(self.store.adopted_end());
        self.session.gates += highest.saturating_sub(self.wires) + 1;
        self.wires = self.wires.max(highest);
        if self.session.gates > limits::GATES {
            let cause = format!("more than {} gates would be written out", limits::GATES);
            return fault(self.session.at, cause + "; only loops with like iterations are shared");
        }
        Ok(result)
    }

    fn charge(&mut self, body: &Lowered, times: usize) {
        for (&function, ands) in &body.tally {
            *self.tally.entry(function).or_default() += ands * times as u64;
        }
    }
}
