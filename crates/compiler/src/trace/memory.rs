//! Objects, as cells of the types that they were declared with.

use std::rc::Rc;

use super::Value;
use super::pointer::Pointer;
use crate::error::{Outcome, Position, fault};
use crate::limits;
use crate::types::{Scalar, Type};
use crate::words::Number;

/// An object. Serial numbers rise with time, so a handle that outlives its object is noticed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle {
    pub serial: u32,
    slot: u32,
}

pub struct Object {
    serial: u32,
    pub label: u16,
    pub size: usize,
    pub cells: Vec<Value>,
    /// The cells of one element of an array, or of the whole of anything else.
    pattern: Rc<[(usize, Scalar)]>,
    period: usize,
}

impl Object {
    /// The number of the cell that holds a byte, where it starts, and what it is.
    pub fn cell_at(&self, offset: usize) -> (usize, usize, Scalar) {
        if offset == 0 {
            return (0, 0, self.pattern[0].1);
        }
        let (element, within) = (offset / self.period, offset % self.period);
        let place = self.pattern.partition_point(|&(start, _)| start <= within) - 1;
        let (start, scalar) = self.pattern[place];
        (element * self.pattern.len() + place, offset - within + start, scalar)
    }

    pub fn scalar(&self, cell: usize) -> Scalar {
        self.pattern[cell % self.pattern.len()].1
    }
}

#[derive(Default)]
pub struct Memory {
    objects: Vec<Object>,
    free: Vec<u32>,
    /// That of the newest object.
    pub serial: u32,
    scalars: usize,
}

impl Memory {
    /// A new object, full of zeros.
    pub fn allocate(&mut self, ty: &Type, label: u16, at: Position) -> Outcome<Handle> {
        let mut element = ty;
        while let Type::Array(inner, _) = element {
            element = inner;
        }
        let (pattern, size, period) = (Rc::<[_]>::from(element.cells()), ty.size(), element.size());
        let count = pattern.len() * (size / period);
        self.scalars += count;
        if self.scalars > limits::SCALARS {
            return fault(
                at,
                format!("the variables hold over {} numbers in all", limits::SCALARS),
            );
        }
        let cells = pattern.iter().cycle().take(count).map(|&(_, scalar)| zero(scalar)).collect();
        self.serial += 1;
        let object = Object { serial: self.serial, label, size, cells, pattern, period };
        let slot = self.free.pop().unwrap_or(self.objects.len() as u32);
        match self.objects.get_mut(slot as usize) {
            Some(old) => *old = object,
            None => self.objects.push(object),
        }
        Ok(Handle { serial: self.serial, slot })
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
