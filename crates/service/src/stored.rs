//! What the binary files share: a preamble with kind and version, checksums, and safe writing.

use crate::derive::{Secret, digest};
use crate::{Error, Result};
use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::Path;
use zeroize::Zeroizing;

/// The kind and the version.
pub const PREAMBLE_BYTES: usize = 16;
/// The length of a [`checksum`].
pub const CHECKSUM_BYTES: usize = 16;
/// What is said of a file that fails a check.
pub const DAMAGED: &str = "it is damaged or cut short";
const VERSION: u32 = 1;
const SECRET_FILE_BYTES: usize = PREAMBLE_BYTES + 32 + CHECKSUM_BYTES;

/// A file's content, or what is wrong with it.
pub type Parsed<T> = std::result::Result<T, String>;

/// A kind of file.
pub struct Format {
    /// What it starts with.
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

/// It finds damage, and no forgery.
pub fn checksum(content: &[u8]) -> [u8; CHECKSUM_BYTES] {
    // cargo-fuzz sets this, and could otherwise reach no parser behind a checksum.
    digest("hushgrid checksum", &[if cfg!(fuzzing) { &[] } else { content }])
}

/// Ends the bytes with their checksum.
pub fn append_checksum(bytes: &mut Vec<u8>) {
    bytes.extend(checksum(bytes));
}

/// Bytes that are still to be parsed.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    /// The next so many.
    pub fn bytes(&mut self, count: usize) -> Parsed<&'a [u8]> {
        Ok(self.0.split_off(..count).ok_or(DAMAGED)?)
    }

    /// The next `N`.
    pub fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        Ok(self.bytes(N)?.try_into().expect("that many bytes were taken"))
    }

    /// 32 bits, little-endian.
    pub fn number(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// 64 bits, likewise.
    pub fn wide(&mut self) -> Parsed<u64> {
        self.array().map(u64::from_le_bytes)
    }
}

/// The error that names a file and what is wrong with it.
pub fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::Input(format!("{}: {cause}", path.display()))
}

/// These files are no tables, so their errors are the caller's input.
pub fn refused(error: hushgrid_files::Error) -> Error {
    Error::Input(error.to_string())
}

/// Parses a file's first `most` bytes. A longer file then fails its checksum or signature.
pub fn read<T>(path: &Path, most: usize, parse: impl FnOnce(&[u8]) -> Parsed<T>) -> Result<T> {
    let bytes = hushgrid_files::read_start(path, most + 1).map_err(refused)?;
    parse(&bytes).map_err(|cause| unusable(path, cause))
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses to write a file of this format over a file that holds anything else, such as a key.
pub fn check_replaceable(path: &Path, format: &Format) -> Result<()> {
    let is_safe = !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        || hushgrid_files::starts_with(path, format.magic).map_err(refused)?;
    let refusal = || unusable(path, format!("it is not {}, so it is not replaced", format.what));
    is_safe.then_some(()).ok_or_else(refusal)
}

/// Reads a file that holds one secret.
pub fn read_secret(path: &Path, format: &Format) -> Result<Secret> {
    read(path, SECRET_FILE_BYTES, |bytes| Ok(format.open_checked(bytes)?.array()?.into()))
}

/// Writes a fresh secret, with mode 0600, unless there is such a file. It tells whether it did.
pub fn create_secret(path: &Path, format: &Format) -> Result<bool> {
    if path.exists() {
        return Ok(false);
    }
    let mut bytes = format.start(SECRET_FILE_BYTES);
    bytes.extend(*hushgrid_channel::random::secret()?);
    append_checksum(&mut bytes);
    hushgrid_files::create_secret(path, &bytes).map_err(refused)
}

/// Waits until no other process or thread has the file locked. Closing it lets them go on.
pub fn lock_file(file: &File) -> io::Result<()> {
    let lock = || rustix::fs::flock(file, rustix::fs::FlockOperation::LockExclusive);
    Ok(rustix::io::retry_on_intr(lock)?)
}
