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

use crate::protocols::okvs::Matrix;
use crate::protocols::squeeze::{GROUP_PLANES, Squeezer, Sums};
use crate::storage::pages::Scratch;
use crate::{Error, Result};
use hushgrid_ot::planes::{self, CHUNK_ROWS, Plane, ZERO};
use hushgrid_ot::small_vole::{Expander, VoleReceiver, VoleSender};
use hushgrid_ot::symmetric::{Cipher, hash, mask};
use zeroize::{Zeroize, Zeroizing};

/// Bits of Δ for each bit of P. One more would save a twelfth of P, for twice the AES.
pub(crate) const K: usize = 6;
/// Differing bits that hide a tag behind at least 128 bits of Δ.
const DISTANCE: u128 = 128u128.div_ceil(K as u128);
/// Words in an entry of P.
const VALUE_WORDS: usize = 3;
const _: () = assert!(GROUP_PLANES.is_multiple_of(K), "a group holds whole symbols");
/// Scratch space that does not grow with the bucket: squeezing, a chunk of P, and alignment.
const FIXED_BYTES: usize =
    size_of::<Sums>() + (128 + GROUP_PLANES + 64 * VALUE_WORDS + 1) * size_of::<Plane>();

/// The width of P at which, but for a chance of 2^-42, all of the sender's keys that the receiver
/// lacks differ in `DISTANCE` bits. It is 161 for 2^32 keys.
pub(crate) fn value_bits(sender_keys: u64) -> usize {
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
pub(crate) struct Public {
    salt: u128,
    value_bits: usize,
    columns: usize,
    /// For each bit of P, the 128-bit image of each of its K planes under the squeezing map.
    images: Vec<[u128; K]>,
    squeezers: Vec<Squeezer>,
}

impl Public {
    pub fn new(salt: u128, value_bits: usize, columns: usize) -> Self {
        let mut images = vec![[0; K]; value_bits];
        Cipher::new(hash(&[b"squeeze", &salt.to_le_bytes()])).stream(0, images.as_flattened_mut());
        let squeezers = images.as_flattened().chunks(GROUP_PLANES).map(Squeezer::new).collect();
        Self { salt, value_bits, columns, images, squeezers }
    }

    /// Blocks in the receiver's message for one bucket.
    pub fn message_blocks(&self) -> usize {
        self.value_bits * self.columns / 128
    }

    /// The most scratch space that [`query`] takes.
    pub fn query_bytes(keys: usize, columns: usize) -> usize {
        FIXED_BYTES + 40 * keys + (24 + 32) * columns
    }

    /// The most that [`Evaluator::tags`] takes.
    pub fn tags_bytes(keys: usize, columns: usize) -> usize {
        FIXED_BYTES + 40 * keys + (16 * keys + columns).max(16 * columns)
    }

    /// What gives a bucket's matrix and h.
    fn cipher(&self, bucket: u32, attempt: u8) -> Cipher {
        Cipher::new(hash(&[b"okvs", &self.salt.to_le_bytes(), &bucket.to_le_bytes(), &[attempt]]))
    }

    /// Builds a bucket's 128-bit table. `vole` is asked for the K planes of each bit of P, chunk by
    /// chunk, and is told the bit and the chunk's place in the bucket.
    fn squeeze<'a>(
        &self,
        bucket: u32,
        scratch: &mut Scratch<'a>,
        expander: impl Fn(u64) -> Expander<K>,
        mut vole: impl FnMut(usize, usize, &mut Expander<K>, &mut [Plane]),
    ) -> &'a mut [[u64; 2]] {
        let (table, sums) = (scratch.take(self.columns), &mut scratch.take::<Sums>(1)[0]);
        let space = scratch.take(128 + GROUP_PLANES);
        let (squeezed, group) = space.split_at_mut(128);
        for (place, entries) in table.chunks_mut(CHUNK_ROWS).enumerate() {
            let mut chunk = expander(u64::from(bucket) << 32 | place as u64);
            squeezed.fill(ZERO);
            let mut bits = 0..self.value_bits;
            for squeezer in &self.squeezers {
                for (symbol, bit) in group.chunks_mut(K).zip(&mut bits) {
                    vole(bit, place, &mut chunk, symbol);
                }
                squeezer.add(group, sums, squeezed);
            }
            planes::to_rows(squeezed, entries);
        }
        space.as_flattened_mut().zeroize();
        sums.zeroize();
        table
    }

    /// Where a chunk's part of one plane lies in the message.
    fn span(&self, bit: usize, place: usize) -> std::ops::Range<usize> {
        let start = bit * self.columns + place * CHUNK_ROWS;
        start / 128..(start + CHUNK_ROWS).min((bit + 1) * self.columns) / 128
    }
}

/// h of each key. Keys are taken several at a time, so that AES has blocks to overlap.
fn hashes(cipher: &Cipher, mut keys: impl Iterator<Item = u128>) -> impl Iterator<Item = [u64; 4]> {
    const BATCH: usize = 32;
    let batches = std::iter::from_fn(move || {
        let mut batch = [[0; 2]; BATCH];
        let filled =
            batch.iter_mut().zip(&mut keys).map(|(h, key)| *h = [key ^ 3, key ^ 4]).count();
        cipher.encrypt(batch[..filled].as_flattened_mut());
        (filled > 0).then(|| batch.into_iter().take(filled))
    });
    batches.flatten().map(bytemuck::cast)
}

fn tag(key: u128, value: [u64; 2]) -> u128 {
    hash(&[bytemuck::bytes_of(&[key, bytemuck::cast(value)])])
}

/// The receiver's half of a bucket: it fills in the `message` and the tag of each key, and gives
/// the number of seeds that failed before one gave a table. Each `bucket` number may be used once.
pub(crate) fn query(
    public: &Public,
    vole: &VoleSender<K>,
    (bucket, keys): (u32, &[u128]),
    (message, tags): (&mut [u128], &mut [u128]),
    mut scratch: Scratch<'_>,
) -> Result<u8> {
    let p = scratch.take::<[u64; VALUE_WORDS]>(public.columns);
    for attempt in 0..=u8::MAX {
        let (cipher, mut scratch) = (public.cipher(bucket, attempt), scratch.rest());
        let matrix = Matrix::new(&cipher, keys, public.columns, &mut scratch);
        let values = hashes(&cipher, matrix.order().map(|index| keys[index]));
        if !matrix.encode(values.map(|[a, b, c, _]| [a, b, c]), p, scratch.rest()) {
            continue;
        }
        let p_planes = scratch.take::<Plane>(public.value_bits);
        let c = public.squeeze(
            bucket,
            &mut scratch,
            |n| vole.expander(n),
            |bit, place, chunk, v| {
                if bit == 0 {
                    let rows = place * CHUNK_ROWS..p.len().min((place + 1) * CHUNK_ROWS);
                    planes::from_rows(&p[rows], p_planes);
                }
                vole.expand(bit, chunk, v, &mut p_planes[bit]);
                let span = public.span(bit, place);
                message[span.clone()].copy_from_slice(&p_planes[bit][..span.len()]);
            },
        );
        matrix.decode(c, |index, value| tags[index] = tag(keys[index], value));
        c.as_flattened_mut().zeroize();
        return Ok(attempt);
    }
    Err(Error::System("no seed could encode the keys; use --protocol dh".into()))
}

/// The sender's secret.
pub(crate) struct Evaluator {
    vole: VoleReceiver<K>,
    /// M, for each value of each byte of its input.
    m: Zeroizing<Vec<[u128; 256]>>,
}

impl Evaluator {
    pub fn new(public: &Public, vole: VoleReceiver<K>, delta: &[bool]) -> Self {
        let mut m = Zeroizing::new(vec![[0; 256]; public.value_bits.div_ceil(8)]);
        for (bit, (images, delta)) in public.images.iter().zip(delta.chunks(K)).enumerate() {
            let image = images.iter().zip(delta).fold(0, |sum, (image, &d)| sum ^ image & mask(d));
            (0..256).filter(|byte| byte >> (bit % 8) & 1 == 1).for_each(|b| m[bit / 8][b] ^= image);
        }
        Self { vole, m }
    }

    /// Fills in the tags of the sender's keys, given the receiver's `attempt` and `message`.
    pub fn tags(
        &self,
        public: &Public,
        (bucket, keys): (u32, &[u128]),
        (attempt, message): (u8, &[u128]),
        tags: &mut [u128],
        mut scratch: Scratch<'_>,
    ) {
        let (cipher, mut correction) = (public.cipher(bucket, attempt), ZERO);
        let matrix = Matrix::new(&cipher, keys, public.columns, &mut scratch);
        let table = public.squeeze(
            bucket,
            &mut scratch,
            |n| self.vole.expander(n),
            |bit, place, chunk, w| {
                let span = public.span(bit, place);
                correction[..span.len()].copy_from_slice(&message[span]);
                self.vole.expand(bit, chunk, w);
                self.vole.correct(bit, &correction, w);
            },
        );
        for (tag, value) in tags.iter_mut().zip(hashes(&cipher, keys.iter().copied())) {
            let bytes = self.m.iter().zip(bytemuck::bytes_of(&value));
            *tag = bytes.fold(0, |sum, (table, &byte)| sum ^ table[usize::from(byte)]);
        }
        matrix.decode(table, |index, value| {
            let value = tags[index] ^ bytemuck::cast::<_, u128>(value);
            tags[index] = tag(keys[index], bytemuck::cast(value));
        });
        table.as_flattened_mut().zeroize();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::key_set::MOST_ROWS;
    use crate::storage::pages::Pages;
    use hushgrid_channel::random;

    fn random_blocks(count: usize) -> Vec<u128> {
        let mut blocks = vec![0; count];
        random::fill(&mut blocks).unwrap();
        blocks
    }

    fn set_up(columns: usize) -> (Public, VoleSender<K>, Evaluator) {
        let public = Public::new(random::value().unwrap(), value_bits(1 << 20), columns);
        let pairs = random_blocks(2 * K * public.value_bits);
        let pairs = pairs.as_chunks::<2>().0;
        let delta: Vec<_> = random_blocks(pairs.len()).iter().map(|r| r & 1 == 1).collect();
        let chosen: Vec<_> = pairs.iter().zip(&delta).map(|(p, &d)| p[usize::from(!d)]).collect();
        let (vole, message) = VoleSender::new(pairs).unwrap();
        let evaluator =
            Evaluator::new(&public, VoleReceiver::new(&delta, &chosen, &message), &delta);
        (public, vole, evaluator)
    }

    /// The attempt, the receiver's tags and the sender's, each made in just the space it claims.
    fn play(
        (public, vole, evaluator): &(Public, VoleSender<K>, Evaluator),
        bucket: u32,
        keys: [&[u128]; 2],
    ) -> (u8, [Vec<u128>; 2]) {
        let mut message = vec![0; public.message_blocks()];
        let [mut ours, mut theirs] = keys.map(|keys| vec![0; keys.len()]);
        let space = &mut Pages::default().take(Public::query_bytes(ours.len(), public.columns));
        let results = (&mut message[..], &mut ours[..]);
        let attempt = query(public, vole, (bucket, keys[0]), results, Scratch::new(space)).unwrap();
        let space = &mut Pages::default().take(Public::tags_bytes(theirs.len(), public.columns));
        let asked = (attempt, &message[..]);
        evaluator.tags(public, (bucket, keys[1]), asked, &mut theirs, Scratch::new(space));
        (attempt, [ours, theirs])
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
        let sides = set_up(crate::protocols::okvs::columns(9000));
        let keys = random_blocks(10_000);
        let (attempt, [ours, tags]) = play(&sides, 5, [&keys[..9000], &keys]);
        assert_eq!(tags[..9000], ours);
        // A curious receiver decodes its table C at keys that it did not put in.
        let ((public, vole, _), mut space) = (sides, Pages::default().take(1 << 20));
        let scratch = &mut Scratch::new(&mut space);
        let expand = |bit, _, chunk: &mut _, v: &mut _| vole.expand(bit, chunk, v, &mut { ZERO });
        let (c, mut guessed) =
            (public.squeeze(5, scratch, |n| vole.expander(n), expand), Vec::new());
        let matrix = Matrix::new(&public.cipher(5, attempt), &keys, public.columns, scratch);
        matrix.decode(c, |index, value| {
            guessed.extend((tag(keys[index], value) == tags[index]).then_some(index));
        });
        guessed.sort_unstable();
        assert_eq!(guessed, Vec::from_iter(0..9000));
    }

    #[test]
    fn a_failed_encoding_is_retried_and_loses_no_key() {
        // A square system is singular more often than not.
        let sides = set_up(256);
        let attempts = (0..32).map(|bucket| {
            let keys = random_blocks(256);
            let (attempt, [ours, theirs]) = play(&sides, bucket, [&keys, &keys]);
            assert_eq!(ours, theirs);
            attempt
        });
        assert!(attempts.max() > Some(0));
    }
}
