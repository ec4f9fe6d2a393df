//! Records in partitions, held in memory while there is room and spilled after that.
//!
//! Everything that grows with the input lives on a shelf, and is worked on a partition at a time.

use crate::Result;
use crate::storage::memory::Memory;
use crate::storage::spill::{Spill, Ticket};
use bytemuck::{cast_slice, cast_slice_mut};
use bytes::BytesMut;
use parking_lot::Mutex;
use std::sync::Arc;

pub(crate) const PARTITION_BITS: u32 = 10;
pub(crate) const PARTITIONS: usize = 1 << PARTITION_BITS;

/// Partitions follow the top bits, so sorting each one sorts the whole shelf.
pub(crate) fn partition_of(value: u128) -> usize {
    (value >> (128 - PARTITION_BITS)) as usize
}

pub(crate) struct Shelf {
    partitions: Vec<Mutex<Partition>>,
    spill: Spill,
    pub memory: Arc<Memory>,
}

#[derive(Default)]
struct Partition {
    closed: Vec<Block>,
    open: Option<BytesMut>,
}

enum Block {
    /// Boxed, to keep the list of spilled blocks small.
    Held(Box<BytesMut>),
    Spilled(Ticket),
}

/// Records on their way to a shelf, so that each partition is locked once for many.
#[derive(Default)]
pub(crate) struct Batch {
    words: Vec<u64>,
    /// Each record's partition and length.
    records: Vec<(u32, u32)>,
}

impl Batch {
    #[inline]
    pub fn push(&mut self, partition: usize, record: &[u64]) {
        self.words.extend_from_slice(record);
        self.records.push((partition as u32, record.len() as u32));
    }

    /// The words grouped by partition, and where each group ends.
    fn grouped(&self) -> (Vec<u64>, Vec<usize>) {
        let mut next = vec![0; PARTITIONS];
        self.records.iter().for_each(|&(partition, len)| next[partition as usize] += len as usize);
        next.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
        let (mut grouped, mut rest) = (vec![0; self.words.len()], &self.words[..]);
        for &(partition, len) in &self.records {
            let (record, at);
            ((record, rest), at) = (rest.split_at(len as usize), &mut next[partition as usize]);
            grouped[*at..][..record.len()].copy_from_slice(record);
            *at += record.len();
        }
        (grouped, next)
    }
}

impl Shelf {
    pub fn new(memory: &Arc<Memory>) -> Result<Self> {
        let partitions = (0..PARTITIONS).map(|_| Mutex::default()).collect();
        Ok(Self { partitions, spill: Spill::new()?, memory: Arc::clone(memory) })
    }

    pub fn add(&self, batch: &Batch) -> Result<()> {
        let (words, ends) = batch.grouped();
        let mut start = 0;
        for (partition, end) in ends.into_iter().enumerate() {
            self.append(partition, &words[std::mem::replace(&mut start, end)..end])?;
        }
        Ok(())
    }

    pub fn append(&self, partition: usize, words: &[u64]) -> Result<()> {
        if words.is_empty() {
            return Ok(());
        }
        let Partition { closed, open } = &mut *self.partitions[partition].lock();
        let (mut bytes, block_bytes) = (cast_slice::<_, u8>(words), 8 * self.memory.block_words());
        while !bytes.is_empty() {
            let block = open.get_or_insert_with(|| self.memory.take_block());
            let fitting;
            (fitting, bytes) = bytes.split_at(bytes.len().min(block_bytes - block.len()));
            block.extend_from_slice(fitting);
            if block.len() < block_bytes {
                break;
            } else if self.memory.may_hold_block() {
                closed.extend(open.take().map(|block| Block::Held(block.into())));
            } else {
                let ticket = self.spill.write(cast_slice_mut(block), &self.memory);
                block.clear();
                closed.push(Block::Spilled(ticket?));
            }
        }
        Ok(())
    }

    /// Shows a partition's records, a block at a time, in the order in which they were added.
    /// Only records of two or three words are sure not to be cut.
    pub fn scan(
        &self,
        partition: usize,
        mut visit: impl FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        let partition = self.partitions[partition].lock();
        for block in &partition.closed {
            match block {
                Block::Held(bytes) => visit(cast_slice(bytes))?,
                Block::Spilled(ticket) => visit(&self.spill.read(*ticket, &self.memory)?)?,
            }
        }
        partition.open.as_ref().map_or(Ok(()), |bytes| visit(cast_slice(bytes)))
    }

    pub fn is_empty(&self, partition: usize) -> bool {
        let Partition { closed, open } = &*self.partitions[partition].lock();
        closed.is_empty() && open.is_none()
    }

    /// Removes a partition, and gives all its words.
    pub fn take(&self, partition: usize) -> Result<Vec<u64>> {
        let mut words = Vec::new();
        self.scan(partition, |block| {
            words.extend_from_slice(block);
            Ok(())
        })?;
        self.clear(partition);
        Ok(words)
    }

    pub fn clear(&self, partition: usize) {
        let Partition { closed, open } = std::mem::take(&mut *self.partitions[partition].lock());
        let held = |block| if let Block::Held(bytes) = block { Some(*bytes) } else { None };
        self.memory.return_blocks(closed.into_iter().filter_map(held).chain(open).collect());
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        (0..PARTITIONS).for_each(|partition| self.clear(partition));
    }
}
