//! The `ot` protocol, which holds against a peer that cheats (Rindal and Schoppmann, 2021).
//!
//! 1. The sender commits to a coin for each of the receiver's buckets, and they set up a VOLE.
//! 2. For each bucket, the receiver asks the [OPRF](super::oprf) for the tags of its keys.
//! 3. The sender replies, and adds the tags of its own keys, sorted and padded.
//! 4. If both are to learn the answer, the receiver says which of those matched, and proves that by
//!    40 further bits of each one's value.
//!
//! Each step streams through all of the buckets, so none waits for a round trip.

mod layout;
mod receiver;
mod sender;
#[cfg(test)]
mod tests;

pub(crate) use layout::{Layout, is_lopsided};

use crate::protocols::oprf::Instance;
use crate::protocols::plan::Run;
use crate::storage::bits::Bits;
use crate::storage::key_set::{KeySet, Matches};
use crate::storage::pages::{Scratch, Spaces};
use crate::storage::sort::sort_uniform;
use crate::threads::Gate;
use crate::{Error, Result};
use hushgrid_channel::{Stream, violation};
use hushgrid_ot::symmetric::Cipher;
use sha2::{Digest, Sha256};
use std::ops::Range;

/// The low bits of a sorted entry, which give its place in its bucket. A bucket has fewer places.
const PLACE: u128 = (1 << 24) - 1;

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
    let side = Side { run, layout, keys: &keys, shared: &shared, cores, spaces: Spaces::default() };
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
    spaces: Spaces,
}

impl Side<'_> {
    /// Runs `work` once a core and its working space are free.
    fn compute<T>(&self, work: impl FnOnce(Scratch<'_>) -> T) -> T {
        self.cores.pass(|| self.spaces.lend(self.layout.scratch_bytes(), work))
    }

    /// Each thread adds to the memory that the allocator keeps, so they follow the workers.
    fn set_up_threads(&self) -> usize {
        (2 * self.layout.workers).min(self.run.plan.own().threads as usize)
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

    /// The use of the OPRF for one of a session's `stores`.
    fn instance(&self, stores: &Range<usize>, number: usize) -> Instance {
        Instance { salt: self.run.plan.salt, number, segment: number - stores.start }
    }

    fn advance(&self) {
        let plan = self.run.plan;
        self.run
            .advance((plan.receiver.keys + plan.sender.keys).div_ceil(self.layout.lists as u64));
    }
}

fn commitment(coin: u128) -> [u8; 32] {
    Sha256::new_with_prefix(b"hushgrid psi coin").chain_update(coin.to_le_bytes()).finalize().into()
}

/// A tag's proof, in the top 40 bits of a word.
fn proof_of(rest: u128) -> u64 {
    (rest & !PLACE) as u64
}

/// Fills `sorted` with the tags' top bits, each above its place.
fn sort_with_places(tags: &[u128], sorted: &mut [u128], mut scratch: Scratch<'_>) {
    let entries = scratch.take::<u128>(tags.len());
    (0..).zip(entries.iter_mut().zip(tags)).for_each(|(place, it)| *it.0 = it.1 & !PLACE | place);
    sort_uniform(entries, sorted, |entry| (entry >> 96) as u32);
}
