//! The oblivious pseudorandom function of the `ot` protocol, without I/O.
//!
//! The receiver encodes a table P in which each of its keys x decodes to a hash h(x), and feeds
//! P's bit planes to the small-field VOLE. A public random linear map squeezes the result to 128
//! bits a column. That leaves the receiver with a table C and the sender with C ⊕ M(P), where M is
//! a linear map that only the sender knows. Decoding is linear too, so for any key y
//!
//! ```text
//! decode(C ⊕ M(P), y) ⊕ M(h(y)) = decode(C, y) ⊕ M(decode(P, y) ⊕ h(y)).
//! ```
//!
//! The sender computes the left side, and hashes it with y into a tag. For the receiver's keys the
//! last term is zero, so it has those tags. For any other key, each bit in which decode(P, y) and
//! h(y) differ brings in six secret bits of the sender's Δ. This is the design of PaXoS (Pinkas,
//! Rosulek, Trieu and Yanai, 2020) with SoftSpokenOT's VOLE, and random values in place of a code.

use super::okvs::Matrix;
use crate::ot::planes::{self, Plane, SLAB_ROWS, ZERO, words, words_mut};
use crate::ot::small_vole::{Chooser, Holder, Slab};
use crate::symmetric::{Cipher, hash, mask};
use crate::{Error, Result};
use zeroize::Zeroizing;

/// Bits of Δ for each bit of P. One more would save a twelfth of P, for twice the AES.
pub(super) const K: usize = 6;
/// Differing bits that hide a tag behind at least 128 bits of Δ.
const DISTANCE: u128 = 128u128.div_ceil(K as u128);
/// Words in an entry of P.
const VALUE_WORDS: usize = 3;

/// The width of P at which, but for a chance of 2^-42, all of the sender's keys that the receiver
/// lacks differ in `DISTANCE` bits. It is 161 for 2^32 keys.
pub(super) fn value_bits(sender_keys: u64) -> usize {
    let too_close = |bits: u128| {
        let binomials = (1..DISTANCE).scan(1, |binomial, weight| {
            *binomial = *binomial * (bits + 1 - weight) / weight;
            Some(*binomial)
        });
        1 + binomials.sum::<u128>()
    };
    let needed = |bits| 42 + (too_close(bits) * u128::from(sender_keys.max(1))).ilog2() + 1;
    (DISTANCE..).find(|&bits| bits >= needed(bits).into()).unwrap_or_default() as usize
}

/// What both sides know.
pub(super) struct Public {
    salt: u128,
    value_bits: usize,
    columns: usize,
    /// For each bit of P, the 128-bit image of each of its K planes under the squeezing map.
    images: Vec<[u128; K]>,
}

impl Public {
    pub fn new(salt: u128, value_bits: usize, columns: usize) -> Self {
        let mut images = vec![[0; K]; value_bits];
        Cipher::new(hash(&[b"squeeze", &salt.to_le_bytes()])).stream(0, images.as_flattened_mut());
        Self { salt, value_bits, columns, images }
    }

    /// Blocks in the receiver's message for one bucket.
    pub fn message_blocks(&self) -> usize {
        self.value_bits * self.columns / 128
    }

    /// The matrix of a bucket's keys, and h of each.
    fn hash_keys(&self, bucket: u32, attempt: u8, keys: &[u128]) -> (Matrix, Vec<[u64; 4]>) {
        let seed = hash(&[b"okvs", &self.salt.to_le_bytes(), &bucket.to_le_bytes(), &[attempt]]);
        let cipher = Cipher::new(seed);
        let mut values: Vec<_> = keys.iter().map(|key| [key ^ 3, key ^ 4]).collect();
        cipher.encrypt(values.as_flattened_mut());
        (Matrix::new(&cipher, keys, self.columns), values.into_iter().map(bytemuck::cast).collect())
    }

    /// Builds a bucket's 128-bit table. `vole` is asked for the K planes of each bit of P, slab by
    /// slab, and is told the bit and the slab's place in the bucket.
    fn squeeze(
        &self,
        bucket: u32,
        mut vole: impl FnMut(usize, usize, &mut Slab<K>, &mut [Plane]),
    ) -> Zeroizing<Vec<[u64; 2]>> {
        let mut table = Zeroizing::new(vec![[0; 2]; self.columns]);
        let mut space = Zeroizing::new(vec![ZERO; 128 + 16 + K]);
        let (squeezed, rest) = space.split_at_mut(128);
        let (sums, symbol) = rest.split_at_mut(16);
        for (place, entries) in table.chunks_mut(SLAB_ROWS).enumerate() {
            let mut slab = Slab::new(u64::from(bucket) << 32 | place as u64);
            squeezed.fill(ZERO);
            for (bit, images) in self.images.iter().enumerate() {
                vole(bit, place, &mut slab, symbol);
                add_images(symbol, images, sums, squeezed);
            }
            planes::to_rows(squeezed, entries);
        }
        table
    }

    /// Where a slab's part of one plane lies in the message.
    fn span(&self, bit: usize, place: usize) -> std::ops::Range<usize> {
        let start = bit * self.columns + place * SLAB_ROWS;
        start / 128..(start + SLAB_ROWS).min((bit + 1) * self.columns) / 128
    }
}

/// Adds plane b of `symbol` to each squeezed plane that `images[b]` selects, three at a time.
fn add_images(symbol: &[Plane], images: &[u128; K], sums: &mut [Plane], squeezed: &mut [Plane]) {
    for (sums, three) in sums.chunks_mut(8).zip(symbol.chunks(3)) {
        for subset in 1..8usize {
            sums[subset] = sums[subset & (subset - 1)];
            planes::add(&mut sums[subset], &three[subset.trailing_zeros() as usize]);
        }
    }
    for (position, plane) in squeezed.iter_mut().enumerate() {
        let subset =
            (0..K).fold(0, |subset, b| subset | ((images[b] >> position) as usize & 1) << b);
        let (low, high) = (words(&sums[subset % 8]), words(&sums[8 + subset / 8]));
        for (word, (low, high)) in words_mut(plane).iter_mut().zip(low.iter().zip(high)) {
            *word ^= low ^ high;
        }
    }
}

fn tag(key: u128, value: [u64; 2]) -> u128 {
    hash(&[bytemuck::bytes_of(&[key, bytemuck::cast(value)])])
}

/// The receiver's half of a bucket.
pub(super) struct Query {
    /// How many seeds failed before one gave a table.
    pub attempt: u8,
    pub message: Vec<u128>,
    /// The tag of each key.
    pub tags: Vec<u128>,
}

/// Each `bucket` number may be used once.
pub(super) fn query(
    public: &Public,
    vole: &Holder<K>,
    bucket: u32,
    keys: &[u128],
) -> Result<Query> {
    let encode = |attempt| {
        let (matrix, values) = public.hash_keys(bucket, attempt, keys);
        let table = matrix.encode::<VALUE_WORDS>(|key| std::array::from_fn(|i| values[key][i]))?;
        Some((attempt, matrix, table))
    };
    let (attempt, matrix, p) = (0..=u8::MAX)
        .find_map(encode)
        .ok_or_else(|| Error::System("no seed could encode the keys; use --protocol dh".into()))?;
    let mut message = vec![0; public.message_blocks()];
    let mut p_planes = vec![ZERO; public.value_bits];
    let c = public.squeeze(bucket, |bit, place, slab, v| {
        if bit == 0 {
            planes::from_rows(
                &p[place * SLAB_ROWS..p.len().min((place + 1) * SLAB_ROWS)],
                &mut p_planes,
            );
        }
        vole.expand(bit, slab, v, &mut p_planes[bit]);
        let span = public.span(bit, place);
        message[span.clone()].copy_from_slice(&p_planes[bit][..span.len()]);
    });
    let mut tags = vec![0; keys.len()];
    matrix.decode(&c, |index, value| tags[index] = tag(keys[index], value));
    Ok(Query { attempt, message, tags })
}

/// The sender's secret.
pub(super) struct Evaluator {
    vole: Chooser<K>,
    /// M, for each value of each byte of its input.
    m: Zeroizing<Vec<[u128; 256]>>,
}

impl Evaluator {
    pub fn new(public: &Public, vole: Chooser<K>, delta: &[bool]) -> Self {
        let mut m = Zeroizing::new(vec![[0; 256]; public.value_bits.div_ceil(8)]);
        for (bit, (images, delta)) in public.images.iter().zip(delta.chunks(K)).enumerate() {
            let image = images.iter().zip(delta).fold(0, |sum, (image, &d)| sum ^ image & mask(d));
            (0..256).filter(|byte| byte >> (bit % 8) & 1 == 1).for_each(|b| m[bit / 8][b] ^= image);
        }
        Self { vole, m }
    }

    /// The tags of the sender's keys, given the receiver's `attempt` and `message`.
    pub fn tags(
        &self,
        public: &Public,
        bucket: u32,
        (attempt, message): (u8, &[u128]),
        keys: &[u128],
    ) -> Vec<u128> {
        let mut correction = ZERO;
        let table = public.squeeze(bucket, |bit, place, slab, w| {
            let span = public.span(bit, place);
            correction[..span.len()].copy_from_slice(&message[span]);
            self.vole.expand(bit, slab, w);
            self.vole.correct(bit, &correction, w);
        });
        let (matrix, values) = public.hash_keys(bucket, attempt, keys);
        let mut tags: Vec<u128> = values
            .iter()
            .map(|value| self.m.iter().zip(bytemuck::bytes_of(value)))
            .map(|bytes| bytes.fold(0, |sum, (table, &byte)| sum ^ table[usize::from(byte)]))
            .collect();
        matrix.decode(&table, |index, value| {
            let value = tags[index] ^ bytemuck::cast::<_, u128>(value);
            tags[index] = tag(keys[index], bytemuck::cast(value));
        });
        tags
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::psi::key_set::MOST_ROWS;
    use crate::random;

    fn random_blocks(count: usize) -> Vec<u128> {
        let mut blocks = vec![0; count];
        random::fill(&mut blocks).unwrap();
        blocks
    }

    fn set_up(columns: usize) -> (Public, Holder<K>, Evaluator) {
        let public = Public::new(random::value().unwrap(), value_bits(1 << 20), columns);
        let pairs = random_blocks(2 * K * public.value_bits);
        let pairs = pairs.as_chunks::<2>().0;
        let delta: Vec<_> = random_blocks(pairs.len()).iter().map(|r| r & 1 == 1).collect();
        let chosen: Vec<_> = pairs.iter().zip(&delta).map(|(p, &d)| p[usize::from(!d)]).collect();
        let (holder, message) = Holder::new(pairs).unwrap();
        let evaluator = Evaluator::new(&public, Chooser::new(&delta, &chosen, &message), &delta);
        (public, holder, evaluator)
    }

    #[test]
    fn widths_meet_the_bound_and_fit_an_entry() {
        for keys in [1, 1 << 20, MOST_ROWS] {
            let chance = |bits: usize| {
                let term =
                    |w: usize| (0..w).map(|i| (bits - i) as f64 / (i + 1) as f64).product::<f64>();
                keys as f64 * (0..22).map(term).sum::<f64>() / 2f64.powi(bits as i32)
            };
            assert!(chance(value_bits(keys)) <= 2f64.powi(-42));
            assert!(chance(value_bits(keys) - 1) > 2f64.powi(-42));
        }
        assert_eq!(value_bits(MOST_ROWS), 161);
    }

    #[test]
    fn the_receiver_can_compute_the_tags_of_its_own_keys_only() {
        let (public, holder, evaluator) = set_up(super::super::okvs::columns(9000));
        let keys = random_blocks(10_000);
        let query = query(&public, &holder, 5, &keys[..9000]).unwrap();
        let tags = evaluator.tags(&public, 5, (query.attempt, &query.message), &keys);
        assert_eq!(tags[..9000], query.tags);
        // A curious receiver decodes its table C at keys that it did not put in.
        let c = public.squeeze(5, |bit, _, slab, v| holder.expand(bit, slab, v, &mut { ZERO }));
        let mut guessed = Vec::new();
        public.hash_keys(5, query.attempt, &keys).0.decode(&c, |index, value| {
            guessed.extend((tag(keys[index], value) == tags[index]).then_some(index));
        });
        guessed.sort_unstable();
        assert_eq!(guessed, Vec::from_iter(0..9000));
    }

    #[test]
    fn a_failed_encoding_is_retried_and_loses_no_key() {
        // A square system is singular more often than not.
        let (public, holder, evaluator) = set_up(256);
        let attempts = (0..32).map(|bucket| {
            let keys = random_blocks(256);
            let Query { attempt, message, tags } = query(&public, &holder, bucket, &keys).unwrap();
            assert_eq!(evaluator.tags(&public, bucket, (attempt, &message), &keys), tags);
            attempt
        });
        assert!(attempts.max() > Some(0));
    }
}
