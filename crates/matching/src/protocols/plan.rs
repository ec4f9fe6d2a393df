//! What the sides tell each other about themselves, and what both conclude from it.

use crate::Result;
use crate::options::{Answer, Options, Protocol, Reveal, Security, Stage};
use crate::protocols::by_ot::is_lopsided;
use crate::storage::key_set::{KeySet, MOST_ROWS};
use crate::storage::memory::Memory;
use hushgrid_algebra::Engine;
use hushgrid_channel::random;
use hushgrid_channel::{Channel, Side};
use hushgrid_ot::symmetric::hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One side's size and means.
#[derive(Clone, Copy)]
pub(crate) struct Offer {
    pub keys: u64,
    pub threads: u64,
    pub working_bytes: u64,
    pub has_gpu: bool,
}

/// The same on both sides, but for `receives`.
pub(crate) struct Plan {
    /// The receiver is the side that compares tags, and so learns the answer first.
    pub receives: bool,
    pub receiver: Offer,
    pub sender: Offer,
    /// Whether the receiver passes the answer on.
    pub sender_learns: bool,
    /// Whether either side's keys must be spread over the buckets anew.
    pub is_lopsided: bool,
    /// Whether either side has asked for [`Security::Malicious`].
    pub must_be_malicious: bool,
    /// Fresh from both sides.
    pub salt: u128,
}

impl Plan {
    pub fn agree(
        channel: &Channel,
        keys: &KeySet,
        memory: &Memory,
        has_gpu: bool,
        options: &Options,
    ) -> Result<Self> {
        let [a, b] = random::value()?;
        let (reveal, insists) = (options.reveal, options.security == Some(Security::Malicious));
        let flags =
            u64::from(has_gpu) | u64::from(is_lopsided(keys)) << 1 | u64::from(insists) << 2;
        let ours = [keys.len(), memory.threads as u64, memory.working(), flags, a, b];
        let theirs = channel.stream(0).exchange(ours)?;
        if theirs[0] > MOST_ROWS || theirs[1] == 0 || theirs[3] > 7 {
            return Err(hushgrid_channel::violation("it described itself with impossible numbers"));
        }
        let listens = channel.side() == Side::Listener;
        let [listener, connector] = if listens { [ours, theirs] } else { [theirs, ours] };
        // Each of the receiver's keys costs more bytes than each of the sender's.
        let listener_receives = match reveal {
            Reveal::Both => listener[0] <= connector[0],
            one => one.includes(Side::Listener),
        };
        let sides = if listener_receives { [listener, connector] } else { [connector, listener] };
        let [receiver, sender] = sides.map(|[keys, threads, working_bytes, flags, ..]| Offer {
            keys,
            threads: threads.min(1 << 16),
            working_bytes,
            has_gpu: flags & 1 == 1,
        });
        Ok(Self {
            receives: listens == listener_receives,
            receiver,
            sender,
            sender_learns: reveal == Reveal::Both,
            is_lopsided: (ours[3] | theirs[3]) & 2 != 0,
            must_be_malicious: (ours[3] | theirs[3]) & 4 != 0,
            salt: hash(&[bytemuck::bytes_of(&sides)]),
        })
    }

    pub fn own(&self) -> Offer {
        if self.receives { self.receiver } else { self.sender }
    }

    pub fn peer(&self) -> Offer {
        if self.receives { self.sender } else { self.receiver }
    }

    /// Working space that both sides have.
    pub fn working_bytes(&self) -> u64 {
        self.receiver.working_bytes.min(self.sender.working_bytes)
    }

    /// Never `Auto`.
    pub fn protocol(&self, options: &Options) -> Protocol {
        match options.protocol {
            // The `ot` protocol shows the receiver which of its keys match.
            _ if options.answer == Answer::Count => Protocol::Dh,
            // The peer's numbers must not be able to choose the weaker protocol.
            Protocol::Auto if options.agreed_security() == Security::Malicious => Protocol::Ot,
            Protocol::Auto if self.dh_nanoseconds() < self.ot_nanoseconds() => Protocol::Dh,
            Protocol::Auto => Protocol::Ot,
            chosen => chosen,
        }
    }

    // Rough costs, in integers so that both sides get the same. The link is taken to carry a byte
    // a nanosecond.

    fn dh_nanoseconds(&self) -> u64 {
        let keys = self.receiver.keys + self.sender.keys;
        let work = |side: Offer| {
            let on_cpu = keys * 50_000 / side.threads;
            let on_gpu = 1_000_000_000 + keys * (50 + 100 / side.threads);
            if side.has_gpu { on_cpu.min(on_gpu) } else { on_cpu }
        };
        work(self.receiver).max(work(self.sender)) + 42 * self.receiver.keys + 32 * self.sender.keys
    }

    fn ot_nanoseconds(&self) -> u64 {
        let (receiver, sender) = (self.receiver, self.sender);
        let work = (500 * receiver.keys / receiver.threads)
            .max((250 * receiver.keys + 250 * sender.keys) / sender.threads);
        30_000_000 + 2000 * receiver.keys.min(60_000) + work + 20 * receiver.keys + 18 * sender.keys
    }
}

/// What a protocol works with.
pub(crate) struct Run<'a> {
    pub engine: &'a Engine,
    pub channel: &'a Channel,
    pub ots: &'a dyn hushgrid_ot::Source,
    pub plan: &'a Plan,
    pub options: &'a Options,
    pub keys_done: AtomicU64,
}

impl Run<'_> {
    pub fn advance(&self, keys: u64) {
        let total = self.plan.receiver.keys + self.plan.sender.keys;
        let done = self.keys_done.fetch_add(keys, Relaxed) + keys;
        self.options.report(Stage::Matching, done.min(total), total);
    }
}

#[cfg(test)]
impl Plan {
    /// The receiver's, between such sides.
    pub fn between([receiver, sender]: [Offer; 2]) -> Self {
        let (receives, sender_learns, is_lopsided, must_be_malicious) = (true, true, false, false);
        Self { receives, receiver, sender, sender_learns, is_lopsided, must_be_malicious, salt: 0 }
    }
}

#[test]
fn auto_weighs_sizes_and_hardware_only_if_the_peer_is_trusted() {
    let mut trusting = Options::new([]);
    trusting.security = Some(Security::SemiHonest);
    for (keys, threads, gpus, fastest) in [
        (10, 2, [false, false], Protocol::Dh),
        (1_000_000, 2, [false, false], Protocol::Ot),
        (MOST_ROWS, 1, [true, false], Protocol::Ot),
        (10_000_000, 16, [true, true], Protocol::Ot),
        (100_000_000, 1, [true, true], Protocol::Dh),
    ] {
        let plan =
            Plan::between(gpus.map(|has_gpu| Offer { keys, threads, working_bytes: 0, has_gpu }));
        assert_eq!(
            [plan.protocol(&trusting), plan.protocol(&Options::new([]))],
            [fastest, Protocol::Ot]
        );
    }
}
