use crate::support::*;
use hushgrid_channel::{Channel, Error, Job, Link};
use hushgrid_matching::{Answer, Party, Protocol, Summary};
use std::fs::{self, File};
use std::time::Instant;

fn assert_rows(keys: &[&str], ours: &str, theirs: &str, expected: &str) -> Summary {
    let [_, summary] = PROTOCOLS.map(|protocol| {
        let (learned, _) = intersect(ours, theirs, &options(keys, protocol));
        assert_eq!(learned.csv, expected, "under {protocol}");
        learned.summary
    });
    summary
}

#[test]
fn blank_lines_shift_no_row() {
    assert_rows(&["id"], "id\na\nb\nc\n\n", "id\nc\nz\n\n", "id\nc\n");
    assert_rows(&["id"], "id\n\na\r\n\r\nb\nc", "id\nc\nz\n", "id\nc\n");
}

#[test]
fn two_columns_never_run_together() {
    let (ours, theirs) = ("x,y\n\"a,b\",c\nab,c\nd,e\n", "x,y\na,\"b,c\"\na,bc\ne,d\nd,e\n");
    assert_rows(&["x", "y"], ours, theirs, "x,y\nd,e\n");
}

#[test]
fn a_quoted_newline_belongs_to_its_cell() {
    let ours = "id,note\n\"a\nb\",1\nc,\"x\nb\"\nb,3\n";
    assert_rows(&["id"], ours, "id\n\"a\nb\"\nc\n", "id,note\n\"a\nb\",1\nc,\"x\nb\"\n");
}

#[test]
fn empty_keys_and_nulls_never_match_and_duplicates_all_do() {
    let ours = "id,n\n,1\na,2\n ,3\na,4\na,2\n";
    let theirs = "{\"id\":null}\n{\"id\":\"\"}\n{\"id\":\"a\"}\n{\"id\":\"a\"}\n{\"n\":1}\n";
    let summary = assert_rows(&["id"], ours, theirs, "id,n\na,2\na,4\na,2\n");
    assert_eq!((summary.rows, summary.empty_keys, summary.duplicates), (5, 2, 2));
    assert_eq!((summary.shared_keys, summary.matching_rows), (Some(1), Some(3)));
    let keyless = assert_rows(&["x", "y"], "x,y\na,\n", "x,y\na,\n", "x,y\n");
    assert!(keyless.warnings[0].contains("every row has an empty cell"));
}

#[test]
fn nothing_shared_and_no_rows_are_ordinary() {
    for (ours, theirs) in
        [("id\na\n", "id\nb\n"), ("id\n", "id\nb\n"), ("id\na\n", "id"), ("id", "id")]
    {
        assert_eq!(assert_rows(&["id"], ours, theirs, "id\n").shared_keys, Some(0));
    }
}

#[test]
fn spellings_match_by_kind_and_rows_come_out_as_written() {
    let row = " JOSE\u{301} ,0044 20 7946 0001,25.03.1990\n";
    let ours = format!("name,phone,born\n{row}josé,none,1990-03-25\n");
    let theirs = "Born;Name;Phone\n1990-03-25;José;+44 (0)20 79460001\n1990-03-25;josé;none\n";
    let keys = ["name", "phone:phone", "born:date"];
    let summary = assert_rows(&keys, &ours, theirs, &format!("name,phone,born\n{row}"));
    assert_eq!(summary.invalid_keys, 1);
    assert!(
        summary.warnings[0].contains("line 3: \"none\" in column \"phone\" is not a valid phone")
    );
}

#[test]
fn only_keys_that_folding_merges_are_warned_of() {
    let merged = assert_rows(&["id"], "id\naB\nAb\nc\nC\nD\nD\n", "id\nz\n", "id\n");
    assert!(merged.warnings[0].contains("of 2 key(s)"));
    let unmerged = assert_rows(&["id"], "id\nÉ\nE\u{301} \nb\n", "id\nb\n", "id\nb\n");
    assert!(unmerged.warnings.is_empty());
}

#[test]
fn an_ambiguous_date_is_refused_without_waiting_for_the_peer() {
    let (link, _absent) = Link::loopback(LONG).unwrap();
    let party = party("born\n2001-01-01\n01/02/2003\n", &options(&["born:date"], Protocol::Auto));
    let start = Instant::now();
    let Err(Error::Input(message)) = play(party, link) else { panic!("it was accepted") };
    assert!(
        message
            .starts_with("table, line 3: \"01/02/2003\" in column \"born\" is an ambiguous date")
    );
    assert!(start.elapsed() < LONG / 2);
}

#[test]
fn a_change_between_passes_is_noticed_even_under_the_same_size_and_time() {
    for answer in [Answer::Rows, Answer::AlignedRows] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "id\na\nb\n").unwrap();
        let modified = file.path().metadata().unwrap().modified().unwrap();
        let (mut options, links) = (options(&["id"], Protocol::Dh), Link::loopback(LONG).unwrap());
        options.answer = answer;
        let ours = Party::open(&file, options.clone()).unwrap();
        let (mut shared, _) = together(
            || ours.intersect(&ENGINE, links.0).unwrap(),
            || play(party("id\nb\n", &options), links.1).unwrap(),
        );
        assert!(shared.row_numbers().eq([1]));
        fs::write(&file, "id\nb\na\n").unwrap();
        File::options().write(true).open(&file).unwrap().set_modified(modified).unwrap();
        let error = shared.write_csv(&mut Vec::new()).unwrap_err();
        assert!(error.to_string().ends_with("the file changed during the run"), "{error}");
    }
}

fn warnings(key: &str, ours: &str, theirs: &str) -> String {
    intersect(ours, theirs, &options(&[key], Protocol::Ot)).0.summary.warnings.join("\n")
}

#[test]
fn keys_that_link_strangers_match_with_a_warning() {
    let summary = assert_rows(&["id"], "id\nN/A\na\n000000\n", "id\nn/a\n", "id\nN/A\n");
    assert!(summary.warnings[0].contains("2 row(s) have a key such as \"N/A\", \"000000\""));
    assert!(summary.warnings[0].ends_with("--null"));

    let table = |key: &dyn Fn(u32) -> u32| {
        String::from_iter((0..50_000).map(|row| format!("k{}\n", key(row))))
            .replacen("k", "id\nk", 1)
    };
    let filled = warnings("id", &table(&|row| if row % 100 == 7 { 7 } else { row }), "id\nk1\n");
    assert!(
        filled.contains("\"k7\" fills at least") && filled.ends_with("links strangers"),
        "{filled}"
    );
    for ordinary in [table(&|row| row), table(&|row| row % 20), table(&|row| row / 100)] {
        assert_eq!(warnings("id", &ordinary, "id\nk1\n"), "");
    }
}

#[test]
fn a_column_that_looks_like_another_kind_is_pointed_out() {
    for (key, cell, advice) in [
        ("k", "12.0", "--key k:number"),
        ("k:id", "12.0", "--key k:number"),
        ("k", "25.03.1990", "--key k:date"),
        ("k", "Ann <a@example.org>", "--key k:email"),
        ("k", "+44 20 7946 0001", "--key k:phone"),
        ("k:phone", "020 7946 0001\n+44 20 7946 0002", "--phone-country"),
        ("k:date", "1990-03-24T23:00:00.000Z", "midnight in another zone"),
    ] {
        let table = format!("k\n{cell}\n");
        assert!(warnings(key, &table, &table).contains(advice), "{cell}");
    }
    for (cell, advice) in [("a@example.org", "k:email"), ("0012", "k:number"), ("Zoë", "k:name")] {
        let table = format!("k\n{cell}\n");
        assert_eq!(warnings("k", &table, &table), "");
        let unshared = warnings("k", &table, "k\nother\n");
        assert!(
            unshared.starts_with("nothing is shared") && unshared.contains(advice),
            "{unshared}"
        );
    }
}

#[test]
fn aligned_row_numbers_are_those_of_the_written_rows() {
    let (mut options, links) = (options(&["id"], Protocol::Ot), Link::loopback(LONG).unwrap());
    options.answer = Answer::AlignedRows;
    let table = String::from_iter((0..90).map(|row| format!("\n{row},{}", row % 70)));
    let theirs = String::from_iter((10..99).map(|id| format!("\n{id}")));
    let (mut shared, _) = together(
        || party(&format!("row,id{table}"), &options).intersect(&ENGINE, links.0).unwrap(),
        || play(party(&format!("id{theirs}"), &options), links.1).unwrap(),
    );
    let mut csv = Vec::new();
    shared.write_csv(&mut csv).unwrap();
    let rows = str::from_utf8(&csv).unwrap().lines().skip(1);
    let written =
        Vec::from_iter(rows.map(|row| row.split(',').next().unwrap().parse::<u64>().unwrap()));
    assert_eq!((shared.row_numbers_as_written().unwrap(), 70), (written.clone(), written.len()));
}

#[test]
fn a_release_that_cleans_keys_otherwise_is_refused_by_name() {
    let links = Link::loopback(LONG).unwrap();
    let (ours, theirs) = together(
        || play(party("id\na\n", &options(&["id"], Protocol::Ot)), links.0).err().unwrap(),
        || Channel::open(links.1, &Job::new("psi")).err().unwrap(),
    );
    for error in [ours, theirs] {
        assert!(matches!(error, Error::Mismatch(why) if why.contains("key cleaning 2")));
    }
}
