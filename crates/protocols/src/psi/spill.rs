//! Blocks of words on disk, in files that have no name and cannot be read by anyone else.
//!
//! They are encrypted under a key that lives only here: the bare digest of an email address could
//! be reversed by guessing. The system frees an unnamed file however the process ends.

use super::memory::Memory;
use crate::symmetric::{Cipher, xor_into};
use crate::sync::lock;
use crate::{Error, Result, random};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Writes to one file take turns, so there are several.
const FILES: usize = 16;

pub(super) struct Spill {
    cipher: Cipher,
    files: [Mutex<Option<File>>; FILES],
    blocks: AtomicU64,
}

/// Where a block was put.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    number: u64,
    offset: u64,
    words: u32,
}

impl Spill {
    pub fn new() -> Result<Self> {
        let cipher = Cipher::new(random::value()?);
        Ok(Self { cipher, files: Default::default(), blocks: AtomicU64::new(0) })
    }

    /// Leaves `block` encrypted.
    pub fn write(&self, block: &mut [u64], memory: &Memory) -> Result<Ticket> {
        let number = self.blocks.fetch_add(1, Relaxed);
        self.apply_key_stream(number, block);
        let offset = self.with_file(number, memory, |file| {
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(bytemuck::cast_slice(block)).map(|()| offset)
        })?;
        memory.spilled.fetch_add(size_of_val(block) as u64, Relaxed);
        Ok(Ticket { number, offset, words: block.len() as u32 })
    }

    pub fn read(&self, ticket: Ticket, memory: &Memory) -> Result<Vec<u64>> {
        let mut block = vec![0; ticket.words as usize];
        self.with_file(ticket.number, memory, |file| {
            file.seek(SeekFrom::Start(ticket.offset))?;
            file.read_exact(bytemuck::cast_slice_mut(&mut block))
        })?;
        self.apply_key_stream(ticket.number, &mut block);
        Ok(block)
    }

    fn apply_key_stream(&self, number: u64, block: &mut [u64]) {
        let mut stream = vec![0; block.len().div_ceil(2)];
        self.cipher.stream(u128::from(number) << 64, &mut stream);
        xor_into(block, bytemuck::cast_slice(&stream));
    }

    fn with_file<T>(
        &self,
        number: u64,
        memory: &Memory,
        action: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> Result<T> {
        let folder = &memory.spill_folder;
        match &mut *lock(&self.files[number as usize % FILES]) {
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
        let tickets: Vec<_> =
            (0..40).map(|_| spill.write(&mut [7; 33], &memory).unwrap()).collect();
        let mut words = Vec::new();
        for file in &spill.files {
            let mut bytes = Vec::new();
            let mut file = lock(file);
            let file = file.as_mut().unwrap();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
            words.extend(bytes.chunks(8).map(<[u8]>::to_vec));
        }
        words.sort();
        words.dedup();
        assert_eq!(words.len(), 40 * 33);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
        assert!(tickets.iter().all(|&ticket| spill.read(ticket, &memory).unwrap() == [7; 33]));
    }
}
