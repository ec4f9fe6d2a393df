//! The small-field VOLE of SoftSpokenOT (Roy, 2022, sections 3.1 and 6).
//!
//! 1. For each *symbol*, K random OTs puncture a GGM tree: the sender knows its 2^K seeds, and the
//!    receiver all but the one at its secret K-bit index Δ.
//! 2. With r(x) the stream of seed x under the run's salt, the sender has u = Σ r(x) and, for each bit b,
//!    v(b) = Σ x(b)·r(x).
//! 3. The receiver has w(b) = Σ (x ⊕ Δ)(b)·r(x) = v(b) + Δ(b)·u, in which the missing seed never
//!    counts.
//! 4. Sending u + p, for any plane p, turns that into v(b) + Δ(b)·p.
//!
//! One bit on the wire buys K correlated bits, for 2^K bits of AES.

use crate::planes::{Plane, ZERO, add, words, words_mut};
use crate::symmetric::{Cipher, mask};
use crate::{Result, base};
use hushgrid_channel::Stream;
use hushgrid_channel::random;
use zeroize::Zeroizing;

/// The side that knows every seed.
pub struct VoleSender<const K: usize> {
    /// One list a symbol: an allocator that frees one of several megabytes starts to hoard memory.
    seeds: Vec<Vec<Cipher>>,
    salt: u128,
}

/// The side that knows Δ.
pub struct VoleReceiver<const K: usize> {
    /// Seed x is at x ⊕ Δ, so that no address depends on Δ. Place 0 holds nothing of use.
    seeds: Vec<Vec<Cipher>>,
    delta: Zeroizing<Vec<bool>>,
    salt: u128,
}

impl<const K: usize> VoleSender<K> {
    /// Step 1, for so many `symbols`.
    pub fn set_up(stream: Stream<'_>, symbols: usize) -> Result<Self> {
        let (vole, message) = Self::new(&base::pairs(stream, symbols * K)?)?;
        stream.send(&message).map(|()| vole)
    }

    /// Grows a GGM tree from each K random OTs. Also gives the message for `VoleReceiver::new`: for
    /// each level, the sums of its left and of its right nodes, each under one of the OT's keys;
    /// and then the salt.
    pub fn new(keys: &[[u128; 2]]) -> Result<(Self, Vec<[u128; 2]>)> {
        Self::showing_leaves(keys, |_| {})
    }

    /// The same, and shows `visit` each tree's seeds.
    pub(crate) fn showing_leaves(
        keys: &[[u128; 2]],
        mut visit: impl FnMut(&[u128]),
    ) -> Result<(Self, Vec<[u128; 2]>)> {
        let (mut seeds, mut message) = (Vec::new(), Vec::new());
        for keys in keys.chunks_exact(K) {
            let mut level = Zeroizing::new(vec![random::value()?]);
            for &(mut sums) in keys {
                level = children(&level);
                let half = level.len() / 2;
                level.iter().enumerate().for_each(|(x, node)| sums[x / half] ^= node);
                message.push(sums);
            }
            visit(&level);
            seeds.push(level.iter().map(|&seed| Cipher::new(seed)).collect());
        }
        let salt = random::value()?;
        message.push([salt, 0]);
        Ok((Self { seeds, salt }, message))
    }

    /// Working space for a chunk, whose number is good only once.
    pub fn expander(&self, chunk: u64) -> Expander<K> {
        Expander::new(self.salt, chunk)
    }

    /// Sets `v` for one symbol and chunk, and adds u to `plane`.
    pub fn expand(
        &self,
        symbol: usize,
        chunk: &mut Expander<K>,
        v: &mut [Plane],
        plane: &mut Plane,
    ) {
        add(plane, chunk.sum(&self.seeds[symbol], v));
    }
}

impl<const K: usize> VoleReceiver<K> {
    /// Step 1, with K bits of `delta` for each symbol.
    pub fn set_up(stream: Stream<'_>, delta: &[bool]) -> Result<Self> {
        let opposite = Zeroizing::new(Vec::from_iter(delta.iter().map(|bit| !bit)));
        let keys = base::keys(stream, &opposite)?;
        Ok(Self::new(delta, &keys, &stream.receive(delta.len() + 1)?))
    }

    /// In each OT the receiver must have picked the opposite of its bit of `delta`.
    pub fn new(delta: &[bool], keys: &[u128], message: &[[u128; 2]]) -> Self {
        Self::showing_leaves(delta, keys, message, |_| {})
    }

    /// The same, and shows `visit` each tree's seeds, where seed x is at x ⊕ Δ.
    pub(crate) fn showing_leaves(
        delta: &[bool],
        keys: &[u128],
        message: &[[u128; 2]],
        mut visit: impl FnMut(&[u128]),
    ) -> Self {
        let mut seeds = Vec::new();
        for first in (0..delta.len()).step_by(K) {
            let mut level = Zeroizing::new(vec![0]);
            for ot in first..first + K {
                let bit = mask(delta[ot]);
                level = children(&level);
                let half = level.len() / 2;
                let (on_path, off_path) = level.split_at_mut(half);
                for (left, right) in on_path.iter_mut().zip(&mut *off_path) {
                    let swap = (*left ^ *right) & bit;
                    (*left, *right) = (*left ^ swap, *right ^ swap);
                }
                let sum = keys[ot] ^ (message[ot][0] & bit | message[ot][1] & !bit);
                off_path[0] = off_path[1..].iter().fold(sum, |sum, node| sum ^ node);
            }
            visit(&level);
            seeds.push(level.iter().map(|&seed| Cipher::new(seed)).collect());
        }
        Self { seeds, delta: Zeroizing::new(delta.to_vec()), salt: message[delta.len()][0] }
    }

    /// As [`VoleSender::expander`].
    pub fn expander(&self, chunk: u64) -> Expander<K> {
        Expander::new(self.salt, chunk)
    }

    /// Sets `w` for one symbol and chunk, as it is before any correction.
    pub fn expand(&self, symbol: usize, chunk: &mut Expander<K>, w: &mut [Plane]) {
        chunk.sum(&self.seeds[symbol], w);
    }

    /// Applies the sender's u + p to `w`.
    pub fn correct(&self, symbol: usize, correction: &Plane, w: &mut [Plane]) {
        for (plane, &bit) in w.iter_mut().zip(&self.delta[symbol * K..][..K]) {
            let bit = mask(bit) as u64;
            words_mut(plane).iter_mut().zip(words(correction)).for_each(|(w, c)| *w ^= c & bit);
        }
    }
}

/// The next level of a tree: every left child, then every right one.
fn children(level: &[u128]) -> Zeroizing<Vec<u128>> {
    let mut next = Zeroizing::new(vec![0; 2 * level.len()]);
    for (x, &node) in level.iter().enumerate() {
        let mut pair = [0; 2];
        Cipher::new(node).stream(0, &mut pair);
        (next[x], next[x + level.len()]) = (pair[0], pair[1]);
    }
    next
}

/// Working space for one chunk of the seeds' streams.
pub struct Expander<const K: usize> {
    counters: Plane,
    /// The sums of finished subtrees, by height, and the leaf in hand.
    sums: Zeroizing<Vec<Plane>>,
}

impl<const K: usize> Expander<K> {
    /// Without the salt, one table of AES on the first counter would serve against every run.
    fn new(salt: u128, number: u64) -> Self {
        let counters =
            std::array::from_fn(|block| salt ^ (u128::from(number) << 64 | block as u128));
        Self { counters, sums: Zeroizing::new(vec![ZERO; K + 1]) }
    }

    /// Adding subtrees as they finish takes two XORs a seed, where the definition takes K / 2 + 1.
    fn sum(&mut self, seeds: &[Cipher], by_bit: &mut [Plane]) -> &Plane {
        by_bit[..K].fill(ZERO);
        for (x, seed) in seeds.iter().enumerate() {
            let height = x.trailing_ones() as usize;
            let (lower, upper) = self.sums.split_at_mut(height);
            let subtree = &mut upper[0];
            seed.encrypt_into(&self.counters, subtree);
            for (left, bit) in lower.iter().zip(&mut *by_bit) {
                let (right, left, bit) = (words_mut(subtree), words(left), words_mut(bit));
                for i in 0..right.len() {
                    bit[i] ^= right[i];
                    right[i] ^= left[i];
                }
            }
        }
        &self.sums[K]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_has_a_salt_of_its_own() {
        let [a, b] =
            [(); 2].map(|()| VoleSender::<1>::new(&[[1, 2]]).unwrap().0.expander(0).counters);
        assert!(a.iter().all(|counter| !b.contains(counter)));
    }

    #[test]
    fn the_correlation_holds_for_every_delta() {
        let mut keys = [[0; 2]; 3];
        random::fill(&mut keys).unwrap();
        let (sender, message) = VoleSender::<3>::new(&keys).unwrap();
        let input: Plane = random::value().unwrap();
        let (mut v, mut correction) = ([ZERO; 3], input);
        sender.expand(0, &mut sender.expander(7), &mut v, &mut correction);
        assert_ne!(correction, input);
        for index in 0..8 {
            let delta = [0, 1, 2].map(|bit| index >> bit & 1 == 1);
            let chosen = [0, 1, 2].map(|ot| keys[ot][usize::from(!delta[ot])]);
            let receiver = VoleReceiver::<3>::new(&delta, &chosen, &message);
            let mut w = [ZERO; 3];
            receiver.expand(0, &mut receiver.expander(7), &mut w);
            receiver.correct(0, &correction, &mut w);
            for bit in 0..3 {
                add(&mut w[bit], &v[bit]);
                assert_eq!(w[bit], if delta[bit] { input } else { ZERO });
            }
        }
    }
}
