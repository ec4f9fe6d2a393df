//! The side that holds Δ, and sends the tags of its keys.

use super::layout::partitions;
use super::{PLACE, Side, commitment, proof_of, sort_with_places};
use crate::Result;
use crate::protocols::oprf::{Function, HEAD, Instance, Reply};
use crate::storage::pages::Scratch;
use crate::threads::map_in_order;
use hushgrid_channel::threads::{FirstFailure, stopped};
use hushgrid_channel::{random, violation};
use hushgrid_ot::Blocks;
use hushgrid_ot::vole::{Size, VoleSender};
use std::ops::Range;
use std::sync::{Arc, OnceLock, mpsc};

/// One of the receiver's stores, which all of its lists share.
struct Query {
    instance: Instance,
    coin: u128,
    message: Vec<u128>,
    answered: OnceLock<(Function, Reply)>,
}

/// A list's tags, after the sender's reply if it is its store's first. For each tag there
/// is a receipt: its proof, above its key's place.
struct List {
    number: usize,
    message: Vec<u128>,
    receipts: Vec<u64>,
}

impl Side<'_> {
    pub(super) fn send(&self, stores: Range<usize>) -> Result<()> {
        let Self { run, layout, .. } = self;
        let (stream, mut coins) = (run.channel.stream(0), Blocks::new(vec![0; stores.len()]));
        random::fill(&mut coins)?;
        stream.send(&Vec::from_iter(coins.iter().copied().map(commitment)))?;
        let size = Size { segments: stores.len(), length: layout.columns };
        let vole = VoleSender::set_up(stream, run.ots, self.set_up_threads(), size)?;

        let mut latest = None;
        let lists = layout.lists_of(&stores).map(|list| {
            if let Some(store) = layout.store_at(list) {
                let message = self.stream_of(store).receive(HEAD + layout.columns)?;
                let (instance, answered) = (self.instance(&stores, store), OnceLock::new());
                let coin = coins[instance.segment];
                latest = Some(Arc::new(Query { instance, coin, message, answered }));
            }
            Ok((list, latest.clone().ok_or_else(stopped)?))
        });
        let (remember, remembered) = mpsc::sync_channel(layout.lists_ahead);
        let tell = move |List { number, message, receipts }| {
            self.stream_of(number).send(&message)?;
            if run.plan.sender_learns {
                // It fails only if the other flow has.
                _ = remember.send((number, receipts));
            }
            self.advance();
            Ok(())
        };
        let failure = &FirstFailure::new(self.run.channel);
        failure.at_once(
            || {
                let tag = |next: Result<(usize, Arc<Query>)>| {
                    let (list, query) = next?;
                    failure
                        .guard(|| self.compute(|scratch| self.tags(&vole, list, &query, scratch)))
                };
                map_in_order(layout.workers, lists, tag, tell)
            },
            || remembered.into_iter().try_for_each(|(list, receipts)| self.hear(list, &receipts)),
        )?;
        Ok(())
    }

    fn tags(
        &self,
        vole: &VoleSender,
        number: usize,
        query: &Query,
        mut scratch: Scratch<'_>,
    ) -> Result<List> {
        let layout = self.layout;
        let answer = || query.instance.answer(vole, &query.message, query.coin);
        let (function, reply) = query.answered.get_or_init(answer);
        let keys = self.keys_in(partitions(number, layout.lists), &mut scratch)?;
        let (tags, proofs) = (scratch.take(layout.list_keys), scratch.take(layout.list_keys));
        let (values, padding) = tags.split_at_mut(keys.len());
        function.evaluate(keys, values, |key, rest| proofs[key] = proof_of(rest), scratch.rest());
        random::fill(padding)?;
        random::fill(&mut proofs[keys.len()..])?;

        // Sorting hides which key gave which tag, and which tags are padding.
        let sorted = scratch.take(tags.len());
        sort_with_places(tags, sorted, scratch);
        let places = || sorted.iter().map(|entry| (entry & PLACE) as usize);
        let head = layout.store_at(number).map(|_| *reply);
        let mut message = Vec::with_capacity(2 + tags.len());
        message.extend(head.into_iter().flatten().chain(places().map(|place| tags[place])));
        let receipts = places().map(|place| proofs[place] & !PLACE as u64 | place as u64).collect();
        Ok(List { number, message, receipts })
    }

    /// Takes the receiver's word for which of a list's tags matched, if it has their proofs.
    fn hear(&self, list: usize, receipts: &[u64]) -> Result<()> {
        let message = self.answers().receive::<u64>(1 + receipts.len().div_ceil(64))?;
        let is_named =
            |&(position, _): &(usize, _)| message[1 + position / 64] >> (position % 64) & 1 == 1;
        let named = || receipts.iter().enumerate().filter(is_named).map(|(_, receipt)| receipt);
        let numbers = self.keys.numbers(partitions(list, self.layout.lists));
        let number = |receipt: &u64| numbers.start + (receipt & PLACE as u64);
        let proof = named().fold(0, |sum, receipt| sum ^ receipt) & !PLACE as u64;
        if proof != message[0] || !named().all(|receipt| numbers.contains(&number(receipt))) {
            return Err(violation("it claimed a match that it cannot prove"));
        }
        named().for_each(|receipt| self.shared.set(number(receipt)));
        Ok(())
    }
}
