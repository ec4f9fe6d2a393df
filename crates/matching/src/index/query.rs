//! The job of a query: it reads a table, asks the server, and finds the answers in the indexes.

use super::caller::Remote;
use super::file::Index;
use super::tag::most_query_keys;
use super::{open_table, read_keys};
use crate::keys::KEY_CLEANING;
use crate::storage::bits::Bits;
use crate::storage::key_set::{Marks, Matches};
use crate::storage::memory::Memory;
use crate::storage::shelf::Shelf;
use crate::tables::table::Table;
use crate::threads::map_in_order;
use crate::{Error, Intersection, Options, Protocol, Result, Security, Source, Summary};
use hushgrid_algebra::Engine;
use hushgrid_service::stored::unusable;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The tags that are sorted and looked up together, at 24 bytes each.
const WANTED_AT_ONCE: usize = 1 << 15;

/// A table whose keys are to be looked up.
pub struct Query {
    table: Table,
    options: Options,
}

impl Query {
    /// Opens a file, a folder of parts, or standard input for `-`. Of the options, those about the
    /// keys, the table, the output and memory play a part.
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
        Ok(Self { table: open_table(source, &options, true)?, options })
    }

    /// Finds the rows whose key is in any of the indexes. Each distinct key is asked about once, and
    /// only after every check that needs no server. Over the quota, the error is a guard's.
    ///
    /// The summary's `peer_keys` is the sum of the indexes' keys.
    pub fn run(self, engine: &Engine, indexes: &[Index], server: &Remote) -> Result<Intersection> {
        let Self { mut table, options } = self;
        let first =
            indexes.first().ok_or_else(|| Error::Input("name at least one index".into()))?;
        indexes.iter().try_for_each(|index| check_fit(index, first, &options))?;
        let memory = Arc::new(Memory::of(engine, &options));
        let (keys, census) = read_keys(&mut table, &options, &memory)?;
        check_size(indexes, keys.len())?;

        let words = Shelf::new(&memory)?;
        // The server has been left by now, so it cannot time how many keys are found.
        let (bytes_sent, bytes_received) = server.ask(engine, first, (&keys, &options), &words)?;
        let (found, marks) = (Bits::new(keys.len()), Marks::new(census.rows, false));
        indexes.iter().try_for_each(|index| look_up(index, &words, &found))?;
        let listed = indexes.iter().map(Index::keys).sum();
        let counted = Summary::of(&census, (keys.len(), keys.merged_by_case), listed);
        Matches { keys, shared: found }.mark(&marks)?;

        let summary = Summary {
            shared_keys: Some(marks.keys.load(Relaxed)),
            matching_rows: Some(marks.rows.count()),
            protocol: Protocol::Dh,
            security: Security::Malicious,
            device: engine.device_used(),
            bytes_sent,
            bytes_received,
            bytes_spilled: memory.spilled(),
            ..counted
        };
        Ok(Intersection { summary, table, options, memory, marks, received: None })
    }
}

/// Any of these differences would lose matches without a sign.
fn check_fit(index: &Index, first: &Index, options: &Options) -> Result<()> {
    let (head, kinds) = (&index.head, options.kinds());
    let cause = if head.cleaning != KEY_CLEANING {
        format!(
            "its keys were cleaned by edition {} of the rules, and this hushgrid has edition \
             {KEY_CLEANING}; build and query it with the same release",
            head.cleaning
        )
    } else if head.kinds != kinds {
        format!(
            "its key has the kinds ({}), and this query's has ({kinds}); name each as --key COLUMN:KIND",
            head.kinds
        )
    } else if head.publisher != first.head.publisher {
        format!("it was built under another secret than {}", first.path.display())
    } else {
        return Ok(());
    };
    Err(unusable(&index.path, cause))
}

fn check_size(indexes: &[Index], keys: u64) -> Result<()> {
    let most = most_query_keys(indexes.iter().map(|index| index.head.shape));
    if keys <= most {
        return Ok(());
    }
    let these = if indexes.len() == 1 { "this index" } else { "these indexes together" };
    Err(Error::Input(format!(
        "the table has {keys} distinct keys, and {these} can rule out false matches for only \
         {most}; split the table, or ask the publisher for a larger --query-keys"
    )))
}

/// Notes the numbers of the keys whose tags the index has.
fn look_up(index: &Index, words: &Shelf, found: &Bits) -> Result<()> {
    let shape = index.head.shape;
    let search_block = |number| {
        let mut wanted = Vec::new();
        let search = |wanted: &mut Vec<(_, u64)>| {
            wanted.sort_unstable();
            index.with_block(number, |block| block.find(wanted, |&key| found.set(key)))?;
            wanted.clear();
            Ok(())
        };
        for partition in shape.partitions(number) {
            words.scan(partition, |records| {
                let tagged = |&[first, second, key]: &[u64; 3]| (shape.tag([first, second]), key);
                wanted.extend(records.as_chunks().0.iter().map(tagged));
                if wanted.len() < WANTED_AT_ONCE { Ok(()) } else { search(&mut wanted) }
            })?;
        }
        if wanted.is_empty() { Ok(()) } else { search(&mut wanted) }
    };
    let workers = words.memory.workers((index.block_bytes() + 48 * WANTED_AT_ONCE) as u64);
    map_in_order(workers, 0..shape.blocks(), search_block, Ok)
}
