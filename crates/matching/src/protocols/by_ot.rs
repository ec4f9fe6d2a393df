//! The `ot` protocol: "PSI from PaXoS" (Pinkas, Rosulek, Trieu and Yanai, 2020), bucket by bucket.
//!
//! 1. Both sides cut their keys into buckets by their digests' top bits. Every bucket is padded to a
//!    size that depends only on the side's total, so its true size stays hidden.
//! 2. Random OTs set up one small-field VOLE, in which the sender holds Δ.
//! 3. For each bucket, on one of several streams, the receiver asks the OPRF for its keys' tags.
//! 4. The sender returns the sorted tags of its own keys, and the receiver compares them.
//! 5. If both are to learn the answer, the receiver says which of those tags matched.

use crate::protocols::okvs;
use crate::protocols::oprf::{self, Evaluator, K, Public};
use crate::protocols::plan::{Plan, Run};
use crate::protocols::tags::{TagSize, merge};
use crate::storage::bits::Bits;
use crate::storage::key_set::{KeySet, MOST_ROWS, Marks};
use crate::storage::pages::{Pages, Scratch};
use crate::storage::shelf::PARTITIONS;
use crate::storage::sort::sort_uniform;
use crate::threads::Gate;
use crate::{Error, Result};
use hushgrid_channel::random;
use hushgrid_channel::{STREAMS, Stream};
use hushgrid_ot::Hashed;
use hushgrid_ot::small_vole::{VoleReceiver, VoleSender};
use parking_lot::Mutex;
use std::ops::Range;
use zeroize::Zeroizing;

/// Larger buckets need less padding, and smaller ones fit the caches.
const BUCKET_KEYS: u64 = 1 << 15;
/// All lanes together take at most this for each key of the larger set, if that leaves two lanes.
const WORKING_BYTES_A_KEY: u64 = 20;
/// What a lane needs beside its scratch space: mostly the buffers of its stream.
const LANE_OVERHEAD_BYTES: u64 = 1 << 20;

/// The sizes of everything, which follow from the plan alone.
pub(crate) struct Layout {
    buckets: usize,
    receiver_capacity: usize,
    sender_capacity: usize,
    tag: TagSize,
    lanes: usize,
    scratch_bytes: usize,
    /// The working space of one lane.
    pub lane_bytes: u64,
}

impl Layout {
    pub fn new(plan: &Plan) -> Self {
        let Plan { receiver, sender, .. } = plan;
        let most_keys = receiver.keys.max(sender.keys);
        let buckets = most_keys.div_ceil(BUCKET_KEYS).next_power_of_two();
        let buckets = buckets.min(PARTITIONS as u64);
        let [receivers, senders] = [receiver, sender].map(|side| capacity(side.keys, buckets));
        let scratch_bytes = scratch_bytes(receivers as usize, senders as usize);
        let lane_bytes = LANE_OVERHEAD_BYTES + scratch_bytes as u64;
        // Twice the threads keeps them busy while some lanes wait for the network.
        let lanes = (plan.working_bytes() / lane_bytes)
            .min((WORKING_BYTES_A_KEY * most_keys / lane_bytes).max(2))
            .min(2 * receiver.threads.max(sender.threads))
            .clamp(1, buckets.min(STREAMS as u64));
        Self {
            buckets: buckets as usize,
            receiver_capacity: receivers as usize,
            sender_capacity: senders as usize,
            tag: TagSize::for_comparisons(u128::from(receiver.keys) * u128::from(senders)),
            lanes: lanes as usize,
            scratch_bytes,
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

/// Enough for a lane of either side, given the capacities of their buckets.
fn scratch_bytes(receivers: usize, senders: usize) -> usize {
    let columns = okvs::columns(receivers);
    let message = oprf::value_bits(MOST_ROWS) * columns / 8;
    let comparing = 16 * receivers + 32 * senders;
    let receiving = 64 * receivers + Public::query_bytes(receivers, columns).max(comparing);
    let sending = 32 * senders + Public::tags_bytes(senders, columns);
    // The rest is for aligning the parts.
    message + receiving.max(sending) + 1024
}

/// By Bernstein's inequality a bucket holds more with a chance under e^-37, which is 2^-53.
fn capacity(keys: u64, buckets: u64) -> u64 {
    const LOG: u64 = 37;
    let mean = keys.div_ceil(buckets);
    keys.min(mean + LOG.div_ceil(3) + (LOG * LOG / 9 + 2 * mean * LOG).isqrt() + 2)
}

/// Marks this side's rows, if it is to learn them.
pub(crate) fn intersect(
    run: &Run<'_>,
    layout: &Layout,
    keys: &KeySet,
    marks: &Marks,
) -> Result<()> {
    let value_bits = oprf::value_bits(run.plan.sender.keys);
    let public = Public::new(run.plan.salt, value_bits, okvs::columns(layout.receiver_capacity));
    let cores = Gate::new(run.plan.own().threads as usize);
    let side = Buckets { run, layout, cores, pages: Mutex::default(), public, keys, marks };
    let stream = run.channel.stream(0);
    if run.plan.receives {
        let mut ots = Hashed::new(run.ots.sender(stream, random::value()?)?);
        let vole = VoleSender::set_up(stream, &mut ots, value_bits)?;
        run.channel.on_streams(layout.lanes, |lane, stream| side.receive(&vole, lane, stream))
    } else {
        let mut bytes = Zeroizing::new(vec![0u8; value_bits * K]);
        random::fill(&mut bytes)?;
        let delta = Zeroizing::new(Vec::from_iter(bytes.iter().map(|byte| byte & 1 == 1)));
        let mut ots = Hashed::new(run.ots.receiver(stream)?);
        let vole = VoleReceiver::set_up(stream, &mut ots, &delta)?;
        let evaluator = Evaluator::new(&side.public, vole, &delta);
        run.channel.on_streams(layout.lanes, |lane, stream| side.send(&evaluator, lane, stream))
    }
}

struct Buckets<'a> {
    run: &'a Run<'a>,
    layout: &'a Layout,
    /// Keeps to `--threads`, though each lane computes on a thread of its own.
    cores: Gate,
    pages: Mutex<Pages>,
    public: Public,
    keys: &'a KeySet,
    marks: &'a Marks,
}

/// What the receiver keeps of a bucket until the sender answers.
struct Asked<'a> {
    bucket: usize,
    keys: &'a mut [u128],
    tags: &'a mut [u128],
}

impl Buckets<'_> {
    fn receive(&self, vole: &VoleSender<K>, lane: usize, stream: Stream<'_>) -> Result<()> {
        let Self { layout, public, .. } = self;
        let mut space = self.pages.lock().take(layout.scratch_bytes);
        let mut scratch = Scratch::new(&mut space);
        let message = scratch.take(public.message_blocks());
        let [mut last, mut next] = [(); 2].map(|()| Asked {
            bucket: 0,
            keys: scratch.take(layout.receiver_capacity),
            tags: scratch.take(layout.receiver_capacity),
        });
        for bucket in layout.buckets_of(lane) {
            // This overlaps with the sender's work on the last bucket.
            let attempt = self.cores.pass(|| {
                let keys = &mut next.keys[..self.count(bucket)];
                self.keys.copy_keys(layout.partitions(bucket), keys)?;
                let results = (&mut *message, &mut next.tags[..keys.len()]);
                oprf::query(public, vole, (bucket as u32, keys), results, scratch.rest())
            })?;
            if bucket != lane {
                self.take_answer(&mut last, stream, scratch.rest())?;
            }
            stream.send(&[attempt])?;
            stream.send(message)?;
            next.bucket = bucket;
            std::mem::swap(&mut last, &mut next);
        }
        self.take_answer(&mut last, stream, scratch)
    }

    fn take_answer(
        &self,
        Asked { bucket, keys, tags }: &mut Asked<'_>,
        stream: Stream<'_>,
        mut scratch: Scratch<'_>,
    ) -> Result<()> {
        let (layout, count) = (self.layout, self.count(*bucket));
        let theirs = scratch.take(layout.sender_capacity * layout.tag.bytes);
        stream.receive_into(theirs)?;
        let (ours, theirs) =
            self.cores.pass(|| self.compare(&mut tags[..count], theirs, scratch))?;
        if self.run.plan.sender_learns {
            stream.send(&theirs.words())?;
        }
        self.conclude(*bucket, &mut keys[..count], Some(&ours))
    }

    fn send(&self, evaluator: &Evaluator, lane: usize, stream: Stream<'_>) -> Result<()> {
        let Self { run, layout, public, .. } = self;
        let mut space = self.pages.lock().take(layout.scratch_bytes);
        for bucket in layout.buckets_of(lane) {
            let mut scratch = Scratch::new(&mut space);
            let message = scratch.take(public.message_blocks());
            let keys = scratch.take(self.count(bucket));
            let tags = scratch.take(layout.sender_capacity);
            self.cores.pass(|| self.keys.copy_keys(layout.partitions(bucket), keys))?;
            let attempt = stream.receive_one()?;
            stream.receive_into(message)?;
            let (sorted, packed) = self.cores.pass(|| {
                let (real, padding) = tags.split_at_mut(keys.len());
                let asked = (attempt, &*message);
                evaluator.tags(public, (bucket as u32, keys), asked, real, scratch.rest());
                random::fill(padding)?;
                // Sorting hides which key gave which tag, and which tags are padding.
                let sorted = self.sort_with_places(tags, &mut scratch);
                let packed = scratch.take(sorted.len() * layout.tag.bytes);
                layout.tag.pack_into(sorted, packed);
                Ok::<_, Error>((sorted, packed))
            })?;
            stream.send(packed)?;
            let shared = if run.plan.sender_learns {
                let found = Bits::from_words(stream.receive(sorted.len().div_ceil(64))?);
                let shared = Bits::new(sorted.len() as u64);
                let found = (0..).zip(sorted).filter(|&(position, _)| found.get(position));
                found.for_each(|(_, &entry)| shared.set(place(entry)));
                Some(shared)
            } else {
                None
            };
            self.conclude(bucket, keys, shared.as_ref())?;
        }
        Ok(())
    }

    fn count(&self, bucket: usize) -> usize {
        self.keys.numbers(self.layout.partitions(bucket)).count()
    }

    /// Which of our tags are among theirs, and which of theirs among ours.
    fn compare(
        &self,
        ours: &mut [u128],
        packed: &[u8],
        mut scratch: Scratch<'_>,
    ) -> Result<(Bits, Bits)> {
        let size = self.layout.tag;
        let ours = self.sort_with_places(ours, &mut scratch);
        let theirs = scratch.take::<u128>(self.layout.sender_capacity);
        for ((entry, tag), place) in theirs.iter_mut().zip(size.unpack(packed)).zip(0..) {
            *entry = tag | place;
        }
        if !theirs.is_sorted() {
            return Err(hushgrid_channel::violation("its tags are not in order"));
        }
        let found = (Bits::new(ours.len() as u64), Bits::new(theirs.len() as u64));
        merge(
            ours,
            theirs,
            |&entry| size.cut(entry),
            |ours, theirs| {
                ours.iter().for_each(|&entry| found.0.set(place(entry)));
                theirs.iter().for_each(|&entry| found.1.set(place(entry)));
            },
        );
        Ok(found)
    }

    /// Each tag takes its place along in its low bits, which the longest tag leaves free.
    fn sort_with_places<'s>(&self, tags: &mut [u128], scratch: &mut Scratch<'s>) -> &'s [u128] {
        (0..).zip(&mut *tags).for_each(|(place, tag)| *tag = self.layout.tag.cut(*tag) | place);
        let sorted = scratch.take(tags.len());
        sort_uniform(tags, sorted, |entry| (entry >> 96) as u32);
        sorted
    }

    fn conclude(&self, bucket: usize, keys: &mut [u128], shared: Option<&Bits>) -> Result<()> {
        if let Some(shared) = shared {
            self.cores.pass(|| {
                let shared = shared.select(0, keys);
                self.keys.mark(self.layout.partitions(bucket), shared, self.marks)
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
    use super::*;
    use crate::protocols::plan::Offer;

    fn layout(sizes: [u64; 2]) -> Layout {
        let [receiver, sender] =
            sizes.map(|keys| Offer { keys, threads: 16, working_bytes: 1 << 30, has_gpu: false });
        Layout::new(&Plan { receives: true, receiver, sender, sender_learns: true, salt: 0 })
    }

    #[test]
    fn working_space_follows_the_keys_and_not_the_threads() {
        let million = layout([1_000_000; 2]);
        assert!(million.lanes > 1 && million.lanes as u64 * million.lane_bytes <= 24_000_000);
        assert_eq!(layout([10_000_000; 2]).lanes, STREAMS);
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
