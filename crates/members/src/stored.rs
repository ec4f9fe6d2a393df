//! What the binary files share: a preamble with kind and version, checksums, and safe writing.

use crate::derive::digest;
use crate::{Error, Result};
use hushgrid_tables::Output;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use zeroize::Zeroizing;

pub(crate) const PREAMBLE_BYTES: usize = 16;
pub(crate) const CHECKSUM_BYTES: usize = 16;
pub(crate) const DAMAGED: &str = "it is damaged or cut short";
const VERSION: u32 = 1;

/// A file's content, or what is wrong with it.
pub(crate) type Parsed<T> = std::result::Result<T, String>;

/// A kind of file.
pub(crate) struct Format {
    pub magic: &'static [u8; 12],
    /// Completes "it is not ...".
    pub what: &'static str,
}

impl Format {
    /// The preamble, with room for `more` bytes so that growing leaves no secret behind.
    pub fn start(&self, more: usize) -> Zeroizing<Vec<u8>> {
        let mut bytes = Vec::with_capacity(PREAMBLE_BYTES + more + CHECKSUM_BYTES);
        bytes.extend(self.magic.iter().chain(&VERSION.to_le_bytes()));
        Zeroizing::new(bytes)
    }

    /// What follows the preamble.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Parsed<Fields<'a>> {
        let rest = bytes.strip_prefix(self.magic).ok_or(format!("it is not {}", self.what))?;
        let mut fields = Fields(rest);
        match fields.number()? {
            VERSION => Ok(fields),
            other => {
                Err(format!("its format is version {other}, and this hushgrid reads {VERSION}"))
            }
        }
    }

    /// What lies between the preamble and a checksum that holds.
    pub fn open_checked<'a>(&self, bytes: &'a [u8]) -> Parsed<Fields<'a>> {
        self.open(bytes)?;
        match bytes.split_last_chunk() {
            Some((content, found)) if *found == checksum(content) => self.open(content),
            _ => Err(DAMAGED.into()),
        }
    }
}

pub(crate) fn checksum(content: &[u8]) -> [u8; CHECKSUM_BYTES] {
    // cargo-fuzz sets this, and could otherwise reach no parser behind a checksum.
    digest("hushgrid checksum", &[if cfg!(fuzzing) { &[] } else { content }])
}

pub(crate) fn append_checksum(bytes: &mut Vec<u8>) {
    bytes.extend(checksum(bytes));
}

/// Bytes that are still to be parsed.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn bytes(&mut self, count: usize) -> Parsed<&'a [u8]> {
        Ok(self.0.split_off(..count).ok_or(DAMAGED)?)
    }

    pub fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        Ok(self.bytes(N)?.try_into().expect("that many bytes were taken"))
    }

    pub fn number(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_le_bytes)
    }
}

pub(crate) fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::Input(format!("{}: {cause}", path.display()))
}

/// Parses a file's first `most` bytes. A longer file then fails its checksum or signature.
pub(crate) fn read<T>(
    path: &Path,
    most: usize,
    parse: impl FnOnce(&[u8]) -> Parsed<T>,
) -> Result<T> {
    let read = || {
        let file = File::open(path)?;
        let room = file.metadata()?.len().min(most as u64) as usize + 1;
        let mut bytes = Zeroizing::new(Vec::with_capacity(room));
        file.take(most as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    parse(&read().map_err(|error| unusable(path, error))?).map_err(|cause| unusable(path, cause))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Puts a file of mode 0600 in place, whole and durably.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut output = Output::create_private(Some(path))?;
    output.write_all(bytes).map_err(Error::Output)?;
    output.commit()?;
    File::open(folder_of(path)).and_then(|folder| folder.sync_all()).map_err(Error::Output)
}

/// Like [`replace`], but gives `false` and changes nothing if there is such a file.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<bool> {
    let create = || {
        let mut file = tempfile::NamedTempFile::new_in(folder_of(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        File::open(folder_of(path))?.sync_all()
    };
    match create() {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(unusable(path, format!("cannot write: {}", error.kind()))),
    }
}

/// Refuses to write a file of this format over a file that holds anything else, such as a key.
pub(crate) fn check_replaceable(path: &Path, format: &Format) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    read(path, PREAMBLE_BYTES, |start| {
        let is_safe = start.is_empty() || start.starts_with(format.magic);
        is_safe.then_some(()).ok_or(format!("it is not {}, so it is not replaced", format.what))
    })
}

/// Waits until no other process or thread has the file locked. Closing it lets them go on.
pub(crate) fn lock_file(file: &File) -> io::Result<()> {
    let lock = || rustix::fs::flock(file, rustix::fs::FlockOperation::LockExclusive);
    Ok(rustix::io::retry_on_intr(lock)?)
}
