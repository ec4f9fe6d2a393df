//! Files that are read whole, such as keys and curves.

use std::io;
use std::path::Path;
use zeroize::Zeroizing;

const MOST_BYTES: usize = 64 << 10;

/// A file's bytes, which are wiped when dropped.
pub struct SmallFile(Zeroizing<Vec<u8>>);

impl SmallFile {
    /// Reads a file of up to 64 KiB.
    pub fn read(path: &Path) -> io::Result<Self> {
        let named = |error: hushgrid_files::Error| match error.file == path.display().to_string() {
            // Callers name this file themselves.
            true => io::Error::other(error.cause),
            false => io::Error::other(error),
        };
        hushgrid_files::read(path, MOST_BYTES).map(Self).map_err(named)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The content as text. Windows editors add a byte-order mark, and PowerShell writes UTF-16.
    pub fn text(&self) -> Zeroizing<String> {
        Zeroizing::new(hushgrid_files::text::decode(&self.0).0.into_owned())
    }
}
