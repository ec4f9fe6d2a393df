//! Blocks of words on disk, in files that have no name and cannot be read by anyone else.
//!
//! They are encrypted under a key that lives only here: the bare digest of an email address could
//! be reversed by guessing. The system frees an unnamed file however the process ends.

use crate::storage::memory::Memory;
use crate::{Error, Result};
use hushgrid_channel::random;
use hushgrid_ot::symmetric::{Cipher, xor_into};
use parking_lot::Mutex;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Writes to one file take turns, so there are several.
const FILES: usize = 16;

pub(crate) struct Spill {
    cipher: Cipher,
    files: [Mutex<Option<File>>; FILES],
    /// Files are written in turn.
    blocks: AtomicU64,
}

/// Where a block was put.
#[derive(Clone, Copy)]
pub(crate) struct Ticket {
    /// Every block has one size, so this says where in its file it is.
    place: u32,
    file: u8,
}

impl Spill {
    pub fn new() -> Result<Self> {
        let cipher = Cipher::new(random::value()?);
        Ok(Self { cipher, files: Default::default(), blocks: AtomicU64::new(0) })
    }

    /// Leaves `block` encrypted.
    pub fn write(&self, block: &mut [u64], memory: &Memory) -> Result<Ticket> {
        let file = (self.blocks.fetch_add(1, Relaxed) % FILES as u64) as u8;
        let bytes = size_of_val(block) as u64;
        memory.spilled.fetch_add(bytes, Relaxed);
        self.with_file(file, memory, |disk| {
            let place = u32::try_from(disk.seek(SeekFrom::End(0))? / bytes);
            let ticket = Ticket { place: place.or(Err(io::ErrorKind::FileTooLarge))?, file };
            self.apply_key_stream(ticket, block);
            disk.write_all(bytemuck::cast_slice(block)).map(|()| ticket)
        })
    }

    pub fn read(&self, ticket: Ticket, memory: &Memory) -> Result<Vec<u64>> {
        let mut block = vec![0; memory.block_words()];
        self.with_file(ticket.file, memory, |disk| {
            disk.seek(SeekFrom::Start(u64::from(ticket.place) * size_of_val(&block[..]) as u64))?;
            disk.read_exact(bytemuck::cast_slice_mut(&mut block))
        })?;
        self.apply_key_stream(ticket, &mut block);
        Ok(block)
    }

    fn apply_key_stream(&self, Ticket { place, file }: Ticket, block: &mut [u64]) {
        let mut stream = vec![0; block.len() / 2];
        self.cipher.stream(u128::from(file) << 96 | u128::from(place) << 64, &mut stream);
        xor_into(block, bytemuck::cast_slice(&stream));
    }

    fn with_file<T>(
        &self,
        index: u8,
        memory: &Memory,
        action: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> Result<T> {
        let folder = &memory.spill_folder;
        match &mut *self.files[usize::from(index)].lock() {
            Some(file) => action(file),
            slot => tempfile::tempfile_in(folder).and_then(|file| action(slot.insert(file))),
        }
        .map_err(|error| {
            let (folder, cause) = (folder.display(), error.kind());
            Error::System(format!("cannot spill to {folder}: {cause}; see --temp-dir and --memory"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_disk_holds_nothing_recognisable_and_no_name() {
        let folder = tempfile::tempdir().unwrap();
        let (memory, spill) = (Memory::new(0, folder.path(), 1), Spill::new().unwrap());
        let block = vec![7; memory.block_words()];
        let tickets: Vec<_> =
            (0..40).map(|_| spill.write(&mut block.clone(), &memory).unwrap()).collect();
        let mut words = Vec::new();
        for file in &spill.files {
            let mut bytes = Vec::new();
            let mut file = file.lock();
            let file = file.as_mut().unwrap();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
            words.extend(bytes.chunks(8).map(<[u8]>::to_vec));
        }
        words.sort();
        words.dedup();
        assert_eq!(words.len(), 40 * block.len());
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
        assert!(tickets.iter().all(|&ticket| spill.read(ticket, &memory).unwrap() == block));
    }
}
