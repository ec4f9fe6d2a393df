//! Columns that go to the peer with the matching rows, once both sides know the matches.
//!
//! Rows travel in the order of their keys' digests, so their order in the file stays private. A
//! record is a key of two words, a length, and that many bytes of cells.

mod joining;

use joining::Incoming;
pub(crate) use joining::Received;

use crate::keys::Digester;
use crate::storage::bits::Bits;
use crate::storage::memory::Memory;
use crate::storage::shelf::{Batch, PARTITIONS, Shelf, partition_of};
use crate::tables::output::{pack, unpack};
use crate::tables::table::Table;
use crate::terms::{Terms, in_turn, swap_names};
use crate::{Error, Options, Result};
use hushgrid_channel::{Channel, violation};
use hushgrid_tables::Chunk;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The most columns that a side may send.
pub(crate) const MOST_COLUMNS: usize = 1000;
/// The most in one partition, which makes 64 GiB in all.
const MOST_PARTITION_BYTES: u64 = 64 << 20;
/// What stands between two cells, and for a null. UTF-8 has neither byte.
const SEPARATOR: u8 = 0xff;
const NULL: &[u8] = &[0xfe];

/// This side's matching rows, by their keys.
pub(crate) struct Outgoing {
    /// Each one's digest and number.
    rows: Shelf,
    cells: Shelf,
    /// The words of `cells` in each partition.
    words: Vec<u64>,
}

fn largest_partition(working_bytes: u64) -> u64 {
    MOST_PARTITION_BYTES.min(working_bytes / 4)
}

impl Outgoing {
    pub fn read(
        table: &mut Table,
        options: &Options,
        memory: &Arc<Memory>,
        matching: &Bits,
    ) -> Result<Self> {
        table.rewind()?;
        let (rows, cells) = (Shelf::new(memory)?, Shelf::new(memory)?);
        let (keys, sent) = (table.key_columns.clone(), table.sent_columns.clone());
        let sort_chunk = |chunk: &Chunk| {
            let mut digester = Digester::new(&options.keys, &keys, &options.conventions);
            let (mut batches, mut sizes) = ([Batch::default(), Batch::default()], Vec::new());
            let (mut text, mut record) = (Vec::new(), Vec::new());
            for (number, row) in (chunk.first_row()..).zip(chunk.rows()) {
                // A row that has lost its key means a changed file, which the pass reports.
                let Some(Ok(key)) = matching.get(number).then(|| digester.digest(row)) else {
                    continue;
                };
                let (digest, partition) = (key.digest, partition_of(key.digest));
                batches[0].push(partition, &[(digest >> 64) as u64, digest as u64, number]);
                text.clear();
                for &column in &sent {
                    text.extend(row.get(column).map_or(NULL, str::as_bytes));
                    text.push(SEPARATOR);
                }
                if text.pop().is_some() {
                    pack(digest, &text, &mut record);
                    batches[1].push(partition, &record);
                    sizes.push((partition, record.len() as u64));
                }
            }
            Ok((batches, sizes))
        };
        let mut words = vec![0; PARTITIONS];
        table.pass(options, memory, &AtomicBool::new(false), sort_chunk, |(batches, sizes)| {
            sizes.into_iter().for_each(|(partition, size)| words[partition] += size);
            rows.add(&batches[0]).and_then(|()| cells.add(&batches[1]))
        })?;
        Ok(Self { rows, cells, words })
    }

    /// `names` are this side's columns. The peer's wish in `terms` is how many it sends.
    pub fn exchange(
        self,
        channel: &Channel,
        terms: &Terms,
        names: &[String],
        options: &Options,
    ) -> Result<Incoming> {
        if terms.peer_wish > MOST_COLUMNS as u64 {
            return Err(violation("it sends too many columns"));
        }
        let columns = swap_names(channel, names, terms.peer_wish as usize)?;
        let stream = channel.stream(0);
        let sizes: Vec<u64> =
            in_turn(channel, || stream.send(&self.words), || stream.receive(PARTITIONS))?;
        if columns.is_empty() && sizes.iter().any(|&words| words > 0) {
            return Err(violation("it sends rows and no column"));
        }
        if (0..PARTITIONS).any(|at| sizes[at] > 0 && self.rows.is_empty(at)) {
            return Err(violation("it sends rows that match none of this side's"));
        }
        let most = largest_partition(terms.working_bytes);
        if self.words.iter().chain(&sizes).any(|&words| words > most / 8) {
            return Err(Error::Input(format!(
                "the sent rows of one key, or of a thousandth of the keys, take over {} MiB; send \
                 fewer columns, or raise --memory on both sides up to 1G",
                most >> 20
            )));
        }
        options.foretell(8 * self.words.iter().chain(&sizes).sum::<u64>());
        let send = || {
            (0..PARTITIONS).try_for_each(|partition| {
                let words = self.cells.take(partition)?;
                let (mut sorted, mut record) = (Vec::new(), Vec::new());
                for ([high, low], text) in in_order(&words) {
                    pack(u128::from(high) << 64 | u128::from(low), text, &mut record);
                    sorted.extend_from_slice(&record);
                }
                stream.send::<u64>(&sorted)
            })
        };
        let cells = Shelf::new(&self.rows.memory)?;
        let receive = || {
            let mut sizes = sizes.iter().enumerate();
            sizes.try_for_each(|(at, &words)| cells.append(at, &stream.receive(words as usize)?))
        };
        in_turn(channel, send, receive)?;
        Ok(Incoming { columns, rows: self.rows, cells })
    }
}

/// Records of one key keep their order.
fn in_order(words: &[u64]) -> Vec<([u64; 2], &[u8])> {
    let mut records = Vec::from_iter(unpack(words));
    records.sort_by_key(|&(key, _)| key);
    records
}
