//! One side's keys, with the rows that they came from.

use crate::Result;
use crate::keys::Digested;
use crate::storage::bits::Bits;
use crate::storage::shelf::{Batch, PARTITION_BITS, PARTITIONS, Shelf, partition_of};
use crate::storage::sort::sort_uniform;
use crate::threads::map_in_order;
use hushgrid_ot::symmetric::Cipher;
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

/// The distinct keys are numbered in ascending order.
pub(crate) struct KeySet {
    shelf: Shelf,
    /// The number of each partition's first key, and then the number of keys.
    starts: Vec<u64>,
    /// Keys that stand for spellings which differ in case.
    pub merged_by_case: u64,
}

impl KeySet {
    /// `records` is how many the shelf holds.
    pub fn new(shelf: Shelf, records: u64) -> Result<Self> {
        let (mut starts, mut merged_by_case) = (vec![0], 0);
        let count = |partition| {
            let spellings = distinct(&shelf, partition, |r| (r[1], r[0], r[2] >> 32), |s| s.0)?;
            let keys = spellings.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
            Ok(keys.fold((0, 0), |sum, key| (sum.0 + 1, sum.1 + u64::from(key.len() > 1))))
        };
        map_in_order(workers(&shelf, records), 0..PARTITIONS, count, |(keys, merged)| {
            starts.push(starts[starts.len() - 1] + keys);
            merged_by_case += merged;
            Ok(())
        })?;
        Ok(Self { shelf, starts, merged_by_case })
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
    pub fn copy_keys(&self, partitions: Range<usize>, mut keys: &mut [u128]) -> Result<()> {
        for partition in partitions {
            let found = distinct(&self.shelf, partition, key_of, |key| (key >> 64) as u64)?;
            let here;
            (here, keys) = keys.split_at_mut(found.len());
            here.copy_from_slice(&found);
        }
        Ok(())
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
            self.shelf.scan(partition, |block| {
                let records: &[Record] = bytemuck::cast_slice(block);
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
            })?;
            self.shelf.clear(partition);
            shelf.add(&batch)
        };
        map_in_order(self.workers(), 0..PARTITIONS, move_partition, Ok)?;
        Self::new(shelf, self.len())
    }

    /// Marks the rows of the `shared` keys, which are ascending and lie in `partitions`. That is
    /// the last use of those partitions, so they are freed.
    pub fn mark(&self, partitions: Range<usize>, mut shared: &[u128], marks: &Marks) -> Result<()> {
        marks.keys.fetch_add(shared.len() as u64, Relaxed);
        for partition in partitions {
            let here;
            (here, shared) =
                shared.split_at(shared.partition_point(|&k| partition_of(k) <= partition));
            let finder = Finder::new(here);
            let mut first_rows = vec![u32::MAX; here.len()];
            self.shelf.scan(partition, |block| {
                for record in bytemuck::cast_slice::<_, Record>(block) {
                    if let Some(index) = finder.find(key_of(record)) {
                        let row = record[2] as u32;
                        marks.rows.set(row.into());
                        first_rows[index] = first_rows[index].min(row);
                    }
                }
                Ok(())
            })?;
            if let Some(firsts) = &marks.first_rows {
                first_rows.into_iter().for_each(|row| firsts.set(row.into()));
            }
            self.shelf.clear(partition);
        }
        Ok(())
    }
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

/// Sorted and without repeats. Repeats go as it reads, so a key on every row takes no room.
/// `high_half` gives that of an item's key, by which items must be ordered first.
fn distinct<T: Ord + Copy>(
    shelf: &Shelf,
    partition: usize,
    view: impl Fn(&Record) -> T,
    high_half: impl Fn(&T) -> u64,
) -> Result<Vec<T>> {
    let tidy = |items: &mut Vec<T>| {
        let lead = |item: &T| (high_half(item) << PARTITION_BITS >> 32) as u32;
        sort_uniform(&items.clone(), items, lead);
        items.dedup();
    };
    let (mut items, mut limit) = (Vec::new(), 1 << 17);
    shelf.scan(partition, |block| {
        items.extend(bytemuck::cast_slice(block).iter().map(&view));
        if items.len() > limit {
            tidy(&mut items);
            limit = limit.max(2 * items.len());
        }
        Ok(())
    })?;
    tidy(&mut items);
    Ok(items)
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
