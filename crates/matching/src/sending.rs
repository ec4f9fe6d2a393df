//! Columns that go to the peer with the matching rows, once both sides know the matches.
//!
//! Rows travel in the order of their keys' digests, so their order in the file stays private. A
//! record is a key of two words, a length, and that many bytes of cells.

use crate::keys::Digester;
use crate::storage::bits::Bits;
use crate::storage::memory::Memory;
use crate::storage::shelf::{Batch, PARTITIONS, Shelf, partition_of};
use crate::tables::output::{pack, unpack, write};
use crate::tables::table::Table;
use crate::terms::{Terms, in_turn, swap_names};
use crate::{Error, Options, Result};
use hushgrid_channel::{Channel, violation};
use hushgrid_tables::{Chunk, CsvFormat};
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

/// What the peer sent, not yet joined to this side's rows.
pub(crate) struct Incoming {
    columns: Vec<String>,
    rows: Shelf,
    cells: Shelf,
}

/// The peer's cells for each of this side's matching rows.
pub(crate) struct Received {
    pub columns: Vec<String>,
    /// Records whose key is a row's number, in partitions of consecutive rows.
    pairs: Shelf,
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
        let sizes = in_turn(channel, || stream.send(&self.words), || stream.receive(PARTITIONS))?;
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
                let (mut records, mut sorted, mut record) = (in_order(&words), vec![], vec![]);
                for ([high, low], text) in records.drain(..) {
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

fn cells_of(text: &[u8]) -> impl Iterator<Item = Result<Option<&str>>> {
    text.split(|&byte| byte == SEPARATOR).map(|cell| match cell {
        NULL => Ok(None),
        _ => {
            str::from_utf8(cell).map(Some).map_err(|_| violation("it sent a cell that is not text"))
        }
    })
}

impl Incoming {
    /// Pairs each of so many `rows` with the peer's of its key. `None` if the peer sent no column.
    pub fn join(self, rows: u64) -> Result<Option<Received>> {
        if self.columns.is_empty() {
            return Ok(None);
        }
        let (pairs, mut sizes) = (Shelf::new(&self.rows.memory)?, vec![0; PARTITIONS]);
        let (most, mut record) = (self.rows.memory.working() / 4, Vec::new());
        for partition in 0..PARTITIONS {
            let (own, words) = (self.rows.take(partition)?, self.cells.take(partition)?);
            let (mut own, theirs) = (own.as_chunks::<3>().0.to_vec(), in_order(&words));
            own.sort_unstable();
            for (_, text) in &theirs {
                if cells_of(text).try_fold(0, |n, cell| cell.map(|_| n + 1))? != self.columns.len()
                {
                    return Err(violation("it sent a row of another width than its header"));
                }
            }
            let mut keys = theirs.chunk_by(|a, b| a.0 == b.0);
            for own in own.chunk_by(|a, b| a[..2] == b[..2]) {
                let theirs = keys.next().filter(|theirs| theirs[0].0 == own[0][..2]);
                let theirs =
                    theirs.ok_or_else(|| violation("its rows are not those of the matches"))?;
                for (&[.., row], (_, text)) in
                    own.iter().flat_map(|o| theirs.iter().map(move |t| (o, t)))
                {
                    pack(row.into(), text, &mut record);
                    let place = (row * PARTITIONS as u64 / rows) as usize;
                    sizes[place] += size_of_val(&record[..]) as u64;
                    if sizes[place] > most {
                        return Err(Error::Input(
                            "keys that repeat on both sides make more pairs than --memory can sort; \
                             raise it, or name a key that means no value with --null"
                                .into(),
                        ));
                    }
                    pairs.append(place, &record)?;
                }
            }
            if keys.next().is_some() {
                return Err(violation("its rows are not those of the matches"));
            }
        }
        let columns = self.columns.iter().map(|name| format!("peer.{name}")).collect();
        Ok(Some(Received { columns, pairs }))
    }
}

impl Received {
    fn partition(&self, partition: usize) -> Result<Vec<(u64, Vec<u8>)>> {
        let mut words = Vec::new();
        self.pairs.scan(partition, |block| Ok(words.extend_from_slice(block)))?;
        Ok(in_order(&words).into_iter().map(|([_, row], text)| (row, text.to_vec())).collect())
    }

    /// Each pair's row here and its cells from the peer, by ascending rows.
    fn pairs(&self) -> impl Iterator<Item = Result<(u64, Vec<u8>)>> {
        (0..PARTITIONS).flat_map(|partition| match self.partition(partition) {
            Ok(pairs) => Vec::from_iter(pairs.into_iter().map(Ok)),
            Err(error) => vec![Err(error)],
        })
    }

    pub fn each(&self, mut visit: impl FnMut(u64, &[Option<&str>])) -> Result<()> {
        self.pairs().try_for_each(|pair| {
            let (row, text) = pair?;
            cells_of(&text).collect::<Result<Vec<_>>>().map(|cells| visit(row, &cells))
        })
    }

    /// Writes each matching row once for each of the peer's, with that one's cells after its own.
    pub fn write(
        &self,
        table: &mut Table,
        (options, memory, matching): (&Options, &Memory, &Bits),
        out: &mut (dyn std::io::Write + Send),
    ) -> Result<()> {
        const FLUSH_BYTES: usize = 1 << 20;
        let (format, width) = (CsvFormat { raw: !options.escape_formulas }, table.header().len());
        let format_chunk = |chunk: &Chunk| {
            let (mut lines, mut ends) = (Vec::new(), Vec::new());
            for (number, row) in (chunk.first_row()..).zip(chunk.rows()) {
                if matching.get(number) {
                    format.row(&mut lines, (0..width).map(|column| row.text(column)));
                    *lines.last_mut().expect("a row has an end") = b',';
                    ends.push((number, lines.len()));
                }
            }
            Ok((lines, ends))
        };
        let mut pairs = self.pairs().peekable();
        table.pass(options, memory, &AtomicBool::new(false), format_chunk, |(lines, ends)| {
            let (mut bytes, mut start) = (Vec::new(), 0);
            for (number, end) in ends {
                while let Some(pair) = pairs.next_if(|p| p.as_ref().map_or(true, |p| p.0 == number))
                {
                    bytes.extend_from_slice(&lines[start..end]);
                    let (_, text) = pair?;
                    format
                        .row(&mut bytes, cells_of(&text).flatten().map(Option::unwrap_or_default));
                    if bytes.len() > FLUSH_BYTES {
                        write(out, &std::mem::take(&mut bytes))?;
                    }
                }
                start = end;
            }
            write(out, &bytes)
        })
    }
}
