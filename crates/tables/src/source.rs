//! Where bytes come from: a file, a pipe, or a private copy of a pipe.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use tempfile::SpooledTempFile;

/// A copy of a pipe stays in memory up to this size.
const COPY_IN_MEMORY_BYTES: usize = 16 << 20;

pub(crate) type Stream = Box<dyn Read + Send>;

/// Bytes that can be read at any offset, any number of times.
pub(crate) struct Store {
    backing: Mutex<Backing>,
    pub len: u64,
}

enum Backing {
    File {
        file: File,
        modified: Option<SystemTime>,
    },
    /// Encrypted under a key that lives only here, so that the disk never holds the user's rows.
    Copy {
        file: SpooledTempFile,
        cipher: Box<ChaCha20>,
    },
}

impl Store {
    pub fn of_file(file: File) -> io::Result<Arc<Self>> {
        let metadata = file.metadata()?;
        let backing = Backing::File { file, modified: metadata.modified().ok() };
        Ok(Arc::new(Self { backing: Mutex::new(backing), len: metadata.len() }))
    }

    pub fn copy_of(mut stream: Stream) -> io::Result<Arc<Self>> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
        // The key is used once, so the nonce can be fixed.
        let mut cipher = Box::new(ChaCha20::new(&key.into(), &[0; 12].into()));
        let mut file = SpooledTempFile::new(COPY_IN_MEMORY_BYTES);
        let (mut block, mut len) = (Vec::new(), 0);
        while stream.by_ref().take(1 << 18).read_to_end(&mut block)? > 0 {
            apply(&mut cipher, &mut block)?;
            file.write_all(&block).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot keep a copy under TMPDIR: {error}"))
            })?;
            len += block.len() as u64;
            block.clear();
        }
        Ok(Arc::new(Self { backing: Mutex::new(Backing::Copy { file, cipher }), len }))
    }

    pub fn read_from(self: &Arc<Self>, offset: u64) -> StoreReader {
        StoreReader { store: Arc::clone(self), offset }
    }

    /// Whether the file was written to since it was opened.
    pub fn has_changed(&self) -> io::Result<bool> {
        match &*self.backing.lock().unwrap_or_else(PoisonError::into_inner) {
            Backing::File { file, modified } => {
                let now = file.metadata()?;
                Ok(now.len() != self.len || now.modified().ok() != *modified)
            }
            Backing::Copy { .. } => Ok(false),
        }
    }
}

fn apply(cipher: &mut ChaCha20, bytes: &mut [u8]) -> io::Result<()> {
    cipher
        .try_apply_keystream(bytes)
        .map_err(|_| io::Error::other("a pipe is copied up to 256 GiB; save it as a file"))
}

pub(crate) struct StoreReader {
    store: Arc<Store>,
    offset: u64,
}

impl Read for StoreReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.offset >= self.store.len {
            return Ok(0);
        }
        let position = SeekFrom::Start(self.offset);
        let count = match &mut *self.store.backing.lock().unwrap_or_else(PoisonError::into_inner) {
            Backing::File { file, .. } => file.seek(position).and_then(|_| file.read(buffer))?,
            Backing::Copy { file, cipher } => {
                let count = file.seek(position).and_then(|_| file.read(buffer))?;
                cipher.seek(self.offset);
                apply(cipher, &mut buffer[..count])?;
                count
            }
        };
        self.offset += count as u64;
        Ok(count)
    }
}
