use crate::support::*;
use hushgrid_channel::Link;
use hushgrid_matching::{Answer, Options, Protocol, Reveal};
use proptest::prelude::*;
use sha2::{Digest, Sha256};
use std::collections::HashSet;

const HEADER: &str = "row,key\n";

fn rows_of(keys: &[u32], keep: impl Fn(u32) -> bool) -> Vec<String> {
    let kept = keys.iter().enumerate().filter(|&(_, &key)| keep(key));
    kept.map(|(row, key)| format!("{row},k{key}\n")).collect()
}

/// Runs both sides and compares all that they learn with a plain intersection.
fn check(listener: &[u32], connector: &[u32], options: &Options) -> (Learned, Learned) {
    let table = |keys| HEADER.to_owned() + &rows_of(keys, |_| true).concat();
    let learned = intersect(&table(listener), &table(connector), options);
    let sets = [listener, connector].map(|keys| keys.iter().copied().collect::<HashSet<_>>());
    let shared = &sets[0] & &sets[1];
    let mut aligned_keys = Vec::new();
    for (side, keys, learned, hidden_by) in
        [(0, listener, &learned.0, Reveal::Connector), (1, connector, &learned.1, Reveal::Listener)]
    {
        let (summary, learns) = (&learned.summary, options.reveal != hidden_by);
        assert_eq!(summary.peer_keys, sets[1 - side].len() as u64);
        assert_eq!(summary.duplicates, (keys.len() - sets[side].len()) as u64);
        assert_eq!(summary.shared_keys, learns.then_some(shared.len() as u64));
        if !learns || options.answer == Answer::Count {
            assert_eq!((summary.matching_rows, &learned.csv[..]), (None, ""));
            continue;
        }
        let mut expected = rows_of(keys, |key| shared.contains(&key));
        let mut found: Vec<_> =
            learned.csv.strip_prefix(HEADER).unwrap().split_inclusive('\n').collect();
        if options.answer == Answer::AlignedRows {
            let firsts = found[..shared.len()].iter().map(|row| row.split_once(',').unwrap().1);
            aligned_keys.push(firsts.collect::<Vec<_>>());
            assert_eq!(HashSet::<_>::from_iter(aligned_keys.last().unwrap()).len(), shared.len());
            expected.sort_unstable();
            found.sort_unstable();
        }
        assert!(found == expected, "{} rows, and {} expected", found.len(), expected.len());
    }
    assert!(aligned_keys.windows(2).all(|sides| sides[0] == sides[1]));
    learned
}

fn range(keys: std::ops::Range<u32>) -> Vec<u32> {
    keys.collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, failure_persistence: None, ..Default::default() })]

    #[test]
    fn it_is_the_plain_intersection(
        listener in prop::collection::vec(0..150u32, 0..120),
        connector in prop::collection::vec(0..150u32, 0..120),
        protocol in prop::sample::select(&[Protocol::Auto, Protocol::Dh, Protocol::Ot][..]),
        answer in prop::sample::select(&[Answer::Rows, Answer::AlignedRows, Answer::Count][..]),
        reveal in prop::sample::select(&[Reveal::Both, Reveal::Listener, Reveal::Connector][..]),
    ) {
        let mut options = options(&["key"], protocol);
        (options.answer, options.reveal) = (answer, reveal);
        check(&listener, &connector, &options);
    }
}

#[test]
fn sizes_may_differ_widely_whoever_learns() {
    for (protocol, answer, large) in [
        (Protocol::Ot, Answer::Rows, 140_000),
        (Protocol::Dh, Answer::Rows, 9000),
        (Protocol::Dh, Answer::Count, 9000),
    ] {
        for reveal in [Reveal::Both, Reveal::Connector] {
            let mut options = options(&["key"], protocol);
            (options.answer, options.reveal) = (answer, reveal);
            let (small, _) = check(&[7, 8999, 999_999], &range(0..large), &options);
            assert_eq!(small.summary.protocol, protocol);
        }
    }
}

#[test]
fn every_curve_gives_the_same_rows() {
    for curve in ["ristretto255", "P-256", "sm2"] {
        let mut options = options(&["key"], Protocol::Dh);
        options.curve = curve.to_owned();
        check(&range(0..40), &range(30..90), &options);
    }
}

#[test]
fn spilling_changes_nothing_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (protocol, distinct) in [(Protocol::Ot, 1_200_000), (Protocol::Dh, 12_000)] {
        let mut options = options(&["key"], protocol);
        options.answer = Answer::AlignedRows;
        (options.memory, options.spill_folder) = (64 << 20, folder.path().to_owned());
        // One key fills a third of the rows.
        let keys: Vec<_> =
            (0..1_200_000).map(|row| if row % 3 == 0 { 5 } else { row % distinct }).collect();
        let (large, _) = check(&keys, &range(0..distinct / 24), &options);
        assert!(large.summary.bytes_spilled > 0);
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}

#[test]
fn keys_crafted_to_overflow_a_bucket_lose_no_match() {
    let in_first_bucket = |key: &u32| {
        let key = format!("k{key}");
        Sha256::digest([&(key.len() as u32).to_le_bytes(), key.as_bytes()].concat())[15] < 128
    };
    let crafted: Vec<_> = (0..).filter(in_first_bucket).take(33_000).collect();
    let (learned, _) = check(&range(0..100), &crafted, &options(&["key"], Protocol::Ot));
    assert_eq!(learned.summary.protocol, Protocol::Ot);
}

#[test]
fn many_keys_are_counted_on_shares_and_few_by_dh() {
    let mut options = options(&["key"], Protocol::Auto);
    options.answer = Answer::Count;
    for (keys, protocol) in [(9, Protocol::Dh), (5000, Protocol::Ot)] {
        let (learned, _) = check(&range(0..keys), &range(5..keys + 20), &options);
        assert_eq!(learned.summary.protocol, protocol);
    }
}

#[test]
fn different_kinds_of_key_are_named_on_both_sides() {
    let links = Link::loopback(LONG).unwrap();
    let error = |key, link| {
        play(party("a\n1\n", &options(&[key], Protocol::Auto)), link).err().unwrap().to_string()
    };
    let (a, b) = together(|| error("a", links.0), || error("a:number", links.1));
    assert!(a.ends_with("--key (kinds) is \"text\" here and \"number\" at the peer"), "{a}");
    assert!(b.ends_with("--key (kinds) is \"number\" here and \"text\" at the peer"), "{b}");
}
