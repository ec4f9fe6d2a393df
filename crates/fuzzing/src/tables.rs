//! Users' tables, and the kinds of key that their cells hold.

use std::io::Cursor;

use hushgrid_matching::{Options, Party};
use hushgrid_tables::{ReadOptions, Reader};

use crate::{Parser, files};

pub(crate) const PARSERS: &[Parser] = &[
    Parser {
        name: "table",
        feed: table,
        seeds: files!["examples/patients-clinic.csv", "examples/verify-sm2.jsonl"],
        quick_rounds: 2000,
    },
    Parser {
        name: "parquet",
        feed: table,
        seeds: files!["crates/fuzzing/seeds/plain.parquet", "crates/fuzzing/seeds/delta.parquet"],
        quick_rounds: 2000,
    },
    Parser {
        name: "key-kinds",
        feed: key_kinds,
        seeds: || {
            let cells = ["\u{c9}ric", "a@B.example", "+44 20 7946 0000", "29 Feb 2024", "-1.50e3"];
            Vec::from(cells.map(Into::into))
        },
        quick_rounds: 500,
    },
];

/// A few bytes of Parquet can rightly stand for billions of rows.
const MOST_CHUNKS: usize = 4;

fn table(bytes: &[u8]) -> bool {
    let stream = Cursor::new(bytes.to_vec());
    Reader::from_stream("table", stream, &ReadOptions::default()).is_ok_and(|reader| {
        let columns = reader.header().len();
        reader.take(MOST_CHUNKS).all(|chunk| {
            chunk.is_ok_and(|chunk| {
                for row in chunk.rows() {
                    (0..columns).for_each(|column| drop(row.text(column).to_owned()));
                }
                true
            })
        })
    })
}

/// Accepts a cell that is a key of two kinds, since nearly anything is text.
fn key_kinds(cell: &[u8]) -> bool {
    let table = format!("id\n\"{}\"\n", String::from_utf8_lossy(cell).replace('"', "\"\""));
    let is_key = |kind: &&str| {
        let options = Options::new([format!("id:{kind}").parse().expect("a kind")]);
        Party::from_stream("table", Cursor::new(table.clone()), options)
            .and_then(Party::digests)
            .is_ok_and(|(digests, ..)| digests.iter().any(|&digest| digest != 0))
    };
    ["text", "exact", "email", "phone", "date", "number"].into_iter().filter(is_key).count() > 1
}
