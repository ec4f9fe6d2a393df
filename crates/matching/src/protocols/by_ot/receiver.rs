//! The side that makes the stores, and compares the tags.

use super::layout::partitions;
use super::{PLACE, Side, commitment, proof_of, sort_with_places};
use crate::Result;
use crate::protocols::oprf::{HEAD, Instance, Reply};
use crate::protocols::tags::merge;
use crate::storage::pages::Scratch;
use crate::threads::map_in_order;
use hushgrid_channel::threads::{FirstFailure, stopped};
use hushgrid_channel::violation;
use hushgrid_ot::vole::{Size, VoleReceiver};
use std::ops::Range;
use std::sync::{Arc, OnceLock, mpsc};

/// A store that the sender has begun to answer, which all of its lists share.
struct Answered {
    instance: Instance,
    /// The head of this side's query.
    asked: [u128; HEAD],
    reply: Reply,
    own: OnceLock<Option<OwnTags>>,
}

struct OwnTags {
    tags: Vec<u128>,
    proofs: Vec<u64>,
    sorted: Vec<u128>,
}

impl Side<'_> {
    pub(super) fn receive(&self, stores: Range<usize>) -> Result<()> {
        let Self { run, layout, .. } = self;
        let stream = run.channel.stream(0);
        let commitments = stream.receive::<[u8; 32]>(stores.len())?;
        let size = Size { segments: stores.len(), length: layout.columns };
        let vole = &VoleReceiver::set_up(stream, run.ots, self.set_up_threads(), size)?;

        let (remember, remembered) = mpsc::channel();
        let ask = move |(store, message): (usize, Vec<u128>)| {
            _ = remember.send(*message.first_chunk().expect("it has a head"));
            self.stream_of(store).send(&message)
        };
        let (mut latest, stores) = (None, &stores);
        let lists = layout.lists_of(stores).map(move |list| {
            let head = if layout.store_at(list).is_some() { 2 } else { 0 };
            let message = self.stream_of(list).receive::<u128>(head + layout.list_keys)?;
            if let Some(store) = layout.store_at(list) {
                let asked = remembered.try_recv().map_err(|_| violation("it answered unasked"))?;
                let (instance, reply) = (self.instance(stores, store), [message[0], message[1]]);
                if commitment(reply[0]) != commitments[instance.segment] {
                    return Err(violation("its coin is not the one that it committed to"));
                }
                latest = Some(Arc::new(Answered { instance, asked, reply, own: OnceLock::new() }));
            }
            Ok((latest.clone().ok_or_else(stopped)?, message))
        });
        let pass_on = |found: Vec<u64>| {
            self.advance();
            if run.plan.sender_learns { self.answers().send(&found) } else { Ok(()) }
        };
        let failure = &FirstFailure::new(self.run.channel);
        failure.at_once(
            || {
                let query = |store| {
                    let make = |mut scratch: Scratch<'_>| {
                        let keys = self.keys_in(partitions(store, layout.stores), &mut scratch)?;
                        self.instance(stores, store).query(vole, keys, scratch)
                    };
                    failure.guard(|| Ok((store, self.compute(make)?)))
                };
                map_in_order(layout.workers, stores.clone(), query, ask)
            },
            || {
                // A failure closes the channel at once, since other workers may be waiting to read.
                let mut lists = lists;
                let lists =
                    std::iter::from_fn(|| failure.guard(|| lists.next().transpose()).transpose());
                let compare = |next: Result<(Arc<Answered>, Vec<u128>)>| {
                    let (store, message) = next?;
                    let theirs = &message[message.len() - layout.list_keys..];
                    let mut failed = stopped();
                    let own = store.own.get_or_init(|| {
                        let own =
                            failure.guard(|| self.compute(|it| self.own_tags(vole, &store, it)));
                        own.map_err(|error| failed = error).ok()
                    });
                    let own = own.as_ref().ok_or(failed)?;
                    failure.guard(|| {
                        self.cores.pass(|| self.compare(store.instance.number, own, theirs))
                    })
                };
                map_in_order(layout.workers, lists, compare, pass_on)
            },
        )?;
        Ok(())
    }

    fn own_tags(
        &self,
        vole: &VoleReceiver,
        store: &Answered,
        mut scratch: Scratch<'_>,
    ) -> Result<OwnTags> {
        let function = store.instance.open(vole, store.asked, store.reply)?;
        let keys =
            self.keys_in(partitions(store.instance.number, self.layout.stores), &mut scratch)?;
        let (mut tags, mut sorted, mut proofs) =
            (vec![0; keys.len()], vec![0; keys.len()], vec![0; keys.len()]);
        function.evaluate(
            keys,
            &mut tags,
            |key, rest| proofs[key] = proof_of(rest),
            scratch.rest(),
        );
        sort_with_places(&tags, &mut sorted, scratch);
        Ok(OwnTags { tags, proofs, sorted })
    }

    /// Notes the keys whose tags are among theirs. It gives the sum of their proofs, and then a bit
    /// for each of `theirs`.
    fn compare(&self, store: usize, own: &OwnTags, theirs: &[u128]) -> Result<Vec<u64>> {
        if !theirs.is_sorted_by(|a, b| a & !PLACE <= b & !PLACE && a != b) {
            return Err(violation("its tags are not in order"));
        }
        let first = self.keys.numbers(partitions(store, self.layout.stores)).start;
        let mut found = vec![0; 1 + theirs.len().div_ceil(64)];
        merge(
            &own.sorted,
            theirs,
            |entry| entry & !PLACE,
            |ours, positions| {
                for place in own.sorted[ours].iter().map(|entry| (entry & PLACE) as usize) {
                    if let Some(position) =
                        positions.clone().find(|&at| theirs[at] == own.tags[place])
                    {
                        self.shared.set(first + place as u64);
                        found[0] ^= own.proofs[place];
                        found[1 + position / 64] |= 1 << (position % 64);
                    }
                }
            },
        );
        Ok(found)
    }
}
