//! One sequence against a collection: the edit distance to each record, and the nearest few.
//!
//! Records of about one length are lanes of one circuit. The shorter are padded in front with columns
//! that match nothing and cost nothing. A large collection goes in batches, and each hands the
//! nearest so far to the next as XOR shares.

use std::ops::Range;
use std::sync::Arc;

use zeroize::Zeroizing;

use super::nearest::{layers, smallest};
use super::{Alphabet, Comparison, edit, symbols, width_of};
use crate::error::require;
use crate::{
    Audience, Builder, Circuit, Party, Port, Program, Result, Wire, Wires, Word, constant, resize,
};

/// The most records in a collection, and symbols in all of them.
pub const MAX_RECORDS: usize = 1 << 20;
const MAX_SYMBOLS: usize = 1 << 30;
/// The most that a search may give.
const MAX_TOP: usize = 1 << 12;
/// The wires of one batch, which bound the memory of a run.
const BATCH_WIRES: usize = 1 << 24;
/// What a record costs beside its symbols and its key's exchanges, in the same unit.
const RECORD_WIRES: usize = 128;

/// The records that one side lets the other search. They are wiped when it is dropped.
pub struct Collection {
    alphabet: Alphabet,
    codes: Zeroizing<Vec<u8>>,
    /// Where each record starts, and then where the last ends.
    bounds: Vec<usize>,
    warnings: Vec<String>,
}

/// A record that is among the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// Its number in the collection, from 1.
    pub record: usize,
    /// Its edit distance.
    pub distance: u64,
}

impl Collection {
    /// Reads every record of FASTA or FASTQ.
    ///
    /// # Errors
    /// If a symbol is not in the alphabet, or there are no records, too many, or too long a one.
    pub fn read(alphabet: Alphabet, file: &[u8]) -> Result<Self> {
        let (mut codes, edit) =
            (Zeroizing::new(Vec::with_capacity(file.len())), Comparison::edit(alphabet));
        let (bounds, warnings) = symbols::read_all(&edit.0, file, edit.most_symbols(), &mut codes)?;
        require(codes.len() <= MAX_SYMBOLS, || format!("it has over {MAX_SYMBOLS} symbols"))?;
        Ok(Self { alphabet, codes, bounds, warnings })
    }

    /// The number of symbols in each record, which the peer will learn.
    pub fn lengths(&self) -> impl ExactSizeIterator<Item = usize> {
        self.bounds.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// As for a [`Sequence`](super::Sequence).
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What it was read for.
    pub fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    /// The codes of a record, by its number from 0.
    #[doc(hidden)]
    pub fn record(&self, number: usize) -> &[u8] {
        &self.codes[self.bounds[number]..self.bounds[number + 1]]
    }
}

/// What both sides know of a search, and so its circuits.
#[doc(hidden)]
pub struct Search {
    alphabet: Alphabet,
    query: usize,
    lengths: Vec<usize>,
    top: usize,
    /// The records' numbers, the longest first.
    order: Vec<usize>,
    /// The bits of a record's number, and of a distance.
    widths: [usize; 2],
}

impl Search {
    /// Checks the number of records to give.
    pub fn check_top(top: usize) -> Result<()> {
        require((1..=MAX_TOP).contains(&top), || format!("--top must be from 1 to {MAX_TOP}"))
    }

    /// For a query of this length, and records of those.
    pub fn new(alphabet: Alphabet, query: usize, lengths: Vec<usize>, top: usize) -> Result<Self> {
        let longest = lengths.iter().fold(query, |longest, &length| longest.max(length));
        Self::check_top(top).and(Comparison::edit(alphabet).check_length(longest))?;
        let fits = (1..=MAX_RECORDS).contains(&lengths.len())
            && lengths.iter().sum::<usize>() <= MAX_SYMBOLS;
        require(fits, || "the collection is empty or too large".into())?;
        let mut order = Vec::from_iter(0..lengths.len());
        order.sort_by_key(|&record| std::cmp::Reverse(lengths[record]));
        let widths = [lengths.len(), longest].map(|most| width_of(most as u64).max(1));
        Ok(Self { alphabet, query, top: top.min(lengths.len()), lengths, order, widths })
    }

    /// The parts of the collection that are searched in turn. Tests choose how many wires each has.
    pub fn batches(&self, most_wires: Option<usize>) -> Vec<Range<usize>> {
        let most_wires = most_wires.unwrap_or(BATCH_WIRES);
        let (mut batches, mut start, mut wires) = (Vec::new(), 0, 0);
        let ranking = layers(self.top) * (self.widths[0] + self.widths[1]);
        for (place, &record) in self.order.iter().enumerate() {
            wires += self.lengths[record] * self.alphabet.bits() + RECORD_WIRES + ranking;
            if wires >= most_wires || place + 1 == self.order.len() {
                batches.push(start..place + 1);
                (start, wires) = (place + 1, 0);
            }
        }
        batches
    }

    /// About the share of all the work that is done before this place.
    pub fn share_before(&self, place: usize) -> f64 {
        let work =
            |records: &[usize]| records.iter().map(|&x| (self.lengths[x] + 1) as f64).sum::<f64>();
        work(&self.order[..place]) / work(&self.order)
    }

    /// Records that share a circuit, with its length and whether any is shorter. None is padded by
    /// more than half, since each group waits for the last.
    fn groups(&self, batch: Range<usize>) -> impl Iterator<Item = (&[usize], usize, bool)> {
        let mut rest = &self.order[batch];
        std::iter::from_fn(move || {
            let columns = self.lengths[*rest.first()?];
            let group =
                rest.split_off(..rest.partition_point(|&x| 3 * self.lengths[x] >= 2 * columns))?;
            Some((group, columns, self.lengths[group[group.len() - 1]] < columns))
        })
    }

    /// One record's distance. After the symbols of a padded record comes the number of columns that
    /// are padding. That is a constant of the program, so no party can cheat with it.
    fn lane(&self, columns: usize, is_padded: bool) -> Result<Arc<Circuit>> {
        let (bits, count) =
            (self.alphabet.bits(), if is_padded { width_of(columns as u64) } else { 0 });
        let (mut builder, [a, b, padding]) =
            Builder::with_words([self.query * bits, columns * bits, count]);
        let marks = Word::from_iter(
            (0..columns).map(|at| builder.less(&constant(at as i128, count), &padding)),
        );
        // Padding becomes all ones. If a symbol has that code, one more bit tells them apart.
        let compared = bits + usize::from(is_padded && !self.alphabet.has_spare_code());
        let a = a.chunks(bits).flat_map(|symbol| resize(symbol, compared));
        let column = |(symbol, &mark)| {
            Word::from_iter(resize(symbol, compared).into_iter().map(|bit| builder.or(bit, mark)))
        };
        let data = Word::from_iter(b.chunks(bits).zip(&marks).flat_map(column));
        let top = marks.iter().flat_map(|&mark| [builder.not(mark), Wire::ZERO]);
        let (top, data) = (top.collect(), [a.collect(), data.into()]);
        let (_, bottom) = edit::table(&mut builder, compared, [self.query, columns], data, top)?;
        let distance: Word = edit::corner(&mut builder, &bottom, self.query, self.widths[1]);
        builder.finish(distance)
    }

    /// The program of a batch. After its own inputs, each party gives its shares of the last one's outputs.
    pub fn program(&self, batch: Range<usize>) -> Result<Program> {
        let (bits, key) = (self.alphabet.bits(), self.widths[0] + self.widths[1]);
        let symbols: usize =
            self.groups(batch.clone()).map(|(group, columns, _)| group.len() * columns).sum();
        let (own, carried) = ([self.query * bits, symbols * bits], self.top.min(batch.start) * key);
        let (mut builder, [query, ours, mut records, theirs]) =
            Builder::new([own[0], carried, own[1], carried]);
        // A key is a record's number and then its distance, so that ties go to the earlier record.
        let mut keys = Vec::new();
        for (group, columns, is_padded) in self.groups(batch) {
            let (width, count) =
                (columns * bits, if is_padded { width_of(columns as u64) } else { 0 });
            let parts = group.iter().enumerate().flat_map(|(lane, &record)| {
                let padding = constant((columns - self.lengths[record]) as i128, count);
                [records.slice(lane * width..(lane + 1) * width), padding.into()]
            });
            let each = Wires::concat(&Vec::from_iter(parts));
            records = records.slice(group.len() * width..records.len());
            let distances =
                builder.lanes(&self.lane(columns, is_padded)?, group.len(), query.clone(), each);
            keys.extend(group.iter().enumerate().map(|(lane, &record)| {
                let distance = distances.slice(lane * self.widths[1]..(lane + 1) * self.widths[1]);
                Wires::concat([&constant(record as i128, self.widths[0]).into(), &distance])
            }));
        }
        let earlier =
            Word::from_iter(ours.iter().zip(theirs.iter()).map(|(a, b)| builder.xor(a, b)));
        keys.extend(earlier.chunks(key).map(|key| Wires::from(key.to_vec())));
        let nearest = Wires::concat(&smallest(&mut builder, keys, self.top)?);
        let inputs = vec![
            Port::new("query", Party::A, own[0] + carried),
            Port::new("records", Party::B, own[1] + carried),
        ];
        let outputs = vec![Port::new("nearest", Audience::Only(Party::A), nearest.len())];
        Program::new(builder.finish(nearest)?, inputs, outputs)
    }

    /// Party B's own input bits for a batch, with `room` for more.
    pub fn encode(
        &self,
        collection: &Collection,
        batch: Range<usize>,
        room: usize,
    ) -> Zeroizing<Vec<bool>> {
        let (bits, mut all) = (self.alphabet.bits(), Zeroizing::new(Vec::with_capacity(room)));
        for (group, columns, _) in self.groups(batch) {
            for codes in group.iter().map(|&record| collection.record(record)) {
                let padded = std::iter::repeat_n(&0, columns - codes.len()).chain(codes);
                all.extend(padded.flat_map(|code| (0..bits).map(move |bit| code >> bit & 1 == 1)));
            }
        }
        all
    }

    /// The records that the last batch's outputs name, the nearest first.
    pub fn decode(&self, outputs: &[bool]) -> Vec<Hit> {
        let hit = |key: &[bool]| {
            let (record, distance) = key.split_at(self.widths[0]);
            Hit {
                record: Comparison::decode(record) as usize + 1,
                distance: Comparison::decode(distance),
            }
        };
        outputs.chunks(self.widths[0] + self.widths[1]).map(hit).collect()
    }
}
