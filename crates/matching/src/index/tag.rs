//! Which bits of a key's output an index keeps, and how often a stranger's are the same.
//!
//! An index of n keys has at least n slots, in equal blocks. A tag is a slot and `low_bits` more
//! bits, so a key that is not in the list hits one of the n tags with a chance of 2^-`low_bits`.

use crate::storage::shelf::{PARTITION_BITS, PARTITIONS};
use crate::{Error, Result};
use hushgrid_service::oprf::Output;
use std::ops::{Range, RangeInclusive};

/// A whole query has a false match with a chance of at most 2 to the minus this.
const SAFETY_BITS: u32 = 40;
pub(super) const LOW_BITS: RangeInclusive<u32> = SAFETY_BITS..=u64::BITS;
/// The most keys in a query that an index is built for by default: 2^20.
pub const QUERY_KEYS: u64 = 1 << 20;
/// The most that one can be built for: 2^24.
pub const MOST_QUERY_KEYS: u64 = 1 << (u64::BITS - SAFETY_BITS);
/// With this many keys on average, a block's place in the table costs under 0.01 bytes a key.
const BLOCK_KEYS: u64 = 4096;

/// An output's first two words. The first chooses the block and the slot.
pub(super) type Words = [u64; 2];
/// A slot within its block, and the low bits.
pub(super) type Tag = (u32, u64);

/// What the OPRF is given for a key.
pub(super) fn input_of(digest: u128) -> [u8; 16] {
    digest.to_le_bytes()
}

pub(super) fn words_of(output: Output) -> Words {
    [0, 1].map(|word| u64::from_le_bytes(output.as_chunks().0[word]))
}

/// Where on a shelf the words go, so that each block's lie together.
pub(super) fn partition_of(words: Words) -> usize {
    (words[0] >> (u64::BITS - PARTITION_BITS)) as usize
}

/// The low bits for queries of up to so many keys.
pub(super) fn low_bits_for(query_keys: u64) -> Result<u32> {
    if !(1..=MOST_QUERY_KEYS).contains(&query_keys) {
        return Err(Error::Input(format!("--query-keys is from 1 to {MOST_QUERY_KEYS}")));
    }
    Ok(SAFETY_BITS + query_keys.next_power_of_two().ilog2())
}

/// The most keys that may be looked up in all of these at once, whose chances add up.
pub(super) fn most_query_keys(shapes: impl Iterator<Item = Shape>) -> u64 {
    let chances = shapes.filter(|shape| shape.keys > 0).map(|it| 1 << (u64::BITS - it.low_bits));
    MOST_QUERY_KEYS / chances.sum::<u64>().max(1)
}

/// An index's dimensions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub keys: u64,
    pub low_bits: u32,
}

impl Shape {
    fn block_bits(self) -> u32 {
        (self.keys / BLOCK_KEYS).max(1).ilog2().min(PARTITION_BITS)
    }

    pub fn blocks(self) -> usize {
        1 << self.block_bits()
    }

    /// In each block.
    pub fn slots(self) -> u64 {
        self.keys.div_ceil(self.blocks() as u64)
    }

    pub fn partitions(self, block: usize) -> Range<usize> {
        let width = PARTITIONS / self.blocks();
        block * width..(block + 1) * width
    }

    pub fn tag(self, [first, second]: Words) -> Tag {
        let slot = (u128::from(first << self.block_bits()) * u128::from(self.slots())) >> u64::BITS;
        (slot as u32, second >> (u64::BITS - self.low_bits))
    }
}
