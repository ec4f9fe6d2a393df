//! The job over memory and against an ideal OT, beside a model in the clear.

use super::*;
use crate::Reveal;
use crate::on_shares::tests::{ENGINE, Transcript, overhear};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;
use std::io::Cursor;

/// A key, a group and an amount in thousandths. The first and last may be blank.
type Row = (Option<u32>, u8, Option<i128>);

fn csv(rows: &[Row]) -> String {
    let line = |(key, group, amount): &Row| {
        let key = key.map(|key| format!("customer-{key}")).unwrap_or_default();
        let amount = amount.map(|units| Decimal { units, places: 3 }.to_string());
        format!("{key},campaign-{group},{}\n", amount.unwrap_or_default())
    };
    String::from("id,campaign,spend\n") + &String::from_iter(rows.iter().map(line))
}

fn play(
    tables: [&[Row]; 2],
    questions: &[Question; 2],
    adjust: impl Fn(&mut Options) + Sync,
) -> ([Result<Measurement>; 2], Transcript) {
    overhear(|channel, ots, listens| {
        let (side, mut options) = (usize::from(!listens), Options::new(["id".parse()?]));
        adjust(&mut options);
        let (table, question) = (Cursor::new(csv(tables[side])), questions[side].clone());
        Party::from_stream(&ENGINE, "table", table, options, question)?.play(&ENGINE, channel, ots)
    })
}

fn question(sums: bool, groups: bool) -> Question {
    let (sums, group_by) = (sums.then(|| "spend".into()), groups.then(|| "campaign".into()));
    Question { sums: Vec::from_iter(sums), group_by, ..Question::default() }
}

/// Each group's count, and its sums in thousandths.
fn model(tables: [&[Row]; 2], questions: &[Question; 2]) -> Vec<(Option<String>, Vec<i128>)> {
    let keys = tables.map(|rows| {
        let mut keys = BTreeMap::new();
        for &(key, group, amount) in rows.iter().filter(|row| row.0.is_some()) {
            keys.entry(key).or_insert((group, 0)).1 += amount.unwrap_or(0);
        }
        keys
    });
    let grouper = questions.iter().position(|question| question.group_by.is_some());
    let summers = Vec::from_iter((0..2).filter(|&side| !questions[side].sums.is_empty()));
    let (zeros, least) =
        (vec![0; 1 + summers.len()], questions[0].min_group.max(questions[1].min_group));
    let mut groups = BTreeMap::from_iter(grouper.is_none().then(|| (None, zeros.clone())));
    for key in keys[0].keys().filter(|key| keys[1].contains_key(key)) {
        let name = grouper.map(|side| format!("campaign-{}", keys[side][key].0));
        let totals = groups.entry(name).or_insert(zeros.clone());
        totals[0] += 1;
        for (total, &side) in totals[1..].iter_mut().zip(&summers) {
            let clip = questions[side].clip.and_then(|clip| clip.in_units(3));
            *total +=
                clip.map_or(keys[side][key].1, |(low, high)| keys[side][key].1.clamp(low, high));
        }
    }
    groups.into_iter().filter(|(_, totals)| least == 1 || totals[0] >= least.into()).collect()
}

fn found(measurement: &Measurement) -> Option<Vec<(Option<String>, Vec<i128>)>> {
    let row = |Total { group, count, sums }: &Total| {
        let sums = sums.iter().map(|sum| sum.units * 10i128.pow(3 - sum.places));
        (group.clone(), [i128::from(*count)].into_iter().chain(sums).collect())
    };
    measurement.totals().map(|totals| totals.iter().map(row).collect())
}

fn table() -> impl Strategy<Value = Vec<Row>> {
    let amount = prop_oneof![-9000i128..9000, (-9i128..9).prop_map(|n| n * 10i128.pow(33))];
    let key = prop::option::weighted(0.9, prop_oneof![0u32..12, 0u32..600]);
    let row = (key, 0u8..12, prop::option::weighted(0.8, amount));
    prop_oneof![0usize..2, 2usize..40, 2usize..40, Just(700)]
        .prop_flat_map(move |rows| prop::collection::vec(row.clone(), rows))
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 30, ..Config::default() })]

    #[test]
    fn totals_are_the_models(
        (ours, theirs) in (table(), table()),
        (sums, clips) in any::<([bool; 2], [bool; 2])>(),
        (grouper, min_group, reveal) in (0..3usize, 1..4u64, 0..4usize),
    ) {
        let mut questions = [0, 1].map(|side| Question {
            clip: (sums[side] && clips[side]).then(|| ["-2.5:4", "1:1.25"][side].parse().unwrap()),
            ..question(sums[side], grouper == side)
        });
        questions[reveal % 2].min_group = min_group;
        let reveal = [Reveal::Listener, Reveal::Connector, Reveal::Both, Reveal::Both][reveal];
        let (outcomes, _) = play([&ours, &theirs], &questions, |options| options.reveal = reveal);
        for (outcome, shut_out) in outcomes.into_iter().zip([Reveal::Connector, Reveal::Listener]) {
            let expected = (reveal != shut_out).then(|| model([&ours, &theirs], &questions));
            prop_assert_eq!(found(&outcome.unwrap()), expected);
        }
    }
}

fn customers(keys: std::ops::Range<u32>, group: impl Fn(u32) -> u32, amount: i128) -> Vec<Row> {
    keys.map(|key| (Some(key), group(key) as u8, Some(amount * i128::from(key)))).collect()
}

#[test]
fn many_buckets_and_batches_in_little_memory_give_the_same_totals() {
    let (ours, theirs) = (customers(0..9000, |key| key % 5, 7), customers(4000..21_000, |_| 0, -3));
    let questions = [question(true, true), question(true, false)];
    let (outcomes, _) = play([&ours, &theirs], &questions, |o| o.memory = Options::LEAST_MEMORY);
    for outcome in outcomes {
        assert_eq!(found(&outcome.unwrap()), Some(model([&ours, &theirs], &questions)));
    }
}

#[test]
fn messages_follow_neither_matches_nor_groups_nor_amounts_nor_repeats() {
    let questions = [Question { min_group: 5, ..question(true, true) }, question(true, false)];
    let mut repeated = customers(0..500, |key| key.min(8), 0);
    repeated.extend([(None, 1, Some(5)), (Some(3), 2, None), (Some(3), 2, None)]);
    let inputs = [
        (customers(0..500, |key| key % 16, 1), customers(0..300, |_| 0, 1)),
        (customers(0..500, |key| key % 11, 10i128.pow(30)), customers(900..1200, |_| 0, -1)),
        (repeated, customers(0..300, |_| 0, 0)),
    ];
    let transcripts = inputs.map(|(ours, theirs)| {
        let (outcomes, transcript) = play([&ours, &theirs], &questions, |_| {});
        assert_eq!(found(outcomes[1].as_ref().unwrap()), Some(model([&ours, &theirs], &questions)));
        assert!(!transcript.holds("customer-") && !transcript.holds("campaign-"));
        // Only the columns' names, of a thousand bytes each, are sent as they are.
        transcript.assert_random(|_, _, bytes| bytes >= 512 && bytes % 1000 != 0);
        transcript.sizes()
    });
    assert!(transcripts.iter().all(|sizes| *sizes == transcripts[0]));
}

#[test]
fn the_guard_stops_both_sides_and_does_not_tell_by_how_much() {
    let (ours, questions) =
        (customers(0..50, |key| key % 4, 1), [question(true, true), question(false, false)]);
    let run = |shared: u32| {
        let theirs = customers(50 - shared..100 - shared, |_| 0, 1);
        play([&ours, &theirs], &questions, |options| options.min_shared = 20)
    };
    assert!(run(20).0.iter().all(Result::is_ok));
    let [none, nearly] = [0, 19].map(|shared| {
        let (outcomes, transcript) = run(shared);
        assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Guard(_)))));
        transcript.sizes()
    });
    assert_eq!(none, nearly);
}

#[test]
fn noise_has_the_scale_of_the_bounds_and_of_each_columns_share_of_epsilon() {
    let ours = customers(0..2560, |key| key % 256, 0);
    let noisy = |question| Question { epsilon: Some(0.5), min_group: 0, ..question };
    let summing = Question { clip: "-30:20".parse().ok(), ..question(true, false) };
    let ([ours, theirs], _) =
        play([&ours; 2], &[noisy(question(false, true)), noisy(summing)], |_| {});
    let (ours, theirs) = (ours.unwrap(), theirs.unwrap());
    assert_eq!((ours.totals(), ours.summary().shared_keys), (theirs.totals(), None));
    let totals = ours.totals().unwrap();
    let mean = |size: fn(&Total) -> i128| totals.iter().map(size).sum::<i128>() as f64 / 256.0;
    // The mean size of Laplace noise is its scale, and that of 256 draws is within a sixteenth.
    assert!((2.6..5.8).contains(&mean(|total| i128::from(total.count - 10).abs())));
    assert!((80.0..174.0).contains(&mean(|total| total.sums[0].units.abs())));
}
