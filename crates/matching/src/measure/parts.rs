//! A measurement in parts, for a caller that cuts its table into buckets.
//!
//! Each pair of buckets gives shares of its totals, and reveals nothing. Each side adds up its own
//! shares, and one last meeting turns those into the answer.

pub use super::ledger::Heading;
pub use super::records::Found;

use super::agreement::Agreement;
use super::decimal::LIMIT;
use super::ledger::{self, Ledger};
use super::records::{self, CASE_SHIFT, GROUP_SHIFT};
use super::{Measurement, Party, Question, protocol};
use crate::on_shares::{Appetite, Computer, Word};
use crate::storage::memory::Memory;
use crate::storage::shelf::Shelf;
use crate::tables::census::Census;
use crate::terms::in_step;
use crate::{Digests, Error, KeyRange, Options, Result, Source};
use hushgrid_algebra::Engine;
use hushgrid_channel::{Channel, Link, Traffic};
use hushgrid_ot::Checked;
use std::collections::HashMap;
use std::sync::Arc;

/// Some records, in little-endian bytes, and the groups that their numbers stand for.
pub type Part<'a> = (&'a [u8], &'a [String]);
/// A bucket's distinct keys, those of them with rows in several groups, and the sizes of its sums.
pub type Account = (u64, u64, Vec<u128>);

/// Reads a table, and gives its records in so many `buckets`, each in the order of its rows. The
/// account of the keys has no digests.
pub fn cut(
    engine: &Engine,
    source: Source,
    (options, question): (&Options, &Question),
    buckets: usize,
) -> Result<(Vec<Vec<u8>>, Found, Digests)> {
    let (reader, memory) =
        (question.open(source, options, false)?, Memory::for_shares(engine, options));
    let (mut parts, width) = (vec![Vec::new(); buckets], records::width(question.sums.len()));
    // A digest's high half places it within its bucket, so its low half chooses the bucket.
    let deal = |words: Vec<u64>| {
        for record in words.chunks_exact(width) {
            parts[(record[0] % buckets as u64) as usize]
                .extend_from_slice(bytemuck::cast_slice(record));
        }
    };
    let (found, census) = records::read(reader, options, question, &memory, Ok, deal)?;
    let (invalid_keys, warnings) = (census.invalid, census.doubts(census.keyed_rows()));
    let first_invalid = census.first_invalid;
    Ok((parts, found, Digests { of_rows: Vec::new(), invalid_keys, first_invalid, warnings }))
}

/// The heading of a table whose files hold these columns and groups.
pub fn heading(found: Found) -> Result<Heading> {
    if found.groups.len() > super::MOST_GROUPS {
        let (count, most) = (found.groups.len(), super::MOST_GROUPS);
        return Err(Error::Input(format!("there are {count} groups, and the limit is {most}")));
    }
    Ok(Heading::shuffling(found)?.0)
}

/// A bucket, or with no parts the whole table's stand-in.
pub struct Bucket(Party);

impl Bucket {
    /// The `parts` are in the order of their files.
    pub fn new(
        engine: &Engine,
        (options, question): (Options, Question),
        heading: Heading,
        parts: &[Part<'_>],
    ) -> Result<Self> {
        let shelf = Shelf::new(&Arc::new(Memory::for_shares(engine, &options)))?;
        let slots = heading.slots.iter().zip(0u64..);
        let slots =
            HashMap::<_, _>::from_iter(slots.filter_map(|(name, n)| Some((name.as_ref()?, n))));
        let (width, mut rows) = (records::width(heading.sums.len()), 0u64);
        for (bytes, groups) in parts {
            let slots = Vec::from_iter(groups.iter().map(|name| slots[name]));
            for bytes in bytes.chunks(width << 19) {
                let mut words =
                    Vec::from_iter(bytes.as_chunks().0.iter().map(|&w| u64::from_le_bytes(w)));
                for record in words.chunks_exact_mut(width) {
                    let case = record[2] >> CASE_SHIFT << CASE_SHIFT;
                    let slot = slots.get(((record[2] ^ case) >> GROUP_SHIFT) as usize);
                    record[2] = case | slot.unwrap_or(&0) << GROUP_SHIFT | rows;
                    rows += 1;
                }
                super::shelve(&shelf, &words, width)?;
            }
        }
        if rows > crate::MOST_ROWS {
            return Err(Error::Input(format!(
                "a bucket may have at most {} rows",
                crate::MOST_ROWS
            )));
        }
        let same = Vec::from_iter(0..heading.slots.len() as u32);
        let ledger = Ledger::add_up(shelf, rows, (&heading, &same), question.clip)?;
        let mut census = Census::default();
        census.rows = rows;
        Ok(Self(Party { options, question, heading, ledger, census }))
    }

    /// What [`check`](Self::check) needs of it.
    pub fn account(&self) -> Account {
        let Ledger { keys, regrouped, ref magnitudes, .. } = self.0.ledger;
        (keys, regrouped, magnitudes.clone())
    }

    /// Checks the accounts of all buckets together, and gives any warning.
    pub fn check(&self, accounts: &[Account]) -> Result<Option<String>> {
        let Party { heading, question, .. } = &self.0;
        for (sum, places) in heading.places(question.clip).enumerate() {
            if accounts.iter().fold(0, |all: u128, one| all.saturating_add(one.2[sum])) >= LIMIT {
                return Err(ledger::too_long(&heading.sums[sum].0, places));
            }
        }
        let regrouped = accounts.iter().map(|account| account.1).sum();
        Ok((regrouped > 0).then(|| ledger::regrouped(regrouped)))
    }

    fn meet<T>(
        &self,
        (link, step): (Link, &str),
        keys: u64,
        work: impl FnOnce(&Channel, Agreement) -> Result<T>,
    ) -> Result<(T, Traffic)> {
        let job = self.0.question.job(&format!("measure in buckets, {step}"), &self.0.options);
        let (channel, outcome) = in_step(Channel::open(link, &job)?, |channel| {
            work(channel, Agreement::reach(channel, &self.0, keys)?)
        })?;
        Ok((outcome, channel.finish()?))
    }

    /// Checks the two questions and `peer_keys`, for a table of so many `keys`. It gives about the
    /// bytes that all buckets will take.
    pub fn agree(&self, link: Link, keys: u64) -> Result<u64> {
        let estimate = |_: &Channel, agreement: Agreement| {
            Ok(agreement.traffic(&agreement.layout_if(agreement.listener_receives())))
        };
        Ok(self.meet((link, "agreeing"), keys, estimate)?.0)
    }

    /// Matches it as one of so many `buckets` of a table of `keys`, padded to a size that follows
    /// from those alone. It gives shares of its totals.
    pub fn share(
        &mut self,
        engine: &Engine,
        link: Link,
        (keys, buckets): (u64, u64),
    ) -> Result<(Vec<u8>, Traffic)> {
        // That guard is about the whole table.
        self.0.options.peer_keys = KeyRange::ANY;
        let padded = crate::protocols::circuit_psi::capacity(keys, buckets);
        if self.0.ledger.keys > padded {
            return Err(Error::Input("the keys are spread too unevenly; try other buckets".into()));
        }
        self.meet((link, "matching"), padded, |channel, agreement| {
            let layout = agreement.layout()?;
            let (_, shares) =
                protocol::add_up(engine, channel, &Checked, &self.0, &agreement, &layout)?;
            Ok(bytemuck::cast_slice(&shares).to_vec())
        })
    }

    /// Turns all buckets' `shares` into the answer.
    pub fn conclude(
        &self,
        engine: &Engine,
        link: Link,
        keys: u64,
        shares: &[&[u8]],
    ) -> Result<Measurement> {
        let (measurement, traffic) =
            self.meet((link, "concluding"), keys, |channel, agreement| {
                let mut totals = vec![0; agreement.slots * agreement.widths().len()];
                for (shares, rest) in shares.iter().map(|bytes| bytes.as_chunks()) {
                    if shares.len() != totals.len() || !rest.is_empty() {
                        return Err(hushgrid_channel::violation(
                            "its columns changed during the run",
                        ));
                    }
                    for (total, &share) in totals.iter_mut().zip(shares) {
                        *total = u128::from_le_bytes(share).plus(*total);
                    }
                }
                let terms = &agreement.terms;
                let appetite = Appetite { ands: 0, working_bytes: terms.working_bytes };
                let role = (terms.listens, terms.salt);
                let mut computer = Computer::start(engine, channel, &Checked, role, appetite)?;
                let totals = protocol::conclude(&mut computer, &self.0, &agreement, totals)?;
                Ok(Measurement::new(&self.0, &agreement, totals, computer.device()))
            })?;
        Ok(measurement.after(traffic))
    }
}
