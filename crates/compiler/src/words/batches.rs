//! Reading an array at secret indices: one at a time by a scan, or many at once by sorting.
//!
//! The tracer leaves each read as one node. Reads of one snapshot that do not wait for each other
//! form a batch, and the graph is put in stages so that all their indices come before any is read.

use std::collections::BTreeMap;

use super::copy::Copies;
use super::networks::{merging_layers, sorting_layers};
use super::{Cause, Graph, Int, Number, Op, Range, Site};
use crate::error::{Outcome, fault};
use crate::limits;

/// A scan of fewer entries is written out, and one of more becomes lanes.
const FEWEST_SCANNED_LANES: usize = 128;
/// Each stage takes a pass over the graph.
const MOST_STAGES: usize = 64;

/// The nodes of reads, by how many reads they wait for, and by their snapshot.
type Batches = BTreeMap<(u32, usize), Vec<usize>>;

/// About the exchanges that [`Graph::read_all`] makes, both ways.
fn exchanges(entries: usize, reads: usize) -> usize {
    let log = |count: usize| count.next_power_of_two().ilog2() as usize;
    reads * log(reads).pow(2) / 2 + (entries + reads) * log(entries + reads)
}

pub fn is_sorting_cheaper(entries: usize, reads: usize) -> bool {
    2 * exchanges(entries, reads) < entries * reads
}

impl Graph {
    /// `entries[place]`, by a tree of choices. Past the end it is some entry.
    pub fn scan(&mut self, entries: &[Number], place: Number, int: Int) -> Number {
        let (mut values, mut log) = (entries.to_vec(), 0);
        while values.len() > 1 {
            let bit = self.bit(place, log);
            let pick = |this: &mut Self, pair: &[Number]| {
                this.select(int, bit, pair[pair.len() - 1], pair[0])
            };
            values = match values.len() < FEWEST_SCANNED_LANES {
                true => values.chunks(2).map(|pair| pick(self, pair)).collect(),
                false => self.each(values.chunks(2), pick),
            };
            log += 1;
        }
        values[0]
    }

    pub fn bit(&mut self, number: Number, place: u8) -> Number {
        let shifted = self.binary(Op::ShiftRight, Int::SIZE, number, Number::Known(place.into()));
        self.binary(Op::And, Int::SIZE, shifted, Number::ONE)
    }

    /// The entries at all these places.
    ///
    /// 1. Sort the places, and merge them with the entries, each after the entry that it asks for.
    /// 2. An entry carries its XOR with the one before, so a running XOR is the latest entry.
    /// 3. Undo every exchange, which takes each answer back to its question.
    fn read_all(&mut self, entries: &[Number], places: &[Number], range: Range) -> Vec<Number> {
        let (int, count) = (range.format(), places.len());
        let key = Int::unsigned(Range::point(entries.len() as i128 - 1).format().bits + 1);
        let mut keys = self.each(places, |this, &place| {
            let doubled = this.rigid(Op::ShiftLeft, key, &[place, Number::ONE]);
            this.rigid(Op::Or, key, &[doubled, Number::ONE])
        });
        let mut values = vec![Number::ZERO; count];
        let exchange =
            |this: &mut Self, keys: &mut [Number], mut carried: Option<&mut [Number]>, layer| {
                this.each::<[usize; 2], _>(layer, |this, pair| {
                    let swaps = this.rigid(Op::Less, Int::BOOL, &[keys[pair[1]], keys[pair[0]]]);
                    this.swap_if(swaps, key, keys, pair);
                    carried.iter_mut().for_each(|values| this.swap_if(swaps, int, values, pair));
                    (swaps, pair)
                })
            };
        let sorting =
            Vec::from_iter(sorting_layers(count).map(|x| exchange(self, &mut keys, None, x)));
        keys.reverse();
        keys.extend((0..entries.len() as i128).map(|place| Number::Known(2 * place)));
        values.extend(self.each(0..entries.len(), |this, place| {
            let before = place.checked_sub(1).map_or(Number::ZERO, |before| entries[before]);
            this.rigid(Op::Xor, int, &[entries[place], before])
        }));
        let merging = merging_layers(keys.len());
        let merging =
            Vec::from_iter(merging.map(|x| exchange(self, &mut keys, Some(&mut values), x)));
        self.prefixes(Op::Xor, int, &mut values);

        let mut undo = |layers: Vec<Vec<(Number, [usize; 2])>>, values: &mut [Number]| {
            for layer in layers.into_iter().rev() {
                self.each(layer, |this, (swaps, pair)| this.swap_if(swaps, int, values, pair));
            }
        };
        undo(merging, &mut values);
        values.truncate(count);
        values.reverse();
        undo(sorting, &mut values);
        self.each(values, |this, value| {
            this.push(Op::Cast, int, [value, Number::ZERO, Number::ZERO], range)
        })
    }

    fn snapshot_of(&self, read: usize) -> usize {
        self.range(self.number(self.nodes[read].operands[1])).low as usize
    }

    /// For each node, how many reads it waits for, one after another; and the batches.
    fn batches(&self) -> (Vec<u32>, Batches) {
        let (mut levels, mut batches) = (vec![0; self.nodes.len()], Batches::new());
        let mut of_snapshot = vec![None; self.snapshots.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            let level = |number| if let Number::Secret(node) = number { levels[node] } else { 0 };
            let mut own = node.operands.iter().fold(0, |most, &x| most.max(level(self.number(x))));
            if node.op == Op::Read {
                let snapshot = self.snapshot_of(index);
                let entries = self.snapshots[snapshot].iter().copied().map(level);
                own = own
                    .max(*of_snapshot[snapshot].get_or_insert_with(|| entries.fold(0, u32::max)));
                batches.entry((own, snapshot)).or_default().push(index);
                own += 1;
            } else if let Op::Call(_) = node.op {
                self.argument_nodes(index).for_each(|argument| levels[argument] = own);
            }
            levels[index] = own;
        }
        (levels, batches)
    }

    /// The same graph with gates for its reads. `numbers` are changed to match.
    pub fn without_reads(self, numbers: &mut [Number]) -> Outcome<Self> {
        if self.snapshots.is_empty() {
            return Ok(self);
        }
        let (levels, mut batches) = self.batches();
        let (mut nodes, mut barriers) = (self.nodes.len(), Vec::new());
        let mut largest = (0, 0);
        batches.retain(|&(level, snapshot), reads| {
            let entries = self.snapshots[snapshot].len();
            let (scanning, sorting) = (entries * reads.len(), exchanges(entries, reads.len()));
            let has_room = barriers.len() < MOST_STAGES || barriers.last() == Some(&level);
            let sorts = is_sorting_cheaper(entries, reads.len()) && has_room;
            barriers.extend((sorts && barriers.last() != Some(&level)).then_some(level));
            let added = if sorts { 4 * sorting } else { scanning };
            (nodes, largest) = (nodes + added, largest.max((added, self.nodes[reads[0]].site.at)));
            sorts
        });
        if nodes > limits::OPERATIONS {
            let cause = format!(
                "reading this array at secret indices takes over {} operations; use a smaller array or \
                 fewer reads, and let no index depend on an earlier read",
                limits::OPERATIONS
            );
            return fault(largest.1 as usize, cause);
        }

        let (mut to, mut copies) = (Self::default(), Copies::new(&self));
        let mut is_done = vec![false; self.nodes.len()];
        let entries = |snapshot: usize, copies: &Copies, to: &Self| {
            Vec::from_iter(self.snapshots[snapshot].iter().map(|&entry| copies.of(entry, to)))
        };
        let place = |read: usize, copies: &Copies, to: &Self| {
            copies.of(self.number(self.nodes[read].operands[0]), to)
        };
        for barrier in barriers.into_iter().chain([u32::MAX]) {
            to.follow(0..self.nodes.len(), &self.loops, &mut |to, index| {
                let node = &self.nodes[index];
                if levels[index] > barrier || std::mem::replace(&mut is_done[index], true) {
                } else if node.op == Op::Read {
                    to.site = node.site;
                    let all = entries(self.snapshot_of(index), &copies, to);
                    let value = to.scan(&all, place(index, &copies, to), node.int);
                    copies.set(index, value, to);
                } else {
                    copies.copy(index, to);
                }
            });
            for (&(_, snapshot), reads) in batches.range((barrier, 0)..=(barrier, usize::MAX)) {
                let first = &self.nodes[reads[0]];
                let places = Vec::from_iter(reads.iter().map(|&read| place(read, &copies, &to)));
                to.site = Site { cause: Cause::Batch, ..first.site };
                let values = to.read_all(&entries(snapshot, &copies, &to), &places, first.range());
                for (&read, value) in reads.iter().zip(values) {
                    copies.set(read, value, &mut to);
                    is_done[read] = true;
                }
            }
        }
        numbers.iter_mut().for_each(|number| *number = copies.of(*number, &to));
        Ok(to)
    }
}
