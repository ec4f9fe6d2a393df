//! The `dh` protocol (Meadows, 1986; Huberman, Franklin and Hogg, 1999).
//!
//! 1. The receiver sends a·H(x) for its keys, and the sender b·H(y) for its own.
//! 2. The sender returns a tag of each b·a·H(x). For a count it sorts them, so that the receiver
//!    cannot tell which x gave which tag.
//! 3. The receiver compares those with its tags of a·b·H(y).
//!
//! Each side multiplies a point for every key of both sides.

use crate::options::Answer;
use crate::protocols::plan::{Plan, Run};
use crate::protocols::tags::{self, TagSize};
use crate::storage::bits::Bits;
use crate::storage::key_set::{KeySet, Marks, Matches};
use crate::storage::memory::Memory;
use crate::storage::shelf::{Batch, PARTITION_BITS, PARTITIONS, Shelf, partition_of};
use crate::threads::map_in_order;
use crate::{Error, Result};
use hushgrid_algebra::{Column, Curve, Rows};
use hushgrid_channel::Stream;
use hushgrid_channel::random;
use hushgrid_ot::symmetric::{Cipher, hash};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use zeroize::Zeroizing;

/// Enough for the network, the device and the host each to have a batch in hand.
const LANES: usize = 4;
/// Working space for each key of a batch.
const WORKING_BYTES: u64 = 256;

/// Finds this side's shared keys, or only counts them into `marks`, if it is to learn that.
pub(crate) fn intersect(
    run: &Run<'_>,
    curve: &Curve,
    keys: KeySet,
    memory: &Arc<Memory>,
    marks: &Marks,
) -> Result<Option<Matches>> {
    let plan = run.plan;
    run.engine.expect_rows(plan.receiver.keys + plan.sender.keys);
    // The peer learns the places of the shared keys in what is sent, so the order must be secret.
    let shuffle = Cipher::new(random::value()?);
    let secret = run.engine.keygen(curve, 1)?.secret;
    // A GPU needs large batches, but a CPU sets the pace, and notices a dead peer between them.
    let largest = match (plan.receiver.has_gpu, plan.sender.has_gpu) {
        (true, true) => 1 << 19,
        _ => (plan.receiver.threads.min(plan.sender.threads) << 12).min(1 << 17),
    };
    let side = Exchange {
        run,
        curve,
        keys: keys.permuted(&shuffle)?,
        shuffle,
        secret: Zeroizing::new(secret.column().get(0).to_vec()),
        domain: format!("HUSHGRID-V1-PSI-{}-{:032x}", curve.name(), plan.salt),
        point_bytes: point_bytes(curve),
        batch: (plan.working_bytes() / LANES as u64 / WORKING_BYTES).clamp(1 << 12, largest),
        tag: TagSize::for_comparisons(
            u128::from(plan.receiver.keys) * u128::from(plan.sender.keys),
        ),
        counting: run.options.answer == Answer::Count,
        receiver_tags: Shelf::new(memory)?,
    };
    let answer = if plan.receives { Some(side.receive(memory)?) } else { side.send()? };
    match answer {
        Some(Found::Count(count)) => marks.keys.store(count, Relaxed),
        Some(Found::Keys(shared)) => return Ok(Some(Matches { keys: side.keys, shared })),
        None => {}
    }
    Ok(None)
}

/// The working space for one partition of both sides' tags.
pub(crate) fn partition_bytes(plan: &Plan) -> u64 {
    48 * (plan.receiver.keys + plan.sender.keys) / PARTITIONS as u64
}

/// SEC 1 spends a byte on the sign, and ristretto255 does not.
fn point_bytes(curve: &Curve) -> usize {
    curve.field_bytes() + usize::from(curve.name() != "ristretto255")
}

enum Found {
    Count(u64),
    /// By their numbers in the shuffled set.
    Keys(Bits),
}

struct Exchange<'a> {
    run: &'a Run<'a>,
    curve: &'a Curve,
    keys: KeySet,
    shuffle: Cipher,
    secret: Zeroizing<Vec<u8>>,
    domain: String,
    point_bytes: usize,
    batch: u64,
    tag: TagSize,
    counting: bool,
    receiver_tags: Shelf,
}

impl Exchange<'_> {
    fn receive(&self, memory: &Arc<Memory>) -> Result<Found> {
        let (plan, stream) = (self.run.plan, self.run.channel.stream(0));
        let sender_tags = Shelf::new(memory)?;
        self.each_round(|stream, ours, theirs| {
            stream.send(&self.blind_keys(ours.clone())?)?;
            let points = self.receive_points(stream, &theirs)?;
            shelve(&sender_tags, theirs.start, self.tags_of(&points)?)?;
            if self.counting { Ok(()) } else { self.receive_tags(stream, ours) }
        })?;
        if self.counting {
            for round in 0..plan.receiver.keys.div_ceil(self.batch) {
                self.receive_tags(stream, self.numbers(round, plan.receiver.keys))?;
            }
        }
        // By now the peer has really sent as many keys as it claimed.
        let (ours, theirs) = (Bits::new(plan.receiver.keys), Bits::new(plan.sender.keys));
        let compare = |partition| {
            let lists = (sorted(&self.receiver_tags, partition)?, sorted(&sender_tags, partition)?);
            tags::merge(
                &lists.0,
                &lists.1,
                |entry| entry >> 32,
                |our_run, their_run| {
                    lists.0[our_run].iter().for_each(|&entry| ours.set((entry as u32).into()));
                    lists.1[their_run].iter().for_each(|&entry| theirs.set((entry as u32).into()));
                },
            );
            Ok(())
        };
        map_in_order(self.workers(), 0..PARTITIONS, compare, Ok)?;
        if plan.sender_learns {
            stream.send(&if self.counting { vec![ours.count()] } else { theirs.words() })?;
        }
        Ok(if self.counting { Found::Count(ours.count()) } else { Found::Keys(ours) })
    }

    fn send(&self) -> Result<Option<Found>> {
        let (plan, stream) = (self.run.plan, self.run.channel.stream(0));
        self.each_round(|stream, theirs, ours| {
            let blinded = self.blind_keys(ours)?;
            let points = self.receive_points(stream, &theirs)?;
            stream.send(&{ blinded })?;
            let tags = self.tags_of(&points)?;
            if self.counting {
                shelve(&self.receiver_tags, 0, tags)
            } else {
                stream.send(&self.tag.pack(tags))
            }
        })?;
        if self.counting {
            self.send_sorted_tags(stream)?;
        }
        if !plan.sender_learns {
            return Ok(None);
        }
        if !self.counting {
            let words = stream.receive(plan.sender.keys.div_ceil(64) as usize)?;
            return Ok(Some(Found::Keys(Bits::from_words(words))));
        }
        match stream.receive_one()? {
            count if count <= plan.receiver.keys.min(plan.sender.keys) => {
                Ok(Some(Found::Count(count)))
            }
            _ => Err(hushgrid_channel::violation("it counted more shared keys than there are")),
        }
    }

    /// Gives `round` a stream, and the numbers of a batch of the receiver's and the sender's keys.
    fn each_round(
        &self,
        round: impl Fn(Stream<'_>, Range<u64>, Range<u64>) -> Result<()> + Sync,
    ) -> Result<()> {
        let sizes = [self.run.plan.receiver.keys, self.run.plan.sender.keys];
        let rounds = sizes[0].max(sizes[1]).div_ceil(self.batch);
        self.run.channel.on_streams(LANES, |lane, stream| {
            (lane as u64..rounds).step_by(LANES).try_for_each(|number| {
                let [receiver, sender] = sizes.map(|keys| self.numbers(number, keys));
                let keys = receiver.end - receiver.start + sender.end - sender.start;
                round(stream, receiver, sender).map(|()| self.run.advance(keys))
            })
        })
    }

    fn numbers(&self, round: u64, keys: u64) -> Range<u64> {
        (round * self.batch).min(keys)..((round + 1) * self.batch).min(keys)
    }

    fn workers(&self) -> usize {
        self.receiver_tags.memory.workers(partition_bytes(self.run.plan))
    }

    fn blind_keys(&self, numbers: Range<u64>) -> Result<Vec<u8>> {
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        let mut digests = self.keys.numbered(numbers)?;
        self.shuffle.decrypt(&mut digests);
        let digests: &[[u8; 16]] = bytemuck::cast_slice(&digests);
        let (engine, domain) = (self.run.engine, self.domain.as_bytes());
        let points = engine.hash_and_blind(self.curve, domain, &self.secret, digests)?;
        let mut bytes = Vec::with_capacity(points.len() * self.point_bytes);
        for row in 0..points.len() {
            let failed = || Error::System(format!("cannot blind a key: {}", points.status(row)));
            bytes.extend_from_slice(points.get(row).ok_or_else(failed)?);
        }
        Ok(bytes)
    }

    fn receive_points(&self, stream: Stream<'_>, numbers: &Range<u64>) -> Result<Vec<u8>> {
        stream.receive((numbers.end - numbers.start) as usize * self.point_bytes)
    }

    fn tags_of(&self, points: &[u8]) -> Result<Vec<u128>> {
        if points.is_empty() {
            return Ok(Vec::new());
        }
        let invalid = || hushgrid_channel::violation("it sent an invalid point");
        let points = Column::fixed(points, self.point_bytes).map_err(|_| invalid())?;
        let twice: Rows = self.run.engine.blind(self.curve, &self.secret, points)?;
        if !twice.all_ok() {
            return Err(invalid());
        }
        let twice = twice.column();
        let tag = |row| self.tag.cut(hash(&[b"tag", twice.get(row)]));
        let rows = twice.rows().unwrap_or_default();
        Ok(self.run.engine.install(|| (0..rows).into_par_iter().map(tag).collect()))
    }

    fn receive_tags(&self, stream: Stream<'_>, numbers: Range<u64>) -> Result<()> {
        let bytes = stream.receive((numbers.end - numbers.start) as usize * self.tag.bytes)?;
        shelve(&self.receiver_tags, numbers.start, self.tag.unpack(&bytes))
    }

    fn send_sorted_tags(&self, stream: Stream<'_>) -> Result<()> {
        let (mut pending, message) = (Vec::new(), self.batch as usize * self.tag.bytes);
        let pack = |partition: usize| {
            let top = (partition as u128) << (128 - PARTITION_BITS);
            let entries = sorted(&self.receiver_tags, partition)?.into_iter();
            Ok(self.tag.pack(entries.map(|entry| top | entry >> 32 << (32 - PARTITION_BITS))))
        };
        map_in_order(self.workers(), 0..PARTITIONS, pack, |bytes| {
            pending.extend(bytes);
            let whole = pending.len() / message * message;
            pending.drain(..whole).as_slice().chunks(message).try_for_each(|part| stream.send(part))
        })?;
        stream.send(&pending)
    }
}

/// A tag's top bits pick its partition, and its next 96 go above its number in one entry.
fn shelve(shelf: &Shelf, first: u64, tags: impl IntoIterator<Item = u128>) -> Result<()> {
    const _: () = assert!(PARTITION_BITS + 96 == tags::MOST_BITS);
    let mut batch = Batch::default();
    for (number, tag) in (first..).zip(tags) {
        let entry = tag << PARTITION_BITS >> 32 << 32 | u128::from(number);
        batch.push(partition_of(tag), &bytemuck::cast::<_, [u64; 2]>(entry));
    }
    shelf.add(&batch)
}

fn sorted(shelf: &Shelf, partition: usize) -> Result<Vec<u128>> {
    let words = shelf.take(partition)?;
    let mut entries: Vec<u128> =
        words.as_chunks::<2>().0.iter().map(|&e| bytemuck::cast(e)).collect();
    entries.sort_unstable();
    Ok(entries)
}
