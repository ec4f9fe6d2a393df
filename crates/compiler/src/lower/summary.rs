//! A loop that was traced once: as lanes, with trees, as a wavefront, or rolled.

use std::sync::Arc;

use hushgrid_circuit::Repeat;
use rustc_hash::FxHashMap;

use super::Level;
use super::reduction::{Readers, Reduction};
use super::store::{Held, Slot};
use crate::Loops;
use crate::error::Outcome;
use crate::explain::Verdict;
use crate::words::{Body, Graph, Number, Op, Range};

/// What no state reaches goes first, as lanes, if it has this many gates for each wire that it hands on.
const LEAST_GATES_A_WIRE: usize = 16;
const MOST_HANDED_WIRES: usize = 1 << 26;

/// A body, its arguments, and what matters of it.
pub struct Summary<'a> {
    pub body: &'a Body,
    arguments: &'a [Number],
    /// The states whose last values are wanted, and the results that are, by their numbers.
    pub lasts: Vec<usize>,
    pub results: Vec<usize>,
    pub needed: Vec<bool>,
    /// Whether a node depends on the state.
    pub tied: Vec<bool>,
}

/// Some of a body's nodes, to be repeated.
#[derive(Default)]
pub struct Part {
    /// Nodes whose value in each iteration is at hand.
    pub given: Vec<(usize, Vec<Held>)>,
    pub known: Vec<(usize, i128)>,
    /// By their numbers.
    pub state: Vec<usize>,
    pub results: Vec<Number>,
    pub is_rolled: bool,
}

/// The last state; and each result in each iteration, with its range.
type Repeated = (Vec<Held>, Vec<(Vec<Held>, Range)>);

impl<'a> Summary<'a> {
    fn new(
        body: &'a Body,
        arguments: &'a [Number],
        lasts: Vec<usize>,
        results: Vec<usize>,
    ) -> Self {
        let (graph, state) = (&body.graph, body.state());
        let (mut needed, mut tied) =
            (vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
        let roots =
            lasts.iter().map(|&k| body.next[k]).chain(results.iter().map(|&k| body.results[k]));
        graph.mark_needed(&mut needed, roots, |node| {
            state.contains(&node).then(|| body.next[node - state.start])
        });
        for (index, node) in graph.nodes.iter().enumerate() {
            tied[index] = state.contains(&index)
                || node.operands.iter().any(|x| x.node().is_some_and(|x| tied[x]));
            if tied[index] && matches!(node.op, Op::Call(_)) {
                graph.argument_nodes(index).for_each(|argument| tied[argument] = true);
            }
        }
        Self { body, arguments, lasts, results, needed, tied }
    }

    /// The argument for an input in some iteration. For the state it is the first.
    pub fn argument(&self, input: usize, turn: usize) -> Number {
        let Body { shared, each, count, .. } = *self.body;
        self.arguments[match input {
            _ if input < shared => input,
            _ if input < shared + each => input + turn * each,
            _ => input + (count - 1) * each,
        }]
    }

    /// The numbers of the states that are read.
    fn carried(&self) -> impl Iterator<Item = usize> {
        self.body.state().enumerate().filter(|&(_, node)| self.needed[node]).map(|(k, _)| k)
    }

    /// Every carried value as a reduction, or else the variable of one that is not.
    fn reductions(&self) -> Result<Vec<Reduction>, u16> {
        let (body, nodes) = (self.body, &self.body.graph.nodes);
        let (mut readers, mut uses) = (vec![Readers::None; nodes.len()], vec![0; nodes.len()]);
        for (offset, node) in nodes.iter().enumerate().filter(|&(offset, _)| self.needed[offset]) {
            for (which, source) in node.operands.iter().enumerate() {
                source.node().inspect(|&source| readers[source].add(offset, which));
            }
        }
        let states = (0..body.next.len())
            .filter(|k| self.needed[body.state().start + k] || self.lasts.binary_search(k).is_ok());
        for number in
            states.map(|k| body.next[k]).chain(self.results.iter().map(|&k| body.results[k]))
        {
            if let Number::Secret(node) = number {
                uses[node] += 1;
            }
        }
        let reduction = |k: usize| {
            let (input, Number::Secret(last)) = (body.state().start + k, body.next[k]) else {
                return Err(0);
            };
            let is_seen = |offset: usize| uses[offset] > usize::from(offset == last);
            let chain = Reduction::along(nodes, &readers, (k, readers[input], last), is_seen);
            chain.filter(|_| !is_seen(input)).ok_or(nodes[last].variable)
        };
        self.carried().map(reduction).collect()
    }

    /// The nodes that no state reaches, but that are read by one that it does, or that leave.
    pub fn frontier(&self, reader_counts: impl Fn(usize) -> bool) -> Vec<usize> {
        let (body, nodes) = (self.body, &self.body.graph.nodes);
        let readers = (0..nodes.len()).filter(|&node| self.needed[node] && reader_counts(node));
        let read =
            readers.flat_map(|node| nodes[node].operands).filter_map(|operand| operand.node());
        let leaving = body.next.iter().chain(&body.results).filter_map(|number| number.node());
        let is_free =
            |&node: &usize| node >= body.state().end && self.needed[node] && !self.tied[node];
        let mut frontier = Vec::from_iter(read.chain(leaving).filter(is_free));
        frontier.sort_unstable();
        frontier.dedup();
        frontier
    }

    fn is_worth_splitting(&self, frontier: &[usize]) -> bool {
        let nodes = &self.body.graph.nodes;
        let free = (self.body.state().end..nodes.len())
            .filter(|&node| self.needed[node] && !self.tied[node]);
        let gates: usize = free.map(|node| nodes[node].rough_gates()).sum();
        let wires: usize = frontier.iter().map(|&node| nodes[node].range().format().width()).sum();
        gates > LEAST_GATES_A_WIRE * wires
            && wires.saturating_mul(self.body.count) <= MOST_HANDED_WIRES
    }
}

impl Level<'_, '_> {
    /// Gives the `wanted` results of a call.
    pub(super) fn summary(
        &mut self,
        body: &Body,
        arguments: &[Number],
        wanted: &[usize],
    ) -> Outcome<Vec<Held>> {
        let ((at, span), states) = (body.at.expect("it is a loop"), body.next.len());
        // A result that is wanted only from the last iteration may be there as a state.
        let by_value: FxHashMap<_, _> = body.next.iter().copied().zip(0..).collect();
        let whereabouts = |&place: &usize| {
            let Some(place) = place.checked_sub(states) else { return Ok(place) };
            let (turn, k) = (place / body.results.len(), place % body.results.len());
            by_value
                .get(&body.results[k])
                .copied()
                .filter(|_| turn + 1 == body.count)
                .ok_or((k, turn))
        };
        let mut lasts = Vec::from_iter(wanted.iter().filter_map(|place| whereabouts(place).ok()));
        let mut results =
            Vec::from_iter(wanted.iter().filter_map(|place| Some(whereabouts(place).err()?.0)));
        for list in [&mut lasts, &mut results] {
            list.sort_unstable();
            list.dedup();
        }
        let (summary, outer) =
            (Summary::new(body, arguments, lasts, results), self.session.enter(Some(at)));
        let (verdict, lasts, columns) = self.choose_form(&summary)?;
        self.session.verdicts.record(at, verdict, span * body.count);
        self.session.enter(Some(outer));
        let held = |place| match whereabouts(place) {
            Ok(k) => lasts[&k],
            Err((k, turn)) => columns[summary.results.partition_point(|&own| own < k)].0[turn],
        };
        Ok(wanted.iter().map(held).collect())
    }

    #[expect(clippy::type_complexity)]
    fn choose_form(
        &mut self,
        summary: &Summary,
    ) -> Outcome<(Verdict, FxHashMap<usize, Held>, Vec<(Vec<Held>, Range)>)> {
        let (body, first_state) = (summary.body, summary.body.state().start);
        let mut part = Part {
            results: summary.results.iter().map(|&k| body.results[k]).collect(),
            ..Part::default()
        };
        let unread = summary.lasts.iter().copied().filter(|k| !summary.needed[first_state + k]);
        let variable = match summary.reductions() {
            _ if self.session.loops == Loops::Sequential => None,
            Err(variable) => Some(variable),
            Ok(reductions) => {
                part.known.extend(reductions.iter().map(|x| (first_state + x.port, x.identity)));
                part.results.extend(
                    reductions.iter().map(|x| x.port).chain(unread.clone()).map(|k| body.next[k]),
                );
                let (_, mut columns) = self.repeat_part(summary, part)?;
                let (mut own, mut lasts) =
                    (columns.split_off(summary.results.len()).into_iter(), FxHashMap::default());
                for (reduction, (parts, range)) in reductions.iter().zip(&mut own) {
                    let total = self.reduce(
                        reduction,
                        summary.argument(first_state + reduction.port, 0),
                        &parts,
                        range,
                    )?;
                    lasts.insert(reduction.port, total);
                }
                lasts.extend(unread.zip(own.map(|(column, _)| column[body.count - 1])));
                return Ok((
                    Verdict::Lanes(reductions.iter().map(|x| (x.op, x.variable)).collect()),
                    lasts,
                    columns,
                ));
            }
        };
        if variable.is_some()
            && let Some(lasts) = self.summary_as_grid(summary)?
        {
            return Ok((Verdict::WavefrontRows, lasts, Vec::new()));
        }
        let frontier = summary.frontier(|node| summary.tied[node]);
        let after_lanes = variable.is_some() && summary.is_worth_splitting(&frontier);
        if after_lanes {
            part.given = self.ahead(summary, frontier)?;
        }
        let state = Vec::from_iter(summary.carried().chain(unread));
        let (lasts, columns) =
            self.repeat_part(summary, Part { state: state.clone(), is_rolled: true, ..part })?;
        Ok((
            Verdict::Rolled { carried: variable, after_lanes },
            state.into_iter().zip(lasts).collect(),
            columns,
        ))
    }

    /// Computes nodes that no state reaches, as lanes.
    pub(super) fn ahead(
        &mut self,
        summary: &Summary,
        nodes: Vec<usize>,
    ) -> Outcome<Vec<(usize, Vec<Held>)>> {
        let results = nodes.iter().copied().map(Number::Secret).collect();
        let (_, columns) = self.repeat_part(summary, Part { results, ..Part::default() })?;
        Ok(nodes.into_iter().zip(columns.into_iter().map(|(column, _)| column)).collect())
    }

    fn repeat_part(&mut self, summary: &Summary, part: Part) -> Outcome<Repeated> {
        let (body, count) = (summary.body, summary.body.count);
        let (graph, first_state) = (&body.graph, body.state().start);
        let outputs = Vec::from_iter(part.state.iter().map(|&k| body.next[k]).chain(part.results));
        let mut needed = vec![false; graph.nodes.len()];
        part.given.iter().for_each(|&(node, _)| needed[node] = true);
        graph.mark_needed(&mut needed, outputs.iter().copied(), |_| None);
        let [shared, each] = [0..body.shared, body.shared..first_state]
            .map(|x| Vec::from_iter(x.filter(|&node| needed[node])));
        let state = Vec::from_iter(part.state.iter().map(|k| first_state + k));
        let inputs =
            shared.iter().chain(&each).chain(part.given.iter().map(|(node, _)| node)).chain(&state);
        let inputs = Vec::from_iter(inputs.map(|&node| (node, graph.nodes[node].range())));
        let (copy, outputs): (Graph, _) = graph.with_inputs(&inputs, &part.known, &outputs);

        let format = |node: usize| graph.nodes[node].range().format();
        let ranges =
            Vec::from_iter(outputs[state.len()..].iter().map(|&result| copy.range(result)));
        let formats =
            state.iter().map(|&node| format(node)).chain(ranges.iter().map(|range| range.format()));
        let lowered = self.session.lower(
            &copy,
            &Vec::from_iter(outputs.iter().copied().zip(formats.map(|x| x.width()))),
        )?;
        self.charge(&lowered, count);

        let store = &self.store;
        let slot =
            |node: usize, turn| (store.slot(summary.argument(node, turn)), format(node).width());
        let own = |turn| {
            let given = part
                .given
                .iter()
                .map(move |(node, held)| (Slot::Held(held[turn]), format(*node).width()));
            each.iter().map(move |&node| slot(node, turn)).chain(given)
        };
        let turns = if each.is_empty() && part.given.is_empty() { 0 } else { count };
        let [shared, first] =
            [&shared, &state].map(|nodes| store.bus_of(nodes.iter().map(|&node| slot(node, 0))));
        let each = store.bus_of((0..turns).flat_map(own));
        let mut repeat =
            Repeat { body: Arc::clone(&lowered.circuit), count, shared, each, state: first };
        let is_idle = part.is_rolled && state.is_empty();
        if is_idle {
            repeat = self.session.in_turn(repeat)?;
        }
        let wires = self.builder.repeat(repeat);
        let mut cursor = self.store.adopt(wires.slice(usize::from(is_idle)..wires.len()));
        let last = state.iter().map(|&node| cursor.take(format(node))).collect();
        let mut columns = Vec::from_iter(ranges.into_iter().map(|range| (Vec::new(), range)));
        for _ in 0..if columns.is_empty() { 0 } else { count } {
            columns.iter_mut().for_each(|(column, range)| column.push(cursor.take(range.format())));
        }
        Ok((last, columns))
    }
}
