//! Where bytes come from: a file, a pipe, or a private copy of a pipe.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use hushgrid_files::{Fault, Stream};
use parking_lot::Mutex;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;
use tempfile::SpooledTempFile;

/// A copy of a pipe stays in memory up to this size.
const COPY_IN_MEMORY_BYTES: usize = 16 << 20;

/// Bytes that can be read at any offset, any number of times.
pub(crate) struct Store {
    backing: Arc<Backing>,
    /// Where in the backing these bytes begin.
    start: u64,
    pub len: u64,
}

enum Backing {
    File {
        file: File,
        stamp: Stamp,
    },
    /// Encrypted under a key that lives only here, so that the disk never holds the user's rows.
    Copy(Mutex<(SpooledTempFile, Box<ChaCha20>)>),
}

impl Store {
    pub fn of_file(file: File) -> io::Result<Arc<Self>> {
        let metadata = file.metadata()?;
        let backing = Backing::File { file, stamp: Stamp::of(&metadata) };
        Ok(Arc::new(Self { backing: Arc::new(backing), start: 0, len: metadata.len() }))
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
        let backing = Arc::new(Backing::Copy(Mutex::new((file, cipher))));
        Ok(Arc::new(Self { backing, start: 0, len }))
    }

    pub fn slice(&self, range: Range<u64>) -> Arc<Self> {
        let (start, len) = (self.start + range.start, range.end - range.start);
        Arc::new(Self { backing: Arc::clone(&self.backing), start, len })
    }

    pub fn read_from(self: &Arc<Self>, offset: u64) -> StoreReader {
        StoreReader { store: Arc::clone(self), offset }
    }

    pub fn check_unchanged(&self) -> Result<(), Fault> {
        match &*self.backing {
            Backing::File { file, stamp } => stamp.check(&file.metadata()?),
            Backing::Copy(_) => Ok(()),
        }
    }
}

/// What shows that a file was written to: its size and its time.
#[derive(PartialEq, Eq)]
pub(crate) struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self(file.len(), file.modified().ok())
    }

    pub fn check(&self, now: &Metadata) -> Result<(), Fault> {
        match *self == Self::of(now) {
            true => Ok(()),
            false => Err(Fault::new("the file changed while it was being read")),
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
        let left = usize::try_from(self.store.len - self.offset).unwrap_or(usize::MAX);
        let (wanted, start) = (left.min(buffer.len()), self.store.start + self.offset);
        let buffer = &mut buffer[..wanted];
        let count = match &*self.store.backing {
            Backing::File { file, .. } => file.read_at(buffer, start)?,
            Backing::Copy(copy) => {
                let (file, cipher) = &mut *copy.lock();
                let count = file.seek(SeekFrom::Start(start)).and_then(|_| file.read(buffer))?;
                cipher.seek(start);
                apply(cipher, &mut buffer[..count])?;
                count
            }
        };
        self.offset += count as u64;
        Ok(count)
    }
}

impl Seek for StoreReader {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let offset = match position {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.store.len.checked_add_signed(step),
            SeekFrom::Current(step) => self.offset.checked_add_signed(step),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}

/// The bytes taken from a stream so far, counted before any decompression.
pub(crate) struct Tally(Arc<AtomicU64>);

struct Counted(Stream, Arc<AtomicU64>);

impl Tally {
    pub fn of(stream: Stream) -> (Stream, Self) {
        let count = Arc::default();
        (Box::new(Counted(stream, Arc::clone(&count))), Self(count))
    }

    pub fn bytes(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
    }
}
