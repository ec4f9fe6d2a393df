//! From operations to gates.
//!
//! Loops arrive written out, so every dependence, through any call or pointer, is an edge of the
//! graph. Iterations become one repeated circuit only where every node and edge has been compared.

mod arithmetic;
mod call;
mod forecast;
mod hoist;
mod reduction;
mod repeat;
mod rows;
mod session;
mod store;
mod summary;
mod tiles;
mod wavefront;

use std::sync::Arc;

use hushgrid_circuit::{Builder, CONSTANTS, Circuit, Wire, Wires};
use rustc_hash::FxHashMap;

use crate::Loops;
use crate::error::Outcome;
use crate::explain::{Obstacle, Verdict};
use crate::words::{Graph, Int, Loop, Number, Op, Range, Site};
use arithmetic::{Bits, operate};
use forecast::Samples;
pub use session::Session;
use store::Store;
use tiles::{FEWEST_TILES, Tiles};

/// An operation of fewer gates is always written out.
const FEWEST_CALLED_GATES: u64 = 1 << 10;

/// ANDs by where they come from.
pub type Tally = FxHashMap<(Site, Op), u64>;

pub struct Lowered {
    pub circuit: Arc<Circuit>,
    pub tally: Tally,
}

impl Session<'_> {
    /// The circuit that computes `outputs`, each on so many wires.
    pub fn lower(&mut self, graph: &Graph, outputs: &[(Number, usize)]) -> Outcome<Lowered> {
        let inputs = graph.nodes.iter().take_while(|node| node.op == Op::Input);
        let (builder, [wires]) = Builder::new([inputs.clone().map(|node| node.int.width()).sum()]);
        let mut store = Store::new(graph);
        let mut cursor = store.adopt(wires);
        for (index, node) in inputs.enumerate() {
            store.hold(index, cursor.take(node.int));
        }
        let (last_use, tally) = (last_uses(graph, outputs), Tally::default());
        let samples = Samples::default();
        let mut level =
            Level { graph, builder, store, last_use, tally, samples, wires: 0, session: self };
        level.check_tables()?;
        level.span(0..graph.nodes.len(), &graph.loops)?;
        let Level { builder, store, tally, .. } = level;
        let outputs = store.bus(outputs.iter().copied());
        let circuit = self.finish(builder, outputs)?;
        Ok(Lowered { circuit: self.remember(circuit), tally })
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
struct Level<'a, 'r> {
    graph: &'a Graph,
    builder: Builder,
    store: Store<'a>,
    last_use: Vec<u32>,
    tally: Tally,
    samples: Samples,
    /// The highest wire that a flat operation has set.
    wires: usize,
    session: &'a mut Session<'r>,
}

impl Level<'_, '_> {
    fn span(&mut self, nodes: std::ops::Range<usize>, loops: &[Loop]) -> Outcome<()> {
        let mut next = nodes.start;
        for inner in Loop::among(loops, nodes.clone()) {
            (next..inner.bounds[0]).try_for_each(|node| self.written_out(node))?;
            let outer = self.session.enter(inner.at);
            self.iterations(inner)?;
            self.session.enter(Some(outer));
            next = inner.end();
        }
        (next..nodes.end).try_for_each(|node| self.written_out(node))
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
            let is_unrolled = matches!(verdict, Verdict::Unrolled(_));
            of.at.inspect(|&at| self.session.verdicts.record(at, verdict, tiles.starts.len()));
            if is_unrolled {
                self.span(tiles.nodes(), &of.inner)?;
            }
        }
        Ok(())
    }

    fn is_live(&self, node: usize) -> bool {
        self.last_use[node] != 0
    }

    /// Writes out the gates of one node, if it matters.
    fn flat(&mut self, index: usize) -> Outcome<()> {
        let node = &self.graph.nodes[index];
        match node.op {
            _ if !self.is_live(index) => {}
            Op::Call(routine) => self.call(index, routine)?,
            _ if node.op.is_opaque() => {}
            _ => {
                let [a, b, c] =
                    node.operands.map(|operand| self.store.bits(self.graph.number(operand)));
                let result = self.operate(node.op, node.int, [&a, &b, &c], node.site)?;
                let held = self.store.loose(&result.word, result.range.format());
                self.store.hold(index, held);
            }
        }
        Ok(())
    }

    fn operate(&mut self, op: Op, int: Int, operands: [&Bits; 3], site: Site) -> Outcome<Bits> {
        let may_call = op.is_heavy() && !self.session.has_room();
        if may_call || self.session.explains {
            // An operand's range may differ each time, and its wires seldom do.
            let loose = operands.map(|Bits { word, range }| {
                let is_kept = range.single().is_some() || !may_call;
                Bits {
                    word: word.clone(),
                    range: if is_kept { *range } else { range.format().range() },
                }
            });
            let circuit = self.session.operation(op, int, loose.each_ref(), may_call)?;
            // A rotation is an OR in which one bit of each pair is a constant.
            let pairs = operands[0].word.iter().zip(&operands[1].word);
            let free = pairs.filter(|(a, b)| {
                matches!(op, Op::And | Op::Or) && (*a).min(*b).index() < CONSTANTS
            });
            *self.tally.entry((site, op)).or_default() +=
                circuit.and_gates().saturating_sub(free.count() as u64);
            if may_call && circuit.and_gates() + circuit.free_gates() >= FEWEST_CALLED_GATES {
                let inputs = operands.iter().flat_map(|bits| bits.word.iter().copied()).collect();
                let wires = self.builder.lanes(&circuit, 1, inputs, Wires::default());
                let result = Bits {
                    word: wires.to_vec(),
                    range: Range::of(op, int, loose.map(|x| x.range)),
                };
                self.store.adopt(wires);
                return self.session.spend(result.word.len()).map(|()| result);
            }
        }
        let result = operate(&mut self.builder, op, int, operands);
        self.count_gates(&result.word).map(|()| result)
    }

    /// Wires are numbered in order, so those beyond the inputs and the loops' results are gates.
    fn count_gates(&mut self, newest: &[Wire]) -> Outcome<()> {
        let highest = newest.iter().map(|wire| wire.index()).max().unwrap_or(0);
        let before = self.wires.max(self.store.adopted_end());
        self.wires = before.max(highest);
        self.session.spend(self.wires - before + 1)
    }

    fn charge(&mut self, body: &Lowered, times: usize) {
        for (&origin, ands) in &body.tally {
            let sum = self.tally.entry(origin).or_default();
            *sum = sum.saturating_add(ands.saturating_mul(times as u64));
        }
    }
}
