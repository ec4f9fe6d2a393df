//! The digests of each field of a table, and the keys that a rule makes of them.

use super::{MOST_ROWS, Rules};
use crate::storage::memory::Memory;
use crate::storage::shelf::{PARTITIONS, Shelf, partition_of};
use crate::tables::census::Census;
use crate::tables::table::Table;
use crate::{Error, Options, Result};
use hushgrid_algebra::Engine;
use hushgrid_ot::symmetric::Cipher;
use hushgrid_tables::Chunk;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The digest of an empty or invalid cell, and of a key with such a cell.
pub(super) const NONE: u128 = 0;
/// A field is stored in so many runs of rows, so that threads can read it together.
const STRIPES: usize = PARTITIONS / super::MOST_FIELDS;
const STRIPE_ROWS: usize = 1 << 12;

pub(super) struct Fields {
    /// Rows are dealt to a field's stripes in turn, so many at a time.
    pub shelf: Shelf,
    pub rows: usize,
    /// Cells that are empty, and that are not of their kind.
    pub empty: u64,
    pub invalid: u64,
    pub warnings: Vec<String>,
}

impl Fields {
    pub fn read(table: &mut Table, options: &Options, memory: &Arc<Memory>) -> Result<Self> {
        let (shelf, file) = (Shelf::new(memory)?, table.name().to_owned());
        let alone = |(key, &column): (_, &usize)| {
            let mut options = options.clone();
            options.keys = vec![Clone::clone(key)];
            (options, [column])
        };
        let fields = Vec::from_iter(options.keys.iter().zip(&table.key_columns).map(alone));
        let digest = |chunk: &Chunk| {
            if chunk.first_row() + chunk.len() as u64 > MOST_ROWS {
                return Err(Error::Input(format!(
                    "{file}: linkage takes at most {MOST_ROWS} rows"
                )));
            }
            let field = |(options, column): &(Options, [usize; 1])| {
                let mut digests = vec![NONE; chunk.len()];
                let census = Census::of(chunk, &file, column, options, |key, row| {
                    digests[(row - chunk.first_row()) as usize] = key.digest;
                })?;
                Ok((census, digests))
            };
            fields.iter().map(field).collect::<Result<Vec<_>>>()
        };
        let mut totals = Vec::from_iter(fields.iter().map(|_| Census::default()));
        table.pass(options, memory, &AtomicBool::new(false), digest, |fields| {
            for (field, (census, digests)) in fields.into_iter().enumerate() {
                let (mut row, mut rest) = (totals[field].rows as usize, &digests[..]);
                while !rest.is_empty() {
                    let run;
                    (run, rest) = rest.split_at(rest.len().min(STRIPE_ROWS - row % STRIPE_ROWS));
                    let stripe = field * STRIPES + row / STRIPE_ROWS % STRIPES;
                    shelf.append(stripe, bytemuck::cast_slice(run))?;
                    row += run.len();
                }
                totals[field].add(census);
            }
            Ok(())
        })?;
        let mut warnings = table.guesses();
        for (census, key) in totals.iter_mut().zip(&options.keys) {
            census.file.clone_from(&file);
            census.check_some_valid()?;
            for doubt in census.doubts_of_field(&key.column) {
                warnings.extend(Some(doubt).filter(|doubt| !warnings.contains(doubt)));
            }
        }
        let (empty, invalid) = totals
            .iter()
            .fold((0, 0), |sum, census| (sum.0 + census.empty, sum.1 + census.invalid));
        Ok(Self { shelf, rows: totals[0].rows as usize, empty, invalid, warnings })
    }

    /// Replaces each of `digests` by what `merge` makes of it and its row's digest in a field.
    fn merge(
        &self,
        field: usize,
        digests: &mut [u128],
        merge: impl Fn(&mut [u128], &[[u64; 2]]) + Sync,
    ) -> Result<()> {
        let mut stripes = Vec::from_iter((0..STRIPES).map(|_| Vec::new()));
        let runs = digests.chunks_mut(STRIPE_ROWS).zip((0..STRIPES).cycle());
        runs.for_each(|(run, stripe)| stripes[stripe].push(run));
        stripes.into_par_iter().enumerate().try_for_each(|(stripe, runs)| {
            let (mut runs, mut run) = (runs.into_iter(), &mut [][..]);
            self.shelf.scan(field * STRIPES + stripe, |block| {
                let mut cells = block.as_chunks().0;
                while !cells.is_empty() {
                    if run.is_empty() {
                        run = runs.next().expect("a stripe has a cell for each row");
                    }
                    let both = ..run.len().min(cells.len());
                    let (ours, theirs) = run.split_off_mut(both).zip(cells.split_off(both)).unzip();
                    merge(ours.unwrap_or_default(), theirs.unwrap_or_default());
                }
                Ok(())
            })
        })
    }

    /// Each row's key in these fields. If `needs_all`, a row that lacks one of them has none.
    pub fn digests(&self, engine: &Engine, fields: &[usize], needs_all: bool) -> Result<Vec<u128>> {
        // The fields' digests are random, so a chain of any one permutation keeps them apart.
        let (cipher, mut digests) = (Cipher::new(0), vec![!NONE; self.rows]);
        let chain = |digests: &mut [u128], cells: &[[u64; 2]]| {
            let cells = cells.iter().map(|&cell| bytemuck::cast::<_, u128>(cell));
            let mut mixed = Vec::from_iter(digests.iter().zip(cells.clone()).map(|(a, b)| a ^ b));
            cipher.encrypt(&mut mixed);
            for ((digest, mixed), cell) in digests.iter_mut().zip(mixed).zip(cells) {
                let is_lost = needs_all && (*digest == NONE || cell == NONE);
                *digest = if is_lost { NONE } else { mixed ^ *digest };
            }
        };
        engine.install(|| {
            fields.iter().try_for_each(|&field| self.merge(field, &mut digests, chain))
        })?;
        Ok(digests)
    }

    pub fn keys(&self, engine: &Engine, rules: &Rules, rule: usize) -> Result<Keyed> {
        Ok(Keyed::new(self.digests(engine, &rules.rules[rule], true)?))
    }
}

/// The rows that have a key, by its partition.
pub(super) struct Keyed {
    digests: Vec<u128>,
    rows: Vec<u32>,
    starts: Vec<usize>,
}

impl Keyed {
    pub fn new(digests: Vec<u128>) -> Self {
        let keyed = || (0..).zip(&digests).filter(|&(_, &digest)| digest != NONE);
        let mut next = vec![0; PARTITIONS + 1];
        keyed().for_each(|(_, &digest)| next[partition_of(digest)] += 1);
        let count = next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let (starts, mut rows) = (next.clone(), vec![0; count]);
        for (row, &digest) in keyed() {
            rows[next[partition_of(digest)]] = row;
            next[partition_of(digest)] += 1;
        }
        Self { digests, rows, starts }
    }

    /// Shows each key of some partitions, with all of its rows.
    pub fn each(&self, partitions: Range<usize>, mut visit: impl FnMut(u128, &[u32])) {
        let digest = |&row: &u32| self.digests[row as usize];
        for partition in partitions {
            let mut rows = self.rows[self.starts[partition]..self.starts[partition + 1]].to_vec();
            rows.sort_by_cached_key(|row| bytemuck::cast::<_, [u64; 2]>(digest(row)));
            rows.chunk_by(|a, b| digest(a) == digest(b))
                .for_each(|run| visit(digest(&run[0]), run));
        }
    }
}
