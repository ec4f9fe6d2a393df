//! The protocol over memory and against an ideal OT, beside a model in the clear.

use super::*;
use crate::on_shares::tests::{ENGINE, Transcript, overhear};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::{HashMap, HashSet};
use std::io::Cursor;

/// Zero is a blank.
type Row = [u32; 3];

fn party(rows: &[Row], rules: &[Vec<usize>], options: Options) -> Party {
    let cell = |value: u32| if value == 0 { String::new() } else { format!("value-{value}") };
    let lines = rows.iter().map(|row| format!("x,{}\n", row.map(cell).join(",")));
    let table = Cursor::new(String::from("note,c0,c1,c2\n") + &String::from_iter(lines));
    let keys =
        |rule: &Vec<usize>| Vec::from_iter(rule.iter().map(|c| format!("c{c}").parse().unwrap()));
    let rules = Rules::new(rules.iter().map(keys)).unwrap();
    Party::from_stream(&ENGINE, "table", table, options, rules).unwrap()
}

fn play(
    tables: [&[Row]; 2],
    rules: &[Vec<usize>],
    show_rule: [bool; 2],
    options: &Options,
) -> ([Result<Vec<Found>>; 2], Transcript) {
    overhear(|channel, ots, listens| {
        let mut party = party(tables[usize::from(!listens)], rules, options.clone());
        party.rules.show_rule = show_rule[usize::from(!listens)];
        Ok(protocol::link((&ENGINE, channel, ots), &party.fields, &party.rules, options)?.rows)
    })
}

/// For each of the listener's rows, the connector's that it links to, and by which rule.
fn model(tables: [&[Row]; 2], rules: &[Vec<usize>]) -> Vec<Option<(usize, u16)>> {
    let mut links = vec![None; tables[0].len()];
    for (rule, number) in rules.iter().zip(1..) {
        let [ours, theirs] = tables.map(|rows| {
            let mut keys = HashMap::<Vec<u32>, Vec<usize>>::new();
            for (index, row) in rows.iter().enumerate() {
                keys.entry(rule.iter().map(|&c| row[c]).collect()).or_default().push(index);
            }
            keys.retain(|key, rows| !key.contains(&0) && rows.len() == 1);
            keys
        });
        for (key, rows) in ours {
            links[rows[0]] = links[rows[0]].or(theirs.get(&key).map(|found| (found[0], number)));
        }
    }
    links
}

#[track_caller]
fn assert_modelled(
    tables: [&[Row]; 2],
    rules: &[Vec<usize>],
    show: [bool; 2],
    options: &Options,
) -> Transcript {
    let (outcomes, transcript) = play(tables, rules, show, options);
    let ([ours, theirs], expected) = (outcomes.map(Result::unwrap), model(tables, rules));
    let shown = |rule: u16| if show == [true; 2] { rule } else { 1 };
    let mut firsts = HashMap::new();
    for (link, expected) in ours.iter().zip(&expected) {
        let Some((row, rule)) = *expected else {
            assert_eq!(link.id, 0);
            continue;
        };
        assert_eq!((link.id, link.rule), (theirs[row].id, shown(rule)));
        firsts.entry(row).and_modify(|first| *first = rule.min(*first)).or_insert(rule);
    }
    let ids = Vec::from_iter(theirs.iter().map(|link| link.id).filter(|&id| id > 0));
    assert_eq!((ours.len(), ids.len()), (expected.len(), firsts.len()));
    assert_eq!(HashSet::<_>::from_iter(ids), HashSet::from_iter(1..=firsts.len() as u32));
    assert!(
        firsts.iter().all(|(&row, &rule)| theirs[row].id > 0 && theirs[row].rule == shown(rule))
    );
    transcript
}

fn table() -> impl Strategy<Value = Vec<Row>> {
    let row = (0u32..6, 0u32..12, prop_oneof![0u32..30, 0u32..700]).prop_map(Row::from);
    prop_oneof![0usize..2, 2usize..30, 2usize..30, Just(600)]
        .prop_flat_map(move |rows| prop::collection::vec(row.clone(), rows))
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 30, ..Config::default() })]

    #[test]
    fn links_are_the_models(
        (ours, theirs) in (table(), table()),
        rules in prop::collection::vec(prop::collection::vec(0usize..3, 1..4), 1..5),
        show in (prop::bool::weighted(0.7), prop::bool::weighted(0.7)),
    ) {
        assert_modelled([&ours, &theirs], &rules, show.into(), &Options::new([]));
    }
}

fn people(count: u32, row: impl Fn(u32) -> Row) -> Vec<Row> {
    (1..=count).map(row).collect()
}

#[test]
fn many_buckets_and_stripes_in_little_memory_give_the_same_links() {
    let ours = people(9000, |n| [n, n % 8000, 1]);
    let theirs = people(70_000, |n| [n * (n % 2), n + 500, 1]);
    let mut options = Options::new([]);
    options.memory = Options::LEAST_MEMORY;
    assert_modelled([&ours, &theirs], &[vec![0, 2], vec![1]], [true; 2], &options);
}

#[test]
fn messages_follow_neither_links_nor_rules_nor_blanks_nor_repeats() {
    let (theirs, rules) = (people(200, |n| [n; 3]), [vec![0], vec![1, 2]]);
    let rows: [fn(u32) -> Row; 4] =
        [|n| [n, 0, 0], |n| [0, n, n], |n| [n + 900; 3], |n| [n % 2; 3]];
    let sizes = rows.map(|row| {
        let transcript =
            assert_modelled([&people(300, row), &theirs], &rules, [false; 2], &Options::new([]));
        assert!(!transcript.holds("value-"));
        // The set of linked tokens, of 400 bytes, is the answer.
        transcript.assert_random(|_, _, bytes| bytes >= 512);
        transcript.sizes()
    });
    assert!(sizes.iter().all(|each| *each == sizes[0]));
}

#[test]
fn link_ids_do_not_follow_either_file() {
    let rows = people(200, |n| [n; 3]);
    let ([ours, _], _) = play([&rows; 2], &[vec![0]], [false; 2], &Options::new([]));
    let rises = ours.unwrap().windows(2).filter(|pair| pair[0].id < pair[1].id).count();
    assert!((70..130).contains(&rises), "{rises}");
}

#[test]
fn the_guard_counts_rows_and_not_rules() {
    let (ours, theirs) = (people(40, |n| [n; 3]), people(40, |n| [n + 30; 3]));
    for (min_shared, passes) in [(10, true), (11, false)] {
        let mut options = Options::new([]);
        options.min_shared = min_shared;
        for outcome in play([&ours, &theirs], &[vec![0], vec![1]], [false; 2], &options).0 {
            assert!(if passes { outcome.is_ok() } else { matches!(outcome, Err(Error::Guard(_))) });
        }
    }
}

#[test]
fn the_check_foretells_the_false_links_that_strangers_make() {
    let strangers = |count| {
        let person = |random: u128| {
            let [a, b, noise, _] = bytemuck::cast::<_, [u32; 4]>(random);
            // Common and rare names, and a third field that mostly follows the second.
            [1 + (a % 300) * (a / 300 % 300) / 100, 1 + b % 2000, 1 + b % 2000 / 2 + noise % 2]
        };
        Vec::from_iter(crate::on_shares::random_blocks(count).unwrap().into_iter().map(person))
    };
    let (ours, theirs) = (strangers(20_000), strangers(30_000));
    for rule in [vec![0, 1], vec![0, 1, 2]] {
        let rules = [rule];
        let check = party(&ours, &rules, Options::new([])).check(&ENGINE, 30_000).unwrap();
        let linked = model([&ours, &theirs], &rules).iter().flatten().count() as f64;
        assert!((0.6..1.6).contains(&(check.false_links / linked)), "{check:?}, not {linked}");
        assert_eq!(check.rules[0].rows + check.rules[0].repeats, 20_000);
        assert!(check.warnings[0].contains("is loose"));
    }
}
