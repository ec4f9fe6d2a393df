//! Files that are parsed in memory, such as sequences and circuits.

use crate::{Result, bad_input};
use std::path::Path;

const MOST_BYTES: usize = 1 << 30;

/// Parses a file, or standard input for `-`, decompressed if need be. Any complaint names it.
pub fn parse_file<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let bytes = hushgrid_files::read_decompressed(path, MOST_BYTES).map_err(bad_input)?;
    parse(&bytes).map_err(|error| bad_input(format!("{}: {error}", path.display())))
}

/// Standard input can be read only once, and would look empty the second time.
pub fn check_one_stdin<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    match paths.into_iter().filter(|&path| path == Path::new("-")).count() {
        0 | 1 => Ok(()),
        _ => Err(bad_input("only one file can be standard input")),
    }
}
