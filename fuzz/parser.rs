//! The one target of cargo-fuzz. `PARSER` names what it feeds, and `CORPUS` where the seeds go.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, process};

use hushgrid_fuzzing::{Parser, parsers};

static PARSER: LazyLock<&Parser> = LazyLock::new(|| {
    let name = env::var("PARSER").unwrap_or_default();
    parsers().find(|parser| parser.name == name).unwrap_or_else(|| {
        parsers().for_each(|parser| println!("{}", parser.name));
        process::exit(if name.is_empty() { 0 } else { 2 })
    })
});

fn write_seeds() {
    let seeds = (PARSER.seeds)();
    let corpus = env::var("CORPUS").expect("CORPUS is set");
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).expect("a folder");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (PARSER.feed)(bytes);
});
