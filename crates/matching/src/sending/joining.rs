//! Putting the peer's rows beside this side's.

use super::{NULL, SEPARATOR, in_order};
use crate::storage::bits::Bits;
use crate::storage::memory::Memory;
use crate::storage::shelf::{PARTITIONS, Shelf};
use crate::tables::output::{pack, write};
use crate::tables::table::Table;
use crate::{Error, Options, Result};
use hushgrid_channel::violation;
use hushgrid_tables::{Chunk, CsvFormat};
use std::sync::atomic::AtomicBool;

/// What the peer sent, not yet joined to this side's rows.
pub(crate) struct Incoming {
    pub(super) columns: Vec<String>,
    pub(super) rows: Shelf,
    pub(super) cells: Shelf,
}

/// The peer's cells for each of this side's matching rows.
pub(crate) struct Received {
    pub columns: Vec<String>,
    /// Records whose key is a row's number, in partitions of consecutive rows.
    pairs: Shelf,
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
        self.pairs.scan(partition, |block| {
            words.extend_from_slice(block);
            Ok(())
        })?;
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

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    type Sent = [(u128, &'static [u8])];

    #[test]
    fn rows_that_no_honest_peer_sends_are_refused() {
        let join = |sent: &Sent, cut: usize| {
            let memory = Arc::new(Memory::new(Options::LEAST_MEMORY, &std::env::temp_dir(), 1));
            let (rows, cells, mut record) =
                (Shelf::new(&memory)?, Shelf::new(&memory)?, Vec::new());
            rows.append(0, &[0, 7, 0])?;
            for &(key, text) in sent {
                pack(key, text, &mut record);
                cells.append(0, &record[..record.len() - cut])?;
            }
            Incoming { columns: vec!["a".into(), "b".into()], rows, cells }.join(1)
        };
        assert!(join(&[(7, b"x\xff\xfe")], 0).is_ok());
        let faults: [(&Sent, usize); 6] = [
            (&[], 0),
            (&[(8, b"x\xffy")], 0),
            (&[(7, b"x\xffy"), (8, b"x\xffy")], 0),
            (&[(7, b"x")], 0),
            (&[(7, b"x\xff\xc3")], 0),
            (&[(7, b"x\xffy")], 1),
        ];
        assert!(faults.iter().all(|&(sent, cut)| matches!(join(sent, cut), Err(Error::Peer(_)))));
    }
}
