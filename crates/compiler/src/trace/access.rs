//! Reading and writing through pointers: bit-fields, and across the cells of another type.

use super::memory::{Handle, zero};
use super::pointer::{Pointer, Term};
use super::{Tracer, Value};
use crate::error::{Outcome, unsupported};
use crate::types::{Field, Scalar, Type};
use crate::words::{Int, Number, Op};

/// A scalar in an object, at an offset to which secret terms are still to be added.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub object: Handle,
    pub offset: i128,
    pub scalar: Scalar,
}

impl Tracer<'_> {
    pub(super) fn load(&mut self, pointer: &Pointer, start: usize, ty: &Type) -> Outcome<Value> {
        if let Type::Bits(field) = *ty {
            let (unit, shift) =
                (self.unit_of(pointer, start, field)?, Number::Known(field.shift.into()));
            return Ok(Value::Number(self.graph.binary(Op::ShiftRight, field.int(), unit, shift)));
        } else if let Some(scalar) = ty.scalar() {
            return self.load_scalar(pointer, start, scalar);
        }
        let cells = ty
            .cells()
            .into_iter()
            .map(|(offset, scalar)| self.load_scalar(pointer, start + offset, scalar));
        cells.collect::<Outcome<_>>().map(Value::Cells)
    }

    pub(super) fn store(
        &mut self,
        pointer: &Pointer,
        start: usize,
        ty: &Type,
        value: &Value,
    ) -> Outcome<()> {
        if let (&Type::Bits(field), &Value::Number(new)) = (ty, value) {
            let (int, old) =
                (Int::unsigned(8 * field.unit.bytes() as u8), self.unit_of(pointer, start, field)?);
            let mask = Int::unsigned(field.width).range().high << field.shift;
            let kept = self.graph.binary(Op::And, int, old, Number::Known(int.wrap(!mask)));
            let new = self.graph.cast(new, Int::unsigned(field.width));
            let part =
                self.graph.binary(Op::ShiftLeft, int, new, Number::Known(field.shift.into()));
            let unit = Value::Number(self.graph.binary(Op::Xor, int, kept, part));
            return self.store_scalar(pointer, start, Scalar::Int(int), Number::ONE, &unit);
        }
        match (value, ty.scalar()) {
            (Value::Cells(values), _) => {
                ty.cells().into_iter().zip(values).try_for_each(|((offset, scalar), value)| {
                    self.store_scalar(pointer, start + offset, scalar, Number::ONE, value)
                })
            }
            (_, Some(scalar)) => self.store_scalar(pointer, start, scalar, Number::ONE, value),
            _ => unreachable!("a value has its expression's type"),
        }
    }

    /// The bytes of which a bit-field is part.
    fn unit_of(&mut self, pointer: &Pointer, start: usize, field: Field) -> Outcome<Number> {
        let int = Int::unsigned(8 * field.unit.bytes() as u8);
        match self.load_scalar(pointer, start, Scalar::Int(int))? {
            Value::Number(unit) => Ok(unit),
            _ => unreachable!("an integer was read"),
        }
    }

    pub(super) fn load_scalar(
        &mut self,
        pointer: &Pointer,
        start: usize,
        scalar: Scalar,
    ) -> Outcome<Value> {
        let Pointer::Either(choice) = pointer else {
            let Some((place, terms)) = self.place(pointer, start, scalar)? else {
                return Ok(zero(scalar));
            };
            if !self.memory[place.object].runs.is_empty() {
                self.catch_up(place.object)?;
            }
            return if terms.is_empty() { self.read(place) } else { self.gather(place, terms) };
        };
        let (a, b) = self.fork(choice.condition, |this, side| {
            this.load_scalar(&choice.sides[usize::from(!side)], start, scalar)
        })?;
        Ok(self.choose(scalar, choice.condition, a, b))
    }

    /// Stores where `when` holds.
    pub(super) fn store_scalar(
        &mut self,
        pointer: &Pointer,
        start: usize,
        scalar: Scalar,
        when: Number,
        value: &Value,
    ) -> Outcome<()> {
        let Pointer::Either(choice) = pointer else {
            return match (self.place(pointer, start, scalar)?, value, when) {
                (None, ..) | (.., Number::ZERO) => Ok(()),
                (Some((place, [])), _, Number::ONE) => self.overwrite(place, value.clone()),
                (Some((place, [term])), &Value::Number(number), Number::ONE)
                    if self.graph.column(term.index).is_none()
                        && self.append(place, term, number)? =>
                {
                    Ok(())
                }
                (Some(target), ..) => {
                    self.scatter(target, when, &|this, place| this.overwrite(place, value.clone()))
                }
            };
        };
        self.fork(choice.condition, |this, side| {
            this.store_scalar(&choice.sides[usize::from(!side)], start, scalar, when, value)
        })
        .map(drop)
    }

    /// Where a pointer leads. A bad one is an error if it is sure to be used, and else leads nowhere.
    pub(super) fn place<'p>(
        &mut self,
        pointer: &'p Pointer,
        start: usize,
        scalar: Scalar,
    ) -> Outcome<Option<(Place, &'p [Term])>> {
        let cause = match pointer {
            Pointer::Into { object, offset, terms } if self.memory.exists(*object) => {
                let place =
                    Place { object: *object, offset: i128::from(*offset) + start as i128, scalar };
                if terms.is_some() || self.is_inside(place) {
                    return Ok(Some((place, terms.as_deref().map_or(&[], Vec::as_slice))));
                }
                self.pin(*object);
                "this is outside its array or object"
            }
            Pointer::Into { .. } => "this points to a variable that no longer exists",
            Pointer::Null => "this pointer is null",
            Pointer::Function(_) => "this points to a function",
            _ => return self.lost(),
        };
        if self.parked.is_empty() { self.fault(cause) } else { Ok(None) }
    }

    pub(super) fn is_inside(&self, place: Place) -> bool {
        place.offset >= 0
            && place.offset + place.scalar.bytes() as i128 <= self.memory[place.object].size as i128
    }

    pub(super) fn read(&mut self, place: Place) -> Outcome<Value> {
        let (start, mut number) = (place.offset as usize, Number::ZERO);
        let end = start + place.scalar.bytes();
        let mut next = start;
        while next < end {
            let (cell, begins, scalar) = self.memory[place.object].cell_at(next);
            let exact = begins == start && scalar.bytes() == place.scalar.bytes();
            match (self.cell(place.object, cell)?, scalar, place.scalar) {
                (pointer, Scalar::Pointer, Scalar::Pointer) if exact => return Ok(pointer),
                (Value::Number(held), _, Scalar::Int(int)) if exact => {
                    return Ok(Value::Number(self.graph.cast(held, int)));
                }
                (Value::Number(held), Scalar::Int(own), Scalar::Int(int)) => {
                    let part = self.realign(held, own, begins, start);
                    let joined = self.graph.binary(Op::Xor, Int::SIZE, number, part);
                    next = begins + scalar.bytes();
                    number = if next < end { joined } else { self.graph.cast(joined, int) };
                }
                _ => {
                    return unsupported(
                        self.at(),
                        "reading a pointer as bytes, or bytes as a pointer, is",
                    );
                }
            }
        }
        Ok(Value::Number(number))
    }

    pub(super) fn overwrite(&mut self, place: Place, value: Value) -> Outcome<()> {
        let start = place.offset as usize;
        let mut next = start;
        while next < start + place.scalar.bytes() {
            let (cell, begins, scalar) = self.memory[place.object].cell_at(next);
            let exact = begins == start && scalar.bytes() == place.scalar.bytes();
            let old = if exact { None } else { Some(self.cell(place.object, cell)?) };
            let new = match (&value, old, scalar) {
                (Value::Pointer(_), _, Scalar::Pointer) if exact => value.clone(),
                (&Value::Number(new), _, Scalar::Int(own)) if exact => {
                    Value::Number(self.graph.cast(new, own))
                }
                (&Value::Number(new), Some(Value::Number(old)), Scalar::Int(own)) => {
                    let int = Int::unsigned(8 * place.scalar.bytes() as u8);
                    let [part, mask] =
                        [new, Number::Known(-1)].map(|x| self.realign(x, int, start, begins));
                    let spared = self.graph.binary(Op::Xor, own, mask, Number::Known(-1));
                    let kept = self.graph.binary(Op::And, own, old, spared);
                    Value::Number(self.graph.binary(Op::Xor, own, kept, part))
                }
                _ => {
                    return unsupported(
                        self.at(),
                        "writing a pointer as bytes, or bytes as a pointer, is",
                    );
                }
            };
            self.write(place.object, cell, new)?;
            next = begins + scalar.bytes();
        }
        Ok(())
    }

    /// The bytes of a number that starts at offset `from`, as seen from offset `to`.
    fn realign(&mut self, number: Number, int: Int, from: usize, to: usize) -> Number {
        let bytes = self.graph.cast(number, Int::unsigned(int.bits));
        let op = if from > to { Op::ShiftLeft } else { Op::ShiftRight };
        self.graph.binary(op, Int::SIZE, bytes, Number::Known(8 * from.abs_diff(to) as i128))
    }
}
