use crate::{PATIENCE, assert_names, engine};
use hushgrid::peer::{Error, Link};
use hushgrid::psi::{
    Answer, Conventions, DateOrder, DecimalMark, Format, Intersection, Key, KeyKind, Options,
    Party, Protocol, Reveal, Stage, Summary,
};
use std::sync::mpsc;

fn intersect(ours: Party, theirs: Party) -> hushgrid::peer::Result<(Intersection, Intersection)> {
    let engine = &engine();
    Link::play_both(
        PATIENCE,
        |link| ours.intersect(engine, link),
        |link| theirs.intersect(engine, link),
    )
}

#[test]
fn names() {
    use KeyKind::*;
    assert_names("text exact email phone date number", &[Text, Exact, Email, Phone, Date, Number]);
    assert_names("dmy mdy", &[DateOrder::DayFirst, DateOrder::MonthFirst]);
    assert_names("point comma", &[DecimalMark::Point, DecimalMark::Comma]);
    assert_names("auto dh ot", &[Protocol::Auto, Protocol::Dh, Protocol::Ot]);
    assert_names("both listener connector", &[Reveal::Both, Reveal::Listener, Reveal::Connector]);
    assert_names("rows aligned count", &[Answer::Rows, Answer::AlignedRows, Answer::Count]);
    assert_names("reading matching writing", &[Stage::Reading, Stage::Matching, Stage::Writing]);
    let formats = ["csv", "tsv", "jsonl", "parquet"].map(|name| name.parse::<Format>().unwrap());
    assert_eq!(formats, [Format::Csv, Format::Tsv, Format::JsonLines, Format::Parquet]);
    assert_eq!("born:date".parse::<Key>().unwrap(), Key::new("born", Date));
}

#[test]
fn every_option_and_count() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table");
    let table = b"born!phone!sum!note\n\
        01/02/2003!020 7946 0018!1,500!=caf\xe9\n\
        01/02/2003!020 7946 0018!1,5!again\n\
        02/02/2003!020 7946 0018!1!unshared\n\
        NULL!020 7946 0018!1!empty\n\
        soon!020 7946 0018!1!invalid\n";
    std::fs::write(&path, table).unwrap();
    let keys = ["born:date", "phone:phone", "sum:number"].map(|key| key.parse().unwrap());
    let mut theirs = Options::new(keys);
    (theirs.answer, theirs.reveal) = (Answer::AlignedRows, Reveal::Listener);
    (theirs.protocol, theirs.curve) = (Protocol::Dh, "p256".to_owned());

    let (mut ours, (sender, stages)) = (theirs.clone(), mpsc::channel());
    let mut conventions = Conventions::default();
    conventions.date_order = Some(DateOrder::DayFirst);
    conventions.decimal_mark = Some(DecimalMark::Comma);
    (conventions.phone_country, conventions.nulls) = (Some(44u16), vec!["null".to_owned()]);
    (ours.conventions, ours.escape_formulas, ours.format) = (conventions, false, Some(Format::Csv));
    (ours.separator, ours.encoding) = ("!".parse().ok(), "windows-1252".parse().ok());
    (ours.memory, ours.spill_folder) = (Options::LEAST_MEMORY, folder.path().to_owned());
    ours.on_progress(move |stage, _: u64, _: u64| sender.send(stage).unwrap());
    assert_eq!(ours.keys.len(), 3);

    let other = "born,phone,sum\n2003-02-01,+442079460018,1.5\n".as_bytes();
    let theirs = Party::from_stream("other", other, theirs).unwrap();
    let (mut ours, theirs) = intersect(Party::open(&path, ours).unwrap(), theirs).unwrap();
    assert_eq!(Vec::from_iter(ours.row_numbers()), [0u64, 1]);
    let mut csv = Vec::new();
    ours.write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert_eq!(csv.lines().nth(1), Some("01/02/2003,020 7946 0018,\"1,500\",=café"));
    assert_eq!(stages.try_iter().last(), Some(Stage::Writing));

    let Summary { rows, empty_keys, invalid_keys, duplicates, peer_keys, .. } = *ours.summary();
    assert_eq!([rows, empty_keys, invalid_keys, duplicates, peer_keys], [5u64, 1, 1, 1, 1]);
    let Summary { shared_keys, matching_rows, protocol, bytes_spilled, .. } = *ours.summary();
    assert_eq!((shared_keys, matching_rows), (Some(1), Some(2)));
    assert_eq!((protocol, bytes_spilled, theirs.summary().shared_keys), (Protocol::Dh, 0, None));
    assert!(ours.summary().bytes_sent > 0 && ours.summary().bytes_received > 0);
    assert!(ours.summary().warnings.iter().any(|warning: &String| warning.contains("soon")));
}

#[test]
fn different_kinds_are_a_mismatch() {
    let party = |kind| Party::from_stream("t", &b"k\n1\n"[..], Options::new([Key::new("k", kind)]));
    let outcome = intersect(party(KeyKind::Text).unwrap(), party(KeyKind::Number).unwrap());
    assert!(matches!(outcome, Err(Error::Mismatch(_))));
}
