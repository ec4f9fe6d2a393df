//! The sizes of everything in a circuit PSI. They follow from public numbers alone.

use crate::on_shares::Appetite;
use crate::protocols::{fullest_bucket, okvs, oprf};
use crate::storage::shelf::PARTITIONS;
use hushgrid_ot::vole::Size;
use std::ops::Range;

/// Larger buckets need less padding, and smaller ones fit the caches or a small `--memory`.
const BUCKET_KEYS: [u64; 4] = [1 << 15, 1 << 14, 1 << 13, 1 << 12];
const MOST_BATCH_BINS: usize = 3 << 19;
/// The bins that a key may go to.
pub(super) const CHOICES: usize = 3;

/// What is to be matched. The same on both sides.
#[derive(Clone)]
pub(crate) struct Shape {
    /// At least as many as each side has.
    pub receiver_keys: u64,
    pub sender_keys: u64,
    /// How many such pairs of sets there are.
    pub sets: u64,
    /// The bytes of each cell of a bin's row. The first `led` are the receiver's, and the others
    /// come with the sender's key.
    pub widths: Vec<usize>,
    pub led: usize,
    pub working_bytes: u64,
}

#[derive(Clone)]
pub(crate) struct Layout {
    pub shape: Shape,
    pub buckets: usize,
    /// The most keys in a bucket.
    pub receiver_capacity: usize,
    pub sender_capacity: usize,
    /// A bucket's.
    pub bins: usize,
    pub tag_bits: usize,
}

/// A bucket holds more with a chance under e^-43, which is 2^-62.
pub(crate) fn capacity(keys: u64, buckets: u64) -> u64 {
    fullest_bucket(keys, buckets, 43)
}

/// Three choices need 1.27 bins a key (Pinkas, Schneider and Zohner, 2018). Small tables fail most
/// often by four keys with the same choices, and 300 more bins put that under 2^-40.
pub(super) fn bins(keys: usize) -> usize {
    (keys * 127 / 100 + 300).next_multiple_of(128)
}

impl Layout {
    /// The layout with the largest buckets that fit the working space, or else the smallest.
    pub fn new(shape: Shape) -> Self {
        let most_keys = shape.receiver_keys.max(shape.sender_keys);
        let layouts = BUCKET_KEYS.map(|keys| {
            let buckets = most_keys.div_ceil(keys).next_power_of_two().min(PARTITIONS as u64);
            let [receiver_capacity, sender_capacity] =
                [shape.receiver_keys, shape.sender_keys].map(|k| capacity(k, buckets) as usize);
            let bins = bins(receiver_capacity);
            let comparisons = bins as u64 * buckets * shape.sets;
            let tag_bits = 40 + comparisons.next_power_of_two().ilog2() as usize;
            let (shape, buckets) = (shape.clone(), buckets as usize);
            Self { shape, buckets, receiver_capacity, sender_capacity, bins, tag_bits }
        });
        let fitting = layouts.iter().find(|layout| layout.needed_bytes() <= shape.working_bytes);
        fitting.unwrap_or(&layouts[layouts.len() - 1]).clone()
    }

    pub fn partitions(&self, bucket: usize) -> Range<usize> {
        let each = PARTITIONS / self.buckets;
        bucket * each..(bucket + 1) * each
    }

    pub fn all_bins(&self) -> usize {
        self.bins * self.buckets
    }

    /// The widths of an entry of the sender's store: a bin's tag, and the sender's cells.
    pub(super) fn entry_widths(&self) -> Vec<usize> {
        [&[self.tag_bits.div_ceil(8)], &self.shape.widths[self.shape.led..]].concat()
    }

    pub(super) fn entry_bytes(&self) -> usize {
        self.entry_widths().iter().sum()
    }

    pub(super) fn store_columns(&self) -> usize {
        okvs::columns(CHOICES * self.sender_capacity)
    }

    pub(super) fn query_columns(&self) -> usize {
        oprf::columns(self.receiver_capacity.max(1))
    }

    /// The next VOLE, once so many buckets have been `used`. It serves whole batches, and is held in
    /// memory.
    pub(super) fn vole(&self, used: usize) -> Size {
        let (length, batch) = (self.query_columns(), self.batch_buckets());
        let fitting = self.shape.working_bytes as usize / 8 / Size::bytes_held(length);
        let left = (self.shape.sets as usize * self.buckets).saturating_sub(used);
        Size { segments: (fitting.min(left).min(PARTITIONS) / batch).max(1) * batch, length }
    }

    /// Enough for the OPRF and the store, on either side.
    pub(super) fn scratch_bytes(&self) -> usize {
        let (items, columns) = (CHOICES * self.sender_capacity, self.query_columns());
        let store = 56 * items.max(self.receiver_capacity) + 64 * self.store_columns() + 1024;
        store.max(oprf::scratch_bytes(items.max(self.receiver_capacity), columns))
    }

    /// What a thread holds while it works on a bucket.
    fn thread_bytes(&self) -> u64 {
        let (entry, cells) = (self.entry_bytes(), self.shape.widths.len());
        let sending = self.store_columns() * (48 + 2 * entry + 6 * cells);
        (self.scratch_bytes() + sending + self.bins * (48 + 16 * cells)) as u64
    }

    /// What a bucket takes while its bins are computed on.
    fn bucket_bytes(&self) -> u64 {
        (self.bins * (80 + 48 * self.shape.widths.len())) as u64
    }

    /// The least working space.
    pub fn needed_bytes(&self) -> u64 {
        self.thread_bytes() + self.bucket_bytes()
    }

    fn batch_buckets(&self) -> usize {
        let spare = self.shape.working_bytes.saturating_sub(self.thread_bytes());
        let fitting = (spare / 2 / self.bucket_bytes()) as usize;
        let most = fitting.min(MOST_BATCH_BINS / self.bins).clamp(1, self.buckets);
        1 << most.ilog2()
    }

    /// The buckets that are computed on together.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let step = self.batch_buckets();
        (0..self.buckets).step_by(step).map(move |first| first..first + step)
    }

    pub(super) fn most_threads(&self) -> usize {
        let batch = self.batch_buckets() as u64 * self.bucket_bytes();
        (self.shape.working_bytes.saturating_sub(batch) / self.thread_bytes()).max(1) as usize
    }

    pub fn appetite(&self) -> Appetite {
        let ands = self.shape.sets * (self.all_bins() * (self.tag_bits - 1)) as u64;
        Appetite { ands, working_bytes: self.shape.working_bytes }
    }

    /// About the bytes, both ways together, up to the shared flags of all sets.
    pub fn traffic(&self) -> u64 {
        let queries = 16 * self.query_columns();
        let bucket = queries + self.store_columns() * self.entry_bytes();
        self.shape.sets * (self.buckets * bucket) as u64 + self.appetite().ands * 56 / 100
    }
}
