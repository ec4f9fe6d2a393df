//! Computing on long columns of shares, against a peer that follows the protocol.
//!
//! A bit is shared by XOR, 64 to a word, and a number as two [`Word`]s that add up to it. Both sides
//! make the same calls in the same order. The size of every message follows from the sizes of the
//! arguments, and never from what they hold.

mod bits;
mod grouping;
mod network;
mod noise;
mod products;
mod supply;
#[cfg(test)]
pub(crate) mod tests;
mod word;

pub(crate) use bits::bit;
pub(crate) use grouping::Grouping;
pub(crate) use network::Network;
pub(crate) use supply::Appetite;
pub(crate) use word::{Word, pack, unpack};

use crate::Result;
use bytemuck::Pod;
use hushgrid_algebra::Engine;
use hushgrid_channel::threads::{FirstFailure, both};
use hushgrid_channel::{Channel, Stream, random};
use hushgrid_ot::Source;
use hushgrid_ot::symmetric::Cipher;
use supply::Supply;

/// Any socket holds this much, so both sides can send it before they receive.
const DIRECT_BYTES: usize = 16 << 10;

/// One side of a computation on shares.
pub(crate) struct Computer<'a> {
    pub engine: &'a Engine,
    pub channel: &'a Channel,
    /// One side leads: it adds the public constants, and it programs the networks.
    pub leads: bool,
    sending: Supply<'a>,
    receiving: Supply<'a>,
}

impl<'a> Computer<'a> {
    /// `salt` is public, and new for each run.
    pub fn start(
        engine: &'a Engine,
        channel: &'a Channel,
        ots: &dyn Source,
        (leads, salt): (bool, u128),
        appetite: Appetite,
    ) -> Result<Self> {
        let processors = supply::processors(engine, appetite)?;
        let supply = |is_sender: bool| {
            let stream = channel.stream(1 + usize::from(is_sender == leads));
            Supply::new(stream, ots, is_sender, salt, &processors, appetite)
        };
        let (sending, receiving) =
            FirstFailure::new(channel).at_once(|| supply(true), || supply(false))?;
        Ok(Self { engine, channel, leads, sending, receiving })
    }

    /// Where its triples are made: `cpu` or `cuda:N`.
    pub fn device(&self) -> String {
        self.sending.device()
    }

    /// For messages that need no OT.
    pub fn stream(&self) -> Stream<'a> {
        self.channel.stream(0)
    }

    /// Sends values, and gives as many of the peer's.
    pub fn swap<T: Pod + Send + Sync>(&self, ours: &[T]) -> Result<Vec<T>> {
        let stream = self.stream();
        if size_of_val(ours) <= DIRECT_BYTES {
            return stream.send(ours).and_then(|()| stream.receive(ours.len()));
        }
        Ok(both(|| stream.receive(ours.len()), || stream.send(ours))?.0)
    }

    /// Opens rows of shares to the sides that learn them: this one, and the peer.
    pub fn reveal<W: Word>(
        &self,
        widths: &[usize],
        shares: &[W],
        [learns, peer_learns]: [bool; 2],
    ) -> Result<Option<Vec<W>>> {
        let (stream, row_bytes) = (self.stream(), widths.iter().sum::<usize>());
        let mut ours = vec![0; shares.len() / widths.len() * row_bytes];
        let rows = || shares.chunks(widths.len());
        rows().zip(ours.chunks_mut(row_bytes)).for_each(|(row, out)| pack(widths, row, out));
        let theirs = match (learns, peer_learns) {
            (true, true) => self.swap(&ours)?,
            (true, false) => stream.receive(ours.len())?,
            (false, _) => return stream.send(&ours).map(|()| None),
        };
        let mut opened = Vec::with_capacity(shares.len());
        for (row, theirs) in rows().zip(theirs.chunks(row_bytes)) {
            let cells = row.iter().zip(unpack(widths, theirs)).zip(widths);
            opened.extend(cells.map(|((own, other), &width)| own.plus(other).cut(width)));
        }
        Ok(Some(opened))
    }
}

/// Secret random blocks, more quickly than the system gives them.
pub(crate) fn random_blocks(count: usize) -> Result<Vec<u128>> {
    let mut blocks = vec![0; count];
    Cipher::new(random::value()?).stream(0, &mut blocks);
    Ok(blocks)
}

/// The numbers below `count`, in a secret order (Fisher and Yates).
pub(crate) fn shuffled(count: usize) -> Result<Vec<u32>> {
    const STEP: usize = 1 << 12;
    let mut order = Vec::from_iter(0..count as u32);
    for first in (0..count).step_by(STEP) {
        for (last, random) in (first..count).zip(random_blocks(STEP)?) {
            order.swap(last, (((random >> 32) * (last as u128 + 1)) >> 96) as usize);
        }
    }
    Ok(order)
}
