//! Ideal OT: a trusted dealer in this process, so that a protocol can be tested apart from its OTs.

use crate::symmetric::{Cipher, mask};
use crate::{Blocks, Receiver, Result, Sender, Source};
use hushgrid_channel::{Error, STREAMS, Stream, random};
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// Both sides must be given the same one. It sends nothing over the channel.
#[derive(Default)]
pub struct Ideal {
    /// For each stream, the deals whose receiver has not come yet.
    waiting: Mutex<[VecDeque<Deal>; STREAMS]>,
    dealt: Condvar,
}

#[derive(Clone)]
struct Deal {
    delta: u128,
    seed: u128,
    used: u128,
}

impl Source for Ideal {
    fn sender(&self, stream: Stream<'_>, delta: u128) -> Result<Box<dyn Sender>> {
        let deal = Deal { delta, seed: random::value()?, used: 0 };
        self.waiting.lock()[stream.index()].push_back(deal.clone());
        self.dealt.notify_all();
        Ok(Box::new(deal))
    }

    fn receiver(&self, stream: Stream<'_>) -> Result<Box<dyn Receiver>> {
        let mut waiting = self.waiting.lock();
        self.dealt.wait_while_for(&mut waiting, |all| all[stream.index()].is_empty(), PATIENCE);
        let deal = waiting[stream.index()].pop_front();
        Ok(Box::new(deal.ok_or_else(|| Error::Peer("no sender came to the dealer".into()))?))
    }
}

impl Sender for Deal {
    fn delta(&self) -> u128 {
        self.delta
    }

    fn correlated(&mut self, _: Stream<'_>, count: usize) -> Result<Blocks> {
        let mut labels = Blocks::new(vec![0; count]);
        Cipher::new(self.seed).stream(self.used, &mut labels);
        self.used += count as u128;
        Ok(labels)
    }
}

impl Receiver for Deal {
    fn correlated(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Blocks> {
        let mut labels = Sender::correlated(self, stream, choices.len())?;
        labels.iter_mut().zip(choices).for_each(|(label, &bit)| *label ^= self.delta & mask(bit));
        Ok(labels)
    }
}
