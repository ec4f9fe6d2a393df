//! A short, repeatable run of what cargo-fuzz does at length.
//!
//! `PARSER=NAME FUZZ_SECONDS=600` runs one parser for that long instead, and needs no nightly Rust.

use hushgrid_circuit::testing::Dice;
use std::env;
use std::panic::catch_unwind;

const AWKWARD: [&[u8]; 10] =
    [b"\0", b"\xff\xff\xff\xff", b"\n", b"\"", b"-", b"99999999999", b"(", b"[", b"\xc3", b"\x80"];

fn changed(mut bytes: Vec<u8>, dice: &mut Dice) -> Vec<u8> {
    for _ in 0..1 + dice.below(3) {
        let start = dice.below(bytes.len() + 1);
        let end = bytes.len().min(start + 1 + dice.below(2) * dice.below(16));
        let replacement = match dice.below(5) {
            0 => vec![],
            1 => bytes[start..end].repeat(2),
            2 => AWKWARD[dice.below(AWKWARD.len())].to_vec(),
            _ => Vec::from_iter((start..end).map(|_| dice.roll() as u8)),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

// One test, since tampering with messages reaches the whole process.
#[test]
fn every_parser_takes_its_seeds_and_survives_changes_to_them() {
    let seconds = env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let is_chosen = |name| env::var("PARSER").ok().is_none_or(|chosen| chosen == name);
    for parser in hushgrid_fuzzing::parsers().filter(|parser| is_chosen(parser.name)) {
        let (name, seeds, mut dice) = (parser.name, (parser.seeds)(), Dice(7));
        for (number, seed) in seeds.iter().enumerate() {
            assert!((parser.feed)(seed), "{name} refused seed {number}");
        }
        let (mut refused, started) = (0, std::time::Instant::now());
        let goes_on =
            |&round: &usize| round < parser.quick_rounds || started.elapsed().as_secs() < seconds;
        let mut rounds = 0;
        for round in (0..).take_while(goes_on) {
            rounds += 1;
            let bytes = changed(seeds[round % seeds.len()].clone(), &mut dice);
            let accepted = catch_unwind(|| (parser.feed)(&bytes))
                .unwrap_or_else(|_| panic!("{name} panicked on b\"{}\"", bytes.escape_ascii()));
            refused += usize::from(!accepted);
        }
        println!("{name}: refused {refused} of {rounds} in {:.1?}", started.elapsed());
        assert!(refused > 0, "{name} refused nothing");
    }
}
