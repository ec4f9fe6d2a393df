//! The side that makes the stores, and compares the tags.

use super::layout::partitions;
use super::{PLACE, QUERY_HEAD, Side, commitment, into_tags, sort_with_places, stopped, store};
use crate::protocols::tags::merge;
use crate::storage::pages::Scratch;
use crate::threads::map_in_order;
use crate::{Error, Result};
use hushgrid_channel::{random, violation};
use hushgrid_ot::vole::{Size, VoleReceiver};
use std::ops::Range;
use std::sync::{Arc, OnceLock, mpsc};

/// A store that the sender has begun to answer, which all of its lists share.
struct Answered {
    store: usize,
    segment: usize,
    /// The head of this side's query.
    asked: [u128; QUERY_HEAD],
    /// The sender's coin, and its answer to the challenge.
    reply: [u128; 2],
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
        let vole = &VoleReceiver::set_up(stream, run.ots, run.plan.own().threads as usize, size)?;

        let (remember, remembered) = mpsc::channel();
        let ask = move |(store, message): (usize, Vec<u128>)| {
            _ = remember.send(*message.first_chunk().expect("it has a head"));
            self.stream_of(store).send(&message)
        };
        let (mut latest, first) = (None, stores.start);
        let lists = layout.lists_of(&stores).map(move |list| {
            let head = if layout.store_at(list).is_some() { 2 } else { 0 };
            let message = self.stream_of(list).receive::<u128>(head + layout.list_keys)?;
            if let Some(store) = layout.store_at(list) {
                let asked = remembered.try_recv().map_err(|_| violation("it answered unasked"))?;
                let (segment, reply) = (store - first, [message[0], message[1]]);
                if commitment(reply[0]) != commitments[segment] {
                    return Err(violation("its coin is not the one that it committed to"));
                }
                latest =
                    Some(Arc::new(Answered { store, segment, asked, reply, own: OnceLock::new() }));
            }
            Ok((latest.clone().ok_or_else(stopped)?, message))
        });
        let pass_on = |found: Vec<u64>| {
            self.advance();
            if run.plan.sender_learns { self.answers().send(&found) } else { Ok(()) }
        };
        self.at_once(
            |failure| {
                let query = |store| {
                    let make =
                        |scratch: Scratch<'_>| self.query(vole, store, store - first, scratch);
                    failure.guard(|| Ok((store, self.compute(make)?)))
                };
                map_in_order(layout.workers, stores.clone(), query, ask)
            },
            |failure| {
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
                    failure.guard(|| self.cores.pass(|| self.compare(store.store, own, theirs)))
                };
                map_in_order(layout.workers, lists, compare, pass_on)
            },
        )
    }

    fn query(
        &self,
        vole: &VoleReceiver,
        store: usize,
        segment: usize,
        mut scratch: Scratch<'_>,
    ) -> Result<Vec<u128>> {
        let keys = self.keys_in(partitions(store, self.layout.stores), &mut scratch)?;
        let mut message = vec![0; QUERY_HEAD + self.layout.columns];
        let (head, table) = message.split_at_mut(QUERY_HEAD);
        let works = |&attempt: &u8| {
            store::encode(&self.cipher(store, attempt), keys, table, scratch.rest())
        };
        let attempt = (0..=u8::MAX).find(works);
        let attempt =
            attempt.ok_or_else(|| Error::System("no seed could encode the keys".into()))?;
        let (masks, [seed, sum]) = vole.values(segment)?;
        table.iter_mut().zip(&*masks).for_each(|(entry, mask)| *entry ^= mask);
        head.copy_from_slice(&[attempt.into(), random::value()?, seed, sum]);
        Ok(message)
    }

    fn own_tags(
        &self,
        vole: &VoleReceiver,
        store: &Answered,
        mut scratch: Scratch<'_>,
    ) -> Result<OwnTags> {
        let ([attempt, coin, seed, sum], [their_coin, answer]) = (store.asked, store.reply);
        let table = vole.labels(store.segment, [seed, sum], answer)?;
        let keys = self.keys_in(partitions(store.store, self.layout.stores), &mut scratch)?;
        let zeros = || vec![0; keys.len()];
        let mut own = OwnTags { tags: zeros(), sorted: zeros(), proofs: vec![0; keys.len()] };
        let cipher = self.cipher(store.store, attempt as u8);
        store::decode(&cipher, keys, &table, &mut own.tags, scratch.rest());
        into_tags(keys, coin ^ their_coin, &mut own.tags, &mut own.proofs);
        sort_with_places(&own.tags, &mut own.sorted, scratch);
        Ok(own)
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
