//! Circuit PSI: "VOLE-PSI: Fast OPRF and Circuit-PSI from Vector-OLE" (Rindal and Schoppmann, 2021).
//! It gives shares of the matches, and reveals nothing.
//!
//! 1. Both sides cut their keys into buckets, each padded to a size that depends only on the total.
//! 2. The receiver cuckoo-hashes a bucket's keys into bins, and asks the OPRF for a secret of each
//!    key with the choice that placed it.
//! 3. The sender draws a random tag and random shares for each bin. For each key and each of its
//!    three choices it stores that bin's tag and the other shares of the key's cells, under the
//!    secret's pad, and sends the store.
//! 4. The receiver decodes each bin's key. It gets the sender's tag just if the key is shared, and
//!    cannot tell. Equality on shares turns the two tags into a shared flag.
//!
//! That is about 95 bytes for a key a side, and 3.5 for each byte of the sender's cells.

mod bucket;
mod cuckoo;
mod layout;

pub(crate) use cuckoo::EMPTY;
pub(crate) use layout::{Layout, Shape, capacity};

use crate::on_shares::{Computer, Word};
use crate::protocols::oprf::{HEAD, Instance, Reply};
use crate::storage::pages::{Scratch, Spaces};
use crate::threads::map_in_order;
use crate::{Error, Result};
use bucket::{Asked, Bucket};
use hushgrid_algebra::Engine;
use hushgrid_channel::threads::FirstFailure;
use hushgrid_channel::{Channel, Stream};
use hushgrid_ot::Source;
use hushgrid_ot::symmetric::hash;
use hushgrid_ot::vole::{Size, VoleReceiver, VoleSender};
use std::ops::Range;
use std::sync::mpsc;

/// One side's distinct keys in a bucket.
#[derive(Default)]
pub(crate) struct Keys<W> {
    pub digests: Vec<u128>,
    /// For each key, this side's cells of a row.
    pub cells: Vec<W>,
    /// Whatever the receiver wants to know each key by, if anything.
    pub labels: Vec<u32>,
}

#[derive(Default)]
struct Bins<W> {
    tags: Vec<u128>,
    cells: Vec<W>,
    labels: Vec<u32>,
}

/// One side's view of the bins of some buckets.
pub(crate) struct Matches<W> {
    /// Shares of whether each bin's key is shared.
    pub flags: Vec<u64>,
    /// Shares of each bin's row. The sender's cells are random where the flag is clear.
    pub cells: Vec<W>,
    /// The receiver's label of each bin's key, or [`EMPTY`].
    pub labels: Vec<u32>,
}

/// The sender's reply to a query, and its store.
type Answer = (Reply, Vec<u8>);

enum Role {
    Receiver(VoleReceiver),
    Sender(VoleSender),
}

impl Role {
    fn set_up(
        stream: Stream<'_>,
        ots: &dyn Source,
        receives: bool,
        threads: usize,
        size: Size,
    ) -> Result<Self> {
        match receives {
            true => VoleReceiver::set_up(stream, ots, threads, size).map(Self::Receiver),
            false => VoleSender::set_up(stream, ots, threads, size).map(Self::Sender),
        }
    }
}

fn after(first: Instance, buckets: usize) -> Instance {
    Instance { number: first.number + buckets, segment: first.segment + buckets, ..first }
}

/// One side of a circuit PSI. The receiver leads the computer.
pub(crate) struct Matcher<'a> {
    pub computer: Computer<'a>,
    layout: &'a Layout,
    ots: &'a dyn Source,
    role: Role,
    /// The next bucket's.
    oprf: Instance,
    threads: usize,
    scratch: Spaces,
}

impl<'a> Matcher<'a> {
    /// `salt` is public, and new for each run.
    pub fn start(
        engine: &'a Engine,
        channel: &'a Channel,
        ots: &'a dyn Source,
        (receives, salt): (bool, u128),
        layout: &'a Layout,
    ) -> Result<Self> {
        let salt = hash(&[b"circuit psi", &salt.to_le_bytes()]);
        let threads = engine.install(rayon::current_num_threads).min(layout.most_threads());
        let role = || Role::set_up(channel.stream(0), ots, receives, threads, layout.vole(0));
        let computer =
            || Computer::start(engine, channel, ots, (receives, salt), layout.appetite());
        let (computer, role) = FirstFailure::new(channel).at_once(computer, role)?;
        let (oprf, scratch) = (Instance { salt, number: 0, segment: 0 }, Spaces::default());
        Ok(Self { computer, layout, ots, role, oprf, threads, scratch })
    }

    /// Matches some buckets, whose keys `load` gives.
    pub fn run<W: Word>(
        &mut self,
        buckets: Range<usize>,
        load: impl Fn(usize) -> Result<Keys<W>> + Sync,
    ) -> Result<Matches<W>> {
        let (layout, count) = (self.layout, buckets.len() * self.layout.bins);
        let leads = self.computer.leads;
        let most = if leads { layout.receiver_capacity } else { layout.sender_capacity };
        let load = |index: usize| match load(buckets.start + index)? {
            keys if keys.digests.len() <= most => Ok(keys),
            _ => Err(Error::System("the keys' hashes are spread too unevenly to hide".into())),
        };
        let Instance { number, segment, .. } = self.oprf;
        if segment == layout.vole(number - segment).segments {
            let (stream, size) = (self.computer.stream(), layout.vole(number));
            self.role = Role::set_up(stream, self.ots, leads, self.threads, size)?;
            self.oprf.segment = 0;
        }
        let mut all = Bins::default();
        all.tags.reserve(count);
        all.cells.reserve(count * layout.shape.widths.len());
        let keep = |bins: Bins<W>| {
            all.tags.extend(bins.tags);
            all.cells.extend(bins.cells);
            all.labels.extend(bins.labels);
        };
        let work = Work {
            stream: self.computer.stream(),
            first: Bucket { layout, oprf: self.oprf },
            count: buckets.len(),
            threads: self.threads.min(buckets.len()),
            scratch: &self.scratch,
        };
        match &self.role {
            Role::Receiver(vole) => work.receive(self.computer.channel, vole, load, keep)?,
            Role::Sender(vole) => work.send(self.computer.channel, vole, load, keep)?,
        }
        self.oprf = after(self.oprf, buckets.len());
        let flags = self.computer.equal(&all.tags, layout.tag_bits)?;
        Ok(Matches { flags, cells: all.cells, labels: all.labels })
    }
}

/// A batch of buckets. Each is one thread's work, and their messages go in order.
struct Work<'a> {
    stream: Stream<'a>,
    first: Bucket<'a>,
    count: usize,
    threads: usize,
    scratch: &'a Spaces,
}

impl Work<'_> {
    fn on<T>(&self, index: usize, work: impl FnOnce(Bucket<'_>, Scratch<'_>) -> T) -> T {
        let bucket = Bucket { oprf: after(self.first.oprf, index), ..self.first };
        self.scratch.lend(self.first.layout.scratch_bytes(), |space| work(bucket, space))
    }

    fn receive<W: Word>(
        &self,
        channel: &Channel,
        vole: &VoleReceiver,
        load: impl Fn(usize) -> Result<Keys<W>> + Sync,
        mut keep: impl FnMut(Bins<W>) + Send,
    ) -> Result<()> {
        let (stream, layout, (waiting, asked)) = (self.stream, self.first.layout, mpsc::channel());
        let cores = crate::threads::Gate::new(self.threads);
        let ask = |index| {
            cores.pass(|| self.on(index, |bucket, space| bucket.ask(vole, &load(index)?, space)))
        };
        let send = move |(query, kept): (Vec<u128>, _)| {
            // If nothing reads on, the channel has closed.
            _ = waiting.send(kept);
            stream.send(&query)
        };
        let store_bytes = layout.store_columns() * layout.entry_bytes();
        let receive = || Ok((stream.receive_one()?, stream.receive::<u8>(store_bytes)?));
        let answers = asked.into_iter().map(|kept| (kept, receive()));
        // Another thread may be waiting for an answer, so a failure must close the channel.
        let failure = FirstFailure::new(channel);
        let read = |(index, (kept, answer)): (usize, (Asked<W>, Result<Answer>))| {
            let (reply, store) = answer?;
            let read = |bucket: Bucket<'_>, space: Scratch<'_>| {
                Ok(bucket.read(&bucket.oprf.open(vole, kept.head, reply)?, kept, &store, space))
            };
            failure.guard(|| cores.pass(|| self.on(index, read)))
        };
        let keep = |bins| {
            keep(bins);
            Ok(())
        };
        failure.at_once(
            || map_in_order(self.threads, 0..self.count, ask, send),
            || map_in_order(self.threads, answers.enumerate(), read, keep),
        )?;
        Ok(())
    }

    fn send<W: Word>(
        &self,
        channel: &Channel,
        vole: &VoleSender,
        load: impl Fn(usize) -> Result<Keys<W>> + Sync,
        mut keep: impl FnMut(Bins<W>) + Send,
    ) -> Result<()> {
        let (stream, blocks) = (self.stream, HEAD + self.first.layout.query_columns());
        let questions = (0..self.count).map(|index| (index, stream.receive(blocks)));
        // Another thread may be waiting for a question, so a failure must close the channel.
        let failure = FirstFailure::new(channel);
        let answer = |(index, question): (usize, Result<Vec<u128>>)| {
            failure.guard(|| {
                let (question, keys) = (question?, load(index)?);
                self.on(index, |bucket, space| {
                    // The coin toss serves only the proof of `psi` against a peer that cheats.
                    let (function, reply) = bucket.oprf.answer(vole, &question, 0);
                    Ok((reply, bucket.answer(&function, &keys, space)?))
                })
            })
        };
        map_in_order(self.threads, questions, answer, |(reply, (store, bins))| {
            keep(bins);
            stream.send(&[reply]).and_then(|()| stream.send(&store))
        })
        .map_err(|echo| failure.cause(echo))
    }
}
