//! Counts and sums over the shared keys, which neither side learns.
//!
//! `records` turns a table's rows into records, and `ledger` adds those up by key. The sides then
//! reach an `agreement`, and the `protocol` turns their ledgers into `totals`.

mod agreement;
mod decimal;
mod ledger;
#[doc(hidden)]
pub mod parts;
mod protocol;
mod records;
#[cfg(test)]
mod tests;
mod totals;

pub use decimal::{Clip, Decimal};
pub use totals::{Measurement, Total};

use crate::keys::KEY_CLEANING;
use crate::storage::memory::Memory;
use crate::storage::shelf::{Batch, Shelf, partition_of};
use crate::tables::census::Census;
use crate::terms::in_step;
use crate::{Error, Options, Result, Source, Summary};
use agreement::Agreement;
use hushgrid_algebra::Engine;
use hushgrid_channel::threads::both;
use hushgrid_channel::{Channel, Job, Link};
use hushgrid_tables::Reader;
use ledger::{Heading, Ledger};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// The most groups.
pub const MOST_GROUPS: usize = 100_000;
/// The most columns that one side may sum.
pub const MOST_SUMS: usize = 64;
const EPSILONS: std::ops::RangeInclusive<f64> = 1e-5..=1e6;

/// What one side brings to the totals, and what it demands of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// This side's columns to add up.
    pub sums: Vec<String>,
    /// This side's column to group by. Only one side may have one.
    pub group_by: Option<String>,
    /// Groups with fewer shared keys are left out: 1 by default. The larger side's value holds.
    pub min_group: u64,
    /// Bounds on each key's total, in each of this side's sums.
    pub clip: Option<Clip>,
    /// Adds noise for this much differential privacy. It must be the same on both sides, and a side
    /// that sums needs `clip`.
    pub epsilon: Option<f64>,
}

impl Default for Question {
    fn default() -> Self {
        Self { sums: Vec::new(), group_by: None, min_group: 1, clip: None, epsilon: None }
    }
}

impl Question {
    fn columns(&self) -> impl Iterator<Item = String> {
        self.sums.iter().chain(&self.group_by).cloned()
    }

    fn check(&self) -> Result<()> {
        let refusal = if self.sums.len() > MOST_SUMS {
            format!("a side may sum at most {MOST_SUMS} columns")
        } else if self.epsilon.is_some_and(|epsilon| !EPSILONS.contains(&epsilon)) {
            format!("--epsilon is a number from {} to {}", EPSILONS.start(), EPSILONS.end())
        } else if self.epsilon.is_some() && self.clip.is_none() && !self.sums.is_empty() {
            "--epsilon needs --clip LOW:HIGH, since no noise hides a sum without bounds".into()
        } else {
            return Ok(());
        };
        Err(Error::Input(refusal))
    }

    /// Column names stay out of it: each side has its own.
    fn job(&self, name: &str, options: &Options) -> Job {
        Job::new(&format!("{name}, with key cleaning {KEY_CLEANING}"))
            .with("--key (kinds)", options.kinds())
            .with("--reveal", options.reveal)
            .with("--epsilon", self.epsilon.map_or("none".to_owned(), |e| e.to_string()))
    }

    /// Opens a table for one pass. If `is_lenient`, it need not have this question's columns.
    fn open(&self, source: Source, options: &Options, is_lenient: bool) -> Result<Reader> {
        source.open(options, |reading| {
            (reading.only_named_columns, reading.rewindable) = (true, false);
            if is_lenient { &mut reading.optional } else { &mut reading.required }
                .extend(self.columns());
        })
    }
}

/// One side of a measurement: a table that has been read and checked.
pub struct Party {
    options: Options,
    question: Question,
    heading: Heading,
    ledger: Ledger,
    census: Census,
}

impl Party {
    /// Reads a file, a folder of parts, or standard input for `-`. A cell that is no number fails
    /// here, before any peer is met. The `answer`, `protocol` and `curve` of `options` play no part.
    pub fn open(
        engine: &Engine,
        path: impl AsRef<Path>,
        options: Options,
        question: Question,
    ) -> Result<Self> {
        Self::of(engine, Source::Path(path.as_ref().into()), options, question)
    }

    /// Like [`open`](Self::open), for any stream of bytes. Errors call it `name`.
    pub fn from_stream(
        engine: &Engine,
        name: &str,
        stream: impl Read + Send + 'static,
        options: Options,
        question: Question,
    ) -> Result<Self> {
        Self::of(engine, Source::Stream(name.into(), Box::new(stream)), options, question)
    }

    #[doc(hidden)]
    pub fn of(engine: &Engine, source: Source, options: Options, asked: Question) -> Result<Self> {
        Self::read(engine, asked.open(source, &options, false)?, options, asked)
    }

    /// Both sides at once. Each column of the question is the first table's if it has one of that
    /// name, and else the second's.
    #[doc(hidden)]
    pub fn pair(
        engine: &Engine,
        [(first, options), (second, other_options)]: [(Source, Options); 2],
        question: Question,
    ) -> Result<(Self, Self)> {
        let reader = question.open(first, &options, true)?;
        let blank = Question { sums: Vec::new(), group_by: None, ..question.clone() };
        let (mut ours, mut theirs) = (blank.clone(), blank);
        for column in question.sums {
            let is_ours = reader.find_column(&column)?.is_some() && !ours.sums.contains(&column);
            if is_ours { &mut ours } else { &mut theirs }.sums.push(column);
        }
        if let Some(column) = question.group_by {
            let is_ours = reader.find_column(&column)?.is_some();
            if is_ours { &mut ours } else { &mut theirs }.group_by = Some(column);
        }
        let other = theirs.open(second, &other_options, false)?;
        both(
            || Self::read(engine, reader, options, ours),
            || Self::read(engine, other, other_options, theirs),
        )
    }

    fn read(engine: &Engine, reader: Reader, options: Options, question: Question) -> Result<Self> {
        let memory = Arc::new(Memory::for_shares(engine, &options));
        let (shelf, width) = (Shelf::new(&memory)?, records::width(question.sums.len()));
        let shelve = |words: Vec<u64>| shelve(&shelf, &words, width).map(|()| Vec::new());
        let (found, census) = records::read(reader, &options, &question, &memory, shelve, drop)?;
        census.check_some_valid()?;
        let (heading, slots) = Heading::shuffling(found)?;
        let ledger = Ledger::add_up(shelf, census.rows, (&heading, &slots), question.clip);
        Ok(Self {
            ledger: ledger.map_err(|e| in_file(e, &census))?,
            options,
            question,
            heading,
            census,
        })
    }

    /// Meets the peer and computes the totals.
    pub fn measure(self, engine: &Engine, link: Link) -> Result<Measurement> {
        let channel = Channel::open(link, &self.question.job("measure", &self.options))?;
        let (channel, measurement) =
            in_step(channel, |channel| self.play(engine, channel, &hushgrid_ot::Checked))?;
        Ok(measurement.after(channel.finish()?))
    }

    fn play(
        &self,
        engine: &Engine,
        channel: &Channel,
        ots: &dyn hushgrid_ot::Source,
    ) -> Result<Measurement> {
        let agreement = Agreement::reach(channel, self, self.ledger.keys)?;
        let layout = agreement.layout()?;
        self.options.foretell(agreement.traffic(&layout));
        let (mut computer, shares) =
            protocol::add_up(engine, channel, ots, self, &agreement, &layout)?;
        let totals = protocol::conclude(&mut computer, self, &agreement, shares)?;
        Ok(Measurement::new(self, &agreement, totals, computer.device()))
    }

    fn summary(&self, peer_keys: u64) -> Summary {
        let Ledger { keys, merged_by_case, regrouped, .. } = self.ledger;
        let mut summary = Summary::of(&self.census, (keys, merged_by_case), peer_keys);
        summary.bytes_spilled = self.ledger.shelf.memory.spilled();
        if regrouped > 0 {
            summary.warnings.push(format!(
                "{}: {}",
                self.census.file,
                ledger::regrouped(regrouped)
            ));
        }
        let clip = self.question.clip.filter(|_| self.question.epsilon.is_some());
        for (column, places) in &self.heading.sums {
            if clip.is_some_and(|clip| clip.places < *places) {
                summary.warnings.push(format!(
                    "the peer learns that column {column:?} has {places} decimal place(s), and noise \
                     does not hide that; write the bounds of --clip with as many"
                ));
            }
        }
        summary
    }
}

fn shelve(shelf: &Shelf, words: &[u64], width: usize) -> Result<()> {
    let mut batch = Batch::default();
    for record in words.chunks_exact(width) {
        batch.push(partition_of(u128::from(record[1]) << 64), record);
    }
    shelf.add(&batch)
}

fn in_file(error: Error, census: &Census) -> Error {
    match error {
        Error::Input(cause) => Error::Input(format!("{}: {cause}", census.file)),
        other => other,
    }
}
