//! The file that holds sealed slots until they are sorted into buckets.
//!
//! Two rows with one key seal their slots under one key and nonce, and sorting finds that only
//! later. So each slot is encrypted again, under a key that never leaves memory.

use crate::{Error, Result};
use hushgrid_channel::random;
use rayon::prelude::*;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::Path;

const MAC_BYTES: usize = 16;

pub(super) struct Scratch {
    file: File,
    key: LessSafeKey,
    slot_bytes: usize,
    slots: u64,
}

fn nonce(slot: u64) -> Nonce {
    Nonce::assume_unique_for_key(bytemuck::cast([slot as u32, (slot >> 32) as u32, 0]))
}

impl Scratch {
    pub fn new(folder: &Path, slot_bytes: usize) -> Result<Self> {
        let key =
            UnboundKey::new(&CHACHA20_POLY1305, &*random::secret()?).expect("it has 32 bytes");
        let file = tempfile::tempfile_in(folder).map_err(Error::Output)?;
        Ok(Self { file, key: LessSafeKey::new(key), slot_bytes, slots: 0 })
    }

    /// Adds slots that lie end to end. It works on the current pool's threads.
    pub fn append(&mut self, slots: &[u8]) -> Result<()> {
        let (count, stride) = (slots.len() / self.slot_bytes, self.slot_bytes + MAC_BYTES);
        let mut covered = vec![0; count * stride];
        let work = covered.par_chunks_mut(stride).zip(slots.par_chunks(self.slot_bytes));
        work.enumerate().for_each(|(index, (covered, slot))| {
            let (body, mac) = covered.split_at_mut(slot.len());
            body.copy_from_slice(slot);
            let nonce = nonce(self.slots + index as u64);
            let tag = self.key.seal_in_place_separate_tag(nonce, Aad::empty(), body);
            mac.copy_from_slice(tag.expect("a slot is far below the cipher's limit").as_ref());
        });
        self.slots += count as u64;
        self.file.write_all(&covered).map_err(Error::Output)
    }

    pub fn read(&self, slot: u32) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.slot_bytes + MAC_BYTES];
        let start = u64::from(slot) * bytes.len() as u64;
        self.file.read_exact_at(&mut bytes, start).map_err(Error::Output)?;
        let opened = self.key.open_in_place(nonce(slot.into()), Aad::empty(), &mut bytes);
        opened.map_err(|_| Error::System("the scratch file was damaged".into()))?;
        bytes.truncate(self.slot_bytes);
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn equal_slots_share_no_key_stream_on_the_disk() {
        let mut scratch = Scratch::new(&std::env::temp_dir(), 48).unwrap();
        (0..2).for_each(|_| scratch.append(&[7; 3 * 48]).unwrap());
        let mut stored = [0; 6 * (48 + MAC_BYTES)];
        scratch.file.read_exact_at(&mut stored, 0).unwrap();
        assert_eq!(HashSet::<_>::from_iter(stored.chunks(8)).len(), stored.len() / 8);
        assert!((0..6).all(|slot| scratch.read(slot).unwrap() == [7; 48]));
        scratch.file.write_all_at(&[!stored[0]], 0).unwrap();
        assert!(scratch.read(0).is_err());
    }
}
