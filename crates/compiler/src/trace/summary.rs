//! Doing many iterations of a loop at once, as one call of their template.

use rustc_hash::FxHashMap;

use super::dependence::{TANGLED, independent, links};
use super::memory::{Handle, STRIDED};
use super::pace::FEWEST_LEFT;
use super::template::{Guesses, Template, UNLIKE, UNSTEADY};
use super::view::View;
use super::{Tracer, Value};
use crate::error::Outcome;
use crate::limits;
use crate::tree::Loop;
use crate::words::{Body, Column, Number, Range, Routine};

/// Times that an iteration is traced again with better guesses.
const MOST_GUESSES: usize = 4;
const TOO_MUCH: &str = "its iterations read or write too many numbers in all; give it less data";

/// Where an input of the body gets its value.
enum Feed<'a> {
    Cell(Handle, usize),
    Strided(Handle, &'a Column),
    Column(Column),
}

/// The inputs of a body, each with its node in the template; and its outputs.
#[derive(Default)]
struct Ports<'a> {
    shared: Vec<(usize, Feed<'a>)>,
    each: Vec<(usize, Feed<'a>)>,
    state: Vec<(usize, Feed<'a>)>,
    next: Vec<Number>,
    results: Vec<Number>,
}

impl Tracer<'_> {
    /// Does as many iterations as are alike, taken `span` at a time, and tells how many. Otherwise it
    /// changes nothing, and tells why not.
    pub(super) fn summarise(
        &mut self,
        repetition: &Loop,
        mut guesses: Guesses,
        (span, most): (usize, usize),
    ) -> Outcome<Result<usize, String>> {
        let fewest = if self.options.shares_all { 2 } else { FEWEST_LEFT as usize / 2 };
        for _ in 0..MOST_GUESSES {
            let (template, steps) = self.template(repetition, &guesses, (span, most));
            self.work.steps += steps;
            let mut template = match template {
                Ok(template) if template.count() < fewest => return Ok(Err(UNLIKE.into())),
                Ok(template) => template,
                Err(obstacle) => return Ok(Err(obstacle.cause)),
            };
            match template.confirms(&mut guesses) {
                Ok(holds) if holds & template.confirms_links(&mut guesses) => {}
                Ok(_) => continue,
                Err(reason) => return Ok(Err(reason.into())),
            }
            let mut count = template.count();
            for view in &template.views {
                count = independent(view, &self.memory[view.source], count);
                self.work.steps += (count * view.strided.len() * view.written.len().min(1)) as u64;
            }
            if count < fewest {
                return Ok(Err(TANGLED.into()));
            }
            template.graph.all_columns().count = count;
            return Ok(self
                .apply(template, (repetition, span))?
                .map(|()| span * count)
                .map_err(Into::into));
        }
        Ok(Err(UNSTEADY.into()))
    }

    fn feed(&mut self, feed: &Feed, turn: usize) -> Outcome<Number> {
        let value = match *feed {
            Feed::Column(ref column) => return Ok(Number::Known(column.at(turn))),
            Feed::Cell(object, cell) => self.cell(object, cell)?,
            Feed::Strided(object, offsets) => {
                self.cell(object, self.memory[object].cell_at(offsets.at(turn) as usize).0)?
            }
        };
        if let Value::Number(number) = value { Ok(number) } else { unreachable!("it was a number") }
    }

    /// A call that is being recorded depends on all that a loop within it saw, even on what was known.
    fn depend_on(&mut self, view: &View, count: usize) -> Outcome<()> {
        if self.memory[view.source].view.is_none() {
            return Ok(());
        }
        view.is_pinned.then(|| self.pin(view.source));
        view.rooms.iter().for_each(|&(offset, _)| _ = self.room_at(view.source, offset));
        view.imports.iter().try_for_each(|&(cell, _)| match cell.checked_sub(STRIDED) {
            None => self.cell(view.source, cell).map(drop),
            Some(number) => {
                let feed = Feed::Strided(view.source, &view.strided[number].0);
                (0..count).try_for_each(|turn| self.feed(&feed, turn).map(drop))
            }
        })
    }

    fn apply(
        &mut self,
        mut template: Template,
        (repetition, span): (&Loop, usize),
    ) -> Outcome<Result<(), &'static str>> {
        let (views, count) = (std::mem::take(&mut template.views), template.count());
        let Some(ports) = template.ports(&views) else { return Ok(Err(UNSTEADY)) };
        let Ports { shared, each, state, next, results } = &ports;
        let strided = Vec::from_iter(views.iter().flat_map(|view| {
            let written = view.written.range(STRIDED..);
            written.map(|cell| (view.source, &view.strided[cell - STRIDED].0, &view.cells[cell]))
        }));
        if count.saturating_mul(each.len() / 2 + strided.len()) > limits::OPERATIONS {
            return Ok(Err(TOO_MUCH));
        }
        views.iter().try_for_each(|view| self.depend_on(view, count))?;
        let mut outputs = Vec::new();
        if !next.is_empty() || !results.is_empty() {
            let turns =
                (0..if each.is_empty() { 0 } else { count }).map(|turn| (shared.len(), each, turn));
            let groups = [(0, shared, 0)].into_iter().chain(turns).chain([(
                shared.len() + each.len(),
                state,
                0,
            )]);
            let (mut arguments, mut inputs) = (Vec::new(), Vec::<(usize, Range)>::new());
            for (first, group, turn) in groups {
                for (place, (node, feed)) in (first..).zip(group) {
                    let argument = self.feed(feed, turn)?;
                    let range = self.graph.range(argument);
                    match inputs.get_mut(place) {
                        Some((_, all)) => *all = all.join(range),
                        None => inputs.push((*node, range)),
                    }
                    arguments.push(argument);
                }
            }
            let visits = template.graph.settle(&mut inputs, next, count);
            self.work.steps += (visits / 4 + arguments.len()) as u64;
            let (graph, mut copies) =
                template.graph.with_inputs(&inputs, &[], &[&next[..], results].concat());
            let (results, at) = (copies.split_off(next.len()), Some((repetition.at, span)));
            let body = Body {
                graph,
                shared: shared.len(),
                each: each.len(),
                count,
                next: copies,
                results,
                at,
            };
            let ranges = Vec::from_iter(body.ranges());
            let Some(routine) = self.add_routine(Routine::Body(body.into())) else {
                return Ok(Err(TOO_MUCH));
            };
            outputs = self.graph.call(routine, &arguments, ranges);
        }

        let (last, each_turn) = outputs.split_at(next.len());
        let places: FxHashMap<_, _> = next.iter().copied().zip(last.iter().copied()).collect();
        let mut each_turn = each_turn.iter().copied();
        for turn in 0..if strided.is_empty() { 0 } else { count } {
            for &(object, offsets, value) in &strided {
                let value =
                    template.known_at(value, turn).or_else(|| each_turn.next().map(Value::Number));
                let element = self.memory[object].cell_at(offsets.at(turn) as usize).0;
                self.write(object, element, value.expect("each secret has a result"))?;
            }
            self.work.steps += strided.len() as u64;
        }
        for view in &views {
            for (cell, value) in changes(view).filter(|&(cell, _)| cell < STRIDED) {
                let value = template.known_at(value, count - 1).unwrap_or_else(|| match value {
                    Value::Number(number) => Value::Number(places[number]),
                    _ => unreachable!("every pointer is known"),
                });
                self.write(view.source, cell, value)?;
            }
        }
        Ok(Ok(()))
    }
}

/// The cells that an iteration leaves otherwise than it found them.
pub fn changes(view: &View) -> impl Iterator<Item = (usize, &Value)> {
    let imports: FxHashMap<_, _> =
        view.imports.iter().map(|(cell, value)| (*cell, value)).collect();
    let written = view.written.iter().map(|&cell| (cell, &view.cells[&cell]));
    written.filter(move |(cell, value)| imports.get(cell) != Some(value))
}

impl Template {
    fn secret(&self, value: &Value) -> Option<usize> {
        match *value {
            Value::Number(number @ Number::Secret(node)) if !self.graph.is_column(number) => {
                Some(node)
            }
            _ => None,
        }
    }

    /// Whether each element that one iteration hands to the next was taken for what it can be.
    fn confirms_links(&self, guesses: &mut Guesses) -> bool {
        let mut holds = true;
        for view in &self.views {
            let links = links(view);
            for (cell, before) in &view.imports {
                let Some(Value::Number(after)) = links.get(cell).map(|writer| &view.cells[writer])
                else {
                    continue;
                };
                let range = self.secret(before).map(|node| self.graph.nodes[node].range());
                if !range.is_some_and(|range| self.graph.range(*after).is_within(range)) {
                    holds = false;
                    // A recurrence of known numbers must stay known, so it is never summarised.
                    let is_recurrence = self.graph.column(*after).is_some_and(|own| {
                        !matches!(own, Column::Steady { .. }) || view.written.len() <= 2
                    });
                    if !is_recurrence {
                        let first = view.strided[cell - STRIDED].0.at(0) as usize;
                        guesses.secret.insert((view.source, STRIDED + first));
                    }
                }
            }
        }
        holds
    }

    /// None if a secret decides a pointer that is left behind.
    fn ports<'a>(&mut self, views: &'a [View]) -> Option<Ports<'a>> {
        let mut ports = Ports::default();
        for view in views {
            let links = links(view);
            for (cell, before) in &view.imports {
                let Some(node) = self.secret(before) else { continue };
                let (feed, after) = match cell.checked_sub(STRIDED) {
                    Some(number) => {
                        (Feed::Strided(view.source, &view.strided[number].0), links.get(cell))
                    }
                    None => (
                        Feed::Cell(view.source, *cell),
                        (view.cells[cell] != *before).then_some(cell),
                    ),
                };
                match after.map(|cell| &view.cells[cell]) {
                    Some(&Value::Number(after)) => {
                        ports.state.push((node, feed));
                        ports.next.push(after);
                    }
                    Some(_) => return None,
                    None if *cell < STRIDED => ports.shared.push((node, feed)),
                    None => ports.each.push((node, feed)),
                }
            }
        }
        // What is only written is a state that nothing reads.
        let mut is_kept = rustc_hash::FxHashSet::from_iter(ports.next.iter().copied());
        for view in views {
            let strided = view.written.range(STRIDED..).map(|&cell| (cell, &view.cells[&cell]));
            for (cell, value) in changes(view).filter(|&(cell, _)| cell < STRIDED).chain(strided) {
                match self.secret(value).map(Number::Secret) {
                    None => drop(self.known_at(value, 0)?),
                    Some(number) if cell >= STRIDED => ports.results.push(number),
                    Some(number) if is_kept.insert(number) => {
                        let range = self.graph.range(number);
                        let first =
                            Column::Steady { first: 0.clamp(range.low, range.high), step: 0 };
                        ports.state.push((self.graph.nodes.len(), Feed::Column(first)));
                        ports.next.push(number);
                        self.graph.input(range);
                    }
                    Some(_) => {}
                }
            }
        }
        let mut needed = vec![false; self.graph.nodes.len()];
        self.graph.mark_needed(
            &mut needed,
            ports.next.iter().chain(&ports.results).copied(),
            |_| None,
        );
        ports.shared.retain(|&(node, _)| needed[node]);
        ports.each.retain(|&(node, _)| needed[node]);
        for node in (0..needed.len()).filter(|&node| needed[node]) {
            let column = self.graph.column(Number::Secret(node));
            ports.each.extend(column.map(|column| (node, Feed::Column(column))));
        }
        Some(ports)
    }
}
