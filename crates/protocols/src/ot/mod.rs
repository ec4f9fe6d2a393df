//! Oblivious transfer: 128 base OTs, extended without limit by SoftSpokenOT (Roy, 2022).
//!
//! A pair of [`Sender`] and [`Receiver`] serves one direction; for both, make two pairs. Their
//! calls must come in the same order and with the same counts. Each OT costs the receiver 4 bytes
//! and the sender none. Both are secure against a peer that follows the protocol.

mod base;
pub(crate) mod planes;
pub(crate) mod small_vole;

use crate::Result;
use crate::channel::Stream;
use crate::symmetric::hash;
use planes::{PLANE_BLOCKS, Plane, SLAB_ROWS, ZERO};
use rayon::prelude::*;
use small_vole::{Chooser, Holder, Slab};
use zeroize::Zeroizing;

/// SoftSpokenOT's k: a quarter of IKNP's bytes, for 4 AES blocks an OT.
const K: usize = 4;
const SYMBOLS: usize = 128 / K;
/// OTs in one message, so that the two sides' work overlaps in bounded buffers.
const BATCH: usize = 32 * SLAB_ROWS;

/// The side that holds Δ, and both labels of each OT.
pub struct Sender {
    vole: Chooser<K>,
    delta: Zeroizing<u128>,
    slabs_used: u64,
}

/// The side that chooses one label of each OT.
pub struct Receiver {
    vole: Holder<K>,
    slabs_used: u64,
}

impl Sender {
    /// Runs the base OTs. `delta` must be secret and random, though a garbler may fix its low bit.
    pub fn new(stream: Stream<'_>, delta: u128) -> Result<Self> {
        let bits =
            |value: u128| Zeroizing::new(Vec::from_iter((0..128).map(|bit| value >> bit & 1 == 1)));
        let keys = base::receive(stream, &bits(!delta))?;
        let vole = Chooser::new(&bits(delta), &keys, &stream.receive(128)?);
        Ok(Self { vole, delta: Zeroizing::new(delta), slabs_used: 0 })
    }

    /// Correlated OT: gives `count` random labels q. The receiver gets q, or q ⊕ Δ where it chose
    /// `true`.
    pub fn correlated(&mut self, stream: Stream<'_>, count: usize) -> Result<Zeroizing<Vec<u128>>> {
        let mut labels = Zeroizing::new(vec![0; count]);
        for labels in labels.chunks_mut(BATCH) {
            let message = stream.receive::<u128>(message_blocks(labels.len()))?;
            let first = take_slabs(&mut self.slabs_used, labels.len());
            let slabs = labels.par_chunks_mut(SLAB_ROWS).zip(message.par_chunks(SLAB_MESSAGE));
            slabs.enumerate().for_each(|(index, (labels, message))| {
                let mut slab = Slab::new(first + index as u64);
                let (mut w, mut correction) = (Zeroizing::new(vec![ZERO; 128]), ZERO);
                for (symbol, sent) in message.chunks(message.len() / SYMBOLS).enumerate() {
                    correction[..sent.len()].copy_from_slice(sent);
                    self.vole.expand(symbol, &mut slab, &mut w[symbol * K..]);
                    self.vole.correct(symbol, &correction, &mut w[symbol * K..]);
                }
                planes::to_rows::<2>(&w, bytemuck::cast_slice_mut(labels));
            });
        }
        Ok(labels)
    }

    /// Random OT: gives `count` pairs of unrelated keys, of which the receiver gets one each.
    pub fn random(
        &mut self,
        stream: Stream<'_>,
        count: usize,
    ) -> Result<Zeroizing<Vec<[u128; 2]>>> {
        let first = self.slabs_used;
        let labels = self.correlated(stream, count)?;
        let pair = |(i, &q): (usize, &u128)| [q, q ^ *self.delta].map(|q| decorrelate(first, i, q));
        Ok(Zeroizing::new(labels.par_iter().enumerate().map(pair).collect()))
    }
}

impl Receiver {
    /// Runs the base OTs.
    pub fn new(stream: Stream<'_>) -> Result<Self> {
        let (vole, message) = Holder::new(&base::send(stream, 128)?)?;
        stream.send(&message)?;
        Ok(Self { vole, slabs_used: 0 })
    }

    /// The other half of [`Sender::correlated`].
    pub fn correlated(
        &mut self,
        stream: Stream<'_>,
        choices: &[bool],
    ) -> Result<Zeroizing<Vec<u128>>> {
        let mut labels = Zeroizing::new(vec![0; choices.len()]);
        for (labels, choices) in labels.chunks_mut(BATCH).zip(choices.chunks(BATCH)) {
            let mut message = vec![0; message_blocks(labels.len())];
            let first = take_slabs(&mut self.slabs_used, labels.len());
            let slabs = labels.par_chunks_mut(SLAB_ROWS).zip(message.par_chunks_mut(SLAB_MESSAGE));
            slabs.enumerate().for_each(|(index, (labels, message))| {
                let mut slab = Slab::new(first + index as u64);
                let chosen = pack(&choices[index * SLAB_ROWS..][..labels.len()]);
                let mut v = Zeroizing::new(vec![ZERO; 128]);
                let blocks = message.len() / SYMBOLS;
                for (symbol, sent) in message.chunks_mut(blocks).enumerate() {
                    let mut correction = chosen;
                    self.vole.expand(symbol, &mut slab, &mut v[symbol * K..], &mut correction);
                    sent.copy_from_slice(&correction[..blocks]);
                }
                planes::to_rows::<2>(&v, bytemuck::cast_slice_mut(labels));
            });
            stream.send(&message)?;
        }
        Ok(labels)
    }

    /// The other half of [`Sender::random`].
    pub fn random(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Zeroizing<Vec<u128>>> {
        let first = self.slabs_used;
        let mut labels = self.correlated(stream, choices)?;
        labels.par_iter_mut().enumerate().for_each(|(i, t)| *t = decorrelate(first, i, *t));
        Ok(labels)
    }
}

const SLAB_MESSAGE: usize = SYMBOLS * PLANE_BLOCKS;

fn message_blocks(count: usize) -> usize {
    SYMBOLS * count.div_ceil(128)
}

/// Gives the number of the first of enough unused slabs for `count` OTs.
fn take_slabs(used: &mut u64, count: usize) -> u64 {
    std::mem::replace(used, *used + count.div_ceil(SLAB_ROWS) as u64)
}

fn pack(bits: &[bool]) -> Plane {
    let mut plane = ZERO;
    bits.iter()
        .enumerate()
        .for_each(|(row, &bit)| plane[row / 128] |= u128::from(bit) << (row % 128));
    plane
}

fn decorrelate(first_slab: u64, index: usize, label: u128) -> u128 {
    let ordinal = first_slab * SLAB_ROWS as u64 + index as u64;
    hash(&[b"hushgrid random ot", &ordinal.to_le_bytes(), &label.to_le_bytes()])
}
