//! Files that are read whole, such as keys and curves.

use std::fmt::Display;
use std::io::{self, Cursor, Read};
use std::path::Path;

use hushgrid_algebra::Error;
use zeroize::Zeroizing;

/// The most that a key, a password or a curve may take.
pub(crate) const KEY_BYTES: usize = 64 << 10;

/// A file's bytes, which are wiped when dropped.
pub struct SmallFile {
    name: String,
    bytes: Zeroizing<Vec<u8>>,
}

impl SmallFile {
    /// Reads a file of up to 64 KiB. The error does not name it.
    pub fn read(path: &Path) -> io::Result<Self> {
        Self::read_up_to(path, KEY_BYTES)
    }

    fn read_up_to(path: &Path, most: usize) -> io::Result<Self> {
        let name = path.display().to_string();
        match hushgrid_files::read(path, most) {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(error) if error.file == name => Err(io::Error::other(error.cause)),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    pub(crate) fn open(path: &Path, most: usize) -> Result<Self, Error> {
        Self::read_up_to(path, most).map_err(|cause| refuse(path.display(), cause))
    }

    /// A file's content, which the caller has read.
    pub(crate) fn of(name: &str, bytes: Vec<u8>, most: usize) -> Result<Self, Error> {
        let file = Self { name: name.into(), bytes: bytes.into() };
        if file.bytes.len() > most {
            return Err(file.refuse(format_args!("it is over {} KiB long", most >> 10)));
        }
        Ok(file)
    }

    /// The same without gzip or Zstandard, for a file that is no secret.
    pub(crate) fn decompressed(self, most: usize) -> Result<Self, Error> {
        let mut plain = Vec::new();
        hushgrid_files::decompress(Box::new(Cursor::new(self.bytes)))
            .and_then(|(stream, _)| stream.take(most as u64 + 1).read_to_end(&mut plain))
            .map_err(|cause| refuse(&self.name, cause))?;
        Self::of(&self.name, plain, most)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The content as text. Windows editors add a byte-order mark, and PowerShell writes UTF-16.
    pub fn text(&self) -> Zeroizing<String> {
        Zeroizing::new(hushgrid_files::text::decode(&self.bytes).0.into_owned())
    }

    /// The first line, as OpenSSL reads a password. Bytes in no known encoding stay as they are.
    pub(crate) fn first_line(&self) -> Zeroizing<Vec<u8>> {
        let (text, is_guess) = (self.text(), hushgrid_files::text::decode(&self.bytes).1.is_some());
        let bytes = if is_guess { &self.bytes } else { text.as_bytes() };
        let line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        line.strip_suffix(b"\r").unwrap_or(line).to_vec().into()
    }

    pub(crate) fn refuse(&self, cause: impl Display) -> Error {
        refuse(&self.name, cause)
    }
}

pub(crate) fn refuse(file_name: impl Display, cause: impl Display) -> Error {
    Error::InvalidArgument(format!("{file_name}: {cause}"))
}
