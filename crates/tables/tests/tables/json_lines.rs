//! JSON Lines.

use crate::{assert_refused, cells, open, read};
use hushgrid_tables::{ReadOptions, limits};

#[test]
fn values_keep_their_spelling() {
    let text = "{\"a\": 1.50, \"b\": \"\"}\r\n\r\n{\"B\": null, \"a\": 123456789012345678901e2}\n{\"a\": [1, true]}";
    assert_eq!(
        read(text, &["a", "b"]).unwrap(),
        [["1.50", ""], ["123456789012345678901e2", "<null>"], ["[1, true]", "<null>"]]
    );
}

#[test]
fn a_late_key_joins_the_header_for_the_next_pass() {
    let text = "{\"a\":1}\n".repeat(200_000) + "{\"late\":2}\n";
    let mut reader =
        open(text, &ReadOptions { rewindable: true, ..ReadOptions::default() }).unwrap();
    assert_eq!(reader.header(), ["a"]);
    cells(&mut reader, &[]).unwrap();
    reader.rewind().unwrap();
    let rows = cells(&mut reader, &["a", "late"]).unwrap();
    assert_eq!(rows[199_999..], [["1", "<null>"], ["<null>", "2"]]);
}

#[test]
fn faults_name_their_line() {
    assert_refused("{\"a\":1}\n{\"a\":1,\"A\":2}\n", &["a"], Some(2), "twice");
    assert_refused("{\"a\":1}\n\n{\"a\":", &["a"], Some(3), "whole JSON object");
    assert_refused("// note\n{\"a\":1}", &["a"], Some(1), "no other text");
    assert_refused("[{\"a\":1}]", &["a"], Some(1), "one JSON object a line");
    assert_refused("{\"b\":1}", &["a"], None, "found \"b\"");
}

#[test]
fn a_required_key_is_sought_in_the_first_mebibyte() {
    let after = |bytes: usize| "{\"b\":1}\n".repeat(bytes / 8) + "{\"a\":2}\n";
    assert_eq!(read(after(1_000_000), &["a"]).unwrap().last().unwrap(), &["2"]);
    assert_refused(after(1_100_000), &["a"], None, "no column \"a\"");
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("{{\"a\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
    assert!(read(nested(limits::JSON_DEPTH), &["a"]).is_ok());
    assert_refused(nested(500_000), &["a"], Some(1), "nested deeper");
}
