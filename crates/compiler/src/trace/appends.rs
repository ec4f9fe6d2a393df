//! Writes such as `if (c) out[n++] = x`, whose secret index rises by 0 or 1 each time.
//!
//! Each would reach every element. So once some have come in a row, the rest are held back until
//! the array is next used, and then all go to their places through one compaction network.
//!
//! A held write has the whole condition under which it happens, so it may be applied on any path.
//! That is right as long as no waiting path has its own value for an element, and writing an element
//! in any other way first applies what is held.

use super::access::Place;
use super::memory::Handle;
use super::pointer::Term;
use super::{Tracer, Value};
use crate::error::Outcome;
use crate::types::Scalar;
use crate::words::{Append, Cause, Graph, Int, Number, Op, Range};

pub const OBSTACLE: &str =
    "it appends at a secret index, for which each append is traced; give it less data";
/// So many writes in a row are made directly.
const DIRECT_WRITES: usize = 6;
/// How deeply an index is searched for the last one.
const RISE_DEPTH: usize = 8;

/// Writes to one member of an array's elements, since the array was last read.
pub struct Run {
    /// Where index 0 would be.
    place: Place,
    stride: i128,
    last: Number,
    length: usize,
    /// The index of the first that is held.
    start: Number,
    held: Vec<Append>,
}

impl Run {
    fn overlaps(&self, place: Place, stride: i128) -> bool {
        let apart = (place.offset - self.place.offset).rem_euclid(stride) as usize;
        stride != self.stride
            || apart < self.place.scalar.bytes()
            || apart + place.scalar.bytes() > stride as usize
    }
}

impl Graph {
    /// The operation and the operands of a number that did not wrap.
    pub(super) fn exact_parts(&self, number: Number) -> Option<(Op, [Number; 3])> {
        let (op, int, [a, b, c]) = self.parts(number)?;
        Range::exact(op, self.range(a), self.range(b))?.fits(int).then_some((op, [a, b, c]))
    }

    /// `new − old`, if `new` was made from `old` by sums and choices.
    fn rise(&mut self, new: Number, old: Number, depth: usize) -> Option<Number> {
        if new == old {
            return Some(Number::ZERO);
        }
        let depth = depth.checked_sub(1)?;
        match self
            .exact_parts(new)
            .filter(|_| matches!((new, old), (Number::Secret(a), Number::Secret(b)) if a > b))?
        {
            (Op::Multiply, [inner, Number::ONE, _]) => self.rise(inner, old, depth),
            (Op::Select, [a, b, condition]) => {
                let (a, b) = (self.rise(a, old, depth)?, self.rise(b, old, depth)?);
                Some(self.select(Int::LONG, condition, a, b))
            }
            (Op::Add, [a, b, _]) => [[a, b], [b, a]].into_iter().find_map(|[inner, term]| {
                Some(match [self.rise(inner, old, depth)?, term] {
                    [Number::ZERO, only] | [only, Number::ZERO] => only,
                    [rise, term] => self.binary(Op::Add, Int::LONG, rise, term),
                })
            }),
            _ => None,
        }
    }
}

impl Tracer<'_> {
    /// Holds a write back, if it is one of a run.
    pub(super) fn append(&mut self, mut place: Place, term: &Term, value: Number) -> Outcome<bool> {
        // An index such as `2 * n + 1` rises with `n`.
        let (object, mut index, mut stride) = (place.object, term.index, i128::from(term.stride));
        if let Some((Op::Add, [inner, Number::Known(by), _] | [Number::Known(by), inner, _])) = self
            .graph
            .exact_parts(index)
            .filter(|(_, operands)| !operands[..2].contains(&Number::ZERO))
        {
            (index, place.offset) = (inner, place.offset + by * stride);
        }
        if let Some((
            Op::Multiply,
            [inner, Number::Known(by @ 1..1024), _] | [Number::Known(by @ 1..1024), inner, _],
        )) = self.graph.exact_parts(index)
        {
            (index, stride) = (inner, stride * by);
        }
        let (range, holder) = (self.graph.range(index), &self.memory[object]);
        if let (Some(view), Some(outside)) = (&holder.view, &self.outside)
            && outside.tracer.memory[view.source].runs.iter().any(|run| run.length > 0)
        {
            return self.fault(OBSTACLE);
        } else if stride < place.scalar.bytes() as i128 {
            return Ok(false);
        }
        let found = holder.runs.iter().position(|run| (run.place, run.stride) == (place, stride));
        let rise = found.and_then(|number| {
            self.graph.rise(index, self.memory[object].runs[number].last, RISE_DEPTH)
        });
        let (Some(number), Some(rise)) = (found, rise.filter(|&rise| self.graph.is_bit(rise)))
        else {
            if self.memory[object].runs.iter().any(|run| run.overlaps(place, stride)) {
                self.catch_up(object)?;
            }
            let (length, held) = (usize::from(range.high - range.low <= 2), Vec::new());
            self.memory[object].runs.push(Run {
                place,
                stride,
                last: index,
                length,
                start: index,
                held,
            });
            return Ok(false);
        };
        let (is_behind, size) = (self.memory[object].is_behind, self.memory[object].size as i128);
        let run = &mut self.memory[object].runs[number];
        (run.last, run.length) = (index, run.length + 1);
        if run.held.is_empty() {
            let direct = if self.options.shares_all { 1 } else { DIRECT_WRITES };
            if run.length <= direct && !is_behind || range.high - range.low > 2 * size / stride {
                return Ok(false);
            }
            run.start = index;
        }
        if self.memory[object].view.is_some() {
            return self.fault(OBSTACLE);
        } else if !is_behind && self.parked.iter().any(|path| path.has_cells_of(object)) {
            return Ok(false);
        }
        let guards =
            Vec::from_iter(self.frames.iter().map(|frame| frame.guard).chain([self.guard]));
        let when = guards.into_iter().fold(Number::ONE, |all, guard| self.graph.both(all, guard));
        self.memory.touch(object);
        self.memory[object].is_behind = true;
        self.memory[object].runs[number].held.push(Append {
            when,
            value,
            rise,
            at: self.graph.site.at,
        });
        Ok(true)
    }

    /// Applies the writes that are held, and ends the runs.
    #[cold]
    pub(super) fn catch_up(&mut self, object: Handle) -> Outcome<()> {
        self.memory[object].is_behind = false;
        let parked = std::mem::take(&mut self.parked);
        for run in std::mem::take(&mut self.memory[object].runs) {
            let (Scalar::Int(int), [first, ..]) = (run.place.scalar, &run.held[..]) else {
                continue;
            };
            let site = self.graph.site;
            self.graph.site.at = first.at;
            self.because(Cause::Compaction, |this| this.apply_run(&run, int))?;
            self.graph.site = site;
        }
        self.parked = parked;
        Ok(())
    }

    fn apply_run(&mut self, run: &Run, int: Int) -> Outcome<()> {
        let count = run.held.len();
        if 6 * count * count.ilog2() as usize > crate::limits::OPERATIONS {
            return self
                .fault("too many appends at a secret index come in a row; give it less data");
        }
        let records = self.graph.compact(run.start, &run.held, int);
        let indices = self.graph.range(run.start).low..;
        self.each(indices.zip(records), |this, (index, [is_there, value])| {
            let place = Place { offset: run.place.offset + index * run.stride, ..run.place };
            if !this.is_inside(place) {
                return Ok(());
            }
            this.spend(1)?;
            let new = match this.read(place)? {
                Value::Number(Number::ZERO) => Value::Number(value),
                old => this.choose(place.scalar, is_there, Value::Number(value), old),
            };
            this.overwrite(place, new)
        })
    }
}
