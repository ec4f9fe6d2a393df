//! Files that are parsed in memory, such as sequences and circuits.

use crate::{Result, bad_input};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use zeroize::Zeroizing;

const MOST_BYTES: u64 = 1 << 30;

/// Parses a file, or standard input for `-`. Any complaint names it.
pub fn parse_file<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    read(path)
        .and_then(|bytes| parse(&bytes))
        .map_err(|error| bad_input(format!("{}: {error}", path.display())))
}

/// Standard input can be read only once, and would look empty the second time.
pub fn check_one_stdin<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    match paths.into_iter().filter(|&path| path == Path::new("-")).count() {
        0 | 1 => Ok(()),
        _ => Err(bad_input("only one file can be standard input")),
    }
}

fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let too_long = || bad_input(format!("it is over {} GiB long", MOST_BYTES >> 30));
    let (source, length): (Box<dyn Read>, u64) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(bad_input)?;
        let length = file.metadata().map_err(bad_input)?.len();
        (Box::new(file), length)
    };
    if length > MOST_BYTES {
        return Err(too_long());
    }
    let mut bytes = Zeroizing::new(Vec::with_capacity(length as usize + 1));
    source.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(bad_input)?;
    if bytes.len() as u64 > MOST_BYTES { Err(too_long()) } else { Ok(bytes) }
}
