//! Tracing a call once for each shape of its arguments, and of the memory that it reads.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::memory::Handle;
use super::pointer::Pointer;
use super::summary::changes;
use super::view::Glimpse;
use super::{Tracer, Value};
use crate::error::Outcome;
use crate::types::Scalar;
use crate::words::{Body, Number, Range, Routine};

/// A call of fewer steps is traced each time.
const FEWEST_STEPS: u64 = 1 << 10;
/// Recordings of one function, and recordings within recordings.
const MOST_RECORDINGS: usize = 64;
const MOST_NESTED: usize = 4;

/// What is known of one function's calls.
#[derive(Default)]
pub struct Memo {
    /// The steps of its last call that was traced, if that made any gates.
    pub steps: u64,
    shapes: FxHashSet<u64>,
    recordings: Vec<Rc<Recording>>,
    attempts: usize,
    hits: usize,
}

struct Recording {
    routine: u16,
    /// The scalars of the arguments. A pointer is into the next view that is an argument's.
    arguments: Vec<Glimpse>,
    views: Vec<Used>,
    /// Those of the routine's results: what it writes, then what it returns.
    ranges: Vec<Range>,
}

/// How a call used an object. Each scalar goes by its offset.
struct Used {
    source: Handle,
    /// Which scalar of the arguments points into it, and at what offset.
    argument: Option<(usize, i64)>,
    /// Its size, if it matters where in it the argument points.
    pinned: Option<usize>,
    rooms: Vec<(i64, usize)>,
    reads: Vec<(usize, Scalar, Glimpse)>,
    /// Each with whether it ends up changed.
    writes: Vec<(usize, Scalar, bool)>,
}

fn scalars(value: &Value) -> &[Value] {
    if let Value::Cells(cells) = value { cells } else { std::slice::from_ref(value) }
}

impl Tracer<'_> {
    /// The call's result, if it need not be traced.
    pub(super) fn recall(
        &mut self,
        function: usize,
        arguments: &[Value],
    ) -> Outcome<Option<Value>> {
        let fewest = if self.options.shares_all { 1 } else { FEWEST_STEPS };
        if self.memos.get(&function).is_none_or(|memo| memo.steps < fewest) || !self.is_large() {
            return Ok(None);
        }
        let outer =
            std::iter::successors(Some(&*self), |inner| Some(inner.outside.as_ref()?.tracer));
        if outer.clone().count() > MOST_NESTED
            || outer.flat_map(|tracer| &tracer.frames).any(|frame| frame.function == function)
        {
            return Ok(None);
        }
        let flat = Vec::from_iter(arguments.iter().flat_map(scalars).cloned());
        for recording in self.memos[&function].recordings.clone().iter().rev() {
            if let Some(result) = self.replay(function, recording, &flat)? {
                self.memos.entry(function).or_default().hits += 1;
                return Ok(Some(result));
            }
        }
        let mut shape = FxBuildHasher.build_hasher();
        for value in &flat {
            let Glimpse::Number(range) = self.glimpse_of(value) else { continue };
            self.loosened(range).hash(&mut shape);
        }
        // A shape is recorded when it comes again, and recording stops unless it pays.
        let memo = self.memos.entry(function).or_default();
        if memo.shapes.insert(shape.finish())
            || memo.attempts > (2 + memo.hits).min(MOST_RECORDINGS)
        {
            return Ok(None);
        }
        memo.attempts += 1;
        let mut inner = self.inner(None);
        let (recording, steps) = (inner.record(function, arguments), inner.work.steps);
        self.spend(steps as usize)?;
        let Ok(Some(recording)) = recording else { return Ok(None) };
        let result = self.replay(function, &recording, &flat);
        self.memos.entry(function).or_default().recordings.push(Rc::new(recording));
        result
    }

    /// None if the call leaves a pointer behind, or does little beside moving its data.
    fn record(&mut self, function: usize, arguments: &[Value]) -> Outcome<Option<Recording>> {
        let (outer, mut pointed) = (self.outside().tracer, FxHashMap::default());
        let (mut expected, mut inputs) = (Vec::new(), Vec::new());
        let mut own = arguments.to_vec();
        for value in own.iter_mut().flat_map(|value| match value {
            Value::Cells(cells) => &mut cells[..],
            scalar => std::slice::from_mut(scalar),
        }) {
            *value = match outer.glimpse_of(value) {
                Glimpse::Number(range) => self.unknown(self.loosened(range)),
                Glimpse::Pointer(pointer) => self.import_pointer(&pointer, Self::new_view, 0)?,
            };
            if let Value::Pointer(Pointer::Into { object, offset, .. }) = *value {
                pointed.insert(object, (expected.len(), offset));
            }
            expected.push(self.glimpse_of(value));
            inputs.push(value.clone());
        }
        let returned = self.call(function, own, Vec::new())?;

        let (mut views, mut outputs) = (Vec::new(), Vec::new());
        for handle in self.outside().views.clone() {
            let (object, view) = (&self.memory[handle], self.memory[handle].view());
            let read = |(cell, value): &(usize, Value)| {
                let mut glimpse = self.glimpse_of(value);
                if let Glimpse::Pointer(Pointer::Into { object, .. }) = &mut glimpse {
                    *object = self.memory[*object].view().source;
                }
                (object.offset_of(*cell), object.scalar(*cell), glimpse)
            };
            inputs.extend(view.imports.iter().map(|(_, value)| value.clone()));
            outputs.extend(changes(view).map(|(_, value)| value.clone()));
            let changed = FxHashSet::from_iter(changes(view).map(|(cell, _)| cell));
            let write =
                |&cell| (object.offset_of(cell), object.scalar(cell), changed.contains(&cell));
            views.push(Used {
                source: view.source,
                argument: pointed.get(&handle).copied(),
                pinned: view.is_pinned.then_some(object.size),
                rooms: view.rooms.iter().copied().collect(),
                reads: view.imports.iter().map(read).collect(),
                writes: view.written.iter().map(write).collect(),
            });
        }
        views.retain(|used| used.argument.is_some() || used.reads.len() + used.writes.len() > 0);
        let number =
            |value: &Value| if let Value::Number(number) = *value { Some(number) } else { None };
        let moved = 8 * (inputs.len() + outputs.len()) as u64;
        let outputs: Option<Vec<_>> =
            outputs.iter().chain(scalars(&returned)).map(number).collect();
        let Some(outputs) = outputs.filter(|_| moved < self.work.steps || self.options.shares_all)
        else {
            return Ok(None);
        };
        let inputs = inputs.iter().filter_map(number).filter(|x| matches!(x, Number::Secret(_)));
        let mut numbers = Vec::from_iter(inputs.chain(outputs.iter().copied()));
        let graph = std::mem::take(&mut self.graph).without_reads(&mut numbers)?;
        let (inputs, outputs) = numbers.split_at(numbers.len() - outputs.len());
        let node = |&number: &Number| Some((number.node()?, graph.range(number)));
        let (graph, results) =
            graph.with_inputs(&Vec::from_iter(inputs.iter().filter_map(node)), &[], outputs);
        let body = Body {
            graph,
            shared: inputs.len(),
            each: 0,
            count: 1,
            next: Vec::new(),
            results,
            at: None,
        };
        let ranges = body.ranges().collect();
        let routine = self.add_routine(Routine::Body(body.into()));
        Ok(routine.map(|routine| Recording { routine, arguments: expected, views, ranges }))
    }

    /// Whether a value is as a recording had it. A secret one is added to `inputs`.
    fn matches(&self, value: &Value, expected: &Glimpse, inputs: &mut Vec<Number>) -> bool {
        match (value, expected) {
            (&Value::Number(number), &Glimpse::Number(range)) => {
                inputs.extend(range.single().is_none().then_some(number));
                let own = self.graph.range(number);
                own.is_within(range) && own.single().is_some() == range.single().is_some()
            }
            _ => self.glimpse_of(value) == *expected,
        }
    }

    fn replay(
        &mut self,
        function: usize,
        recording: &Recording,
        arguments: &[Value],
    ) -> Outcome<Option<Value>> {
        let mut inputs = Vec::new();
        let mut pairs = arguments.iter().zip(&recording.arguments);
        if !pairs.all(|(value, expected)| {
            matches!(expected, Glimpse::Pointer(Pointer::Into { .. }))
                || self.matches(value, expected, &mut inputs)
        }) {
            return Ok(None);
        }
        // The views took each other for different objects, so none may touch what another writes.
        let (mut writes, mut writers, mut reads) = (Vec::new(), FxHashMap::default(), Vec::new());
        for (place, used) in recording.views.iter().enumerate() {
            self.spend(1 + used.reads.len() + used.writes.len())?;
            let Some((object, shift)) = self.whereabouts(used, arguments) else { return Ok(None) };
            let locate = |this: &Self, offset: usize, scalar: Scalar| {
                let holder = &this.memory[object];
                let offset =
                    offset.checked_add_signed(shift as isize).filter(|&at| at < holder.size)?;
                let (cell, begins, own) = holder.cell_at(offset);
                (begins == offset && own == scalar).then_some(cell)
            };
            for (offset, scalar, expected) in &used.reads {
                let Some(cell) = locate(self, *offset, *scalar) else { return Ok(None) };
                let value = self.cell(object, cell)?;
                if !self.matches(&value, expected, &mut inputs) {
                    return Ok(None);
                }
                reads.push(((object, cell), place));
            }
            for &(offset, scalar, is_changed) in &used.writes {
                match locate(self, offset, scalar) {
                    Some(cell) if writers.insert((object, cell), place).is_none() => {
                        writes.extend(is_changed.then_some((object, cell)))
                    }
                    _ => return Ok(None),
                }
            }
        }
        if reads.iter().any(|(cell, place)| writers.get(cell).is_some_and(|writer| writer != place))
        {
            return Ok(None);
        }
        let results = self.graph.call(recording.routine, &inputs, recording.ranges.iter().copied());
        let mut results = results.into_iter().map(Value::Number);
        for ((object, cell), value) in writes.into_iter().zip(&mut results) {
            self.write(object, cell, value)?;
        }
        let is_scalar = self.unit.functions[function].result.ty.scalar().is_some();
        Ok(if is_scalar { results.next() } else { Some(Value::Cells(results.collect())) })
    }

    /// The object that a view stands for in this call, and how far its offsets have moved.
    fn whereabouts(&mut self, used: &Used, arguments: &[Value]) -> Option<(Handle, i64)> {
        let (object, shift) = match used.argument.map(|(place, offset)| (&arguments[place], offset))
        {
            None => (used.source, 0),
            Some((&Value::Pointer(Pointer::Into { object, offset, terms: None }), then)) => {
                (object, offset - then)
            }
            Some(_) => return None,
        };
        let is_alike = self.memory.exists(object)
            && used.pinned.is_none_or(|size| shift == 0 && size == self.pin(object))
            && used
                .rooms
                .iter()
                .all(|&(offset, room)| self.room_at(object, offset + shift) == room);
        is_alike.then_some((object, shift))
    }
}
