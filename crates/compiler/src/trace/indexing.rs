//! Reading and writing at secret indices.

use rustc_hash::FxHashMap;

use super::access::Place;
use super::memory::zero;
use super::pointer::Term;
use super::{Tracer, Value};
use crate::error::Outcome;
use crate::types::Scalar;
use crate::words::{Cause, Int, Number, Op, Range, Routine, is_sorting_cheaper};

/// A shorter array is scanned at once, unless it is constant.
const FEWEST_BATCHED: i128 = 64;
const FEWEST_IN_TABLE: i128 = 4;
/// Fewer elements are written out, and more become lanes.
const FEWEST_LANES: usize = 32;
/// The reads that a call in a large program is taken to be one of.
const LIKELY_READS: usize = 1 << 10;
const BATCHED: &str =
    "it reads a large array at secret indices, for which each read is traced; give it less data";

/// By their first element, stride and number: when the object last changed, their range, and them.
pub type Sources = FxHashMap<(Place, i64, i128), (u64, Range, Source)>;

#[derive(Clone, Copy)]
pub enum Source {
    Table(u16),
    /// With the reads of it so far.
    Snapshot(usize, usize),
}

impl Place {
    fn at(self, index: i128, term: &Term) -> Self {
        Self { offset: self.offset + index * i128::from(term.stride), ..self }
    }
}

impl Tracer<'_> {
    /// The first term that is secret, and the others. If there is none, the one place that they give.
    fn first_secret(
        &mut self,
        place: Place,
        terms: &[Term],
    ) -> Outcome<Result<(Term, Vec<Term>), Place>> {
        self.spend(1)?;
        let Some(first) = terms.iter().position(|term| self.graph.column(term.index).is_none())
        else {
            let Place { object, offset, scalar } = place;
            let offset = if terms.is_empty() {
                offset
            } else {
                self.strided(object, offset, terms, scalar)?
            };
            return Ok(Err(Place { offset, ..place }));
        };
        self.pin(place.object);
        let mut others = terms.to_vec();
        Ok(Ok((others.remove(first), others)))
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

    /// Whether an index is among the candidates, its place there, and the bits that that has.
    fn decode(&mut self, index: Number, candidates: Range) -> (Number, Number, u8) {
        let (graph, last) = (&mut self.graph, candidates.high - candidates.low);
        let width = if last == 0 { 0 } else { Range::point(last).format().bits };
        let place = graph.binary(
            Op::Subtract,
            Int::unsigned(width.max(1)),
            index,
            Number::Known(candidates.low),
        );
        let outside =
            [(index, Number::Known(candidates.low)), (Number::Known(candidates.high), index)]
                .map(|(a, b)| graph.binary(Op::Less, Int::BOOL, a, b));
        let outside = graph.either(outside[0], outside[1]);
        (graph.not(outside), place, width)
    }

    pub(super) fn gather(&mut self, place: Place, terms: &[Term]) -> Outcome<Value> {
        let (term, others) = match self.first_secret(place, terms)? {
            Ok(parted) => parted,
            Err(place) => return self.read(place),
        };
        let candidates = self.candidates(place, &term, &others);
        if candidates.low > candidates.high {
            return Ok(zero(place.scalar));
        }
        self.because(Cause::Read, |this| {
            let first = place.at(candidates.low, &term);
            let count = candidates.high - candidates.low + 1;
            let source = if others.is_empty() { this.source(first, &term, count)? } else { None };
            let (inside, index, width) = this.decode(term.index, candidates);
            let value = match (source, place.scalar) {
                (Some((range, source)), Scalar::Int(int)) => {
                    Value::Number(this.entry(source, index, range, int)?)
                }
                _ => {
                    let values = (0..count).map(|at| this.gather(first.at(at, &term), &others));
                    let mut values = values.collect::<Outcome<Vec<_>>>()?;
                    for log in 0..width {
                        let bit = this.graph.bit(index, log);
                        let pick = |pair: &[Value]| {
                            this.choose(
                                place.scalar,
                                bit,
                                pair[pair.len() - 1].clone(),
                                pair[0].clone(),
                            )
                        };
                        values = values.chunks(2).map(pick).collect();
                    }
                    values.swap_remove(0)
                }
            };
            Ok(this.choose(place.scalar, inside, value, zero(place.scalar)))
        })
    }

    /// What stands for these elements, if they are constant or many.
    fn source(
        &mut self,
        first: Place,
        term: &Term,
        count: i128,
    ) -> Outcome<Option<(Range, Source)>> {
        let key = (first, term.stride, count);
        match self.sources.get_mut(&key) {
            Some((time, range, source)) if *time == self.memory[first.object].changed => {
                if let Source::Snapshot(_, reads) = source {
                    *reads += 1;
                }
                return Ok(Some((*range, *source)));
            }
            _ if first.scalar == Scalar::Pointer || count < FEWEST_IN_TABLE => return Ok(None),
            _ => {}
        }
        let (mut entries, mut known) = (Vec::new(), Vec::new());
        for at in 0..count {
            let Value::Number(entry) = self.read(first.at(at, term))? else { return Ok(None) };
            match entry {
                Number::Known(value) => known.push(value),
                _ if count < FEWEST_BATCHED => return Ok(None),
                _ => {}
            }
            entries.push(entry);
        }
        self.spend(entries.len())?;
        let range = self.graph.joined_numbers(entries.iter().copied());
        let source = if known.len() == entries.len() {
            let found = self.shared.borrow().tables.get(&known).copied();
            let Some(table) = found.or_else(|| self.add_routine(Routine::Table(known.clone())))
            else {
                return Ok(None);
            };
            self.shared.borrow_mut().tables.insert(known, table);
            Source::Table(table)
        } else {
            if let (Some(view), Some(outside)) = (&self.memory[first.object].view, &self.outside) {
                let is_still = outside
                    .guesses
                    .is_none_or(|x| outside.tracer.memory[view.source].changed <= x.since);
                let reads =
                    self.graph.columns.as_ref().map_or(LIKELY_READS, |columns| columns.count);
                if is_still && view.written.is_empty() && is_sorting_cheaper(entries.len(), reads) {
                    return self.fault(BATCHED);
                }
            }
            self.graph.snapshots.push(entries);
            Source::Snapshot(self.graph.snapshots.len() - 1, 1)
        };
        self.sources.insert(key, (self.memory[first.object].changed, range, source));
        Ok(Some((range, source)))
    }

    fn entry(&mut self, source: Source, index: Number, range: Range, int: Int) -> Outcome<Number> {
        Ok(match source {
            Source::Table(table) => {
                self.because(Cause::Table, |this| this.graph.call(table, &[index], [range])[0])
            }
            // Only a whole graph's reads are put in batches, and a template is not one.
            Source::Snapshot(number, reads) if self.graph.columns.is_some() => {
                let entries = self.graph.snapshots[number].clone();
                if is_sorting_cheaper(entries.len(), reads) {
                    return self.fault(BATCHED);
                }
                self.graph.scan(&entries, index, int)
            }
            Source::Snapshot(number, _) => self.graph.push(
                Op::Read,
                int,
                [index, Number::Known(number as i128), Number::ZERO],
                range,
            ),
        })
    }

    /// Makes a `change` at the place that the terms give, where `when` holds.
    pub(super) fn scatter(
        &mut self,
        (place, terms): (Place, &[Term]),
        when: Number,
        change: &impl Fn(&mut Self, Place) -> Outcome<()>,
    ) -> Outcome<()> {
        let (term, others) = match self.first_secret(place, terms)? {
            Ok(parted) => parted,
            Err(place) if when == Number::ONE => return change(self, place),
            Err(place) => {
                return self
                    .fork(when, |this, side| if side { change(this, place) } else { Ok(()) })
                    .map(drop);
            }
        };
        let candidates = self.candidates(place, &term, &others);
        if candidates.low > candidates.high {
            return Ok(());
        }
        self.because(Cause::Write, |this| {
            let (inside, index, width) = this.decode(term.index, candidates);
            let mut hits = vec![this.graph.both(when, inside)];
            for log in (0..width).rev() {
                this.spend(hits.len())?;
                let bit = this.graph.bit(index, log);
                let split = |hit: Number| {
                    let odd = this.graph.both(hit, bit);
                    [this.graph.binary(Op::Xor, Int::BOOL, hit, odd), odd]
                };
                hits = hits.into_iter().flat_map(split).collect();
            }
            let is_long = hits.len() > FEWEST_LANES;
            let mut possible = (candidates.low..=candidates.high)
                .zip(hits)
                .filter(|&(_, hit)| hit != Number::ZERO);
            let one = |this: &mut Self, (index, hit)| {
                this.scatter((place.at(index, &term), &others), hit, change)
            };
            if is_long {
                this.each(possible, one)
            } else {
                possible.try_for_each(|item| one(this, item))
            }
        })
    }
}
