//! A file that only grows.

use crate::claim::{Claim, Use};
use crate::error::{Error, Fault};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// A log that several processes may add to. If it is new, only its owner can read it.
pub struct Appender {
    file: File,
    name: String,
    _claim: Claim,
}

impl Appender {
    /// It fails if the log is one of `others`, which have not been claimed yet.
    pub fn open<'a>(path: &Path, others: impl Iterator<Item = &'a Path>) -> Result<Self, Error> {
        let claim = |other: &Path| {
            if other == Path::new("-") { Claim::stdin() } else { Claim::reading(other) }
        };
        let (name, _others) = (path.display().to_string(), Vec::from_iter(others.map(claim)));
        let _claim = Claim::new(path, &name, Use::Append)?;
        let file = File::options().append(true).create(true).mode(0o600).open(path);
        Ok(Self { file: file.map_err(|error| Fault::from(error).in_file(&name))?, name, _claim })
    }

    /// Adds the bytes in one piece, and waits for the disk if there is one.
    pub fn append(mut self, bytes: &[u8]) -> Result<(), Error> {
        let mut write = || {
            self.file.write_all(bytes)?;
            if self.file.metadata()?.is_file() { self.file.sync_data() } else { Ok(()) }
        };
        write().map_err(|error| Fault::from(error).in_file(&self.name))
    }
}
