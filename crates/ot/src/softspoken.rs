//! "SoftSpokenOT: Quieter OT Extension from Small-Field Silent VOLE in the Minicrypt Model" (Roy,
//! 2022), with the repetition code and k = 4.
//!
//! 1. 128 base OTs set up 32 small-field VOLEs, in which the OTs' sender holds Δ.
//! 2. For each VOLE and each OT, the receiver sends u ⊕ its choice.
//! 3. Each side transposes its 128 bit planes into labels.
//!
//! An OT costs the receiver 4 bytes, and each side 4 blocks of AES.

use crate::planes::{self, CHUNK_ROWS, PLANE_BLOCKS, Plane, ZERO};
use crate::small_vole::{VoleReceiver, VoleSender};
use crate::{Blocks, Receiver, Result, Sender, Source};
use hushgrid_channel::Stream;
use rayon::prelude::*;
use zeroize::Zeroizing;

pub(crate) const K: usize = 4;
pub(crate) const SYMBOLS: usize = 128 / K;
/// OTs in one message, so that the two sides' work overlaps in bounded buffers.
const BATCH: usize = 32 * CHUNK_ROWS;

/// OTs with little set-up, for 4 bytes each.
pub struct SoftSpoken;

pub(crate) struct SoftSpokenSender {
    pub vole: VoleReceiver<K>,
    pub delta: Zeroizing<u128>,
    pub chunks_used: u64,
}

pub(crate) struct SoftSpokenReceiver {
    pub vole: VoleSender<K>,
    pub chunks_used: u64,
}

impl Source for SoftSpoken {
    fn sender(&self, stream: Stream<'_>, delta: u128) -> Result<Box<dyn Sender>> {
        let vole = VoleReceiver::set_up(stream, &bits_of(delta))?;
        Ok(Box::new(SoftSpokenSender { vole, delta: Zeroizing::new(delta), chunks_used: 0 }))
    }

    fn receiver(&self, stream: Stream<'_>) -> Result<Box<dyn Receiver>> {
        let vole = VoleSender::set_up(stream, SYMBOLS)?;
        Ok(Box::new(SoftSpokenReceiver { vole, chunks_used: 0 }))
    }
}

impl Sender for SoftSpokenSender {
    fn delta(&self) -> u128 {
        *self.delta
    }

    fn correlated(&mut self, stream: Stream<'_>, count: usize) -> Result<Blocks> {
        self.extend(stream, count, |_| {})
    }
}

impl SoftSpokenSender {
    /// `observe` sees each of the receiver's messages.
    pub fn extend(
        &mut self,
        stream: Stream<'_>,
        count: usize,
        mut observe: impl FnMut(&[u128]),
    ) -> Result<Blocks> {
        let mut labels = Zeroizing::new(vec![0; count]);
        for labels in labels.chunks_mut(BATCH) {
            let message = stream.receive::<u128>(message_blocks(labels.len()))?;
            observe(&message);
            let first = take_chunks(&mut self.chunks_used, labels.len());
            let chunks = labels.par_chunks_mut(CHUNK_ROWS).zip(message.par_chunks(CHUNK_MESSAGE));
            chunks.enumerate().for_each(|(index, (labels, message))| {
                let mut chunk = self.vole.expander(first + index as u64);
                let (mut w, mut correction) = (Zeroizing::new(vec![ZERO; 128]), ZERO);
                for (symbol, sent) in message.chunks(message.len() / SYMBOLS).enumerate() {
                    correction[..sent.len()].copy_from_slice(sent);
                    self.vole.expand(symbol, &mut chunk, &mut w[symbol * K..]);
                    self.vole.correct(symbol, &correction, &mut w[symbol * K..]);
                }
                planes::to_rows::<2>(&w, bytemuck::cast_slice_mut(labels));
            });
        }
        Ok(labels)
    }
}

impl Receiver for SoftSpokenReceiver {
    fn correlated(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Blocks> {
        self.extend(stream, choices, |_| {})
    }
}

impl SoftSpokenReceiver {
    /// `observe` sees each message before it is sent.
    pub fn extend(
        &mut self,
        stream: Stream<'_>,
        choices: &[bool],
        mut observe: impl FnMut(&mut [u128]),
    ) -> Result<Blocks> {
        let mut labels = Zeroizing::new(vec![0; choices.len()]);
        for (labels, choices) in labels.chunks_mut(BATCH).zip(choices.chunks(BATCH)) {
            let mut message = vec![0; message_blocks(labels.len())];
            let first = take_chunks(&mut self.chunks_used, labels.len());
            let chunks =
                labels.par_chunks_mut(CHUNK_ROWS).zip(message.par_chunks_mut(CHUNK_MESSAGE));
            chunks.enumerate().for_each(|(index, (labels, message))| {
                let mut chunk = self.vole.expander(first + index as u64);
                let chosen = pack(&choices[index * CHUNK_ROWS..][..labels.len()]);
                let mut v = Zeroizing::new(vec![ZERO; 128]);
                let blocks = message.len() / SYMBOLS;
                for (symbol, sent) in message.chunks_mut(blocks).enumerate() {
                    let mut correction = chosen;
                    self.vole.expand(symbol, &mut chunk, &mut v[symbol * K..], &mut correction);
                    sent.copy_from_slice(&correction[..blocks]);
                }
                planes::to_rows::<2>(&v, bytemuck::cast_slice_mut(labels));
            });
            observe(&mut message);
            stream.send(&message)?;
        }
        Ok(labels)
    }
}

const CHUNK_MESSAGE: usize = SYMBOLS * PLANE_BLOCKS;

fn message_blocks(count: usize) -> usize {
    SYMBOLS * count.div_ceil(128)
}

/// Gives the number of the first of enough unused chunks for `count` OTs.
fn take_chunks(used: &mut u64, count: usize) -> u64 {
    std::mem::replace(used, *used + count.div_ceil(CHUNK_ROWS) as u64)
}

pub(crate) fn bits_of(delta: u128) -> Zeroizing<Vec<bool>> {
    Zeroizing::new((0..128).map(|bit| delta >> bit & 1 == 1).collect())
}

pub(crate) fn pack(bits: &[bool]) -> Plane {
    let mut plane = ZERO;
    bits.iter()
        .enumerate()
        .for_each(|(row, &bit)| plane[row / 128] |= u128::from(bit) << (row % 128));
    plane
}
