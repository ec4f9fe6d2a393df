//! Files that are read whole. Any of them may hold a secret, so the bytes are wiped when dropped.

use crate::error::{Error, Fault};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use zeroize::Zeroizing;

/// A pipe has no length. With this much room at once, growing leaves no copy of a key behind.
const PIPE_BYTES: usize = 64 << 10;

type Bytes = Zeroizing<Vec<u8>>;

/// A file's bytes, unless there are more than `most`.
pub fn read(path: &Path, most: usize) -> Result<Bytes, Error> {
    let read = || {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        whole(file, length, most)
    };
    read().map_err(|fault| fault.in_file(&path.display().to_string()))
}

/// Like [`read`], but `-` is standard input.
pub fn read_or_stdin(path: &Path, most: usize) -> Result<Bytes, Error> {
    if path != Path::new("-") {
        return read(path, most);
    }
    whole(io::stdin(), 0, most).map_err(|fault| fault.in_file("-"))
}

/// A file's first `most` bytes, or all that it has.
pub fn read_start(path: &Path, most: usize) -> Result<Bytes, Error> {
    let read = File::open(path).and_then(|file| start(&file, file.metadata()?.len(), most));
    read.map_err(|error| Fault::from(error).in_file(&path.display().to_string()))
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
