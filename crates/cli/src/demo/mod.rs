//! The demo. To add a step, write a module with a `run` function, and list it in [`STEPS`].
//!
//! Steps run this executable in a scratch folder, so each command shown is one that a user can type.

mod agreement;
mod arithmetic;
mod auction;
mod genomes;
mod indexing;
mod linking;
mod matching;
mod measuring;
mod pairings;
mod records;
mod runner;
mod scoring;
mod signing;
mod summing;
mod verifying;

pub use runner::Demo;

use crate::outcome::Result;

pub const STEPS: &[fn(&mut Demo) -> Result<()>] = &[
    verifying::run,
    signing::run,
    agreement::run,
    arithmetic::run,
    pairings::run,
    summing::run,
    matching::run,
    measuring::run,
    linking::run,
    indexing::run,
    genomes::run,
    auction::run,
    scoring::run,
    records::run,
];

/// A file of the repository's `examples` folder, built into the executable.
pub struct Sample {
    pub path: &'static str,
    pub bytes: &'static [u8],
}

macro_rules! sample {
    ($name:literal) => {
        $crate::demo::Sample {
            path: concat!("examples/", $name),
            bytes: include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/", $name)),
        }
    };
}
use sample;
