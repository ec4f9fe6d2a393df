//! The sizes of everything, which follow from the plan alone.
//!
//! Keys go into buckets by their digests' top bits, and each bucket is padded to a size that depends
//! only on its side's total. The receiver's buckets are *stores*. A cheater can fill every column of
//! those, so they follow its own number of keys. The sender's are *lists*, of which each lies within
//! one store.

use crate::protocols::plan::Plan;
use crate::protocols::{fullest_bucket, oprf};
use crate::storage::key_set::KeySet;
use crate::storage::shelf::PARTITIONS;
use hushgrid_channel::{STREAMS, WINDOW_BYTES};
use hushgrid_ot::vole::Size;
use std::ops::Range;

/// Larger buckets need less padding, and smaller ones fit the caches.
const BUCKET_KEYS: u64 = 1 << 13;
/// All workers together take at most this for each key of the larger set, if that leaves two.
const WORKING_BYTES_A_KEY: u64 = 20;

pub(crate) struct Layout {
    pub(super) stores: usize,
    pub(super) lists: usize,
    pub(super) store_keys: usize,
    pub(super) list_keys: usize,
    pub(super) columns: usize,
    /// The stores of one VOLE, which is held in memory.
    session: usize,
    pub(super) stripes: usize,
    /// This side's.
    pub(super) workers: usize,
    /// The lists that the sender may have sent and not yet heard back about.
    pub(super) lists_ahead: usize,
}

impl Layout {
    pub fn new(plan: &Plan) -> Self {
        let (sizes, working) = ([plan.receiver.keys, plan.sender.keys], plan.working_bytes());
        let [stores, lists] = [sizes[0], sizes[0].max(sizes[1])]
            .map(|keys| keys.div_ceil(BUCKET_KEYS).next_power_of_two().min(PARTITIONS as u64));
        let [store_keys, list_keys] = [capacity(sizes[0], stores), capacity(sizes[1], lists)];
        let columns = oprf::columns(store_keys as usize);
        let fitting =
            |share: u64, bytes: usize| (working / share / bytes.max(1) as u64).max(1) as usize;
        let mut layout = Self {
            stores: stores as usize,
            lists: lists as usize,
            store_keys: store_keys as usize,
            list_keys: list_keys as usize,
            columns,
            session: fitting(4, Size::bytes_held(columns)).min(PARTITIONS),
            stripes: fitting(4, WINDOW_BYTES).min(STREAMS - 2),
            workers: 1,
            lists_ahead: fitting(4, 8 * list_keys as usize).min(PARTITIONS),
        };
        let modest = WORKING_BYTES_A_KEY * sizes[0].max(sizes[1]) / layout.worker_bytes();
        let most = fitting(2, layout.worker_bytes() as usize).min(plan.own().threads as usize);
        layout.workers = most.min(modest.max(2) as usize).min(layout.lists);
        layout
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        let keys = self.store_keys.max(self.list_keys);
        // With the keys themselves, and the sender's tags and proofs.
        oprf::scratch_bytes(keys, self.columns) + 40 * keys
    }

    /// The working space of one worker, with its messages.
    pub fn worker_bytes(&self) -> u64 {
        (self.scratch_bytes() + 32 * self.columns) as u64
    }

    pub(super) fn sessions(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (stores, each) = (self.stores, self.session);
        (0..stores).step_by(each).map(move |first| first..stores.min(first + each))
    }

    pub(super) fn lists_of(&self, stores: &Range<usize>) -> Range<usize> {
        stores.start * self.lists / self.stores..stores.end * self.lists / self.stores
    }

    /// The store that starts with this list, if one does.
    pub(super) fn store_at(&self, list: usize) -> Option<usize> {
        let each = self.lists / self.stores;
        list.is_multiple_of(each).then_some(list / each)
    }
}

pub(super) fn partitions(bucket: usize, buckets: usize) -> Range<usize> {
    bucket * PARTITIONS / buckets..(bucket + 1) * PARTITIONS / buckets
}

/// A bucket holds more with a chance under e^-37, which is 2^-53.
fn capacity(keys: u64, buckets: u64) -> u64 {
    fullest_bucket(keys, buckets, 37)
}

/// Whether a bucket would be too full, however many there are. Short of keys crafted for it, that
/// has a chance under 2^-42.
pub(crate) fn is_lopsided(keys: &KeySet) -> bool {
    (0..=PARTITIONS.ilog2()).map(|bits| 1 << bits).any(|buckets| {
        let count = |bucket| keys.numbers(partitions(bucket, buckets)).count() as u64;
        (0..buckets).any(|bucket| count(bucket) > capacity(keys.len(), buckets as u64))
    })
}
