//! Sealing: records are encrypted into a scratch file in the table's order, and then gathered into
//! buckets. No record reaches the disk in the clear.

use super::bucket::{self, TAG_BYTES, bucket_of};
use super::scratch::Scratch;
use super::store::{self, Description};
use super::survey::Survey;
use super::{Provider, oprf};
use crate::derive::{Signer, Verifier};
use crate::{Error, Result, stored};
use hushgrid_algebra::Engine;
use hushgrid_channel::random;
use hushgrid_tables::{Encoding, Format, Output, ReadOptions, Reader, Row, Separator, Writer};
use rayon::prelude::*;
use std::io::Write;
use std::path::{Path, PathBuf};
use zeroize::Zeroizing;

/// Slots and buckets are made in pieces of about this size.
const PIECE_BYTES: usize = 16 << 20;

/// How to seal a table.
#[non_exhaustive]
pub struct SealOptions {
    /// The column that names each record. Its cells are trimmed, and must then be distinct.
    pub key: String,
    /// The fewest records in a bucket, unless the table has fewer: 64 by default.
    pub k: u32,
    /// A table to write, with mode 0600, that has the `key` and `token` of every record.
    pub tokens: Option<PathBuf>,
    /// Whether keys that a spreadsheet would run as formulas are escaped there, as by default.
    pub escape_formulas: bool,
    /// Overrides the table's format.
    pub format: Option<Format>,
    /// Overrides its separator.
    pub separator: Option<Separator>,
    /// Overrides its encoding.
    pub encoding: Option<Encoding>,
    /// A workbook's sheet, by name or by number from 1. By default, the first that has rows.
    pub sheet: Option<String>,
    /// Whether the first row is data. The columns are then `1`, `2`, ...
    pub no_header: bool,
    progress: Box<dyn Fn(u64, u64) + Send + Sync>,
}

impl SealOptions {
    /// The defaults, with this key column.
    pub fn new(key: impl Into<String>) -> Self {
        let (format, separator, encoding, progress) = (None, None, None, Box::new(|_, _| {}));
        let (key, k, tokens, escape_formulas) = (key.into(), 64, None, true);
        let (sheet, no_header) = (None, false);
        Self {
            key,
            k,
            tokens,
            escape_formulas,
            format,
            separator,
            encoding,
            sheet,
            no_header,
            progress,
        }
    }

    /// Has `observer` told, now and then, how many records are encrypted and how many there are.
    pub fn on_progress(&mut self, observer: impl Fn(u64, u64) + Send + Sync + 'static) {
        self.progress = Box::new(observer);
    }

    fn reading(&self) -> ReadOptions {
        let Self { format, separator, encoding, no_header, .. } = *self;
        let named =
            ReadOptions { sheet: self.sheet.clone(), ..ReadOptions::requiring([&self.key]) };
        ReadOptions { rewindable: true, format, separator, encoding, no_header, ..named }
    }
}

/// The shape of a store.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sealed {
    /// The table's rows.
    pub records: u64,
    /// The number of buckets.
    pub buckets: u32,
    /// The fewest records in any bucket.
    pub fewest: u32,
    /// The size of each bucket, which is what a look-up downloads.
    pub bucket_bytes: u64,
    /// What had to be guessed about the table, such as its encoding. Show them.
    pub warnings: Vec<String>,
}

/// A record's place among all, and its slot in the scratch file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    place: u64,
    slot: u32,
    line: u32,
}

struct Sealing<'a> {
    engine: &'a Engine,
    provider: &'a Provider,
    options: &'a SealOptions,
    survey: Survey,
    key: oprf::Key,
    verifier: Verifier,
    scratch: Scratch,
    entries: Vec<Entry>,
}

impl Provider {
    /// Seals a table, or standard input for `-`, into the file `store`, which appears whole or not
    /// at all, with mode 0600. It replaces an older store, but no other kind of file.
    ///
    /// Each sealing has keys of its own, so a token opens only the store that it was made for.
    pub fn seal(
        &self,
        engine: &Engine,
        table: impl AsRef<Path>,
        store: impl AsRef<Path>,
        options: &SealOptions,
    ) -> Result<Sealed> {
        let store = store.as_ref();
        if options.k == 0 {
            return Err(Error::Input("k must be 1 or more".into()));
        }
        stored::check_replaceable(store, &store::FORMAT)?;
        let mut output = Output::create_private(Some(store))?;
        let tokens = options.tokens.as_deref().map(|path| Writer::create_private(Some(path)));
        let mut tokens = tokens.transpose()?;
        let mut reader = Reader::open(table, &options.reading())?;
        let survey = Survey::of(&mut reader, &options.key)?;
        survey.check_bucket(survey.records.min(options.k as usize))?;
        let warnings = reader.warnings();
        reader.rewind()?;
        engine.expect_rows(survey.records as u64);

        // The signing key is forgotten afterwards, so nobody can ever sign another version.
        let signer = Signer::new(&random::secret()?);
        let mut sealing = Sealing {
            engine,
            provider: self,
            options,
            key: oprf::Key::generate(engine)?,
            verifier: signer.verifier(),
            scratch: Scratch::new(stored::folder_of(store), survey.slot_bytes)?,
            entries: Vec::with_capacity(survey.records),
            survey,
        };
        sealing.encrypt(reader, tokens.as_mut())?;
        sealing.sort()?;
        let sealed = sealing.write(&signer, &mut output)?;
        output.commit()?;
        tokens.map(Writer::commit).transpose()?;
        Ok(Sealed { warnings, ..sealed })
    }
}

impl Sealing<'_> {
    fn encrypt(&mut self, reader: Reader, mut tokens: Option<&mut Writer>) -> Result<()> {
        if let Some(tokens) = &mut tokens {
            tokens.write_all(b"key,token\n").map_err(Error::Output)?;
        }
        for chunk in reader {
            let chunk = chunk?;
            for rows in
                Vec::from_iter(chunk.rows()).chunks(PIECE_BYTES.div_ceil(self.survey.slot_bytes))
            {
                self.encrypt_rows(rows, tokens.as_deref_mut())?;
                (self.options.progress)(self.entries.len() as u64, self.survey.records as u64);
            }
        }
        if self.entries.len() != self.survey.records {
            return Err(self.changed());
        }
        Ok(())
    }

    fn encrypt_rows(&mut self, rows: &[Row<'_>], listing: Option<&mut Writer>) -> Result<()> {
        let Survey { key_column, slot_bytes, ref columns, .. } = self.survey;
        let token = |row: &Row<'_>| self.provider.token_for(&self.verifier, row.text(key_column));
        let tokens: Vec<_> = self.engine.install(|| rows.par_iter().map(token).collect());
        let inputs = Zeroizing::new(Vec::from_iter(tokens.iter().map(|token| *token.secret)));
        let outputs = Zeroizing::new(self.key.evaluate(self.engine, &inputs, |output| output)?);

        let mut slots = vec![0; rows.len() * slot_bytes];
        let work = slots.par_chunks_mut(slot_bytes).zip(&*outputs).zip(rows);
        let sealed = self.engine.install(|| {
            work.try_for_each(|((slot, output), row)| {
                bucket::seal_slot(slot, output, (0..columns.len()).map(|cell| row.text(cell)))
            })
        });
        sealed.ok_or_else(|| self.changed())?;
        self.engine.install(|| self.scratch.append(&slots))?;
        for (row, output) in rows.iter().zip(&*outputs) {
            let (slot, line) =
                (self.entries.len() as u32, row.line().try_into().unwrap_or(u32::MAX));
            self.entries.push(Entry { place: bucket::place(output), slot, line });
        }

        let Some(listing) = listing else { return Ok(()) };
        let format =
            Writer::csv_format(self.options.tokens.as_deref(), !self.options.escape_formulas);
        let mut line = Zeroizing::new(Vec::with_capacity(1024));
        for (row, token) in rows.iter().zip(&tokens) {
            line.clear();
            format.row(&mut line, [row.text(key_column).trim(), &token.text()]);
            listing.write_all(&line).map_err(Error::Output)?;
        }
        Ok(())
    }

    fn changed(&self) -> Error {
        self.survey.fault("it changed while it was being sealed")
    }

    /// Puts the entries in the order of their buckets, which brings equal keys together.
    fn sort(&mut self) -> Result<()> {
        self.engine.install(|| self.entries.par_sort_unstable());
        for pair in self.entries.windows(2).filter(|pair| pair[0].place == pair[1].place) {
            let slots = [self.scratch.read(pair[0].slot)?, self.scratch.read(pair[1].slot)?];
            if slots[0][..TAG_BYTES] == slots[1][..TAG_BYTES] {
                let (first, second) = (pair[0].line, pair[1].line);
                return Err(self
                    .survey
                    .fault(format!("lines {first} and {second} have the same key")));
            }
        }
        Ok(())
    }

    /// The entries of each bucket that has any.
    fn groups(&self, buckets: u32) -> impl Iterator<Item = &[Entry]> {
        self.entries
            .chunk_by(move |a, b| bucket_of(a.place, buckets) == bucket_of(b.place, buckets))
    }

    /// Records fall at random, so buckets are widened until the emptiest has k.
    fn count_buckets(&self) -> u32 {
        let k = self.options.k as usize;
        let full = |buckets| self.groups(buckets).take_while(|group| group.len() >= k).count();
        let mut buckets = (self.entries.len() / k).max(1) as u32;
        while buckets > 1 && full(buckets) < buckets as usize {
            buckets -= buckets.div_ceil(64);
        }
        buckets
    }

    fn write(&self, signer: &Signer, output: &mut Output) -> Result<Sealed> {
        let (buckets, slot_bytes) = (self.count_buckets(), self.survey.slot_bytes);
        let loads = || self.groups(buckets).map(<[_]>::len);
        let (fewest, slots) = (loads().min().unwrap_or(0), loads().max().unwrap_or(0));
        self.survey.check_bucket(slots)?;
        let description = Description {
            oprf_key: self.key.public,
            buckets,
            slots: slots as u32,
            slot_bytes: slot_bytes as u32,
            columns: self.survey.columns.clone(),
        };
        let head =
            store::head(signer, &self.key, &self.provider.mark(&self.verifier), &description);
        output.write_all(&head).map_err(Error::Output)?;

        let gather = |(entries, number): (&[Entry], u32)| {
            let mut bytes = vec![0; slots * slot_bytes];
            let (records, padding) = bytes.split_at_mut(entries.len() * slot_bytes);
            for (entry, slot) in entries.iter().zip(records.chunks_mut(slot_bytes)) {
                slot.copy_from_slice(&self.scratch.read(entry.slot)?);
            }
            random::fill(padding)?;
            Ok(bucket::close(signer, number, &bytes, slot_bytes))
        };
        let (mut groups, at_once) =
            (self.groups(buckets).zip(0..), PIECE_BYTES.div_ceil(slots * slot_bytes));
        for _ in (0..buckets).step_by(at_once) {
            let piece = Vec::from_iter(groups.by_ref().take(at_once));
            let closed: Result<Vec<_>> =
                self.engine.install(|| piece.into_par_iter().map(gather).collect());
            closed?
                .iter()
                .try_for_each(|bucket| output.write_all(bucket))
                .map_err(Error::Output)?;
        }
        let (records, bucket_bytes) = (self.entries.len() as u64, description.bucket_bytes());
        Ok(Sealed { records, buckets, fewest: fewest as u32, bucket_bytes, warnings: Vec::new() })
    }
}
