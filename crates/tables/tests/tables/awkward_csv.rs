//! Delimited files as people save them.

use crate::{assert_refused, cells, open, read};
use hushgrid_tables::{ReadOptions, limits};

#[test]
fn the_same_table_in_many_dresses() {
    for text in [
        "id,name\n007,Ann",
        "sep=;\r\nid;name\r\n007;Ann\r\n",
        "\"sep=^\"\nid^name\n007^Ann\n",
        "\n \nid,name\n,\n\n007,Ann\n\"\",\"\"\n\n\x1a",
        "Name,,\nExported today,,\n,,\nid,name,x\n007,Ann,1\n",
        " ID , NAME \n007, \"Ann\" \n",
        "id, name\n007, Ann\n",
        "id,name,x\n007,Ann,\0\n",
        "id,name,\n007,Ann,\n",
        "id,name,\n007,Ann\n",
        "id,name\n007,Ann,\n",
        "id,name,x,x\n007,Ann,1,2\n",
        "id,name\n\u{feff}id,name\n007,Ann\n",
    ] {
        assert_eq!(read(text, &["id", "name"]).unwrap(), [["007", "Ann"]], "{text:?}");
    }
}

#[test]
fn one_column_keeps_whole_lines() {
    let rows = read("name\nSmith, J\n\"\"\nname\n5\" disk\n\n", &["name"]).unwrap();
    assert_eq!(rows, [["Smith, J"], [""], ["name"], ["5\" disk"]]);
}

#[test]
fn a_title_may_be_the_wanted_name() {
    assert_eq!(read("Email\nname,email\nAnn,a@b\n", &["email"]).unwrap(), [["a@b"]]);
}

#[test]
fn names_match_across_spaces_and_accents() {
    assert_eq!(
        read("Message Hex,Pre\u{301}nom\n1,2\n", &["message_hex", "prénom"]).unwrap(),
        [["1", "2"]]
    );
    assert_eq!(read("a b,a_b\n1,2\n", &["a_b"]).unwrap(), [["2"]]);
}

#[test]
fn spaces_in_cells_are_kept() {
    assert_eq!(read("a,b\n 1, 2 \n", &["a", "b"]).unwrap(), [[" 1", " 2 "]]);
}

#[test]
fn a_header_alone_is_an_empty_table() {
    assert!(read("id,name\n", &["id"]).unwrap().is_empty());
}

#[test]
fn ambiguity_is_refused_with_its_line() {
    assert_refused("", &["a"], None, "empty");
    assert_refused("x\na,b,A\n1,2,3\n", &["a"], Some(2), "columns 1 and 3");
    assert_refused("a;b\n1;2\n", &["c"], Some(1), "no column \"c\"; found \"a\", \"b\"");
    assert_refused("a,b\n\"1\n\",2\n1,2,3\n", &["a"], Some(4), "has 3 cells");
    assert_refused("a,b\n1,2\n1\n", &["a"], Some(3), "has 1 cell,");
    assert_refused("a,b,c\n1,2,\nSmith, J,2,\n", &["a"], Some(3), "has 4 cells");
    assert_refused("a,b\n1,2\n1,\"2\n3,4\n", &["a"], Some(3), "never closed");
    assert_refused("a,b\n1,\"2\n3,\"x\"\n", &["a"], Some(2), "line 3");
    assert_refused("a,b\n\"1\"x,2\n", &["a"], Some(2), "closing quote");
    assert_refused("a,b;a\n1,2;3\n", &["a"], Some(1), "could be the separator");
    let mixed = ["a\né\n".as_bytes(), &b"b\n".repeat(400_000), b"\xe9x\n"].concat();
    assert_refused(mixed, &["a"], Some(400_003), "read as UTF-8");
    assert_refused(b"i\0d\0\n\0a\0\n\0", &["id"], None, "--encoding utf-16le");
    assert_refused(b"PK\x03\x04", &["a"], None, ".xlsx");
}

#[test]
fn windows_1252_may_show_late() {
    let bytes = [b"a\n", "ascii\n".repeat(400_000).as_bytes(), b"caf\xe9"].concat();
    let mut reader = open(bytes, &ReadOptions::default()).unwrap();
    assert_eq!(cells(&mut reader, &["a"]).unwrap().last().unwrap(), &["café"]);
    assert!(reader.warnings()[0].ends_with("windows-1252; if that is wrong, give --encoding"));
}

#[test]
fn options_override_detection() {
    let options = ReadOptions {
        separator: ";".parse().ok(),
        encoding: "windows-1251".parse().ok(),
        ..ReadOptions::default()
    };
    let mut reader = open(b"a,x;b\n1,2;\xff\n", &options).unwrap();
    assert_eq!(cells(&mut reader, &["a,x", "b"]).unwrap(), [["1,2", "я"]]);
}

#[test]
fn limits_hold_exactly() {
    let with_cell = |bytes| format!("a,b\n1,{}\n", "x".repeat(bytes));
    assert_eq!(read(with_cell(limits::CELL_BYTES), &["a"]).unwrap(), [["1"]]);
    assert_refused(with_cell(limits::CELL_BYTES + 1), &["a"], Some(2), "16 MiB");
    let with_columns = |count| format!("a{}\n", ",b".repeat(count - 1));
    assert!(read(with_columns(limits::COLUMNS), &["a"]).is_ok());
    assert_refused(with_columns(limits::COLUMNS + 1), &["a"], Some(1), "more columns");
}

#[test]
fn an_endless_line_is_refused() {
    let reader =
        hushgrid_tables::Reader::from_stream("in", std::io::repeat(b'x'), &ReadOptions::default());
    assert!(reader.err().unwrap().cause.contains("64 MiB"));
}
