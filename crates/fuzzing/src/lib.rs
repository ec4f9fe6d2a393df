//! Every parser behind one signature. Each must refuse or accept any bytes, and never panic, hang
//! or allocate without bound.
#![forbid(unsafe_code)]

mod chains;
mod circuits;
mod index;
mod keys;
mod stored;
mod tables;
mod wire;

use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use hushgrid_algebra::{Device, Engine};

/// One parser, and where to start from.
pub struct Parser {
    /// What `PARSER` selects it by.
    pub name: &'static str,
    /// Parses the bytes, and uses what they gave. Returns whether they were accepted.
    pub feed: fn(&[u8]) -> bool,
    /// Inputs that it accepts.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// How many changed seeds a quick test can afford.
    pub quick_rounds: usize,
}

/// All of them.
pub fn parsers() -> impl Iterator<Item = &'static Parser> {
    [
        tables::PARSERS,
        keys::PARSERS,
        chains::PARSERS,
        circuits::PARSERS,
        stored::PARSERS,
        index::PARSERS,
        wire::PARSERS,
    ]
    .into_iter()
    .flatten()
}

static ENGINE: LazyLock<Engine> =
    LazyLock::new(|| Engine::with_threads(Device::Cpu, Some(1)).expect("a CPU"));

/// Files of the checkout, as seeds.
macro_rules! files {
    ($($path:literal),+ $(,)?) => {
        || vec![$(include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../", $path)).to_vec()),+]
    };
}
use files;

/// For parsers that take a path.
fn in_file<T>(bytes: &[u8], read: impl FnOnce(&Path) -> T) -> T {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for it");
    read(file.path())
}
