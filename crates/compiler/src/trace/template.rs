//! One iteration of a loop, traced so that it stands for many.
//!
//! It starts from guesses: which known cells move by a fixed step, and which become secret. Those are
//! then checked against what the iteration leaves, so by induction they hold in every iteration.

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{Handle, STRIDED};
use super::pointer::{Pointer, Term};
use super::view::{Glimpse, View};
use super::{Frame, Tracer, Value};
use crate::error::Outcome;
use crate::tree::Loop;
use crate::types::Scalar;
use crate::words::{Column, Columns, Graph, Int, Number, Range};

pub const UNLIKE: &str = "its iterations differ, in their inner bounds or in a condition on its counter; \
    give inner loops the same bounds each time, or move the work into a function, to be traced once";
pub const UNSTEADY: &str =
    "a known variable or a pointer changes by no fixed step; compute it from the counter";

/// A cell outside, by its object and its number.
type Key = (Handle, usize);

#[derive(Default)]
pub struct Guesses {
    pub steps: FxHashMap<Key, i128>,
    /// Cells that may hold any number of their type. Those from [`STRIDED`] on go by their offset.
    pub secret: FxHashSet<Key>,
    /// An object that has changed since this time will go on changing.
    pub since: u64,
}

/// What an inner tracer made of an iteration.
pub struct Template {
    pub graph: Graph,
    pub views: Vec<View>,
    /// The object outside that each view is of.
    pub sources: FxHashMap<Handle, Handle>,
}

impl Tracer<'_> {
    /// Traces `span` iterations as one, for at most `count` of those. It also gives the steps taken.
    pub(super) fn template(
        &self,
        repetition: &Loop,
        guesses: &Guesses,
        (span, count): (usize, usize),
    ) -> (Outcome<Template>, u64) {
        let (mut inner, frame) = (self.inner(Some(guesses)), &self.frames[self.frames.len() - 1]);
        inner.graph.columns = Some(Columns::new(count));
        let live =
            frame.locals.iter().map(|local| local.filter(|&object| self.memory.exists(object)));
        let locals = live.map(|object| Some(inner.view_of(object?))).collect();
        inner.frames.push(Frame { locals, result: None, waiting: 0, guard: Number::ONE, ..*frame });
        let outcome = (0..span).try_for_each(|_| {
            let goes_on = inner.number(&repetition.condition)?;
            match inner.graph.decide(goes_on) {
                Some(1) => inner.iterate(repetition),
                Some(_) => inner.fault(UNLIKE),
                None => inner.fault(super::paths::EARLY_EXIT),
            }
        });
        let steps = inner.work.steps + inner.graph.all_columns().listed as u64 / 2;
        let template = outcome.map(|()| {
            let handles = std::mem::take(&mut inner.outside().views);
            let views =
                handles.iter().map(|&view| *inner.memory[view].view.take().expect("it is one"));
            let views = Vec::from_iter(views);
            let sources = handles.into_iter().zip(views.iter().map(|view| view.source)).collect();
            Template { graph: inner.graph, views, sources }
        });
        (template, steps)
    }

    pub(super) fn import_guessed(
        &mut self,
        object: Handle,
        cell: usize,
        guesses: &Guesses,
    ) -> Outcome<Value> {
        let (outer, source) = (self.outside().tracer, self.memory[object].view().source);
        let step = guesses.steps.get(&(source, cell)).copied().unwrap_or(0);
        match (outer.glimpse(source, cell)?, self.memory[object].scalar(cell)) {
            (Glimpse::Pointer(pointer), _) => self.import_pointer(&pointer, Self::view_of, step),
            (Glimpse::Number(range), Scalar::Int(int)) => Ok(match range.single() {
                _ if guesses.secret.contains(&(source, cell)) => self.unknown(int.range()),
                Some(first) => Value::Number(self.graph.steady(first, step, int)),
                None if outer.memory[source].changed <= guesses.since || range.fits(Int::BOOL) => {
                    self.unknown(range)
                }
                None => self.unknown(int.range()),
            }),
            _ => unreachable!("a cell keeps its kind"),
        }
    }

    pub(super) fn import_strided(
        &mut self,
        object: Handle,
        cell: usize,
        guesses: &Guesses,
    ) -> Outcome<Value> {
        let (outer, count) = (self.outside().tracer, self.graph.all_columns().count);
        self.spend(count / 4)?;
        let view = self.memory[object].view();
        let ((offsets, scalar), holder) =
            (&view.strided[cell - STRIDED], &outer.memory[view.source]);
        let (mut values, mut range) = (Vec::new(), None);
        for turn in 0..count {
            let Glimpse::Number(own) =
                outer.glimpse(view.source, holder.cell_at(offsets.at(turn) as usize).0)?
            else {
                return self.fault("it goes through an array of pointers; use an array of arrays");
            };
            values.extend(own.single().filter(|_| values.len() == turn));
            range = Some(own.join(range.unwrap_or(own)));
        }
        let is_secret = guesses.secret.contains(&(view.source, STRIDED + offsets.at(0) as usize));
        Ok(match (range, *scalar) {
            _ if values.len() == count && !is_secret => Value::Number(self.graph.listed(values)),
            (Some(range), _) if holder.changed <= guesses.since && !is_secret => {
                self.unknown(range)
            }
            (_, Scalar::Int(int)) => self.unknown(int.range()),
            _ => unreachable!("it holds numbers"),
        })
    }

    /// The offset that stands for a scalar whose place differs between iterations.
    pub(super) fn strided(
        &mut self,
        object: Handle,
        offset: i128,
        terms: &[Term],
        scalar: Scalar,
    ) -> Outcome<i128> {
        let offsets = self.in_units(offset as i64, terms, 1);
        let (offsets, count) = (self.graph.column(offsets), self.graph.all_columns().count);
        let holder = &self.memory[object];
        let (Some(offsets), Some(view)) = (offsets, &holder.view) else {
            return self.fault(UNLIKE);
        };
        let cell = |turn: usize| {
            let offset =
                usize::try_from(offsets.at(turn)).ok().filter(|&offset| offset < holder.size)?;
            let (_, begins, own) = holder.cell_at(offset);
            (begins == offset && own.bytes() == scalar.bytes()).then_some(own)
        };
        let Some(own) = cell(0) else {
            return self.fault("it goes outside an array, or through one as another type");
        };
        if offsets == (Column::Steady { first: offsets.at(0), step: 0 }) {
            return Ok(offsets.at(0));
        } else if let Some(&number) = view.numbers.get(&offsets) {
            return Ok((STRIDED + 8 * number) as i128);
        }
        let alike = (0..count).take_while(|&turn| cell(turn) == Some(own)).count();
        self.graph.all_columns().end_at(alike as i128);
        self.spend(alike / 8)?;
        let view = self.memory[object].view_mut();
        view.numbers.insert(offsets.clone(), view.strided.len());
        view.strided.push((offsets, own));
        Ok((STRIDED + 8 * (view.strided.len() - 1)) as i128)
    }
}

impl Template {
    pub fn count(&self) -> usize {
        self.graph.columns.as_ref().map_or(0, |columns| columns.count)
    }

    /// A number or a pointer in one iteration, as it is outside; or none if a secret decides it.
    pub fn known_at(&self, value: &Value, turn: usize) -> Option<Value> {
        Some(match value {
            Value::Number(number) => {
                Value::Number(Number::Known(self.graph.column(*number)?.at(turn)))
            }
            Value::Pointer(Pointer::Null | Pointer::Function(_)) => value.clone(),
            Value::Pointer(Pointer::Into { object, offset, terms }) => {
                let mut offset = i128::from(*offset);
                for term in terms.iter().flat_map(|terms| terms.iter()) {
                    offset += self.graph.column(term.index)?.at(turn) * i128::from(term.stride);
                }
                let (object, offset) = (*self.sources.get(object)?, offset.try_into().ok()?);
                Value::Pointer(Pointer::Into { object, offset, terms: None })
            }
            _ => return None,
        })
    }

    /// Whether a value of the iteration changes by a fixed step, if it is known at all.
    fn is_steady(&self, value: &Value) -> bool {
        let is_steady = |number| !matches!(self.graph.column(number), Some(Column::Listed(_)));
        match value {
            Value::Number(number) => is_steady(*number),
            Value::Pointer(Pointer::Into { terms: Some(terms), .. }) => {
                terms.iter().all(|x| is_steady(x.index))
            }
            _ => true,
        }
    }

    /// Whether every guess held. Those that did not are put right, if they can be.
    pub fn confirms(&self, guesses: &mut Guesses) -> Result<bool, &'static str> {
        let mut holds = true;
        for view in &self.views {
            for (cell, before) in view.imports.iter().filter(|(cell, _)| *cell < STRIDED) {
                let (key, after) = ((view.source, *cell), &view.cells[cell]);
                let [old, new] = [before, after].map(|value| self.known_at(value, 0));
                let range = |value: &Value| match value {
                    Value::Number(number) => Ok::<Range, _>(self.graph.range(*number)),
                    _ => Err(UNSTEADY),
                };
                let (Some(old), Some(new)) = (&old, new) else {
                    if old.is_some() || !range(after)?.is_within(range(before)?) {
                        range(before)?;
                        guesses.secret.insert(key);
                        holds = false;
                    }
                    continue;
                };
                let step = distance(old, &new).filter(|_| self.is_steady(after)).ok_or(UNSTEADY)?;
                let second = |value| distance(old, &self.known_at(value, 1)?);
                holds &= guesses.steps.insert(key, step).unwrap_or(0) == step
                    && (second(before), second(after)) == (Some(step), Some(2 * step));
            }
        }
        Ok(holds)
    }
}

/// From one known value to another.
pub fn distance(from: &Value, to: &Value) -> Option<i128> {
    match (from, to) {
        (Value::Number(Number::Known(a)), Value::Number(Number::Known(b))) => Some(b - a),
        (
            Value::Pointer(Pointer::Into { object, offset, terms: None }),
            Value::Pointer(Pointer::Into { object: other, offset: second, terms: None }),
        ) if object == other => Some(i128::from(second - offset)),
        (Value::Pointer(a), Value::Pointer(b)) if a == b => Some(0),
        _ => None,
    }
}
