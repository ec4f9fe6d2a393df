//! Reading and writing through pointers: at secret indices, and across the cells of another type.

use super::memory::{Handle, zero};
use super::pointer::{Pointer, Term};
use super::{Tracer, Value};
use crate::error::{Outcome, fault, unsupported};
use crate::types::{Scalar, Type};
use crate::words::{Int, Number, Op, Range};

/// A scalar in an object, at an offset to which secret terms are still to be added.
#[derive(Clone, Copy)]
struct Place {
    object: Handle,
    offset: i128,
    scalar: Scalar,
}

impl Place {
    fn at(self, index: i128, term: &Term) -> Self {
        Self { offset: self.offset + index * i128::from(term.stride), ..self }
    }
}

impl Tracer<'_> {
    pub(super) fn load(&mut self, pointer: &Pointer, start: usize, ty: &Type) -> Outcome<Value> {
        if let Some(scalar) = ty.scalar() {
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

    pub(super) fn load_scalar(
        &mut self,
        pointer: &Pointer,
        start: usize,
        scalar: Scalar,
    ) -> Outcome<Value> {
        let Pointer::Either(choice) = pointer else {
            let place = self.place(pointer, start, scalar)?;
            return place.map_or(Ok(zero(scalar)), |(place, terms)| self.gather(place, terms));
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
            let place = self.place(pointer, start, scalar)?;
            return place.map_or(Ok(()), |(place, terms)| self.scatter(place, terms, when, value));
        };
        self.fork(choice.condition, |this, side| {
            this.store_scalar(&choice.sides[usize::from(!side)], start, scalar, when, value)
        })
        .map(drop)
    }

    /// Where a pointer leads. A bad one is an error if it is sure to be used, and else leads nowhere.
    fn place<'p>(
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
                "this is outside its array or object"
            }
            Pointer::Into { .. } => "this points to a variable that no longer exists",
            Pointer::Null => "this pointer is null",
            _ => return self.lost(),
        };
        if self.parked.is_empty() { fault(self.at, cause) } else { Ok(None) }
    }

    fn is_inside(&self, place: Place) -> bool {
        place.offset >= 0
            && place.offset + place.scalar.bytes() as i128 <= self.memory[place.object].size as i128
    }

    /// The values of a term's index that can lead inside the object, whatever the other terms are.
    fn candidates(&self, place: Place, term: &Term, others: &[Term]) -> Range {
        let limits = |term: &Term| {
            let range = self.graph.range(term.index);
            term.len.map_or(range, |len| Range {
                low: range.low.max(0),
                high: range.high.min(len as i128 - 1),
            })
        };
        let mut room = Range {
            low: -place.offset,
            high: self.memory[place.object].size as i128
                - place.scalar.bytes() as i128
                - place.offset,
        };
        for other in others {
            let [a, b] =
                [limits(other).low, limits(other).high].map(|end| end * i128::from(other.stride));
            room = Range { low: room.low - a.max(b), high: room.high - a.min(b) };
        }
        let (low, high) =
            if term.stride > 0 { (room.low, room.high) } else { (-room.high, -room.low) };
        let stride = i128::from(term.stride.abs());
        Range {
            low: limits(term).low.max(-(-low).div_euclid(stride)),
            high: limits(term).high.min(high.div_euclid(stride)),
        }
    }

    /// Whether an index is among the candidates, and the bits of its place there, lowest first.
    fn decode(&mut self, index: Number, candidates: Range) -> (Number, Vec<Number>) {
        let graph = &mut self.graph;
        let place = graph.binary(Op::Subtract, Int::SIZE, index, Number::Known(candidates.low));
        let last = Number::Known(candidates.high - candidates.low);
        let outside =
            [(index, Number::Known(candidates.low)), (Number::Known(candidates.high), index)]
                .map(|(a, b)| graph.binary(Op::Less, Int::BOOL, a, b));
        let outside = graph.either(outside[0], outside[1]);
        let width = if last == Number::ZERO { 0 } else { graph.range(last).format().bits };
        let bit = |number: u8| {
            let shifted =
                graph.binary(Op::ShiftRight, Int::SIZE, place, Number::Known(number.into()));
            graph.binary(Op::And, Int::SIZE, shifted, Number::ONE)
        };
        let bits = (0..width).map(bit).collect();
        (graph.not(outside), bits)
    }

    fn gather(&mut self, place: Place, terms: &[Term]) -> Outcome<Value> {
        self.spend(1)?;
        let Some((term, others)) = terms.split_first() else { return self.read(place) };
        let candidates = self.candidates(place, term, others);
        let values = (candidates.low..=candidates.high)
            .map(|index| self.gather(place.at(index, term), others));
        let mut values = values.collect::<Outcome<Vec<_>>>()?;
        if values.is_empty() {
            return Ok(zero(place.scalar));
        }
        let (inside, bits) = self.decode(term.index, candidates);
        for bit in bits {
            let pick = |pair: &[Value]| {
                self.choose(place.scalar, bit, pair[pair.len() - 1].clone(), pair[0].clone())
            };
            values = values.chunks(2).map(pick).collect();
        }
        Ok(self.choose(place.scalar, inside, values.swap_remove(0), zero(place.scalar)))
    }

    fn scatter(
        &mut self,
        place: Place,
        terms: &[Term],
        when: Number,
        value: &Value,
    ) -> Outcome<()> {
        self.spend(1)?;
        let Some((term, others)) = terms.split_first() else {
            if when == Number::ONE {
                return self.overwrite(place, value.clone());
            }
            return self
                .fork(
                    when,
                    |this, side| if side { this.overwrite(place, value.clone()) } else { Ok(()) },
                )
                .map(drop);
        };
        let candidates = self.candidates(place, term, others);
        if candidates.low > candidates.high {
            return Ok(());
        }
        let (inside, bits) = self.decode(term.index, candidates);
        let mut hits = vec![self.graph.both(when, inside)];
        for bit in bits.into_iter().rev() {
            self.spend(hits.len())?;
            let split = |hit: Number| {
                let odd = self.graph.both(hit, bit);
                [self.graph.binary(Op::Xor, Int::BOOL, hit, odd), odd]
            };
            hits = hits.into_iter().flat_map(split).collect();
        }
        let mut possible =
            (candidates.low..=candidates.high).zip(hits).filter(|&(_, hit)| hit != Number::ZERO);
        possible
            .try_for_each(|(index, hit)| self.scatter(place.at(index, term), others, hit, value))
    }

    fn read(&mut self, place: Place) -> Outcome<Value> {
        let (start, mut number) = (place.offset as usize, Number::ZERO);
        let end = start + place.scalar.bytes();
        let mut next = start;
        while next < end {
            let (cell, begins, scalar) = self.memory[place.object].cell_at(next);
            let exact = begins == start && scalar.bytes() == place.scalar.bytes();
            match (&self.memory[place.object].cells[cell], scalar, place.scalar) {
                (pointer, Scalar::Pointer, Scalar::Pointer) if exact => return Ok(pointer.clone()),
                (&Value::Number(held), _, Scalar::Int(int)) if exact => {
                    return Ok(Value::Number(self.graph.cast(held, int)));
                }
                (&Value::Number(held), Scalar::Int(own), Scalar::Int(int)) => {
                    let part = self.realign(held, own, begins, start);
                    let joined = self.graph.binary(Op::Xor, Int::SIZE, number, part);
                    next = begins + scalar.bytes();
                    number = if next < end { joined } else { self.graph.cast(joined, int) };
                }
                _ => {
                    return unsupported(
                        self.at,
                        "reading a pointer as bytes, or bytes as a pointer, is",
                    );
                }
            }
        }
        Ok(Value::Number(number))
    }

    fn overwrite(&mut self, place: Place, value: Value) -> Outcome<()> {
        let start = place.offset as usize;
        let mut next = start;
        while next < start + place.scalar.bytes() {
            let (cell, begins, scalar) = self.memory[place.object].cell_at(next);
            let exact = begins == start && scalar.bytes() == place.scalar.bytes();
            let new = match (&value, &self.memory[place.object].cells[cell], scalar) {
                (Value::Pointer(_), _, Scalar::Pointer) if exact => value.clone(),
                (&Value::Number(new), _, Scalar::Int(own)) if exact => {
                    Value::Number(self.graph.cast(new, own))
                }
                (&Value::Number(new), &Value::Number(old), Scalar::Int(own)) => {
                    let int = Int::unsigned(8 * place.scalar.bytes() as u8);
                    let [part, mask] =
                        [new, Number::Known(-1)].map(|x| self.realign(x, int, start, begins));
                    let spared = self.graph.binary(Op::Xor, own, mask, Number::Known(-1));
                    let kept = self.graph.binary(Op::And, own, old, spared);
                    Value::Number(self.graph.binary(Op::Xor, own, kept, part))
                }
                _ => {
                    return unsupported(
                        self.at,
                        "writing a pointer as bytes, or bytes as a pointer, is",
                    );
                }
            };
            self.write(place.object, cell, new);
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
