//! One side's keys, with the rows that they came from.

use crate::Result;
use crate::keys::Digested;
use crate::storage::bits::Bits;
use crate::storage::shelf::{Batch, PARTITION_BITS, PARTITIONS, Shelf, partition_of};
use crate::storage::sort::sort_uniform;
use crate::threads::map_in_order;
use hushgrid_ot::symmetric::Cipher;
use std::cell::LazyCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most rows in a table. The bounds on false matches are worked out up to this size.
pub const MOST_ROWS: u64 = 1 << 32;
/// Working space for each key of a partition that is being sorted or searched.
const WORKING_BYTES: u64 = 96;

/// A key's two halves; then its letter case above its row number.
type Record = [u64; 3];

pub(crate) fn add_record(batch: &mut Batch, key: &Digested, row: u64) {
    push(batch, key.digest, u64::from(key.letter_case) << 32 | row);
}

fn push(batch: &mut Batch, key: u128, case_and_row: u64) {
    batch.push(partition_of(key), &[key as u64, (key >> 64) as u64, case_and_row]);
}

fn key_of(record: &Record) -> u128 {
    u128::from(record[1]) << 64 | u128::from(record[0])
}

fn row_of(record: &Record) -> u64 {
    (record[2] as u32).into()
}

/// The distinct keys are numbered in ascending order. Rows that repeat a key are set apart at the
/// start, so that the time to fetch a partition's keys does not show them to the peer.
pub(crate) struct KeySet {
    /// The first row of each key, in order.
    shelf: Shelf,
    repeats: Shelf,
    /// The number of each partition's first key, and then the number of keys.
    starts: Vec<u64>,
    /// Keys that stand for spellings which differ in case.
    pub merged_by_case: u64,
}

impl KeySet {
    /// `records` is how many the shelf holds.
    pub fn new(shelf: Shelf, records: u64) -> Result<Self> {
        let (repeats, mut starts, mut merged_by_case) = (Shelf::new(&shelf.memory)?, vec![0], 0);
        let tidy = |partition| set_repeats_apart(&shelf, &repeats, partition);
        map_in_order(workers(&shelf, records), 0..PARTITIONS, tidy, |(keys, merged)| {
            starts.push(starts[starts.len() - 1] + keys);
            merged_by_case += merged;
            Ok(())
        })?;
        Ok(Self { shelf, repeats, starts, merged_by_case })
    }

    pub fn len(&self) -> u64 {
        self.starts[PARTITIONS]
    }

    pub fn workers(&self) -> usize {
        workers(&self.shelf, self.len())
    }

    /// The numbers of the keys in these partitions.
    pub fn numbers(&self, partitions: Range<usize>) -> Range<u64> {
        self.starts[partitions.start]..self.starts[partitions.end]
    }

    /// The distinct keys of these partitions, ascending.
    pub fn keys(&self, partitions: Range<usize>) -> Result<Vec<u128>> {
        let mut keys = vec![0; self.numbers(partitions.clone()).count()];
        self.copy_keys(partitions, &mut keys).map(|()| keys)
    }

    /// The same, into room for exactly that many.
    pub fn copy_keys(&self, partitions: Range<usize>, keys: &mut [u128]) -> Result<()> {
        let mut keys = keys.iter_mut();
        partitions.into_iter().try_for_each(|partition| {
            scan(&self.shelf, partition, |records| {
                records.iter().zip(&mut keys).for_each(|(record, key)| *key = key_of(record));
                Ok(())
            })
        })
    }

    /// The keys with these numbers, of which there must be at least one.
    pub fn numbered(&self, numbers: Range<u64>) -> Result<Vec<u128>> {
        let first = self.starts.partition_point(|&start| start <= numbers.start) - 1;
        let end = self.starts.partition_point(|&start| start < numbers.end);
        let mut keys = self.keys(first..end)?;
        keys.truncate((numbers.end - self.starts[first]) as usize);
        keys.drain(..(numbers.start - self.starts[first]) as usize);
        Ok(keys)
    }

    /// The same set with every key encrypted, which numbers them in a secret order.
    pub fn permuted(self, cipher: &Cipher) -> Result<Self> {
        const BATCH_RECORDS: usize = 1 << 14;
        let shelf = Shelf::new(&self.shelf.memory)?;
        let move_partition = |partition| {
            let (mut batch, mut pending) = (Batch::default(), 0);
            let mut take = |records: &[Record]| {
                let mut keys: Vec<_> = records.iter().map(key_of).collect();
                cipher.encrypt(&mut keys);
                keys.iter()
                    .zip(records)
                    .for_each(|(&key, record)| push(&mut batch, key, record[2]));
                pending += records.len();
                if pending >= BATCH_RECORDS {
                    pending = 0;
                    shelf.add(&std::mem::take(&mut batch))?;
                }
                Ok(())
            };
            for old in [&self.shelf, &self.repeats] {
                scan(old, partition, &mut take)?;
                old.clear(partition);
            }
            shelf.add(&batch)
        };
        map_in_order(self.workers(), 0..PARTITIONS, move_partition, Ok)?;
        Self::new(shelf, self.len())
    }
}

/// A side's keys, and the numbers of those that are shared.
pub(crate) struct Matches {
    pub keys: KeySet,
    pub shared: Bits,
}

impl Matches {
    /// Marks their rows. Its time follows the matches and the repeats, so the peer should not be waiting.
    pub fn mark(self, marks: &Marks) -> Result<()> {
        let Self { keys: set, shared } = self;
        let mark = |partition: usize| {
            let (mut numbers, mut keys) = (set.starts[partition].., Vec::new());
            scan(&set.shelf, partition, |records| {
                for (record, _) in records.iter().zip(&mut numbers).filter(|it| shared.get(it.1)) {
                    keys.push(key_of(record));
                    marks.rows.set(row_of(record));
                    marks.first_rows.iter().for_each(|firsts| firsts.set(row_of(record)));
                }
                Ok(())
            })?;
            marks.keys.fetch_add(keys.len() as u64, Relaxed);
            let finder = LazyCell::new(|| Finder::new(&keys));
            scan(&set.repeats, partition, |records| {
                let found = records.iter().filter(|record| finder.find(key_of(record)).is_some());
                found.for_each(|record| marks.rows.set(row_of(record)));
                Ok(())
            })
        };
        map_in_order(set.workers(), 0..PARTITIONS, mark, Ok)
    }
}

fn scan(
    shelf: &Shelf,
    partition: usize,
    mut visit: impl FnMut(&[Record]) -> Result<()>,
) -> Result<()> {
    shelf.scan(partition, |block| visit(bytemuck::cast_slice(block)))
}

/// Leaves the first row of each of a partition's keys, in order. It gives their number, and how many
/// of them stand for several spellings.
fn set_repeats_apart(shelf: &Shelf, repeats: &Shelf, partition: usize) -> Result<(u64, u64)> {
    let (spellings, records) = spellings(shelf, partition)?;
    let (mut firsts, mut merged) = (Vec::<Record>::with_capacity(spellings.len()), 0);
    for key in spellings.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        firsts.extend(key.iter().map(|it| [it.1, it.0, it.2]).min_by_key(row_of));
        merged += u64::from(key.len() > 1);
    }
    if records > firsts.len() {
        let keys = Vec::from_iter(firsts.iter().map(key_of));
        let finder = Finder::new(&keys);
        let is_repeat = |it: &&Record| finder.find(key_of(it)).is_none_or(|at| firsts[at] != **it);
        scan(shelf, partition, |records| {
            let later = Vec::from_iter(records.iter().filter(is_repeat).copied());
            repeats.append(partition, later.as_flattened())
        })?;
    }
    shelf.clear(partition);
    shelf.append(partition, firsts.as_flattened())?;
    Ok((firsts.len() as u64, merged))
}

/// Finds keys among a partition's ascending ones. They are uniform, so their next bits say where.
struct Finder<'a> {
    keys: &'a [u128],
    starts: Vec<u32>,
}

impl<'a> Finder<'a> {
    fn new(keys: &'a [u128]) -> Self {
        let mut finder = Self { keys, starts: vec![0; keys.len() + 2] };
        for &key in keys {
            let slot = finder.slot(key);
            finder.starts[slot + 1] += 1;
        }
        (1..finder.starts.len()).for_each(|slot| finder.starts[slot] += finder.starts[slot - 1]);
        finder
    }

    fn slot(&self, key: u128) -> usize {
        (((key << PARTITION_BITS >> 64) * self.keys.len() as u128) >> 64) as usize
    }

    fn find(&self, key: u128) -> Option<usize> {
        let slot = self.slot(key);
        let (start, end) = (self.starts[slot] as usize, self.starts[slot + 1] as usize);
        self.keys[start..end].binary_search(&key).ok().map(|index| start + index)
    }
}

fn workers(shelf: &Shelf, keys: u64) -> usize {
    shelf.memory.workers((1 << 20) + keys / PARTITIONS as u64 * WORKING_BYTES)
}

/// A record with its key's high half in front, so that it sorts by its key.
type Spelling = (u64, u64, u64);

/// The first record of each spelling, sorted; and the number of all records.
/// Repeats go as it reads, so a key on every row takes no room.
fn spellings(shelf: &Shelf, partition: usize) -> Result<(Vec<Spelling>, usize)> {
    let tidy = |items: &mut Vec<Spelling>| {
        sort_uniform(&items.clone(), items, |item| (item.0 << PARTITION_BITS >> 32) as u32);
        items.dedup_by_key(|item| (item.0, item.1, item.2 >> 32));
    };
    let (mut items, mut limit, mut count) = (Vec::new(), 1 << 17, 0);
    scan(shelf, partition, |records| {
        items.extend(records.iter().map(|record| (record[1], record[0], record[2])));
        count += records.len();
        if items.len() > limit {
            tidy(&mut items);
            limit = limit.max(2 * items.len());
        }
        Ok(())
    })?;
    tidy(&mut items);
    Ok((items, count))
}

/// The rows whose keys are shared.
pub(crate) struct Marks {
    pub rows: Bits,
    /// The first row of each shared key, if that is wanted.
    pub first_rows: Option<Bits>,
    pub keys: AtomicU64,
}

impl Marks {
    pub fn new(rows: u64, with_first_rows: bool) -> Self {
        let first_rows = with_first_rows.then(|| Bits::new(rows));
        Self { rows: Bits::new(rows), first_rows, keys: AtomicU64::new(0) }
    }
}
