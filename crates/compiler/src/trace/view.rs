//! Reading and writing cells, and how an inner tracer sees the memory outside it.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::memory::{Handle, Memory, STRIDED};
use super::pointer::{Pointer, Term};
use super::template::Guesses;
use super::{Tracer, Value};
use crate::error::Outcome;
use crate::types::Scalar;
use crate::words::{Column, Int, Number, Range};

pub struct Outside<'a> {
    pub tracer: &'a Tracer<'a>,
    /// In the order in which they were made.
    pub views: Vec<Handle>,
    by_source: FxHashMap<Handle, Handle>,
    /// Set if the inner tracer runs an iteration.
    pub guesses: Option<&'a Guesses>,
}

/// An object outside, as far as it has been used.
pub struct View {
    pub source: Handle,
    pub cells: FxHashMap<usize, Value>,
    /// The cells that were read before they were written, as they then were.
    pub imports: Vec<(usize, Value)>,
    pub written: BTreeSet<usize>,
    /// The offsets behind each cell from [`STRIDED`] on, which differ between iterations.
    pub strided: Vec<(Column, Scalar)>,
    pub numbers: FxHashMap<Column, usize>,
    /// Whether what was traced depends on where in the object a pointer is.
    pub is_pinned: bool,
    /// Offsets, and the room that a string had there.
    pub rooms: BTreeSet<(i64, usize)>,
}

/// What can be told of a cell without a node for it.
#[derive(Clone, PartialEq)]
pub enum Glimpse {
    Number(Range),
    Pointer(Pointer),
}

impl View {
    pub fn of(source: Handle) -> Self {
        let (cells, imports, written, strided, numbers, is_pinned, rooms) = Default::default();
        Self { source, cells, imports, written, strided, numbers, is_pinned, rooms }
    }
}

impl<'a> Tracer<'a> {
    /// A tracer that has nothing but views of the globals.
    pub(super) fn inner(&'a self, guesses: Option<&'a Guesses>) -> Self {
        let mut memory = Memory::default();
        let overrun = memory.view(&self.memory, self.overrun);
        let mut inner = Self::new((self.unit, self.options), self.shared, memory, overrun);
        let by_source = FxHashMap::default();
        inner.outside = Some(Outside { tracer: self, views: vec![overrun], by_source, guesses });
        inner.statics = self.statics.iter().map(|object| Some(inner.view_of((*object)?))).collect();
        (inner.depth, inner.graph.site, inner.work.is_large) = (self.depth, self.graph.site, true);
        (inner.work.before, inner.work.steps) = (self.cost_in_all(), self.statics.len() as u64);
        inner
    }

    pub(super) fn outside(&mut self) -> &mut Outside<'a> {
        self.outside.as_mut().expect("the tracer is an inner one")
    }

    pub(super) fn new_view(&mut self, source: Handle) -> Handle {
        let outer = self.outside().tracer;
        let view = self.memory.view(&outer.memory, source);
        self.outside().views.push(view);
        view
    }

    pub(super) fn view_of(&mut self, source: Handle) -> Handle {
        let known = self.outside().by_source.get(&source).copied();
        let view = known.unwrap_or_else(|| self.new_view(source));
        self.outside().by_source.insert(source, view);
        view
    }

    /// Whether it is a call's view, of which two can be of one object.
    pub(super) fn may_be_another(&self, object: Handle) -> bool {
        let views = self.memory[object].view.as_ref().zip(self.outside.as_ref());
        views.is_some_and(|(view, outside)| {
            outside.guesses.is_none() || outside.tracer.may_be_another(view.source)
        })
    }

    #[inline]
    pub(super) fn cell(&mut self, object: Handle, cell: usize) -> Outcome<Value> {
        if self.memory[object].is_behind {
            self.catch_up(object)?;
        }
        let holder = &self.memory[object];
        match holder.cells.get(cell).or_else(|| holder.view().cells.get(&cell)) {
            Some(value) => Ok(value.clone()),
            None => self.import(object, cell),
        }
    }

    pub(super) fn write(&mut self, object: Handle, cell: usize, value: Value) -> Outcome<()> {
        let holder = &self.memory[object];
        let old = match holder.view.is_none() || self.parked.iter().any(|path| path.keeps(object)) {
            true => Some(self.cell(object, cell)?),
            false => holder.view().cells.get(&cell).cloned(),
        };
        match value {
            Value::Number(number @ Number::Secret(_)) if !self.graph.is_column(number) => {
                self.label(number, object)
            }
            _ if Some(&value) == old.as_ref() => {}
            _ => self.oldest_change = self.oldest_change.min(object.serial),
        }
        if let Some(old) = old {
            self.parked.iter_mut().for_each(|path| path.save(object, cell, &old));
        }
        self.work.steps += self.parked.len() as u64;
        self.memory.set(object, cell, value);
        Ok(())
    }

    /// Names a node after the first variable that holds it.
    pub(super) fn label(&mut self, number: Number, object: Handle) {
        if let Number::Secret(node) = number {
            let variable = &mut self.graph.nodes[node].variable;
            *variable = if *variable == 0 { self.memory[object].label } else { *variable };
        }
    }

    /// A range of the same wires, so that one trace of a call serves more arguments. A wider range
    /// could make more iterations count against `--unwind`.
    pub(super) fn loosened(&self, range: Range) -> Range {
        let keeps = range.single().is_some() || self.options.unwind.is_some();
        if keeps { range } else { range.format().range() }
    }

    pub(super) fn glimpse_of(&self, value: &Value) -> Glimpse {
        match value {
            Value::Number(number) => Glimpse::Number(self.graph.range(*number)),
            Value::Pointer(pointer) => Glimpse::Pointer(pointer.clone()),
            Value::Cells(_) => unreachable!("a cell holds a scalar"),
        }
    }

    /// What [`Self::cell`] would give.
    pub(super) fn glimpse(&self, object: Handle, cell: usize) -> Outcome<Glimpse> {
        let holder = &self.memory[object];
        if holder.is_behind {
            return self.fault(super::appends::OBSTACLE);
        } else if let Some(value) =
            holder.cells.get(cell).or_else(|| holder.view().cells.get(&cell))
        {
            return Ok(self.glimpse_of(value));
        }
        let outer = self.outside.as_ref().expect("only an inner tracer has views").tracer;
        match outer.glimpse(holder.view().source, cell)? {
            Glimpse::Number(range) => Ok(Glimpse::Number(self.loosened(range))),
            Glimpse::Pointer(_) => {
                self.fault("it reads a pointer of its caller's; pass that as an argument")
            }
        }
    }

    #[cold]
    fn import(&mut self, object: Handle, cell: usize) -> Outcome<Value> {
        self.spend(4)?;
        let (outer, source) = (self.outside().tracer, self.memory[object].view().source);
        let value = match self.outside().guesses {
            Some(guesses) if cell >= STRIDED => self.import_strided(object, cell, guesses)?,
            Some(guesses) => self.import_guessed(object, cell, guesses)?,
            None => match outer.glimpse(source, cell)? {
                Glimpse::Number(range) => self.unknown(self.loosened(range)),
                Glimpse::Pointer(pointer) => self.import_pointer(&pointer, Self::view_of, 0)?,
            },
        };
        let view = self.memory[object].view_mut();
        view.imports.push((cell, value.clone()));
        view.cells.insert(cell, value.clone());
        Ok(value)
    }

    pub(super) fn unknown(&mut self, range: Range) -> Value {
        Value::Number(range.single().map_or_else(|| self.graph.input(range), Number::Known))
    }

    /// A pointer from outside, which moves by `step` bytes in each iteration.
    pub(super) fn import_pointer(
        &mut self,
        pointer: &Pointer,
        view: fn(&mut Self, Handle) -> Handle,
        step: i128,
    ) -> Outcome<Value> {
        Ok(Value::Pointer(match *pointer {
            Pointer::Null | Pointer::Function(_) => pointer.clone(),
            Pointer::Into { object, offset, terms: None }
                if self.outside().tracer.memory.exists(object) =>
            {
                let terms = (step != 0).then(|| {
                    let index = self.graph.steady(0, 1, Int::LONG);
                    Rc::new(vec![Term { index, stride: step as i64, len: None }])
                });
                Pointer::Into { object: view(self, object), offset, terms }
            }
            _ => {
                return self
                    .fault("a secret decides where one of its pointers leads; use an index");
            }
        }))
    }
}
