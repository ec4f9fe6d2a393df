//! Pointers. Which objects one may point into is always known; where within them may be secret.

use std::rc::Rc;

use super::Tracer;
use super::memory::Handle;
use crate::error::Outcome;
use crate::limits;
use crate::words::{Int, Number, Op};

#[derive(Clone, PartialEq)]
pub enum Pointer {
    Null,
    /// `offset` bytes into an object, plus the secret terms.
    Into {
        object: Handle,
        offset: i64,
        terms: Option<Rc<Vec<Term>>>,
    },
    Function(usize),
    Either(Rc<Choice>),
    /// Into too many objects to follow. Only using it is an error.
    Lost,
}

/// A secret index, times a stride.
#[derive(Clone, Copy, PartialEq)]
pub struct Term {
    pub index: Number,
    pub stride: i64,
    /// The length of the array that it indexes, if that is known.
    pub len: Option<usize>,
}

#[derive(PartialEq)]
pub struct Choice {
    pub condition: Number,
    pub sides: [Pointer; 2],
    targets: usize,
}

/// Beyond every object, with room to add more without overflow.
const FAR: i128 = 1 << 60;

impl Pointer {
    pub fn to(object: Handle) -> Self {
        Self::Into { object, offset: 0, terms: None }
    }

    fn targets(&self) -> usize {
        if let Self::Either(choice) = self { choice.targets } else { 1 }
    }
}

impl Tracer<'_> {
    pub(super) fn moved(&mut self, pointer: Pointer, mut by: Term) -> Pointer {
        // Bytes that are counted in whole elements can reach only the start of each.
        if let (None, Some((Op::Multiply, [index, Number::Known(size @ 1..=0xffff_ffff), _]))) =
            (by.len, self.graph.exact_parts(by.index))
            && let Some(stride) = by.stride.checked_mul(size as i64).filter(|x| x.abs() < 1 << 32)
        {
            by = Term { index, stride, len: None };
        }
        match (pointer, by.index) {
            (Pointer::Into { object, offset, terms }, Number::Known(index)) => {
                let offset = (i128::from(offset) + index * i128::from(by.stride)).clamp(-FAR, FAR);
                Pointer::Into { object, offset: offset as i64, terms }
            }
            (Pointer::Into { object, offset, terms }, _) => {
                let mut terms = terms.map_or_else(Vec::new, Rc::unwrap_or_clone);
                let is_column = |term: &Term| self.graph.is_column(term.index);
                let merges = |term: &&mut Term| {
                    term.len.or(by.len).is_none() && is_column(term) == is_column(&by)
                };
                match terms.iter_mut().find(merges) {
                    Some(term) => {
                        let stride = gcd(term.stride, by.stride);
                        *term = Term {
                            index: self.in_units(0, &[*term, by], stride),
                            stride,
                            len: None,
                        };
                    }
                    None => terms.push(by),
                }
                Pointer::Into { object, offset, terms: Some(Rc::new(terms)) }
            }
            (Pointer::Either(choice), _) => {
                let sides = choice.sides.clone().map(|side| self.moved(side, by));
                Pointer::Either(Rc::new(Choice { sides, ..*choice }))
            }
            (other, _) => other,
        }
    }

    /// An offset as one number of `unit` bytes, which divides every part of it.
    pub(super) fn in_units(&mut self, offset: i64, terms: &[Term], unit: i64) -> Number {
        terms.iter().fold(Number::Known((offset / unit).into()), |sum, term| {
            let factor = Number::Known((term.stride / unit).into());
            let part = self.graph.binary(Op::Multiply, Int::LONG, term.index, factor);
            self.graph.binary(Op::Add, Int::LONG, sum, part)
        })
    }

    pub(super) fn choose_pointer(&mut self, condition: Number, a: Pointer, b: Pointer) -> Pointer {
        match (condition, &a, &b) {
            (Number::ZERO, ..) => b,
            _ if condition == Number::ONE || a == b => a,
            (
                _,
                Pointer::Into { object, offset, terms },
                Pointer::Into { object: other, offset: second, terms: more },
            ) if object == other => {
                // Offsets are taken from a base below the stride, so that like merges look alike.
                let lists =
                    [terms, more].map(|list| list.as_deref().map_or(&[][..], Vec::as_slice));
                let stride = lists
                    .concat()
                    .iter()
                    .fold(offset - second, |unit, term| gcd(unit, term.stride))
                    .abs()
                    .max(1);
                let base = offset.rem_euclid(stride);
                let x = self.in_units(offset - base, lists[0], stride);
                let y = self.in_units(second - base, lists[1], stride);
                let term = Term {
                    index: self.graph.select(Int::LONG, condition, x, y),
                    stride,
                    len: None,
                };
                self.moved(Pointer::Into { object: *object, offset: base, terms: None }, term)
            }
            _ => match a.targets() + b.targets() {
                targets @ ..=limits::POINTER_TARGETS => {
                    Pointer::Either(Rc::new(Choice { condition, sides: [a, b], targets }))
                }
                _ => Pointer::Lost,
            },
        }
    }

    /// Whether two pointers are into one object, or both null; and the bytes from `b` to `a`.
    pub(super) fn relate(&mut self, a: &Pointer, b: &Pointer) -> Outcome<(Number, Number)> {
        self.spend(1)?;
        match (a, b) {
            (Pointer::Lost, _) | (_, Pointer::Lost) => self.lost(),
            (Pointer::Either(choice), _) | (_, Pointer::Either(choice)) => {
                let [x, y] = choice.sides.each_ref().map(|side| match a {
                    Pointer::Either(_) => self.relate(side, b),
                    _ => self.relate(a, side),
                });
                let (x, y) = (x?, y?);
                let related = self.graph.select(Int::BOOL, choice.condition, x.0, y.0);
                Ok((related, self.graph.select(Int::LONG, choice.condition, x.1, y.1)))
            }
            (
                Pointer::Into { object, offset, terms },
                Pointer::Into { object: other, offset: second, terms: more },
            ) if object == other => {
                let [x, y] = [(offset, terms), (second, more)].map(|(offset, terms)| {
                    self.in_units(*offset, terms.as_deref().map_or(&[], Vec::as_slice), 1)
                });
                Ok((Number::ONE, self.graph.binary(Op::Subtract, Int::LONG, x, y)))
            }
            (Pointer::Into { object, .. }, Pointer::Into { object: other, .. })
                if self.may_be_another(*object) && self.may_be_another(*other) =>
            {
                self.fault("it compares pointers into different arguments; pass indices")
            }
            _ => Ok((Number::Known((a == b).into()), Number::ZERO)),
        }
    }

    pub(super) fn same_pointer(&mut self, a: &Pointer, b: &Pointer) -> Outcome<Number> {
        let (related, distance) = self.relate(a, b)?;
        self.note_gap(distance, Number::ZERO);
        let level = self.graph.binary(Op::Equal, Int::BOOL, distance, Number::ZERO);
        Ok(self.graph.both(related, level))
    }

    pub(super) fn lost<T>(&self) -> Outcome<T> {
        self.fault(format!("this pointer has over {} possible targets", limits::POINTER_TARGETS))
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}
