//! Refusing a program that has too many gates, long before they have all been written.
//!
//! Which nodes will be written out follows from the graph alone. What each will cost is judged from
//! those like it that have been written: the same operation, from the same source, at the same widths.

use std::ops::ControlFlow::{self, Break, Continue};

use rustc_hash::FxHashMap;

use super::Level;
use super::tiles::{FEWEST_TILES, Tiles};
use crate::error::{Outcome, fault};
use crate::limits;
use crate::words::{Cause, Graph, Loop, Number, Op, Routine, Site};

/// The gates that are sampled before the first forecast. Each later one has four times as many.
const FIRST_SAMPLE: usize = 1 << 18;
/// A kind of node with fewer samples is taken to be free.
const FEWEST_SAMPLES: usize = 16;
/// Equal gates are merged, which makes a forecast inexact. So it must pass the limit by a quarter.
const SURELY_TOO_MANY: usize = limits::GATES + limits::GATES / 4;

type Kind = (Site, Op, [u8; 3]);

#[derive(Default)]
pub struct Samples {
    /// For each kind, its nodes and their gates.
    kinds: FxHashMap<Kind, (usize, usize)>,
    gates: usize,
    at_last_forecast: usize,
}

fn kind_of(graph: &Graph, node: usize) -> Kind {
    let node = &graph.nodes[node];
    let width = |source: usize| graph.nodes[source].range().format().bits;
    (node.site, node.op, node.operands.map(|operand| operand.node().map_or(0, width)))
}

/// What a table counts against the limit.
pub fn table_gates(entries: &[i128]) -> usize {
    let range = Graph::default().joined_numbers(entries.iter().copied().map(Number::Known));
    entries.len() * range.format().width() / 8
}

impl Level<'_, '_> {
    /// Writes out a node that no loop's body stands for.
    pub(super) fn written_out(&mut self, node: usize) -> Outcome<()> {
        // While there is room, costly operations are copied, and so cost more than they will later.
        if self.session.has_room() || !self.is_live(node) || self.graph.nodes[node].op.is_opaque() {
            return self.flat(node);
        }
        let (before, known) = self.session.spent();
        self.flat(node)?;
        let (after, known_now) = self.session.spent();
        // The circuit of a costly operation is made only once.
        let gates = if known == known_now { after.saturating_sub(before) } else { 0 };
        let samples = &mut self.samples;
        let sample = samples.kinds.entry(kind_of(self.graph, node)).or_default();
        (*sample, samples.gates) = ((sample.0 + 1, sample.1 + gates), samples.gates + gates);
        if samples.gates < FIRST_SAMPLE.max(4 * samples.at_last_forecast) {
            return Ok(());
        }
        samples.at_last_forecast = samples.gates;
        let (mut gates, all) = (after, 0..self.graph.nodes.len());
        match self.add_coming(all, &self.graph.loops, node, &mut gates) {
            Break(()) => self.session.too_many_gates(self.costliest()),
            Continue(()) => Ok(()),
        }
    }

    /// Why the gates so far are there, and the operation, for the kind that has most.
    pub(super) fn costliest(&self) -> Option<(Cause, Op)> {
        let kinds = self.samples.kinds.iter().max_by_key(|&(kind, &(_, gates))| (gates, kind.0.at));
        kinds.map(|(&(site, op, _), _)| (site.cause, op))
    }

    /// Adds the gates of those `nodes` that are sure to be written out after the one that is `done`.
    fn add_coming(
        &self,
        nodes: std::ops::Range<usize>,
        loops: &[Loop],
        done: usize,
        gates: &mut usize,
    ) -> ControlFlow<()> {
        let mut next = nodes.start;
        for inner in Loop::among(loops, nodes.clone()) {
            self.add_flat(next.max(done + 1)..inner.bounds[0], gates)?;
            next = inner.end();
            if next <= done {
                continue;
            }
            for tiles in Tiles::alike(self.graph, &inner.bounds) {
                let nodes = tiles.nodes();
                if nodes.end > done && (nodes.start <= done || self.will_be_unrolled(inner, &tiles))
                {
                    self.add_coming(nodes, &inner.inner, done, gates)?;
                }
            }
        }
        self.add_flat(next.max(done + 1)..nodes.end, gates)
    }

    fn add_flat(&self, nodes: std::ops::Range<usize>, gates: &mut usize) -> ControlFlow<()> {
        for node in nodes.filter(|&node| self.is_live(node)) {
            let sample = self.samples.kinds.get(&kind_of(self.graph, node));
            *gates +=
                sample.filter(|x| x.0 >= FEWEST_SAMPLES).map_or(0, |(nodes, gates)| gates / nodes);
            if *gates > SURELY_TOO_MANY {
                return Break(());
            }
        }
        Continue(())
    }

    /// To find out takes time, so a loop that has never been unrolled is taken not to be.
    fn will_be_unrolled(&self, of: &Loop, tiles: &Tiles) -> bool {
        self.session.loops == crate::Loops::Unrolled
            || tiles.starts.len() < FEWEST_TILES
            || of.at.is_some_and(|at| self.session.verdicts.has_resisted(at))
                && self.plan_repeat(tiles).is_err()
                && self.plan_wavefront(tiles, &of.inner).is_none()
    }

    /// Each table takes long to make, and what it will count is known beforehand.
    pub(super) fn check_tables(&self) -> Outcome<()> {
        let (mut seen, mut gates) = (vec![false; self.session.routines.len()], 0);
        for (index, node) in self.graph.nodes.iter().enumerate() {
            if let Op::Call(number) = node.op
                && let Routine::Table(entries) = &self.session.routines[usize::from(number)]
                && self.is_live(index)
                && !std::mem::replace(&mut seen[usize::from(number)], true)
            {
                gates += table_gates(entries);
                if gates > limits::GATES {
                    let bits = 8 * limits::GATES;
                    let cause = format!(
                        "the tables that are read at secret indices hold over {bits} bits; use fewer \
                         entries or narrower ones, or compute them"
                    );
                    return fault(node.site.at as usize, cause);
                }
            }
        }
        Ok(())
    }
}
