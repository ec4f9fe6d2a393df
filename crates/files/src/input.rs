//! Files that are read whole. Any of them may hold a secret, so the bytes are wiped when dropped.

use crate::claim::Claim;
use crate::compression::{Compression, decompress};
use crate::error::{Error, Fault};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use zeroize::Zeroizing;

/// A pipe has no length. With this much room at once, growing leaves no copy of a key behind.
const PIPE_BYTES: usize = 64 << 10;

type Bytes = Zeroizing<Vec<u8>>;

/// Opens a file for reading, unless an output is about to replace it.
pub fn open(path: &Path) -> Result<File, Error> {
    let _claim = Claim::reading(path)?;
    File::open(path).map_err(|error| failed(path, error))
}

/// A file's bytes, unless there are more than `most`.
pub fn read(path: &Path, most: usize) -> Result<Bytes, Error> {
    let file = open(path)?;
    whole(&file, length_of(&file), most).map_err(|fault| failed(path, fault))
}

/// Like [`read`], but `-` is standard input.
pub fn read_or_stdin(path: &Path, most: usize) -> Result<Bytes, Error> {
    if path != Path::new("-") {
        return read(path, most);
    }
    let _claim = Claim::stdin()?;
    whole(io::stdin(), 0, most).map_err(|fault| failed(path, fault))
}

/// Like [`read_or_stdin`], but gzip and Zstandard are decompressed, within the same bound.
pub fn read_decompressed(path: &Path, most: usize) -> Result<Bytes, Error> {
    let bytes = read_or_stdin(path, most)?;
    if Compression::of_content(&bytes).is_none() {
        return Ok(bytes);
    }
    let expand = || whole(decompress(Box::new(io::Cursor::new(bytes)))?.0, 0, most);
    expand().map_err(|fault| failed(path, fault.within("decompressed")))
}

/// A file's first `most` bytes, or all that it has.
pub fn read_start(path: &Path, most: usize) -> Result<Bytes, Error> {
    let file = open(path)?;
    start(&file, length_of(&file), most).map_err(|error| failed(path, error))
}

/// Whether a file begins with `magic`. This look does not make it an input.
pub fn starts_with(path: &Path, magic: &[u8]) -> Result<bool, Error> {
    let found = File::open(path).and_then(|file| start(file, 0, magic.len()));
    found.map(|found| **found == *magic).map_err(|error| failed(path, error))
}

fn failed(path: &Path, fault: impl Into<Fault>) -> Error {
    fault.into().in_file(&path.display().to_string())
}

fn length_of(file: &File) -> u64 {
    file.metadata().map_or(0, |found| found.len())
}

fn whole(source: impl Read, length: u64, most: usize) -> Result<Bytes, Fault> {
    let bytes = (length <= most as u64).then(|| start(source, length, most + 1)).transpose()?;
    bytes.filter(|bytes| bytes.len() <= most).ok_or_else(|| {
        let unit = most.max(1).ilog2().min(39) / 10;
        let name = ["bytes", "KiB", "MiB", "GiB"][unit as usize];
        Fault::new(format!("it is over {} {name} long", most >> (10 * unit)))
    })
}

fn start(source: impl Read, length: u64, most: usize) -> io::Result<Bytes> {
    let room = length.max(PIPE_BYTES as u64).min(most as u64) as usize + 1;
    let mut bytes = Zeroizing::new(Vec::with_capacity(room));
    source.take(most as u64).read_to_end(&mut bytes).map(|_| bytes)
}
