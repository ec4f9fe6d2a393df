//! The `ot` protocol, which holds against a peer that cheats: "VOLE-PSI" (Rindal and Schoppmann,
//! 2021), as in "Blazing Fast PSI" (Raghuraman and Rindal, 2022), bucket by bucket.
//!
//! 1. The sender commits to a coin for each bucket. A VOLE gives it Δ and B, and gives the receiver
//!    A and C = B + Δ·A.
//! 2. The receiver makes a store P in which each of its keys x decodes to a hash h(x). It sends
//!    P + A, a coin of its own, and the VOLE's challenge.
//! 3. The sender sets K = B + Δ·(P + A), which is C + Δ·P. With w the sum of the coins, its tag of y
//!    is the hash of y and decode(K, y) + Δ·h(y) + w. It sends its coin, its answer to the
//!    challenge, and its tags, sorted and padded.
//! 4. The receiver's tag of x is the hash of x and decode(C, x) + w. That is the sender's just where
//!    P decodes to h(x); any other tag hides behind Δ.
//! 5. If both are to learn the answer, the receiver says which tags matched, and proves that by 40
//!    further bits of their hashes.
//!
//! Each step streams through all of the buckets, so none waits for a round trip.

mod layout;
mod receiver;
mod sender;
mod store;
#[cfg(test)]
mod tests;

pub(crate) use layout::{Layout, is_lopsided};

use crate::protocols::plan::Run;
use crate::storage::bits::Bits;
use crate::storage::key_set::{KeySet, Matches};
use crate::storage::pages::{Pages, Scratch};
use crate::storage::sort::sort_uniform;
use crate::threads::Gate;
use crate::{Error, Result};
use bytes::BytesMut;
use hushgrid_channel::threads::{FirstFailure, both};
use hushgrid_channel::{Stream, violation};
use hushgrid_ot::symmetric::{Cipher, hash};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use std::ops::Range;

/// The low bits of a sorted entry, which give its place in its bucket. A bucket has fewer places.
const PLACE: u128 = (1 << 24) - 1;
/// The blocks before a store: the attempt that made it, the receiver's coin, and the challenge.
const QUERY_HEAD: usize = 4;

/// Finds this side's shared keys, or none if it is not to learn them.
pub(crate) fn intersect(run: &Run<'_>, mut keys: KeySet) -> Result<Matches> {
    if run.plan.is_lopsided {
        keys = keys.permuted(&Cipher::new(run.plan.salt))?;
    }
    if is_lopsided(&keys) {
        return Err(Error::System("by a rare chance the keys overflow a bucket; run again".into()));
    }
    let (layout, shared) = (&Layout::new(run.plan), Bits::new(keys.len()));
    let cores = Gate::new(layout.workers);
    let side = Side { run, layout, keys: &keys, shared: &shared, cores, spaces: Mutex::default() };
    for stores in layout.sessions() {
        if run.plan.receives { side.receive(stores) } else { side.send(stores) }?;
    }
    drop(side);
    // A small sender's lists are mostly padding, in which it could hide further keys.
    if shared.count() > run.plan.peer().keys {
        return Err(violation("it has more of this side's keys than it declared in all"));
    }
    Ok(Matches { keys, shared })
}

struct Side<'a> {
    run: &'a Run<'a>,
    layout: &'a Layout,
    keys: &'a KeySet,
    /// By the keys' numbers.
    shared: &'a Bits,
    cores: Gate,
    spaces: Mutex<(Pages, Vec<BytesMut>)>,
}

impl Side<'_> {
    /// Runs `work` once a core and its working space are free.
    fn compute<T>(&self, work: impl FnOnce(Scratch<'_>) -> T) -> T {
        self.cores.pass(|| {
            let mut space = {
                let (pages, spare) = &mut *self.spaces.lock();
                spare.pop().unwrap_or_else(|| pages.take(self.layout.scratch_bytes()))
            };
            let outcome = work(Scratch::new(&mut space));
            self.spaces.lock().1.push(space);
            outcome
        })
    }

    /// Runs two of a side's flows at once. If either fails, the other is stopped.
    fn at_once(
        &self,
        first: impl FnOnce(&FirstFailure) -> Result<()>,
        second: impl FnOnce(&FirstFailure) -> Result<()> + Send,
    ) -> Result<()> {
        let failure = &FirstFailure::new(self.run.channel);
        let outcome =
            both(|| failure.guard(|| first(failure)), || failure.guard(|| second(failure)));
        outcome.map(drop).map_err(|echo| failure.cause(echo))
    }

    /// Buckets take the streams in turn, since one connection cannot fill a long link.
    fn stream_of(&self, bucket: usize) -> Stream<'_> {
        self.run.channel.stream(2 + bucket % self.layout.stripes)
    }

    /// Where the receiver passes the answer on.
    fn answers(&self) -> Stream<'_> {
        self.run.channel.stream(1)
    }

    fn keys_in<'s>(
        &self,
        partitions: Range<usize>,
        scratch: &mut Scratch<'s>,
    ) -> Result<&'s [u128]> {
        let keys = scratch.take(self.keys.numbers(partitions.clone()).count());
        self.keys.copy_keys(partitions, keys).map(|()| &*keys)
    }

    /// What gives a store's matrix and h.
    fn cipher(&self, store: usize, attempt: u8) -> Cipher {
        let (salt, store) = (self.run.plan.salt.to_le_bytes(), (store as u32).to_le_bytes());
        Cipher::new(hash(&[b"okvs", &salt, &store, &[attempt]]))
    }

    fn advance(&self) {
        let plan = self.run.plan;
        self.run
            .advance((plan.receiver.keys + plan.sender.keys).div_ceil(self.layout.lists as u64));
    }
}

/// It only echoes another thread's failure.
fn stopped() -> Error {
    Error::Peer("the run was stopped".into())
}

fn commitment(coin: u128) -> [u8; 32] {
    Sha256::new_with_prefix(b"hushgrid psi coin").chain_update(coin.to_le_bytes()).finalize().into()
}

/// Turns each value into its key's tag, and gives each tag's proof in the top 40 bits of a word.
fn into_tags(keys: &[u128], coin: u128, values: &mut [u128], proofs: &mut [u64]) {
    for ((&key, value), proof) in keys.iter().zip(values).zip(proofs) {
        let hashed = Sha256::digest(bytemuck::bytes_of(&[key, *value ^ coin]));
        let [tag, rest]: [u128; 2] = bytemuck::pod_read_unaligned(&hashed);
        (*value, *proof) = (tag, (rest & !PLACE) as u64);
    }
}

/// Fills `sorted` with the tags' top bits, each above its place.
fn sort_with_places(tags: &[u128], sorted: &mut [u128], mut scratch: Scratch<'_>) {
    let entries = scratch.take::<u128>(tags.len());
    (0..).zip(entries.iter_mut().zip(tags)).for_each(|(place, it)| *it.0 = it.1 & !PLACE | place);
    sort_uniform(entries, sorted, |entry| (entry >> 96) as u32);
}
