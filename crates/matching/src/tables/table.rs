//! One side's table: the pass that finds its keys, and the one that fetches its rows.

use super::census::Census;
use crate::keys::Digested;
use crate::options::{Answer, Options, Stage};
use crate::storage::key_set::{KeySet, add_record};
use crate::storage::memory::Memory;
use crate::storage::shelf::{Batch, Shelf};
use crate::terms::check_name;
use crate::{Error, Result};
use hushgrid_tables::{Chunk, Reached, ReadOptions, Reader};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Chunks are this share of the file, within bounds, so that a small table takes little room.
const CHUNKS: u64 = 1024;
const CHUNK_BYTES: (u64, u64) = (64 << 10, 512 << 10);
/// What is made from a row takes about this much, however short the row is.
const ROW_BYTES: u64 = 64;
/// A thread has two chunks in hand. Each, with room to grow and all that is made from it, takes so
/// many times its size.
const WORKING_CHUNKS: u64 = 2 * 5;

fn chunk_bytes(file_bytes: Option<u64>) -> u64 {
    (file_bytes.unwrap_or(u64::MAX) / CHUNKS).clamp(CHUNK_BYTES.0, CHUNK_BYTES.1)
}

pub(crate) fn read_options(options: &Options, file_bytes: Option<u64>) -> ReadOptions {
    let chunk_bytes = chunk_bytes(file_bytes);
    ReadOptions {
        required: options.keys.iter().map(|key| key.column.clone()).collect(),
        optional: options.send.clone(),
        only_named_columns: options.answer == Answer::Count,
        rewindable: options.answer != Answer::Count,
        chunk_rows: (chunk_bytes / ROW_BYTES) as usize,
        chunk_bytes: chunk_bytes as usize,
        format: options.format,
        separator: options.separator,
        encoding: options.encoding,
        sheet: options.sheet.clone(),
        no_header: options.no_header,
        finds_unmarked_text: true,
        keeps_binary: false,
    }
}

pub(crate) struct Table {
    reader: Reader,
    pub key_columns: Vec<usize>,
    pub sent_columns: Vec<usize>,
    hasher: RandomState,
    /// Of the first pass's key cells. A file can change and keep its size and time stamp.
    checksum: Option<u64>,
}

impl Table {
    pub fn new(reader: Reader, options: &Options) -> Result<Self> {
        let key_columns = options.keys.iter().map(|key| Ok(reader.column(&key.column)?));
        let key_columns = key_columns.collect::<Result<_>>()?;
        let (sent_columns, hasher) = (Vec::new(), RandomState::new());
        let mut table = Self { reader, key_columns, sent_columns, hasher, checksum: None };
        options.send.iter().try_for_each(|name| table.send(name)).map(|()| table)
    }

    /// Adds a column to those that are sent, once.
    pub fn send(&mut self, name: &str) -> Result<()> {
        let column = self.reader.column(name)?;
        check_name(&self.header()[column])?;
        self.sent_columns.extend(Some(column).filter(|column| !self.sent_columns.contains(column)));
        Ok(())
    }

    pub fn has(&self, name: &str) -> Result<bool> {
        Ok(self.reader.find_column(name)?.is_some())
    }

    /// Unknown for a pipe that is read as it comes.
    pub fn file_bytes(&self) -> Option<u64> {
        self.reader.progress().total_bytes
    }

    pub fn name(&self) -> &str {
        self.reader.name()
    }

    /// What the last pass had to guess.
    pub fn guesses(&self) -> Vec<String> {
        self.reader.warnings()
    }

    pub fn header(&self) -> &[String] {
        self.reader.header()
    }

    /// Gives `None` if `stop` was set before the end.
    pub fn read_keys(
        &mut self,
        options: &Options,
        memory: &Arc<Memory>,
        stop: &AtomicBool,
    ) -> Result<Option<(KeySet, Census)>> {
        let (shelf, mut total) = (Shelf::new(memory)?, Census::default());
        let (name, columns) = (self.reader.name().to_owned(), self.key_columns.clone());
        let shelve = |chunk: &Chunk| {
            let mut batch = Batch::default();
            let keep = |key, row| add_record(&mut batch, &key, row);
            let census = Census::of(chunk, &name, &columns, options, keep)?;
            shelf.add(&batch).map(|()| census)
        };
        self.pass(options, memory, stop, shelve, |census| {
            total.add(census);
            Ok(())
        })?;
        if stop.load(Relaxed) {
            return Ok(None);
        }
        total.check_some_valid()?;
        (total.file, total.guesses) = (name, self.reader.warnings());
        Ok(Some((KeySet::new(shelf, total.keyed_rows())?, total)))
    }

    /// Each row's digest, or zero if it has no key.
    pub fn read_digests(mut self, options: &Options) -> Result<(Vec<u128>, Census)> {
        let (name, mut digests, mut total) =
            (self.reader.name().to_owned(), vec![], Census::default());
        for chunk in &mut self.reader {
            let chunk = chunk?;
            digests.resize(digests.len() + chunk.len(), 0);
            let keep = |key: Digested, row| digests[row as usize] = key.digest;
            total.add(Census::of(&chunk, &name, &self.key_columns, options, keep)?);
        }
        (total.file, total.guesses) = (name, self.reader.warnings());
        Ok((digests, total))
    }

    /// Goes back to the first row. It fails if the file is seen to have changed.
    pub fn rewind(&mut self) -> Result<()> {
        Ok(self.reader.rewind()?)
    }

    /// Maps every chunk, on several threads, and gives the results to `sink` in order.
    pub fn pass<T: Send>(
        &mut self,
        options: &Options,
        memory: &Memory,
        stop: &AtomicBool,
        map: impl Fn(&Chunk) -> Result<T> + Sync,
        mut sink: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { reader, key_columns, hasher, checksum: expected, .. } = self;
        let stage = if expected.is_some() { Stage::Writing } else { Stage::Reading };
        let workers = memory.workers(WORKING_CHUNKS * reader.chunk_bytes() as u64);
        options.report(stage, 0, 0);
        let work = |chunk: &Chunk| Ok((map(chunk)?, checksum_of(chunk, key_columns, hasher)));
        let mut checksum = 0;
        let passed =
            reader.map_chunks(workers, work, |(mapped, part), Reached { progress, .. }| {
                let scale =
                    progress.total_bytes.unwrap_or(0) as f64 / progress.bytes_read.max(1) as f64;
                options.report(stage, progress.rows, (progress.rows as f64 * scale) as u64);
                checksum ^= part;
                sink(mapped)?;
                if stop.load(Relaxed) { Err(Halt::Stopped) } else { Ok(()) }
            });
        match passed {
            Err(Halt::Failed(error)) => return Err(error),
            Err(Halt::Stopped) => return Ok(()),
            Ok(()) => {}
        }
        if *expected.get_or_insert(checksum) != checksum {
            return Err(Error::Input(format!(
                "{}: the file changed during the run",
                reader.name()
            )));
        }
        Ok(())
    }
}

/// Why a pass ended early.
enum Halt {
    Failed(Error),
    Stopped,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<hushgrid_tables::Error> for Halt {
    fn from(error: hushgrid_tables::Error) -> Self {
        Self::Failed(Error::Table(error))
    }
}

/// A sum over rows, so that it does not depend on where chunks end.
fn checksum_of(chunk: &Chunk, columns: &[usize], hasher: &RandomState) -> u64 {
    (chunk.first_row()..).zip(chunk.rows()).fold(0, |sum, (number, row)| {
        let mut hasher = hasher.build_hasher();
        hasher.write_u64(number);
        columns.iter().for_each(|&column| row.text(column).hash(&mut hasher));
        sum ^ hasher.finish()
    })
}
