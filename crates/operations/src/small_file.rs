//! Files that are read whole, such as keys and curves.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use zeroize::Zeroizing;

const MOST_BYTES: usize = 64 << 10;

/// A file's bytes, which are wiped when dropped.
pub struct SmallFile(Zeroizing<Vec<u8>>);

impl SmallFile {
    /// Reads a file of up to 64 KiB.
    pub fn read(path: &Path) -> io::Result<Self> {
        // With all the room at once, growing leaves no copy of a key behind.
        let mut bytes = Zeroizing::new(Vec::with_capacity(MOST_BYTES + 1));
        File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MOST_BYTES {
            return Err(io::Error::other(format!("it is over {} KiB long", MOST_BYTES >> 10)));
        }
        Ok(Self(bytes))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The content as text. Windows editors add a byte-order mark, and PowerShell writes UTF-16.
    pub fn text(&self) -> Zeroizing<String> {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            let units =
                Zeroizing::new(Vec::from_iter(bytes.as_chunks().0.iter().map(|&b| unit(b))));
            String::from_utf16_lossy(&units)
        };
        Zeroizing::new(match self.bytes() {
            [0xff, 0xfe, rest @ ..] | rest @ [_, 0, ..] => utf16(rest, u16::from_le_bytes),
            [0xfe, 0xff, rest @ ..] | rest @ [0, _, ..] => utf16(rest, u16::from_be_bytes),
            [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
        })
    }
}
