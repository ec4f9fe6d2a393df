//! Sent columns and the guard of `psi`, beside a join in the clear.

use crate::support::*;
use hushgrid_channel::{Error, Link};
use hushgrid_matching::{Options, Protocol};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::HashSet;

/// Key 0 is a blank.
fn table(keys: &[u32], side: usize) -> String {
    let line = |(row, &key): (usize, &u32)| match key {
        0 => format!(",cell-{side}-{row}\n"),
        _ => format!("k{key},cell-{side}-{row}\n"),
    };
    String::from("id,note\n") + &String::from_iter(keys.iter().enumerate().map(line))
}

fn keys() -> impl Strategy<Value = Vec<u32>> {
    prop_oneof![0usize..2, 2usize..30, 2usize..30, Just(1500)]
        .prop_flat_map(|rows| prop::collection::vec(prop_oneof![0u32..8, 0u32..900], rows))
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 30, ..Config::default() })]

    #[test]
    fn rows_are_those_of_a_join_unless_too_few_keys_are_shared(
        keys in [keys(), keys()],
        sends in any::<[bool; 2]>(),
        min_shared in prop_oneof![Just(0), 0..4u64],
    ) {
        let (links, tables) = (Link::loopback(LONG).unwrap(), [0, 1].map(|side| table(&keys[side], side)));
        let side = |side: usize, link| {
            let mut options = options(&["id"], Protocol::Auto);
            options.send.extend(sends[side].then(|| "note".into()));
            (options.min_shared, options.memory) = (min_shared * side as u64, 2 * Options::LEAST_MEMORY);
            play(party(&tables[side], &options), link)
        };
        let outcomes: [_; 2] = together(|| side(0, links.0), || side(1, links.1)).into();
        let shared = HashSet::<_>::from_iter(keys[0].iter().filter(|&k| *k > 0 && keys[1].contains(k)));
        for (side, outcome) in outcomes.into_iter().enumerate() {
            if (shared.len() as u64) < min_shared {
                prop_assert!(matches!(outcome, Err(Error::Guard(_))));
                continue;
            }
            let (peer, mut expected) = (1 - side, String::from("id,note"));
            expected += if sends[peer] { ",peer.note\n" } else { "\n" };
            for (line, key) in tables[side].lines().skip(1).zip(&keys[side]).filter(|(_, k)| shared.contains(k)) {
                let partners = (0..keys[peer].len()).filter(|&row| keys[peer][row] == *key);
                match sends[peer] {
                    true => expected.extend(partners.map(|row| format!("{line},cell-{peer}-{row}\n"))),
                    false => expected += &format!("{line}\n"),
                }
            }
            prop_assert!(outcome.unwrap().csv == expected);
        }
    }
}
