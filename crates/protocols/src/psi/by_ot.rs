//! The `ot` protocol: buckets of keys, each matched through the OPRF on one of several streams.
//!
//! Both sides cut their keys into buckets by their digests' top bits. Every bucket is padded to a
//! size that depends only on the side's total, so its true size stays hidden.

use super::bits::Bits;
use super::key_set::{KeySet, Marks};
use super::okvs;
use super::oprf::{self, Evaluator, K, Public, Query};
use super::plan::{Plan, Run};
use super::shelf::PARTITIONS;
use super::tags::{TagSize, merge};
use crate::channel::{STREAMS, Stream};
use crate::ot::small_vole::{Chooser, Holder};
use crate::sync::Gate;
use crate::{Error, Result, ot, random};
use std::ops::Range;
use zeroize::Zeroizing;

/// Larger buckets need less padding, and smaller ones fit the caches.
const BUCKET_KEYS: u64 = 1 << 15;

/// The sizes of everything, which follow from the plan alone.
pub(super) struct Layout {
    buckets: usize,
    receiver_capacity: usize,
    sender_capacity: usize,
    tag: TagSize,
    lanes: usize,
    /// The working space of one lane.
    pub lane_bytes: u64,
}

impl Layout {
    pub fn new(plan: &Plan) -> Self {
        let Plan { receiver, sender, .. } = plan;
        let buckets = receiver.keys.max(sender.keys).div_ceil(BUCKET_KEYS).next_power_of_two();
        let buckets = buckets.min(PARTITIONS as u64);
        let [receivers, senders] = [receiver, sender].map(|side| capacity(side.keys, buckets));
        let lane_bytes = (1 << 20) + (280 * receivers).max(50 * receivers + 150 * senders);
        // Twice the threads keeps them busy while some lanes wait for the network.
        let lanes = (plan.working_bytes() / lane_bytes)
            .min(2 * receiver.threads.max(sender.threads))
            .clamp(1, buckets.min(STREAMS as u64));
        Self {
            buckets: buckets as usize,
            receiver_capacity: receivers as usize,
            sender_capacity: senders as usize,
            tag: TagSize::for_comparisons(u128::from(receiver.keys) * u128::from(senders)),
            lanes: lanes as usize,
            lane_bytes,
        }
    }

    /// Whether no bucket is too full on either side. Short of keys crafted for it, one is with a
    /// chance under 2^-42.
    pub fn fits_both(&self, run: &Run<'_>, keys: &KeySet) -> Result<bool> {
        let most = if run.plan.receives { self.receiver_capacity } else { self.sender_capacity };
        let fits = (0..self.buckets).all(|b| keys.numbers(self.partitions(b)).count() <= most);
        Ok(run.channel.stream(0).exchange(u8::from(fits))? == 1 && fits)
    }

    fn partitions(&self, bucket: usize) -> Range<usize> {
        let each = PARTITIONS / self.buckets;
        bucket * each..(bucket + 1) * each
    }

    fn buckets_of(&self, lane: usize) -> impl Iterator<Item = usize> + use<> {
        (lane..self.buckets).step_by(self.lanes)
    }
}

/// By Bernstein's inequality a bucket holds more with a chance under e^-37, which is 2^-53.
fn capacity(keys: u64, buckets: u64) -> u64 {
    const LOG: u64 = 37;
    let mean = keys.div_ceil(buckets);
    keys.min(mean + LOG.div_ceil(3) + (LOG * LOG / 9 + 2 * mean * LOG).isqrt() + 2)
}

/// Marks this side's rows, if it is to learn them.
pub(super) fn intersect(
    run: &Run<'_>,
    layout: &Layout,
    keys: &KeySet,
    marks: &Marks,
) -> Result<()> {
    let value_bits = oprf::value_bits(run.plan.sender.keys);
    let public = Public::new(run.plan.salt, value_bits, okvs::columns(layout.receiver_capacity));
    let cores = Gate::new(run.plan.own().threads as usize);
    let side = Buckets { run, layout, cores, public, keys, marks };
    let (stream, seeds) = (run.channel.stream(0), value_bits * K);
    if run.plan.receives {
        let pairs = ot::Sender::new(stream, random::value()?)?.random(stream, seeds)?;
        let (vole, message) = Holder::new(&pairs)?;
        stream.send(&message)?;
        run.channel.on_streams(layout.lanes, |lane, stream| side.receive(&vole, lane, stream))
    } else {
        let mut bytes = Zeroizing::new(vec![0u8; seeds]);
        random::fill(&mut bytes)?;
        let bits = |parity| Zeroizing::new(Vec::from_iter(bytes.iter().map(|b| b & 1 == parity)));
        let (delta, opposite) = (bits(1), bits(0));
        let chosen = ot::Receiver::new(stream)?.random(stream, &opposite)?;
        let vole = Chooser::new(&delta, &chosen, &stream.receive(seeds)?);
        let evaluator = Evaluator::new(&side.public, vole, &delta);
        run.channel.on_streams(layout.lanes, |lane, stream| side.send(&evaluator, lane, stream))
    }
}

struct Buckets<'a> {
    run: &'a Run<'a>,
    layout: &'a Layout,
    /// Keeps to `--threads`. A lane computes on its own thread, and not in a pool, where the
    /// allocator would keep a bucket's worth of memory for every thread.
    cores: Gate,
    public: Public,
    keys: &'a KeySet,
    marks: &'a Marks,
}

impl Buckets<'_> {
    fn receive(&self, vole: &Holder<K>, lane: usize, stream: Stream<'_>) -> Result<()> {
        let Self { run, layout, .. } = *self;
        let prepare = |bucket: usize| {
            self.cores.pass(|| {
                let keys = self.keys.keys(layout.partitions(bucket))?;
                Ok::<_, Error>((
                    bucket,
                    oprf::query(&self.public, vole, bucket as u32, &keys)?,
                    keys,
                ))
            })
        };
        let mut prepared = layout.buckets_of(lane).map(prepare);
        let mut next = prepared.next().transpose()?;
        while let Some((bucket, Query { attempt, message, tags }, keys)) = next {
            stream.send(&[attempt])?;
            stream.send(&{ message })?;
            // This overlaps with the sender's work on the bucket just sent.
            next = prepared.next().transpose()?;
            let theirs = stream.receive::<u8>(layout.sender_capacity * layout.tag.bytes)?;
            let (ours, theirs) = self.cores.pass(|| self.compare(&tags, &theirs))?;
            if run.plan.sender_learns {
                stream.send(&theirs.words())?;
            }
            self.conclude(bucket, &keys, Some(&ours))?;
        }
        Ok(())
    }

    fn send(&self, evaluator: &Evaluator, lane: usize, stream: Stream<'_>) -> Result<()> {
        let Self { run, layout, .. } = *self;
        for bucket in layout.buckets_of(lane) {
            let attempt = stream.receive_one()?;
            let message = stream.receive(self.public.message_blocks())?;
            let (keys, sorted) = self.cores.pass(move || {
                let keys = self.keys.keys(layout.partitions(bucket))?;
                let mut tags =
                    evaluator.tags(&self.public, bucket as u32, (attempt, &message), &keys);
                tags.resize(layout.sender_capacity, 0);
                random::fill(&mut tags[keys.len()..])?;
                // Sorting hides which key gave which tag, and which tags are padding.
                Ok::<_, Error>((keys, self.sort_with_places(&tags)))
            })?;
            stream.send(&layout.tag.pack(sorted.iter().copied()))?;
            let shared = if run.plan.sender_learns {
                let found = Bits::from_words(stream.receive(sorted.len().div_ceil(64))?);
                let shared = Bits::new(sorted.len() as u64);
                let found = (0..).zip(&sorted).filter(|&(position, _)| found.get(position));
                found.for_each(|(_, &entry)| shared.set(place(entry)));
                Some(shared)
            } else {
                None
            };
            self.conclude(bucket, &keys, shared.as_ref())?;
        }
        Ok(())
    }

    /// Which of our tags are among theirs, and which of theirs among ours.
    fn compare(&self, ours: &[u128], theirs: &[u8]) -> Result<(Bits, Bits)> {
        let size = self.layout.tag;
        let ours = self.sort_with_places(ours);
        let theirs: Vec<_> = size.unpack(theirs).zip(0..).map(|(tag, place)| tag | place).collect();
        if !theirs.is_sorted() {
            return Err(Error::violation("its tags are not in order"));
        }
        let found = (Bits::new(ours.len() as u64), Bits::new(theirs.len() as u64));
        merge(
            &ours,
            &theirs,
            |&entry| size.cut(entry),
            |ours, theirs| {
                ours.iter().for_each(|&entry| found.0.set(place(entry)));
                theirs.iter().for_each(|&entry| found.1.set(place(entry)));
            },
        );
        Ok(found)
    }

    /// Each tag takes its place along in its low bits, which the longest tag leaves free.
    fn sort_with_places(&self, tags: &[u128]) -> Vec<u128> {
        let cut = tags.iter().map(|&tag| self.layout.tag.cut(tag));
        let mut entries: Vec<_> = cut.zip(0..).map(|(tag, place)| tag | place).collect();
        entries.sort_unstable();
        entries
    }

    fn conclude(&self, bucket: usize, keys: &[u128], shared: Option<&Bits>) -> Result<()> {
        if let Some(shared) = shared {
            self.cores.pass(|| {
                let shared = shared.select(0, keys);
                self.keys.mark(self.layout.partitions(bucket), &shared, self.marks)
            })?;
        }
        let Plan { receiver, sender, .. } = self.run.plan;
        self.run.advance((receiver.keys + sender.keys).div_ceil(self.layout.buckets as u64));
        Ok(())
    }
}

/// A tag has at most 13 bytes, and a bucket fewer than 2^24 places.
fn place(entry: u128) -> u64 {
    entry as u64 & 0xff_ffff
}

#[cfg(test)]
mod tests {
    use super::super::key_set::MOST_ROWS;
    use super::super::plan::Offer;
    use super::*;

    fn layout(sizes: [u64; 2]) -> Layout {
        let [receiver, sender] =
            sizes.map(|keys| Offer { keys, threads: 4, working_bytes: 0, has_gpu: false });
        Layout::new(&Plan { receives: true, receiver, sender, sender_learns: true, salt: 0 })
    }

    #[test]
    fn false_matches_are_bounded_at_every_ratio() {
        let sizes = [1, 1000, 40_000, 1 << 20, 100_000_000, MOST_ROWS];
        for (ours, theirs) in sizes.iter().flat_map(|&a| sizes.map(|b| (a, b))) {
            let layout = layout([ours, theirs]);
            let comparisons = ours as f64 * layout.sender_capacity as f64;
            assert!(comparisons.log2() - 8.0 * layout.tag.bytes as f64 <= -42.0);
            assert!(layout.tag.bytes <= 13, "no room for a place in {ours} x {theirs}");
        }
    }
}
