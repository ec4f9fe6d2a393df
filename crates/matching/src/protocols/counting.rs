//! The number of shared keys by circuit PSI: for `psi --count`, and for the guard `--min-shared`.

use super::circuit_psi::{Keys, Layout, Matcher, Shape};
use super::plan::Run;
use crate::on_shares::Word;
use crate::storage::key_set::KeySet;
use crate::terms::Terms;
use crate::{Answer, Options, Protocol, Result, Stage};
use hushgrid_channel::violation;

/// A count's share. It holds any number of keys with room for noise, and a sign.
pub(crate) const COUNT_BYTES: usize = 5;
/// Fewer keys than this, on both sides together, are counted more quickly by `dh`.
const FEWEST_KEYS: u64 = 2000;

pub(crate) struct Counting<'a> {
    terms: &'a Terms,
    layout: Layout,
    receives: bool,
    /// Whether the count is the answer, so that no other protocol follows.
    pub is_answer: bool,
}

impl<'a> Counting<'a> {
    /// `None` if the run has no use for it.
    pub fn plan(terms: &'a Terms, options: &Options) -> Result<Option<Self>> {
        let Terms { keys, peer_keys, working_bytes, listens, .. } = *terms;
        let (receiver_keys, sender_keys) = (keys.min(peer_keys), keys.max(peer_keys));
        let widths = vec![COUNT_BYTES];
        let layout = Layout::new(Shape {
            receiver_keys,
            sender_keys,
            sets: 1,
            widths,
            led: 1,
            working_bytes,
        });
        let is_answer = options.answer == Answer::Count
            && terms.need(layout.needed_bytes()).is_ok()
            && match options.protocol {
                Protocol::Auto => terms.min_shared > 0 || keys + peer_keys >= FEWEST_KEYS,
                chosen => chosen == Protocol::Ot,
            };
        if !is_answer && terms.min_shared == 0 {
            return Ok(None);
        }
        terms.need(layout.needed_bytes())?;
        let receives = if keys == peer_keys { listens } else { keys < peer_keys };
        Ok(Some(Self { terms, layout, receives, is_answer }))
    }

    /// About its bytes, both ways together.
    pub fn traffic(&self) -> u64 {
        self.layout.traffic() + (self.layout.all_bins() * (COUNT_BYTES + 1)) as u64
    }

    /// Applies the guard. It gives the count, if that is the answer and this side learns it.
    pub fn run(&self, run: &Run<'_>, keys: &KeySet) -> Result<Option<u64>> {
        let Self { terms, layout, receives, .. } = self;
        let role = (*receives, terms.salt);
        let mut matcher = Matcher::start(run.engine, run.channel, run.ots, role, layout)?;
        matcher.computer.foresee_products(!receives, layout.all_bins());
        let load = |bucket| {
            let digests = keys.keys(layout.partitions(bucket))?;
            let cells = vec![0u64; if *receives { digests.len() } else { 0 }];
            Ok(Keys { digests, cells, labels: Vec::new() })
        };
        let (mut share, all) = (0u128, terms.keys + terms.peer_keys);
        for buckets in layout.batches() {
            let flags = matcher.run(buckets.clone(), load)?.flags;
            let count = matcher.computer.count(&flags, buckets.len() * layout.bins, COUNT_BYTES)?;
            share = share.plus(count);
            let done = all * buckets.end as u64 / layout.buckets as u64;
            run.options.report(Stage::Matching, done, all);
        }
        let computer = &mut matcher.computer;
        if terms.min_shared > 0 && !computer.reaches(share, COUNT_BYTES, terms.min_shared)? {
            return Err(terms.too_few("keys are shared"));
        }
        if !self.is_answer {
            return Ok(None);
        }
        let learners = run.options.reveal.learners(run.channel.side());
        match computer.reveal(&[COUNT_BYTES], &[share], learners)?.map(|count| count[0] as u64) {
            Some(count) if count > layout.shape.receiver_keys => {
                Err(violation("it counted more shared keys than there are"))
            }
            count => Ok(count),
        }
    }
}
