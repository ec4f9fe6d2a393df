//! Users' tables, and the kinds of key that their cells hold.

use std::io::{Cursor, Read, Write};

use hushgrid_files::{Compression, Compressor};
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
        seeds: files![
            "crates/fuzzing/seeds/plain.parquet",
            "crates/fuzzing/seeds/delta.parquet",
            "crates/fuzzing/seeds/typed.parquet"
        ],
        quick_rounds: 2000,
    },
    Parser {
        name: "joined-parquet",
        feed: table,
        seeds: || vec![include_bytes!("../seeds/plain.parquet").repeat(2)],
        quick_rounds: 500,
    },
    Parser {
        name: "compressed",
        feed: table,
        seeds: || Vec::from([Compression::Gzip, Compression::Zstandard].map(compressed)),
        quick_rounds: 500,
    },
    Parser {
        name: "workbook",
        feed: table,
        seeds: files!["crates/fuzzing/seeds/staff.xlsx"],
        quick_rounds: 200,
    },
    Parser {
        name: "sheet",
        feed: |xml| table(&workbook_around(xml)),
        seeds: || vec![entries().find(|(name, _)| name == SHEET).expect("a sheet").1],
        quick_rounds: 200,
    },
    Parser {
        name: "key-kinds",
        feed: key_kinds,
        seeds: || {
            let cells = [
                "\u{c9}ric@a",
                "a@B.example",
                "+44 20 7946 0000",
                "29 Feb 2024",
                "28MAR1990:00:00",
                "<a@xn--bcher-kva.example>;",
                "-1.50e3",
            ];
            Vec::from(cells.map(Into::into))
        },
        quick_rounds: 500,
    },
];

const SHEET: &str = "xl/worksheets/sheet2.xml";

fn compressed(compression: Compression) -> Vec<u8> {
    let mut compressor = Compressor::new(Vec::new(), Some(compression)).expect("memory");
    compressor.write_all(include_bytes!("../../../examples/patients-clinic.csv")).expect("memory");
    compressor.finish().expect("memory")
}

/// The names and the content of the sample workbook's entries.
fn entries() -> impl Iterator<Item = (String, Vec<u8>)> {
    let sample = Cursor::new(include_bytes!("../seeds/staff.xlsx"));
    let mut archive = zip::ZipArchive::new(sample).expect("a sound sample");
    (0..archive.len()).filter_map(move |index| {
        let (mut entry, mut content) = (archive.by_index(index).ok()?, Vec::new());
        entry.read_to_end(&mut content).ok()?;
        Some((entry.name().ok()?.into_owned(), content))
    })
}

/// A change to a whole workbook seldom gets past the archive's checksums to its XML.
fn workbook_around(sheet: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in entries() {
        archive.start_file(&name, stored).expect("memory");
        archive.write_all(if name == SHEET { sheet } else { &content }).expect("memory");
    }
    archive.finish().expect("memory").into_inner()
}

/// A few bytes of Parquet can rightly stand for billions of rows.
const MOST_CHUNKS: usize = 4;

fn table(bytes: &[u8]) -> bool {
    let stream = Cursor::new(bytes.to_vec());
    Reader::from_stream(
        "table",
        stream,
        &ReadOptions { finds_unmarked_text: true, ..ReadOptions::default() },
    )
    .is_ok_and(|reader| {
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

/// Accepts a cell that is a key of five kinds, since nearly anything is one of the first four.
fn key_kinds(cell: &[u8]) -> bool {
    let table = format!("id\n\"{}\"\n", String::from_utf8_lossy(cell).replace('"', "\"\""));
    let is_key = |kind: &str| {
        let options = Options::new([format!("id:{kind}").parse().expect("a kind")]);
        Party::from_stream("table", Cursor::new(table.clone()), options)
            .and_then(Party::digests)
            .is_ok_and(|digests| digests.of_rows.iter().any(|&digest| digest != 0))
    };
    let kinds = "text exact name id email phone date number email-sha256 phone-sha256";
    kinds.split(' ').filter(|kind| is_key(kind)).count() > 4
}
