//! What the library leaves to the compiler: moving memory, measuring it, and sorting.

use super::memory::Handle;
use super::pointer::{Pointer, Term};
use super::{Tracer, Value};
use crate::error::Outcome;
use crate::limits;
use crate::tree::Intrinsic;
use crate::types::{Scalar, Signature, Type};
use crate::words::{Cause, Int, Number, Op, Range, sorting_layers};

impl Tracer<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Value],
    ) -> Outcome<Value> {
        use Value::{Number as N, Pointer as P};
        let known = |value: usize| Ok(N(Number::Known(value as i128)));
        match (intrinsic, arguments) {
            (Intrinsic::IsKnown, &[N(number)]) => known(self.graph.decide(number).is_some().into()),
            (Intrinsic::Most, &[N(size), P(ref pointer)]) => known(self.most(size, pointer)),
            (Intrinsic::Room, [P(pointer)]) => known(self.room(pointer)),
            (Intrinsic::Move, &[P(ref to), ref from, N(size)]) => {
                self.move_bytes(to, from, size).map(|()| Value::VOID)
            }
            (Intrinsic::Sort, &[P(ref base), N(count), N(size), P(ref order)]) => {
                let Some(size @ 1..) = self.graph.decide(size) else {
                    return self.fault("the size of an element must be known at compile time");
                };
                let size = size.min(limits::OBJECT_BYTES as i128) as usize;
                self.because(Cause::Sort, |this| this.sort(base, count, size, order))
                    .map(|()| Value::VOID)
            }
            _ => unreachable!("the library gives the right types"),
        }
    }

    /// An object's size. What is traced from here on depends on that.
    pub(super) fn pin(&mut self, object: Handle) -> usize {
        self.memory[object].view.iter_mut().for_each(|view| view.is_pinned = true);
        self.memory[object].size
    }

    /// The greatest of `measure` for the objects that a pointer may lead into.
    fn greatest(
        &mut self,
        pointer: &Pointer,
        measure: fn(&mut Self, Handle, i64, &[Term]) -> usize,
    ) -> usize {
        match pointer {
            Pointer::Into { object, offset, terms } if self.memory.exists(*object) => {
                measure(self, *object, *offset, terms.as_deref().map_or(&[], Vec::as_slice))
            }
            Pointer::Either(choice) => {
                choice.sides.iter().fold(0, |most, side| most.max(self.greatest(side, measure)))
            }
            // Reading the one byte then says what is wrong with the pointer.
            _ => 1,
        }
    }

    /// The most bytes that a size can mean, from a pointer on.
    fn most(&mut self, size: Number, pointer: &Pointer) -> usize {
        if let Some(known) = self.graph.decide(size) {
            return known.min(limits::OBJECT_BYTES as i128 + 1) as usize;
        }
        let rest = self.greatest(pointer, |this, object, offset, terms| {
            this.pin(object).saturating_sub(if terms.is_empty() {
                offset.max(0) as usize
            } else {
                0
            })
        });
        self.graph.range(size).high.min(rest as i128) as usize
    }

    fn room(&mut self, pointer: &Pointer) -> usize {
        self.greatest(pointer, |this, object, offset, terms| {
            let within = offset.rem_euclid(this.memory[object].size as i64) as usize;
            let row = this.memory[object].string_at(within).len();
            match terms {
                [] => this.room_at(object, offset),
                _ if terms.iter().all(|term| term.stride.unsigned_abs() >= row as u64)
                    && row < this.pin(object) =>
                {
                    this.room_at(object, within as i64)
                }
                _ => this.pin(object),
            }
        })
    }

    pub(super) fn room_at(&mut self, object: Handle, offset: i64) -> usize {
        let holder = &mut self.memory[object];
        let inside = usize::try_from(offset).ok().filter(|&offset| offset < holder.size);
        let room = inside.map_or(0, |offset| holder.string_at(offset).end - offset);
        holder.view.iter_mut().for_each(|view| _ = view.rooms.insert((offset, room)));
        room
    }

    /// So many bytes from a pointer on, in the cells that they seem to have there.
    fn pieces(&self, pointer: &Pointer, bytes: usize) -> Vec<(usize, Scalar)> {
        let (mut pieces, mut next) = (Vec::new(), 0);
        while next < bytes {
            let mut piece = Scalar::Int(Int::BYTE);
            if let Pointer::Into { object, offset, .. } = *pointer
                && self.memory.exists(object)
            {
                let place =
                    (offset + next as i64).rem_euclid(self.memory[object].size as i64) as usize;
                let (_, begins, scalar) = self.memory[object].cell_at(place);
                piece =
                    if begins == place && next + scalar.bytes() <= bytes { scalar } else { piece };
            }
            pieces.push((next, piece));
            next += piece.bytes();
        }
        pieces
    }

    /// Copies from a pointer, or fills with a byte.
    fn move_bytes(&mut self, to: &Pointer, from: &Value, size: Number) -> Outcome<()> {
        let (mut most, is_known) = (self.most(size, to), self.graph.decide(size).is_some());
        if let Value::Pointer(from) = from {
            most = most.min(self.most(size, from));
        }
        self.spend(most / 2)?;
        let pieces = self.pieces(if is_known { to } else { &Pointer::Null }, most);
        let mut values = Vec::new();
        self.each(&pieces, |this, &(offset, scalar)| {
            values.push(match (from, scalar) {
                (Value::Pointer(from), _) => this.load_scalar(from, offset, scalar)?,
                (&Value::Number(byte), Scalar::Int(int)) => {
                    let ones = Number::Known(Int::unsigned(int.bits).range().high / 255);
                    Value::Number(this.graph.binary(Op::Multiply, int, byte, ones))
                }
                (Value::Number(Number::ZERO), _) => Value::Pointer(Pointer::Null),
                _ => from.clone(),
            });
            Ok(())
        })?;
        self.each(pieces.into_iter().zip(values), |this, ((offset, scalar), value)| {
            let when = this.graph.binary(Op::Less, Int::BOOL, Number::Known(offset as i128), size);
            this.store_scalar(to, offset, scalar, when, &value)
        })
    }

    /// A sorting network. Each element carries its first place, which settles ties as a stable sort does.
    fn sort(&mut self, base: &Pointer, count: Number, size: usize, order: &Pointer) -> Outcome<()> {
        let bytes = self.graph.binary(Op::Multiply, Int::SIZE, count, Number::Known(size as i128));
        let (most, pieces) = (self.most(bytes, base) / size, self.pieces(base, size));
        let exchanges: usize =
            sorting_layers(most.min(limits::SORTED)).map(|layer| layer.len()).sum();
        if most > limits::SORTED || exchanges * (12 + 2 * pieces.len()) > limits::OPERATIONS {
            return self.fault(
                "this sort is too large; sort fewer elements, or only their keys and indices",
            );
        }
        let mut is_known = matches!(count, Number::Known(_));
        for (element, &(offset, scalar)) in
            (0..most).flat_map(|at| pieces.iter().map(move |x| (at, x)))
        {
            let value = self.load_scalar(base, element * size + offset, scalar)?;
            is_known &= !matches!(value, Value::Number(Number::Secret(_)));
        }
        let tag = Range::point(most.saturating_sub(1) as i128).format();
        let mut tags = Vec::from_iter((0..most as i128).map(Number::Known));
        let (parameters, takes_more) = (Some(vec![Type::Void.pointer(); 2]), false);
        let signature = Signature { result: Type::INT, parameters, takes_more };
        let mut exchange = |this: &mut Self, [i, j]: [usize; 2]| {
            let elements = [i, j].map(|at| {
                let term =
                    Term { index: Number::Known(at as i128), stride: size as i64, len: None };
                Value::Pointer(this.moved(base.clone(), term))
            });
            let Value::Number(sign) = this.call_through(order, &signature, elements.into())? else {
                unreachable!("its result is an int")
            };
            let graph = &mut this.graph;
            let came_later = match is_known {
                true => graph.binary(Op::Less, Int::BOOL, tags[j], tags[i]),
                false => graph.rigid(Op::Less, Int::BOOL, &[tags[j], tags[i]]),
            };
            let sign = graph.binary(Op::Add, Int::LONG, sign, came_later);
            let [after, exists] = [(0, sign), (j, count)].map(|(low, high)| {
                graph.binary(Op::Less, Int::BOOL, Number::Known(low as i128), high)
            });
            let swaps = graph.both(after, exists);
            match swaps {
                Number::ZERO => return Ok(()),
                Number::ONE => tags.swap(i, j),
                _ => graph.swap_if(swaps, tag, &mut tags, [i, j]),
            }
            pieces.iter().try_for_each(|&(offset, scalar)| {
                let [a, b] = [i, j].map(|at| this.load_scalar(base, at * size + offset, scalar));
                let (a, b) = (a?, b?);
                [(i, &b, &a), (j, &a, &b)].into_iter().try_for_each(|(at, other, own)| {
                    let value = this.choose(scalar, swaps, other.clone(), own.clone());
                    this.store_scalar(base, at * size + offset, scalar, Number::ONE, &value)
                })
            })
        };
        sorting_layers(most).try_for_each(|layer| self.each(layer, &mut exchange))
    }
}
