//! A block's sorted tags, in Elias and Fano's code.
//!
//! First come the slots: tag number i sets bit i + slot, of as many bits as there are tags and
//! slots. Then come the tags' low bits, end to end. Each part is filled to a byte with zeros, and a
//! byte's lowest bit is its first.

use super::tag::{Shape, Tag};

/// The bytes of the two parts, for so many tags.
fn part_bytes(shape: Shape, tags: u64) -> [usize; 2] {
    [tags + shape.slots(), tags * u64::from(shape.low_bits)].map(|bits| bits.div_ceil(8) as usize)
}

pub(super) fn length(shape: Shape, tags: u32) -> usize {
    part_bytes(shape, tags.into()).iter().sum()
}

pub(super) fn encode(shape: Shape, sorted: &[Tag]) -> Vec<u8> {
    let [slot_bytes, low_bytes] = part_bytes(shape, sorted.len() as u64);
    let mut bytes = Vec::with_capacity(slot_bytes + low_bytes + 8);
    bytes.resize(slot_bytes, 0);
    let (mut pending, mut pending_bits) = (0u128, 0);
    for (number, &(slot, low)) in sorted.iter().enumerate() {
        let bit = number + slot as usize;
        bytes[bit / 8] |= 1 << (bit % 8);
        pending |= u128::from(low) << pending_bits;
        pending_bits += shape.low_bits;
        if pending_bits >= u64::BITS {
            bytes.extend((pending as u64).to_le_bytes());
            (pending, pending_bits) = (pending >> u64::BITS, pending_bits - u64::BITS);
        }
    }
    bytes.extend((pending as u64).to_le_bytes());
    bytes.truncate(slot_bytes + low_bytes);
    bytes
}

pub(super) struct Block<'a> {
    slots: &'a [u8],
    lows: &'a [u8],
    low_bits: u32,
}

impl<'a> Block<'a> {
    /// `None` unless the bytes hold exactly so many tags.
    pub fn parse(shape: Shape, tags: u32, bytes: &'a [u8]) -> Option<Self> {
        let [slot_bytes, low_bytes] = part_bytes(shape, tags.into());
        let (slots, lows) = bytes.split_at_checked(slot_bytes)?;
        let ones: u64 = slots.iter().map(|byte| u64::from(byte.count_ones())).sum();
        let is_whole = ones == u64::from(tags) && lows.len() == low_bytes;
        is_whole.then_some(Self { slots, lows, low_bits: shape.low_bits })
    }

    /// Shows each of the `wanted` items whose tag is here. They must be in the order of their slots.
    pub fn find<T>(&self, wanted: &[(Tag, T)], mut found: impl FnMut(&T)) {
        let mut here = self.numbered_slots().peekable();
        let mut lows = Vec::new();
        for run in wanted.chunk_by(|a, b| a.0.0 == b.0.0) {
            let slot = run[0].0.0 as usize;
            while here.next_if(|&(_, other)| other < slot).is_some() {}
            lows.clear();
            while let Some((number, _)) = here.next_if(|&(_, other)| other == slot) {
                lows.push(self.low(number));
            }
            let hits = run.iter().filter(|((_, low), _)| lows.contains(low));
            hits.for_each(|(_, item)| found(item));
        }
    }

    fn numbered_slots(&self) -> impl Iterator<Item = (usize, usize)> {
        let ones = self.slots.chunks(8).enumerate().flat_map(|(place, bytes)| {
            let mut word = little_endian(bytes) as u64;
            std::iter::from_fn(move || {
                let bit = word.trailing_zeros() as usize;
                word &= word.checked_sub(1)?;
                Some(64 * place + bit)
            })
        });
        ones.enumerate().map(|(number, bit)| (number, bit - number))
    }

    fn low(&self, number: usize) -> u64 {
        let start = number * self.low_bits as usize;
        let bytes = &self.lows[start / 8..(start + self.low_bits as usize).div_ceil(8)];
        (little_endian(bytes) >> (start % 8)) as u64 & u64::MAX >> (u64::BITS - self.low_bits)
    }
}

fn little_endian(bytes: &[u8]) -> u128 {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(padded)
}
