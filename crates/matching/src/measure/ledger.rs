//! One side's distinct keys, each with its group and its totals.

use super::decimal::{Clip, Decimal, LIMIT, MOST_DIGITS};
use super::records::{self, CASE_SHIFT, Found, GROUP_SHIFT};
use crate::on_shares::shuffled;
use crate::protocols::circuit_psi::Keys;
use crate::storage::shelf::{PARTITIONS, Shelf};
use crate::threads::map_in_order;
use crate::{Error, Result};
use std::collections::HashMap;
use std::ops::Range;

/// One side's columns.
#[derive(Clone, Default)]
pub struct Heading {
    /// Each summed column's name and decimal places.
    pub sums: Vec<(String, u32)>,
    /// The name of the column to group by, if there is one.
    pub group_by: Option<String>,
    /// Its groups in a secret order, among enough vacant slots to make a power of two. So neither
    /// their number shows, nor how many lie between two that are revealed.
    pub slots: Vec<Option<String>>,
}

impl Heading {
    /// It also gives the slot of each group that was found.
    pub(super) fn shuffling(Found { sums, group_by, groups }: Found) -> Result<(Self, Vec<u32>)> {
        let places = shuffled(groups.len().next_power_of_two())?;
        let mut slots = vec![None; places.len()];
        groups.into_iter().zip(&places).for_each(|(name, &slot)| slots[slot as usize] = Some(name));
        Ok((Self { sums, group_by, slots }, places))
    }

    /// The places of each sum in the answer. A bound may need more than any cell does.
    pub(super) fn places(&self, clip: Option<Clip>) -> impl Iterator<Item = u32> {
        self.sums.iter().map(move |&(_, places)| places.max(clip.map_or(0, |clip| clip.places)))
    }
}

pub(super) struct Ledger {
    /// For each key: its digest, its slot, and its totals, of two words each.
    pub shelf: Shelf,
    pub keys: u64,
    pub merged_by_case: u64,
    /// Keys with rows in several groups.
    pub regrouped: u64,
    /// For each sum, the sizes of all keys' totals together. No subset of them adds up to more.
    pub magnitudes: Vec<u128>,
}

pub(super) fn regrouped(keys: u64) -> String {
    format!("{keys} key(s) have rows in several groups; each counts in the group of its first row")
}

pub(super) fn too_long(column: &str, places: u32) -> Error {
    Error::Input(format!(
        "column {column:?} needs {places} decimal place(s), and with them its total has more than \
         {MOST_DIGITS} digits; round its cells"
    ))
}

/// One partition's keys.
#[derive(Default)]
struct Tally {
    entries: Vec<Entry>,
    totals: Vec<i128>,
}

struct Entry {
    digest: u128,
    /// The third word of its first row's record.
    first: u64,
    /// The bits in which any two of those words differ.
    differences: u64,
}

const GROUP_MASK: u64 = (1 << CASE_SHIFT) - (1 << GROUP_SHIFT);

impl Ledger {
    /// Replaces the shelf's `records` by a line for each key. `slots` has each group's.
    pub fn add_up(
        shelf: Shelf,
        records: u64,
        (heading, slots): (&Heading, &[u32]),
        clip: Option<Clip>,
    ) -> Result<Self> {
        let (places, sums) = (Vec::from_iter(heading.places(clip)), heading.sums.len());
        let overflow = |sum: usize| too_long(&heading.sums[sum].0, places[sum]);
        let bounds = |sum| clip.map_or(Some((i128::MIN, i128::MAX)), |c| c.in_units(places[sum]));
        let bounds = (0..sums).map(|sum| bounds(sum).ok_or_else(|| overflow(sum)));
        let bounds = bounds.collect::<Result<Vec<_>>>()?;
        let rewrite = |partition| {
            let mut tally = Tally::of(&shelf, partition, &places, overflow)?;
            for (total, &(low, high)) in tally.totals.iter_mut().zip(bounds.iter().cycle()) {
                *total = low.max(high.min(*total));
            }
            let mut lines: Vec<u128> = Vec::with_capacity(tally.entries.len() * (2 + sums));
            for (index, entry) in tally.entries.iter().enumerate() {
                let slot = slots[((entry.first & GROUP_MASK) >> GROUP_SHIFT) as usize];
                lines.extend([entry.digest, slot.into()]);
                lines.extend(tally.totals[index * sums..][..sums].iter().map(|&t| t as u128));
            }
            shelf.clear(partition);
            shelf.append(partition, bytemuck::cast_slice(&lines)).map(|()| tally)
        };
        let (mut counts, mut magnitudes) = ([0; 3], vec![0u128; sums]);
        let bytes = (1 << 16) + records / PARTITIONS as u64 * (160 + 48 * sums as u64);
        map_in_order(shelf.memory.workers(bytes), 0..PARTITIONS, rewrite, |tally| {
            for Entry { differences, .. } in tally.entries {
                let found = [true, differences >> CASE_SHIFT != 0, differences & GROUP_MASK != 0];
                counts.iter_mut().zip(found).for_each(|(count, is)| *count += u64::from(is));
            }
            for (total, sum) in tally.totals.iter().zip((0..sums).cycle()) {
                magnitudes[sum] = magnitudes[sum].saturating_add(total.unsigned_abs());
            }
            Ok(())
        })?;
        if let Some(sum) = magnitudes.iter().position(|&magnitude| magnitude >= LIMIT) {
            return Err(overflow(sum));
        }
        let [keys, merged_by_case, regrouped] = counts;
        Ok(Self { shelf, keys, merged_by_case, regrouped, magnitudes })
    }

    /// The keys of some partitions. The receiver's cells start with a one, which counts the key.
    pub fn keys(&self, partitions: Range<usize>, receives: bool) -> Result<Keys<u128>> {
        let mut keys = Keys::default();
        for partition in partitions {
            let words = self.shelf.take(partition)?;
            for line in words.as_chunks().0.chunks_exact(2 + self.magnitudes.len()) {
                let mut line =
                    line.iter().map(|&halves: &[u64; 2]| bytemuck::cast::<_, u128>(halves));
                keys.digests.extend(line.next());
                keys.labels.extend(line.next().map(|slot| slot as u32));
                keys.cells.extend(receives.then_some(1).into_iter().chain(line));
            }
        }
        Ok(keys)
    }
}

impl Tally {
    /// It adds as it reads, so a key on every row takes no room.
    fn of(
        shelf: &Shelf,
        partition: usize,
        places: &[u32],
        overflow: impl Fn(usize) -> Error,
    ) -> Result<Self> {
        let (mut tally, mut indexes) = (Self::default(), HashMap::new());
        let (mut pending, width) = (Vec::new(), records::width(places.len()));
        shelf.scan(partition, |block| {
            pending.extend_from_slice(block);
            for record in pending.chunks_exact(width) {
                let (digest, first) = (bytemuck::cast([record[0], record[1]]), record[2]);
                let index = *indexes.entry(digest).or_insert(tally.entries.len());
                if index == tally.entries.len() {
                    tally.entries.push(Entry { digest, first, differences: 0 });
                    tally.totals.resize((index + 1) * places.len(), 0);
                }
                let entry = &mut tally.entries[index];
                entry.differences |= entry.first ^ first;
                entry.first = std::cmp::min_by_key(entry.first, first, |&word| word as u32);
                for (sum, &[low, high, own]) in record[3..].as_chunks().0.iter().enumerate() {
                    let amount = Decimal { units: bytemuck::cast([low, high]), places: own as u32 };
                    let total = &mut tally.totals[index * places.len() + sum];
                    let added =
                        amount.in_units(places[sum]).and_then(|units| total.checked_add(units));
                    *total = added.ok_or_else(|| overflow(sum))?;
                }
            }
            pending.drain(..pending.len() / width * width);
            Ok(())
        })?;
        Ok(tally)
    }
}
