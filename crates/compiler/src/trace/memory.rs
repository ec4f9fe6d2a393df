//! Objects, as cells of the types that they were declared with.

use std::rc::Rc;

use super::Value;
use super::appends::Run;
use super::pointer::Pointer;
use super::view::View;
use crate::error::{Outcome, Position, fault};
use crate::limits;
use crate::types::{Scalar, Type};
use crate::words::Number;

/// Cells and offsets from here on stand for elements that differ between the iterations of a loop.
/// Such a cell has eight offsets.
pub const STRIDED: usize = 1 << 40;
/// The serial number of every view. Other objects are younger.
const VIEW: u32 = 1;

/// An object. Serial numbers rise with time, so a handle that outlives its object is noticed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle {
    pub serial: u32,
    slot: u32,
}

pub struct Object {
    serial: u32,
    pub label: u16,
    pub size: usize,
    /// Empty for a view.
    pub cells: Vec<Value>,
    pub view: Option<Box<View>>,
    /// The time of its last change.
    pub changed: u64,
    pub runs: Vec<Run>,
    /// Whether its runs hold writes that its cells do not show yet.
    pub is_behind: bool,
    ty: Type,
    /// The cells of one element of an array, or of the whole of anything else.
    pattern: Rc<[(usize, Scalar)]>,
    period: usize,
}

impl Object {
    /// The number of the cell that holds a byte, where it starts, and what it is.
    pub fn cell_at(&self, offset: usize) -> (usize, usize, Scalar) {
        if offset == 0 {
            return (0, 0, self.pattern[0].1);
        } else if offset >= STRIDED {
            let cell = STRIDED + (offset - STRIDED) / 8;
            return (cell, offset, self.scalar(cell));
        }
        let (element, within) = (offset / self.period, offset % self.period);
        let place = self.pattern.partition_point(|&(start, _)| start <= within) - 1;
        let (start, scalar) = self.pattern[place];
        (element * self.pattern.len() + place, offset - within + start, scalar)
    }

    pub fn scalar(&self, cell: usize) -> Scalar {
        match (cell.checked_sub(STRIDED), &*self.pattern) {
            (Some(number), _) => self.view().strided[number].1,
            (None, [(_, only)]) => *only,
            (None, pattern) => pattern[cell % pattern.len()].1,
        }
    }

    pub fn offset_of(&self, cell: usize) -> usize {
        cell / self.pattern.len() * self.period + self.pattern[cell % self.pattern.len()].0
    }

    /// The array of bytes that holds an offset, or else the whole object.
    pub fn string_at(&self, offset: usize) -> std::ops::Range<usize> {
        let (mut ty, mut start) = (&self.ty, 0);
        loop {
            let members =
                ty.record().filter(|record| !record.is_union).map_or(&[][..], |x| &x.members);
            let (within, part) = match (ty, members.iter().rfind(|x| start + x.offset <= offset)) {
                (Type::Array(element, len), _) if element.size() == 1 && offset < start + len => {
                    return start..start + len;
                }
                (Type::Array(element, _), _) => {
                    ((offset - start) / element.size() * element.size(), &**element)
                }
                (_, Some(member)) => (member.offset, &member.ty),
                _ => return 0..self.size,
            };
            (ty, start) = (part, start + within);
        }
    }

    pub fn view(&self) -> &View {
        self.view.as_ref().expect("it is a view")
    }

    pub fn view_mut(&mut self) -> &mut View {
        self.view.as_mut().expect("it is a view")
    }
}

#[derive(Default)]
pub struct Memory {
    objects: Vec<Object>,
    free: Vec<u32>,
    /// That of the newest object.
    pub serial: u32,
    /// Counts changes.
    pub clock: u64,
    scalars: usize,
    /// The cells of each integer type, which most objects have.
    patterns: Vec<Rc<[(usize, Scalar)]>>,
}

impl Memory {
    /// A new object, full of zeros.
    pub fn allocate(&mut self, ty: &Type, label: u16, at: Position) -> Outcome<Handle> {
        let mut element = ty;
        while let Type::Array(inner, _) = element {
            element = inner;
        }
        let known = self.patterns.iter().find(|pattern| Some(pattern[0].1) == element.scalar());
        let pattern = known.cloned().unwrap_or_else(|| element.cells().into());
        if known.is_none() && element.scalar() == Some(pattern[0].1) {
            self.patterns.push(Rc::clone(&pattern));
        }
        let (size, period) = (ty.size(), element.size());
        let count = pattern.len() * (size / period);
        self.scalars += count;
        if self.scalars > limits::SCALARS {
            return fault(
                at,
                format!("the variables hold over {} numbers in all", limits::SCALARS),
            );
        }
        let cells = pattern.iter().cycle().take(count).map(|&(_, scalar)| zero(scalar)).collect();
        self.serial = self.serial.max(VIEW) + 1;
        let (serial, changed, ty) = (self.serial, self.clock, ty.clone());
        let (view, runs, is_behind) = Default::default();
        Ok(self.insert(Object {
            serial,
            label,
            size,
            cells,
            view,
            changed,
            runs,
            is_behind,
            ty,
            pattern,
            period,
        }))
    }

    /// A view of an object in another memory.
    pub fn view(&mut self, outer: &Self, source: Handle) -> Handle {
        let Object { label, size, ref ty, ref pattern, period, .. } = outer[source];
        let (view, ty, pattern) =
            (Some(Box::new(View::of(source))), ty.clone(), Rc::clone(pattern));
        let (cells, changed, runs, is_behind) = Default::default();
        self.serial = self.serial.max(VIEW);
        self.insert(Object {
            serial: VIEW,
            label,
            size,
            cells,
            view,
            changed,
            runs,
            is_behind,
            ty,
            pattern,
            period,
        })
    }

    fn insert(&mut self, object: Object) -> Handle {
        let (serial, slot) = (object.serial, self.free.pop().unwrap_or(self.objects.len() as u32));
        match self.objects.get_mut(slot as usize) {
            Some(old) => *old = object,
            None => self.objects.push(object),
        }
        Handle { serial, slot }
    }

    pub fn touch(&mut self, handle: Handle) {
        self.clock += 1;
        self[handle].changed = self.clock;
    }

    pub fn set(&mut self, handle: Handle, cell: usize, value: Value) {
        self.touch(handle);
        let object = &mut self[handle];
        match &mut object.view {
            None => object.cells[cell] = value,
            Some(view) => {
                view.cells.insert(cell, value);
                view.written.insert(cell);
            }
        }
    }

    pub fn release(&mut self, handle: Handle) {
        self.scalars -= std::mem::take(&mut self[handle].cells).len();
        self[handle].serial = 0;
        self.free.push(handle.slot);
    }

    pub fn exists(&self, handle: Handle) -> bool {
        self[handle].serial == handle.serial
    }
}

impl std::ops::Index<Handle> for Memory {
    type Output = Object;

    fn index(&self, handle: Handle) -> &Object {
        &self.objects[handle.slot as usize]
    }
}

impl std::ops::IndexMut<Handle> for Memory {
    fn index_mut(&mut self, handle: Handle) -> &mut Object {
        &mut self.objects[handle.slot as usize]
    }
}

pub fn zero(scalar: Scalar) -> Value {
    match scalar {
        Scalar::Int(_) => Value::Number(Number::ZERO),
        Scalar::Pointer => Value::Pointer(Pointer::Null),
    }
}
