//! Honest parties: the rows that are found, the bytes, the quota and what a query refuses.

use super::*;
use crate::Error;
use crate::index::messages::BATCH_KEYS;
use crate::index::tag::{Shape, most_query_keys};
use crate::index::{MOST_QUERY_KEYS, QUERY_KEYS};
use std::fs;

#[test]
fn a_query_finds_exactly_the_rows_whose_key_is_in_an_index() {
    let folder = Folder::new();
    for (listed, asked) in [(0, 5), (5, 0), (1, 1), (2, 40), (700, 300), (9000, BATCH_KEYS + 900)] {
        // Both tables repeat keys. The second index overlaps the first.
        let indexes = [
            folder.index("even", list((0..listed).chain(0..listed / 9).map(|key| 2 * key))),
            folder.index("more", list([6, 9]).for_queries_of(MOST_QUERY_KEYS).unwrap()),
        ];
        let keys = Vec::from_iter((0..asked).rev().chain(0..asked / 7).map(|key| 3 * key));
        let is_listed =
            |key: u64| key.is_multiple_of(2) && key < 2 * listed || key == 6 || key == 9;
        let served = folder.serve(&ServerOptions::default(), |address| {
            let mut found = ask(keys.clone(), &indexes, &remote(address, 0)).unwrap();
            let mut csv = Vec::new();
            found.write_csv(&mut csv).unwrap();
            let expected = table(keys.iter().copied().filter(|&key| is_listed(key)));
            assert!(csv == expected.into_inner().into_bytes(), "{listed} and {asked}");
            let shared = (0..asked).filter(|key| is_listed(3 * key)).count() as u64;
            let summary = found.summary();
            assert_eq!((summary.shared_keys, summary.peer_keys), (Some(shared), listed + 2));
        });
        assert_eq!((served.queries, served.keys, served.failed_calls), (1, asked, 0));
    }
}

#[test]
fn an_index_and_a_query_keep_to_their_bytes_whatever_is_found() {
    let folder = Folder::new();
    let built = folder.build("list", list(0..1000));
    assert_eq!(built.bytes, fs::metadata(folder.path("list")).unwrap().len());
    assert!(built.bytes <= 8000 && built.is_secret_new, "{built:?}");
    let indexes = [folder.open("list").unwrap()];
    folder.serve(&ServerOptions::default(), |address| {
        let traffic = |keys: Vec<u64>| {
            let found = ask(keys, &indexes, &remote(address, 0)).unwrap();
            (found.summary().bytes_sent, found.summary().bytes_received)
        };
        let all = traffic((0..1000).collect());
        assert_eq!(all, traffic((5000..6000).chain(5000..5500).collect()));
        let more = traffic((0..2000).collect());
        assert!(
            all.0 + all.1 < 68_000 && more.0 + more.1 - all.0 - all.1 < 64_200,
            "{all:?} {more:?}"
        );
    });
}

#[test]
fn spilling_and_the_order_of_rows_change_no_byte_of_an_index() {
    const KEYS: u64 = 70_000;
    let folder = Folder::new();
    let within = |mebibytes: u64| {
        let mut list = list((0..KEYS).rev());
        list.options.memory = mebibytes << 20;
        list.build(&ENGINE, folder.path("secret"), folder.path("tight"))
    };
    assert_eq!(folder.build("roomy", list(0..KEYS)).bytes_spilled, 0);
    let spilled = within(25).unwrap();
    assert!(spilled.bytes_spilled > 0 && !spilled.is_secret_new);
    assert!(refusal(within(24)).contains("needs --memory 25M"));
    assert!(fs::read(folder.path("tight")).unwrap() == fs::read(folder.path("roomy")).unwrap());
}

#[test]
fn the_chances_of_a_false_match_add_up_to_no_more_than_the_bound() {
    for bits in [&[40][..], &[60], &[64], &[60, 60], &[60, 64], &[41, 50, 43], &[40, 40]] {
        let most = most_query_keys(bits.iter().map(|&low_bits| Shape { keys: 1, low_bits }));
        let chance: f64 = bits.iter().map(|&bits| 0.5f64.powi(bits as i32)).sum();
        assert_eq!(most, (0.5f64.powi(40) / chance) as u64, "{bits:?}");
    }
    let folder = Folder::new();
    assert_eq!(folder.index("usual", list(0..9)).query_keys(), QUERY_KEYS);
    assert!([0, MOST_QUERY_KEYS + 1].iter().all(|&keys| list(0..9).for_queries_of(keys).is_err()));
    let small = |name| folder.index(name, list(0..9).for_queries_of(5).unwrap());
    let indexes = [small("first"), small("second")];
    let served = folder.serve(&ServerOptions::default(), |address| {
        for (indexes, most) in [(&indexes[..1], 8), (&indexes[..], 4)] {
            ask((0..most).chain(0..most), indexes, &remote(address, 0)).unwrap();
            let refusal = refusal(ask(0..=most, indexes, &remote(address, 0)));
            assert!(refusal.contains(&format!("for only {most};")), "{refusal}");
        }
    });
    assert_eq!((served.keys, served.failed_calls), (12, 0));
}

#[test]
fn an_index_that_does_not_fit_is_refused_and_spends_no_quota() {
    let (folder, other) = (Folder::new(), Folder::new());
    let (ours, foreign) = (|| folder.open("list").unwrap(), || other.open("list").unwrap());
    [&folder, &other].iter().for_each(|folder| drop(folder.build("list", list(0..9))));
    let with_keys = |keys: &[&str]| Options::new(keys.iter().map(|key| key.parse().unwrap()));
    let mut guarded = options();
    guarded.min_shared = 5;
    let served = folder.serve(&with_quota(9), |address| {
        let mut older = ours();
        older.head.cleaning -= 1;
        for (options, indexes, cause) in [
            (with_keys(&["id:exact"]), vec![ours()], "kinds (text), and this query's has (exact)"),
            (with_keys(&["id", "number"]), vec![ours()], "has (text, text)"),
            (options(), vec![ours(), older], "cleaned by edition"),
            (options(), vec![ours(), foreign()], "another secret than"),
            (options(), vec![foreign()], "not this server's index"),
            (options(), vec![], "at least one index"),
            (guarded, vec![ours()], "min_shared"),
        ] {
            let query = Query::from_stream("query", table(0..9), options);
            let refusal =
                refusal(query.and_then(|it| it.run(&ENGINE, &indexes, &remote(address, 0))));
            assert!(refusal.contains(cause), "{refusal}");
        }
        ask(0..9, &[ours()], &remote(address, 0)).unwrap();
    });
    assert_eq!((served.queries, served.keys), (1, 9));
}

#[test]
fn callers_who_come_together_get_their_own_answers_and_cannot_pass_the_quota() {
    let folder = Folder::new();
    let indexes = &[folder.index("list", list((0..1000).step_by(3)))];
    let served = folder.serve(&with_quota(10 * 60 + 59), |address| {
        let call = |number: u64| {
            let keys = 17 * number..17 * number + 60;
            match ask(keys.clone(), indexes, &remote(address, number as usize % 2)) {
                Ok(found) => assert!(
                    found
                        .row_numbers()
                        .eq((0..).zip(keys).filter(|it| it.1 % 3 == 0).map(|it| it.0))
                ),
                Err(error) => assert!(matches!(error, Error::Guard(_)), "{error}"),
            }
        };
        thread::scope(|scope| (0..30).for_each(|number| drop(scope.spawn(move || call(number)))));
    });
    assert_eq!((served.queries, served.keys, served.over_quota), (20, 1200, 10));

    folder.serve(&with_quota(659), |address| {
        let told = |keys| refusal(ask(0..keys, indexes, &remote(address, 1)));
        assert!(told(60).contains("59 are left") && told(60).contains("try again in 86"));
        assert!(told(660).ends_with("quota of 659 a day; ask for fewer"));
        ask(0..59, indexes, &remote(address, 1)).unwrap();
    });
}
