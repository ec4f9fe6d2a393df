//! Like iterations as one body: across lanes if nothing but reductions is carried, else rolled.

use std::sync::Arc;

use hushgrid_circuit::Repeat;

use super::Level;
use super::hoist::hoisted;
use super::reduction::Reduction;
use super::store::Held;
use super::tiles::{Ports, Tiles, all_equal};
use crate::Loops;
use crate::error::Outcome;
use crate::explain::{Obstacle, Verdict};
use crate::words::{Graph, Loop, Number, Op, Operand, Range};

/// The most iterations that a value may be carried over.
const LONGEST_CARRY: usize = 64;

/// Where a port's value comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Shared,
    Each,
    /// From the node at `offset`, `distance` iterations before.
    Carried {
        offset: usize,
        distance: usize,
    },
}

/// What becomes of an offset's values after the loop.
#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    None,
    Last,
    Many,
}

/// A body and its data flow.
pub struct Plan<'a> {
    pub tiles: &'a Tiles,
    pub kept: Vec<bool>,
    pub ports: Ports,
    pub flows: Vec<Flow>,
    pub escapes: Vec<Escape>,
}

/// A body under construction, and the operands of its repetition.
struct Body {
    graph: Graph,
    /// What each port is in it.
    values: Vec<Number>,
    shared: Vec<(Operand, usize)>,
    each: Vec<(usize, usize)>,
}

impl Level<'_, '_> {
    /// The body, and the offsets that are written out ahead of it.
    pub(super) fn plan_repeat<'t>(
        &self,
        tiles: &'t Tiles,
    ) -> Result<(Plan<'t>, Vec<bool>), Obstacle> {
        let live = Vec::from_iter(
            (0..tiles.len).map(|offset| tiles.across(offset).any(|node| self.is_live(node))),
        );
        let hoisted = hoisted(self.graph, tiles, &live).ok_or(Obstacle::Constants)?;
        let kept = live.iter().zip(&hoisted).map(|(&live, &hoisted)| live && !hoisted).collect();
        Ok((self.plan(tiles, kept, &hoisted)?, hoisted))
    }

    pub(super) fn repeat(&mut self, tiles: &Tiles, loops: &[Loop]) -> Outcome<Verdict> {
        let (plan, hoisted) = match self.plan_repeat(tiles) {
            Ok(planned) => planned,
            Err(obstacle) => return Ok(Verdict::Unrolled(obstacle)),
        };
        for node in tiles.nodes().filter(|node| hoisted[(node - tiles.starts[0]) % tiles.len]) {
            self.flat(node)?;
        }
        if self.session.loops == Loops::Sequential {
            self.rolled(&plan, loops)?;
            return Ok(Verdict::Rolled { carried: None, after_lanes: false });
        }
        match Reduction::all(self.graph, &plan) {
            Ok(reductions) => {
                self.lanes(&plan, &reductions, loops)?;
                Ok(Verdict::Lanes(reductions.iter().map(|r| (r.op, r.variable)).collect()))
            }
            Err(variable) => {
                let halves = self.split(&plan, &hoisted);
                if let Some((independent, _)) = &halves {
                    self.lanes(independent, &[], loops)?;
                }
                self.rolled(halves.as_ref().map_or(&plan, |halves| &halves.1), loops)?;
                Ok(Verdict::Rolled { carried: Some(variable), after_lanes: halves.is_some() })
            }
        }
    }

    /// Plans a body of the `kept` offsets. Those that are `done` have their wires by then.
    fn plan<'t>(
        &self,
        tiles: &'t Tiles,
        kept: Vec<bool>,
        done: &[bool],
    ) -> Result<Plan<'t>, Obstacle> {
        let (graph, first, end) = (self.graph, tiles.starts[0], tiles.nodes().end);
        let ports = tiles.ports(graph, &kept);
        let pending = |operand: &Operand| {
            operand.node()?.checked_sub(first).filter(|place| !done[place % tiles.len])
        };
        let flow = |sources: &Vec<Operand>| {
            let found = sources.iter().enumerate().find_map(|(tile, x)| Some((tile, pending(x)?)));
            let Some((distance, offset)) = found else {
                return Ok(if all_equal(sources) { Flow::Shared } else { Flow::Each });
            };
            let regular = (1..=LONGEST_CARRY).contains(&distance)
                && kept.get(offset) == Some(&true)
                && sources[distance..]
                    .iter()
                    .zip(tiles.across(offset))
                    .all(|(x, node)| x.node() == Some(node));
            let irregular = Obstacle::Irregular(graph.nodes[first + offset].variable);
            regular.then_some(Flow::Carried { offset, distance }).ok_or(irregular)
        };
        let flows = ports.sources.iter().map(flow).collect::<Result<_, _>>()?;
        let escape = |offset: usize| match tiles
            .across(offset)
            .find(|&node| self.last_use[node] as usize >= end)
        {
            Some(node) if kept[offset] && node < tiles.last() => Escape::Many,
            Some(_) if kept[offset] => Escape::Last,
            _ => Escape::None,
        };
        let escapes = (0..tiles.len).map(escape).collect();
        Ok(Plan { tiles, kept, ports, flows, escapes })
    }

    /// Splits off what no carried value reaches, if it has costly operations, to run as lanes first.
    fn split<'t>(&self, plan: &Plan<'t>, hoisted: &[bool]) -> Option<(Plan<'t>, Plan<'t>)> {
        let (graph, tiles) = (self.graph, plan.tiles);
        let (mut free, mut tied) = (vec![false; tiles.len], vec![false; tiles.len]);
        for offset in (0..tiles.len).filter(|&offset| plan.kept[offset]) {
            let mut ports = plan.ports.of[offset].into_iter().flatten();
            tied[offset] = ports.any(|port| matches!(plan.flows[port], Flow::Carried { .. }))
                || tiles
                    .inner_operands(graph, offset)
                    .into_iter()
                    .flatten()
                    .any(|inner| tied[inner]);
            free[offset] = !tied[offset];
            // A call and its arguments stay together.
            let first = tiles.starts[0];
            if tied[offset] && matches!(graph.nodes[first + offset].op, Op::Call(_)) {
                for argument in graph.argument_nodes(first + offset) {
                    (free[argument - first], tied[argument - first]) = (false, true);
                }
            }
        }
        let nodes = &graph.nodes[tiles.starts[0]..];
        free.iter().zip(nodes).find(|&(&free, node)| free && node.op.is_heavy())?;
        let done =
            Vec::from_iter(free.iter().zip(hoisted).map(|(&free, &hoisted)| free || hoisted));
        let (mut independent, rest) =
            (self.plan(tiles, free, hoisted).ok()?, self.plan(tiles, tied, &done).ok()?);
        let read = rest.ports.sources.iter().flatten().filter_map(|source| source.node());
        for offset in read.filter_map(|node| Some(node.checked_sub(tiles.starts[0])? % tiles.len)) {
            if independent.kept[offset] {
                independent.escapes[offset] = Escape::Many;
            }
        }
        Some((independent, rest))
    }

    /// Starts a body with its shared inputs, then those of each iteration.
    fn start_body(&self, plan: &Plan) -> Body {
        let mut graph = Graph::default();
        let mut values = vec![Number::ZERO; plan.flows.len()];
        let (mut shared, mut each) = (Vec::new(), Vec::new());
        for flow in [Flow::Shared, Flow::Each] {
            for port in (0..values.len()).filter(|&port| plan.flows[port] == flow) {
                let sources = &plan.ports.sources[port];
                let range = self.graph.joined(sources.iter().copied());
                values[port] = range.single().map_or_else(|| graph.input(range), Number::Known);
                match flow {
                    _ if range.single().is_some() => {}
                    Flow::Shared => shared.push((sources[0], range.format().width())),
                    _ => each.push((port, range.format().width())),
                }
            }
        }
        Body { graph, values, shared, each }
    }

    /// Adds the repetition. `state` is each carried value's first operand, range and next value.
    /// Gives the last state, and each iteration's results.
    fn finish_body(
        &mut self,
        (plan, body): (&Plan, &Body),
        state: &[(Operand, Range, Number)],
        results: &[Number],
    ) -> Outcome<(Vec<Held>, Vec<Vec<Held>>)> {
        let (graph, count) = (self.graph, plan.tiles.starts.len());
        let format = |result: &Number| body.graph.range(*result).format();
        let outputs = (state.iter().map(|&(_, range, next)| (next, range.format().width())))
            .chain(results.iter().map(|result| (*result, format(result).width())));
        let lowered = self.session.lower(&body.graph, &outputs.collect::<Vec<_>>())?;
        self.charge(&lowered, count);
        let each = (0..count).flat_map(|tile| {
            body.each
                .iter()
                .map(move |&(port, width)| (graph.number(plan.ports.sources[port][tile]), width))
        });
        let first =
            state.iter().map(|&(first, range, _)| (graph.number(first), range.format().width()));
        let wires = self.builder.repeat(Repeat {
            body: Arc::clone(&lowered.circuit),
            count,
            shared: self.store.bus(body.shared.iter().map(|&(x, width)| (graph.number(x), width))),
            each: self.store.bus(each),
            state: self.store.bus(first),
        });
        let mut cursor = self.store.adopt(wires);
        let last = state.iter().map(|(_, range, _)| cursor.take(range.format())).collect();
        let mut columns = vec![Vec::with_capacity(count); results.len()];
        for _ in 0..count {
            columns
                .iter_mut()
                .zip(results)
                .for_each(|(column, x)| column.push(cursor.take(format(x))));
        }
        Ok((last, columns))
    }

    fn lanes(&mut self, plan: &Plan, reductions: &[Reduction], loops: &[Loop]) -> Outcome<()> {
        let mut body = self.start_body(plan);
        for reduction in reductions {
            body.values[reduction.port] = Number::Known(reduction.identity);
        }
        let copies = plan.copy(self.graph, loops, &mut body);
        let mut offsets = Vec::from_iter(reductions.iter().map(|reduction| reduction.offset));
        let mut escapes = plan.escapes.clone();
        offsets.iter().for_each(|&offset| escapes[offset] = Escape::None);
        offsets.extend((0..plan.tiles.len).filter(|&offset| escapes[offset] != Escape::None));
        let results = Vec::from_iter(offsets.iter().map(|&offset| copies[offset]));
        let (_, columns) = self.finish_body((plan, &body), &[], &results)?;
        for (index, (column, offset)) in columns.into_iter().zip(offsets).enumerate() {
            match reductions.get(index) {
                Some(reduction) => {
                    let first = self.graph.number(plan.ports.sources[reduction.port][0]);
                    let total =
                        self.reduce(reduction, first, &column, body.graph.range(copies[offset]))?;
                    self.store.hold(plan.tiles.last() + offset, total);
                }
                None => self.hold_across(plan.tiles, offset, column),
            }
        }
        Ok(())
    }

    fn rolled(&mut self, plan: &Plan, loops: &[Loop]) -> Outcome<()> {
        let (graph, tiles) = (self.graph, plan.tiles);
        let across = |offset| graph.joined(tiles.across(offset).map(Operand::of));
        let mut body = self.start_body(plan);
        // A value carried over several iterations moves along a queue, and joins it at the back.
        let (mut state, mut backs) = (Vec::new(), Vec::new());
        let mut carried = vec![false; tiles.len];
        for (port, sources) in plan.ports.sources.iter().enumerate() {
            if let Flow::Carried { offset, distance } = plan.flows[port] {
                let range = across(offset).join(graph.joined(sources[..distance].iter().copied()));
                let queue = Vec::from_iter((0..distance).map(|_| body.graph.input(range)));
                body.values[port] = queue[0];
                let next = queue.into_iter().skip(1).chain([Number::ZERO]);
                state.extend(sources.iter().zip(next).map(|(&first, next)| (first, range, next)));
                backs.push((state.len() - 1, offset));
                carried[offset] = true;
            }
        }
        for offset in (0..tiles.len).filter(|&at| plan.escapes[at] == Escape::Last && !carried[at])
        {
            body.graph.input(across(offset));
            backs.push((state.len(), offset));
            state.push((Operand::ZERO, across(offset), Number::ZERO));
        }
        if state.is_empty() {
            // Without a state, the repetition would be lanes.
            let idle = body.graph.input(Range::point(0));
            state.push((Operand::ZERO, Range::point(0), idle));
        }
        let copies = plan.copy(graph, loops, &mut body);
        backs.iter().for_each(|&(place, offset)| state[place].2 = copies[offset]);
        let many = Vec::from_iter((0..tiles.len).filter(|&at| plan.escapes[at] == Escape::Many));
        let results = Vec::from_iter(many.iter().map(|&offset| copies[offset]));
        let (last, columns) = self.finish_body((plan, &body), &state, &results)?;
        backs
            .iter()
            .for_each(|&(place, offset)| self.store.hold(tiles.last() + offset, last[place]));
        many.into_iter()
            .zip(columns)
            .for_each(|(offset, column)| self.hold_across(tiles, offset, column));
        Ok(())
    }

    fn hold_across(&mut self, tiles: &Tiles, offset: usize, column: Vec<Held>) {
        tiles.across(offset).zip(column).for_each(|(node, held)| self.store.hold(node, held));
    }
}

impl Plan<'_> {
    fn copy(&self, graph: &Graph, loops: &[Loop], body: &mut Body) -> Vec<Number> {
        self.tiles.copy((graph, loops), (&self.kept, &self.ports), &body.values, &mut body.graph)
    }
}
