//! Building an index: distinct keys become tags on a shelf, and each block's are sorted and written.

use super::file::{self, Head, MOST_KINDS_BYTES, Row, Writer};
use super::secret::{self, Secret};
use super::tag::{self, QUERY_KEYS, Shape, Tag};
use super::{block, open_table, read_keys};
use crate::keys::KEY_CLEANING;
use crate::storage::key_set::KeySet;
use crate::storage::memory::Memory;
use crate::storage::shelf::{Batch, PARTITIONS, Shelf};
use crate::storage::sort::sort_uniform;
use crate::tables::table::Table;
use crate::threads::{Gate, map_in_order};
use crate::{Error, Options, Result, Source, Stage, Summary};
use hushgrid_algebra::{Engine, Interrupt};
use hushgrid_files::Output;
use hushgrid_service::oprf;
use hushgrid_service::stored::{self, refused};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// The keys that go to the engine at once, if memory allows. So many fill a GPU.
const BATCH_KEYS: u64 = 1 << 17;
/// Working space for each of those: the digest, the point, and the words on their way to a shelf.
const BATCH_KEY_BYTES: u64 = 128;
/// The same for each key of a partition or a block that is being sorted.
const SORTED_KEY_BYTES: u64 = 56;
/// Enough to keep a GPU busy while others are copied, hashed and shelved.
const BATCHES_AT_ONCE: usize = 4;

/// What a build did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Built {
    /// Rows read.
    pub rows: u64,
    /// Rows with an empty or null key cell. They are left out.
    pub empty_keys: u64,
    /// Rows with a key cell that is not of its kind. They are left out too.
    pub invalid_keys: u64,
    /// Rows whose key an earlier row has too.
    pub duplicates: u64,
    /// Distinct keys in the index.
    pub keys: u64,
    /// The length of the index.
    pub bytes: u64,
    /// Bytes written to temporary files.
    pub bytes_spilled: u64,
    /// Whether the secret was made now, so that no running server has it.
    pub is_secret_new: bool,
    /// Sentences for the user about keys that may not match as expected. Show them.
    pub warnings: Vec<String>,
}

/// A table whose keys are to be published.
pub struct List {
    table: Table,
    pub(super) options: Options,
    low_bits: u32,
}

impl List {
    /// Opens a file, a folder of parts, or standard input for `-`. Of the options, those about the
    /// keys, the table and memory play a part.
    pub fn open(path: impl AsRef<Path>, options: Options) -> Result<Self> {
        Self::of(Source::Path(path.as_ref().into()), options)
    }

    /// Like [`open`](Self::open), for any stream of bytes. Errors call it `name`.
    pub fn from_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: Options,
    ) -> Result<Self> {
        Self::of(Source::Stream(name.into(), Box::new(stream)), options)
    }

    #[doc(hidden)]
    pub fn of(source: Source, options: Options) -> Result<Self> {
        if options.kinds().len() > MOST_KINDS_BYTES {
            return Err(Error::Input("the key has too many columns for an index".into()));
        }
        let table = open_table(source, &options, false)?;
        Ok(Self { table, options, low_bits: tag::low_bits_for(QUERY_KEYS)? })
    }

    /// Makes the index for queries of up to so many keys, in place of [`QUERY_KEYS`]. The number
    /// is rounded up to a power of two, and each doubling costs one bit a key.
    pub fn for_queries_of(self, keys: u64) -> Result<Self> {
        Ok(Self { low_bits: tag::low_bits_for(keys)?, ..self })
    }

    /// Writes the index, whole or not at all. It replaces no file but an index. The file `secret` is
    /// made, with mode 0600, if it is not there.
    pub fn build(
        mut self,
        engine: &Engine,
        secret: impl AsRef<Path>,
        index: impl AsRef<Path>,
    ) -> Result<Built> {
        let mut output = Output::create(Some(index.as_ref())).map_err(refused)?;
        stored::check_replaceable(index.as_ref(), &file::FORMAT)?;
        let is_secret_new = stored::create_secret(secret.as_ref(), &secret::FORMAT)?;
        let secret = Secret::load(engine, secret.as_ref())?;

        let (options, memory) = (&self.options, Arc::new(Memory::of(engine, &self.options)));
        let (keys, census) = read_keys(&mut self.table, options, &memory)?;
        let summary = Summary::of(&census, (keys.len(), keys.merged_by_case), 0);
        let shape = Shape { keys: keys.len(), low_bits: self.low_bits };
        check_room(census.keyed_rows(), &memory)?;
        let words = shelve_words(engine, &secret.key, keys, options, &memory)?;

        let (publisher, kinds) = (secret.publisher(), options.kinds());
        let head = Head { publisher, shape, cleaning: KEY_CLEANING, kinds };
        let mut writer = Writer::start(&mut output, &head)?;
        let workers = memory.workers(shape.slots() * SORTED_KEY_BYTES);
        let encode = |number| encode_block(shape, &words, number);
        map_in_order(workers, 0..shape.blocks(), encode, |(row, block)| writer.add(row, &block))?;
        let bytes = writer.finish(&secret.signer)?;
        output.commit().map_err(refused)?;

        let Summary { rows, empty_keys, invalid_keys, duplicates, mut warnings, .. } = summary;
        if rows == 0 {
            warnings.push(format!("{}: it has no rows, so the index is empty", census.file));
        }
        Ok(Built {
            rows,
            empty_keys,
            invalid_keys,
            duplicates,
            keys: shape.keys,
            bytes,
            bytes_spilled: memory.spilled(),
            is_secret_new,
            warnings,
        })
    }
}

/// A byte for each row holds the list of spilled blocks, and a partition while it is sorted.
fn check_room(rows: u64, memory: &Memory) -> Result<()> {
    let working = rows / 4;
    if working <= memory.working() {
        return Ok(());
    }
    let least = Memory::limit_for(working).div_ceil(1 << 20);
    Err(Error::Input(format!("an index of {rows} rows needs --memory {least}M or more")))
}

fn shelve_words(
    engine: &Engine,
    key: &oprf::Key,
    keys: KeySet,
    options: &Options,
    memory: &Arc<Memory>,
) -> Result<Shelf> {
    let batch_keys = BATCH_KEYS.min(memory.working() / 4 / BATCH_KEY_BYTES);
    let partition_keys = keys.len().div_ceil(PARTITIONS as u64).max(1);
    let group = (batch_keys / partition_keys).clamp(1, PARTITIONS as u64) as usize;
    let workers = memory.workers(batch_keys * BATCH_KEY_BYTES + partition_keys * SORTED_KEY_BYTES);
    let (shelf, gate, interrupt) =
        (Shelf::new(memory)?, Gate::new(BATCHES_AT_ONCE), Interrupt::current());
    let shelve_group = |first: usize| {
        let digests = keys.keys(first..(first + group).min(PARTITIONS))?;
        let batches = digests.len().div_ceil(batch_keys as usize).max(1);
        for digests in digests.chunks(digests.len().div_ceil(batches).max(1)) {
            let inputs = Vec::from_iter(digests.iter().copied().map(tag::input_of));
            let evaluate = || key.evaluate(engine, &inputs, tag::words_of);
            let mut batch = Batch::default();
            for words in gate.pass(|| interrupt.watch(evaluate))? {
                batch.push(tag::partition_of(words), &words);
            }
            shelf.add(&batch)?;
        }
        Ok(digests.len() as u64)
    };
    engine.expect_rows(keys.len());
    let mut done = 0;
    let shelved = map_in_order(workers, (0..PARTITIONS).step_by(group), shelve_group, |count| {
        done += count;
        options.report(Stage::Matching, done, keys.len());
        Ok(())
    });
    engine.expect_rows(0);
    shelved.map(|()| shelf)
}

fn encode_block(shape: Shape, words: &Shelf, number: usize) -> Result<(Row, Vec<u8>)> {
    let mut tags = Vec::with_capacity((shape.slots() + shape.slots() / 16) as usize);
    for partition in shape.partitions(number) {
        words.scan(partition, |words| {
            tags.extend(words.as_chunks().0.iter().map(|&words| shape.tag(words)));
            Ok(())
        })?;
        words.clear(partition);
    }
    let (mut sorted, step) = (vec![(0, 0); tags.len()], u32::MAX / shape.slots().max(1) as u32);
    sort_uniform(&tags, &mut sorted, |&(slot, _): &Tag| slot * step);
    let block = block::encode(shape, &sorted);
    Ok((Row::of(sorted.len() as u32, &block), block))
}
