//! Writing the matching rows.

use crate::keys::Digester;
use crate::options::Options;
use crate::storage::bits::Bits;
use crate::storage::memory::Memory;
use crate::storage::shelf::{Batch, PARTITIONS, Shelf, partition_of};
use crate::tables::table::Table;
use crate::threads::map_in_order;
use crate::{Error, Result};
use hushgrid_tables::{Chunk, CsvFormat, Row};
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Fills text to a whole word. UTF-8 never has this byte.
const PADDING: u8 = 0xff;

pub(crate) struct RowWriter<'a> {
    pub options: &'a Options,
    pub memory: &'a Arc<Memory>,
    pub matching: &'a Bits,
    pub format: CsvFormat,
    pub width: usize,
}

impl RowWriter<'_> {
    pub fn in_input_order(&self, table: &mut Table, out: &mut (dyn Write + Send)) -> Result<()> {
        let format_chunk = |chunk: &Chunk| {
            let mut bytes = Vec::new();
            self.matching_rows(chunk).for_each(|(_, row)| self.format_row(row, &mut bytes));
            Ok(bytes)
        };
        table.pass(self.options, self.memory, &AtomicBool::new(false), format_chunk, |bytes| {
            write(out, &bytes)
        })
    }

    /// Writes the `first_rows` in the order of their digests, which both sides know. Duplicates
    /// come after them all, where they cannot shift one side's rows against the other's.
    pub fn aligned(
        &self,
        table: &mut Table,
        first_rows: &Bits,
        out: &mut (dyn Write + Send),
    ) -> Result<()> {
        let (firsts, repeats) = (Shelf::new(self.memory)?, Shelf::new(self.memory)?);
        let columns = table.key_columns.clone();
        let sort_chunk = |chunk: &Chunk| {
            let Options { keys, conventions, .. } = self.options;
            let mut digester = Digester::new(keys, &columns, conventions);
            let (mut batch, mut later, mut line, mut record) = Default::default();
            let mut size = 0;
            for (number, row) in self.matching_rows(chunk) {
                if !first_rows.get(number) {
                    self.format_row(row, &mut later);
                // A row that has lost its key means a changed file, which the pass reports.
                } else if let Ok(key) = digester.digest(row) {
                    Vec::clear(&mut line);
                    self.format_row(row, &mut line);
                    pack(key.digest, &line, &mut record);
                    Batch::push(&mut batch, partition_of(key.digest), &record);
                    size += size_of_val(&record[..]) as u64;
                }
            }
            later.resize(later.len().next_multiple_of(8), PADDING);
            firsts.add(&batch).map(|()| (size, later))
        };
        let mut total = 0;
        table.pass(
            self.options,
            self.memory,
            &AtomicBool::new(false),
            sort_chunk,
            |(size, later)| {
                total += size;
                let words = later.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
                repeats.append(0, &Vec::from_iter(words))
            },
        )?;
        let sort_partition = |partition| {
            let words = firsts.take(partition)?;
            let mut lines: Vec<_> = unpack(&words).collect();
            lines.sort_unstable_by_key(|&(digest, _)| digest);
            Ok(lines.into_iter().map(|(_, line)| line).collect::<Vec<_>>().concat())
        };
        let workers = self.memory.workers(5 * total / PARTITIONS as u64);
        map_in_order(workers, 0..PARTITIONS, sort_partition, |bytes| write(out, &bytes))?;
        repeats.scan(0, |words| {
            bytemuck::cast_slice(words)
                .split(|&byte| byte == PADDING)
                .try_for_each(|text| write(out, text))
        })
    }

    fn matching_rows<'c>(&self, chunk: &'c Chunk) -> impl Iterator<Item = (u64, Row<'c>)> {
        (chunk.first_row()..).zip(chunk.rows()).filter(|&(number, _)| self.matching.get(number))
    }

    fn format_row(&self, row: Row<'_>, bytes: &mut Vec<u8>) {
        self.format.row(bytes, (0..self.width).map(|column| row.text(column)));
    }
}

/// The numbers of the `first_rows`, in the order in which [`RowWriter::aligned`] writes them.
pub(crate) fn aligned_numbers(
    table: &mut Table,
    options: &Options,
    memory: &Memory,
    first_rows: &Bits,
) -> Result<Vec<u64>> {
    let (columns, mut found) = (table.key_columns.clone(), Vec::new());
    let digest_chunk = |chunk: &Chunk| {
        let mut digester = Digester::new(&options.keys, &columns, &options.conventions);
        let rows =
            (chunk.first_row()..).zip(chunk.rows()).filter(|&(number, _)| first_rows.get(number));
        Ok(Vec::from_iter(
            rows.filter_map(|(number, row)| Some((digester.digest(row).ok()?.digest, number))),
        ))
    };
    table.pass(options, memory, &AtomicBool::new(false), digest_chunk, |keys| {
        found.extend(keys);
        Ok(())
    })?;
    found.sort_unstable();
    Ok(found.into_iter().map(|(_, number)| number).collect())
}

pub(crate) fn write(out: &mut dyn Write, bytes: &[u8]) -> Result<()> {
    out.write_all(bytes).map_err(Error::Output)
}

/// Makes `record` a digest, a length, and the text padded to whole words.
pub(crate) fn pack(digest: u128, text: &[u8], record: &mut Vec<u64>) {
    record.clear();
    record.extend([(digest >> 64) as u64, digest as u64, text.len() as u64]);
    record.resize(3 + text.len().div_ceil(8), 0);
    bytemuck::cast_slice_mut(&mut record[3..])[..text.len()].copy_from_slice(text);
}

/// It stops at a record that is cut short.
pub(crate) fn unpack(mut words: &[u64]) -> impl Iterator<Item = ([u64; 2], &[u8])> {
    std::iter::from_fn(move || {
        let (&[high, low, len], rest) = words.split_first_chunk()?;
        let text;
        (text, words) = rest.split_at_checked((len as usize).div_ceil(8))?;
        Some(([high, low], &bytemuck::cast_slice(text)[..len as usize]))
    })
}
