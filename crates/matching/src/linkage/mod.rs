//! Linking rows that agree under any of several rules.
//!
//! `fields` digests each column once, and makes each rule's keys from those digests. The `protocol`
//! finds the links, and `check` judges the rules without a peer.

mod check;
mod fields;
mod protocol;
mod rules;
#[cfg(test)]
mod tests;

pub use check::{Check, RuleCheck};
pub use rules::{MOST_FIELDS, MOST_RULES, Rules};

use crate::keys::KEY_CLEANING;
use crate::storage::memory::Memory;
use crate::tables::output::write;
use crate::tables::table::Table;
use crate::terms::in_step;
use crate::{Answer, Error, Options, Result, Reveal, Source, Summary};
use fields::Fields;
use hushgrid_algebra::Engine;
use hushgrid_channel::threads::both;
use hushgrid_channel::{Channel, Job, Link};
use hushgrid_tables::{Chunk, CsvFormat};
use protocol::{Found, Linked};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The most rows in a table.
pub const MOST_ROWS: u64 = 1 << 28;

/// One side of a linkage: a table that has been read, and its rules.
pub struct Party {
    table: Table,
    fields: Fields,
    rules: Rules,
    options: Options,
}

impl Party {
    /// Reads a file, a folder of parts, or standard input for `-`. It must not change until the rows
    /// are written. The `keys`, `answer`, `protocol` and `curve` of `options` play no part.
    pub fn open(
        engine: &Engine,
        path: impl AsRef<Path>,
        options: Options,
        rules: Rules,
    ) -> Result<Self> {
        Self::of(engine, Source::Path(path.as_ref().into()), options, rules)
    }

    /// Like [`open`](Self::open), for any stream of bytes. Errors call it `name`.
    pub fn from_stream(
        engine: &Engine,
        name: &str,
        stream: impl Read + Send + 'static,
        options: Options,
        rules: Rules,
    ) -> Result<Self> {
        Self::of(engine, Source::Stream(name.into(), Box::new(stream)), options, rules)
    }

    #[doc(hidden)]
    pub fn of(engine: &Engine, source: Source, mut options: Options, rules: Rules) -> Result<Self> {
        if options.reveal != Reveal::Both {
            return Err(Error::Input("in linkage both sides learn their rows".into()));
        }
        (options.keys, options.answer) = (rules.fields.clone(), Answer::Rows);
        let mut table = Table::new(source.open(&options, |_| {})?, &options)?;
        let fields =
            Fields::read(&mut table, &options, &Arc::new(Memory::for_shares(engine, &options)))?;
        Ok(Self { table, fields, rules, options })
    }

    /// Both sides at once. The second table has other `names` for the columns, if any are given.
    #[doc(hidden)]
    pub fn pair(
        engine: &Engine,
        [first, second]: [Source; 2],
        options: Options,
        rules: Rules,
        names: &[String],
    ) -> Result<(Self, Self)> {
        let other_rules = if names.is_empty() { rules.clone() } else { rules.renamed(names)? };
        let other_options = options.for_other_side(&[])?;
        both(
            || Self::of(engine, first, options, rules),
            || Self::of(engine, second, other_options, other_rules),
        )
    }

    /// The table's rows.
    pub fn rows(&self) -> u64 {
        self.fields.rows as u64
    }

    /// Judges the rules against so many strangers. It needs no peer.
    pub fn check(&self, engine: &Engine, peer_rows: u64) -> Result<Check> {
        check::check(engine, &self.fields, &self.rules, peer_rows)
    }

    /// Meets the peer and finds the links. The peer is no longer needed when it returns.
    pub fn link(self, engine: &Engine, link: Link) -> Result<Linkage> {
        let Self { table, fields, rules, options } = self;
        let kinds = rules.kinds();
        let job = Job::new(&format!("linkage, with key cleaning {KEY_CLEANING}"))
            .with("the number of rules", kinds.len())
            .with("--rule (kinds)", kinds.join(", "));
        let (channel, linked) = in_step(Channel::open(link, &job)?, |channel| {
            protocol::link((engine, channel, &hushgrid_ot::Checked), &fields, &rules, &options)
        })?;
        let (traffic, memory) = (channel.finish()?, Arc::clone(&fields.shelf.memory));
        let Linked { rows: links, shows_rule, peer_rows, device } = linked;
        let ids = || links.iter().map(|link| u64::from(link.id));
        let mut summary = Summary {
            rows: links.len() as u64,
            empty_keys: fields.empty,
            invalid_keys: fields.invalid,
            shared_keys: Some(ids().max().unwrap_or(0)),
            matching_rows: Some(ids().filter(|&id| id > 0).count() as u64),
            bytes_sent: traffic.sent,
            bytes_received: traffic.received,
            bytes_spilled: memory.spilled(),
            warnings: fields.warnings,
            device,
            ..Summary::of(&Default::default(), (0, 0), peer_rows)
        };
        if rules.show_rule && !shows_rule {
            summary.warnings.push("the peer did not pass --show-rule, so no rule is shown".into());
        }
        if summary.shared_keys == Some(0) && summary.rows > 0 && peer_rows > 0 {
            let advice = "check that both sides name their rules and columns in the same order";
            summary.warnings.push(format!("no row links; {advice}"));
        }
        Ok(Linkage { summary, links, shows_rule, table, options, memory })
    }
}

/// One of this side's rows that links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkedRow {
    /// Its number in the table, from 0.
    pub row: u64,
    /// The same on the peer's rows that it links to. Links are numbered from 1, in a random order.
    pub link_id: u64,
    /// The first rule that linked it, from 1, if both sides asked for that.
    pub rule: Option<u16>,
}

/// What one side learned.
pub struct Linkage {
    summary: Summary,
    links: Vec<Found>,
    shows_rule: bool,
    table: Table,
    options: Options,
    memory: Arc<Memory>,
}

impl Linkage {
    /// Counts and warnings. Its `peer_keys` are the peer's rows, and its `shared_keys` the links.
    /// Empty and invalid keys are counted by the cell.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Whether both sides asked for the rules.
    pub fn shows_rule(&self) -> bool {
        self.shows_rule
    }

    /// The rows that link, in input order.
    pub fn rows(&self) -> impl Iterator<Item = LinkedRow> {
        let rows = (0..).zip(&self.links).filter(|(_, link)| link.id > 0);
        rows.map(|(row, link)| LinkedRow {
            row,
            link_id: link.id.into(),
            rule: self.shows_rule.then_some(link.rule),
        })
    }

    /// Reads the table again, and writes its header and the rows that link, each after its
    /// `link_id` and any `rule`. It fails if the table has changed.
    pub fn write_csv(&mut self, out: &mut (dyn Write + Send)) -> Result<()> {
        let Self { links, shows_rule, table, options, memory, .. } = self;
        table.rewind()?;
        let (format, width) = (CsvFormat { raw: !options.escape_formulas }, table.header().len());
        let (mut header, added) =
            (Vec::new(), &["link_id", "rule"][..1 + usize::from(*shows_rule)]);
        format.row(&mut header, added.iter().copied().chain(table.header().iter().map(|n| &**n)));
        write(out, &header)?;
        let format_chunk = |chunk: &Chunk| {
            let (mut bytes, links) = (Vec::new(), links.iter().skip(chunk.first_row() as usize));
            for (row, link) in chunk.rows().zip(links).filter(|(_, link)| link.id > 0) {
                let line = format.start_row(&mut bytes).number(link.id.into());
                let line = if *shows_rule { line.number(link.rule.into()) } else { line };
                (0..width).fold(line, |line, column| line.text(row.text(column))).end();
            }
            Ok(bytes)
        };
        table.pass(options, memory, &AtomicBool::new(false), format_chunk, |bytes| {
            write(out, &bytes)
        })
    }
}
