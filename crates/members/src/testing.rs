//! What the tests of handshakes and look-ups share: a group, and seeded damage.

use crate::derive::digest;
use crate::handshake::{Authority, Member};
use crate::stored::{CHECKSUM_BYTES, checksum};
use hushgrid_algebra::{Device, Engine};
pub use hushgrid_channel::tampering::with_one_byte as tampering;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;
use tempfile::TempDir;

pub const LONG: Duration = Duration::from_secs(60);

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(Device::Cpu).unwrap());

/// A scratch folder that is also a group's.
pub struct Group(TempDir, pub Authority);

impl Group {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let authority = Authority::create(folder.path()).unwrap();
        Self(folder, authority)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn member(&self, name: &str, count: usize) -> Member {
        self.1.issue(&ENGINE, Some(name), count as u32, self.path(name)).unwrap();
        Member::open(self.path(name)).unwrap()
    }
}

pub fn seeded<const N: usize>(seed: usize, purpose: &str) -> [u8; N] {
    digest(purpose, &[&seed.to_le_bytes()])
}

/// A file with a bit flipped, a number overwritten, or its end cut off or added to.
pub fn mutated(original: &[u8], seed: usize) -> Vec<u8> {
    let (mut bytes, noise) = (original.to_vec(), seeded::<4>(seed, "noise"));
    let at = usize::from_le_bytes(seeded(seed, "place")) % bytes.len();
    match seed % 8 {
        0 => bytes.truncate(at),
        1 => bytes.extend(noise),
        2 | 3 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
        _ => bytes[at] ^= 1 << (noise[0] % 8),
    }
    bytes
}

/// Mends the checksum that ends at `end`, so that damage reaches the parser behind it.
pub fn with_checksum(mut bytes: Vec<u8>, end: usize) -> Vec<u8> {
    if let Some((content, sum)) =
        bytes.get_mut(..end).and_then(<[_]>::split_last_chunk_mut::<CHECKSUM_BYTES>)
    {
        *sum = checksum(content);
    }
    bytes
}
