//! Random tables, written by independent writers and read back.

use crate::{cells, open, read, seeded};
use csv::{QuoteStyle, Terminator};
use hushgrid_tables::{CsvFormat, ReadOptions};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

const NAMES: [&str; 3] = ["id", "name", "note"];

fn tables() -> impl Strategy<Value = Vec<Vec<String>>> {
    let row = vec("[ab07é€ ,;|\t\r\n\"'=-]{0,12}", 3)
        .prop_filter("blank rows are skipped", |row| {
            row.iter().any(|cell| !cell.trim().is_empty())
        });
    vec(row, 0..12)
}

fn encode(text: &str, encoding: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match encoding {
        "utf-8 marked" => marked.into_bytes(),
        "utf-16le marked" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16be marked" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "windows-1252" => text.chars().map(|c| if c == '€' { 0x80 } else { c as u8 }).collect(),
        _ => text.as_bytes().to_vec(),
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_dialect_reads_back(
        rows in tables(),
        separator in select(&b",;\t|"[..]),
        terminator in select(vec![Terminator::CRLF, Terminator::Any(b'\n'), Terminator::Any(b'\r')]),
        quoting in select(vec![QuoteStyle::Always, QuoteStyle::Necessary]),
        encoding in select(vec!["utf-8", "utf-8 marked", "utf-16le marked", "utf-16be marked"]),
        title in select(vec!["", "\n\n", "Report, 2024; draft\n\n", "\"Staff\" list\r\n"]),
        chunk_rows in 1..5usize,
    ) {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .terminator(terminator)
            .quote_style(quoting)
            .from_writer(title.as_bytes().to_vec());
        writer.write_record(["ID", "Name", "note"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        let options = ReadOptions { chunk_rows, ..ReadOptions::requiring(["name"]) };
        let mut reader = open(encode(&text, encoding), &options).unwrap();
        prop_assert_eq!(&cells(&mut reader, &NAMES).unwrap(), &rows);

        // Random symbols are no language, so the encoding is named and not left to a guess.
        let options = ReadOptions { encoding: "windows-1252".parse().ok(), ..options };
        let mut reader = open(encode(&text, "windows-1252"), &options).unwrap();
        prop_assert_eq!(cells(&mut reader, &NAMES).unwrap(), rows);
    }

    #[test]
    fn json_lines_read_back(rows in vec(vec(any::<String>(), 3), 0..8)) {
        let line = |row: &Vec<String>| serde_json::json!({"id": row[0], "Name": row[1], "note": row[2]}).to_string() + "\n";
        let options = ReadOptions { format: "jsonl".parse().ok(), ..ReadOptions::requiring(NAMES) };
        let mut reader = open(rows.iter().map(line).collect::<String>(), &options).unwrap();
        prop_assert_eq!(cells(&mut reader, &NAMES).unwrap(), rows);
    }

    #[test]
    fn raw_output_is_read_by_another_parser(rows in tables()) {
        let mut bytes = Vec::new();
        rows.iter().for_each(|row| CsvFormat { raw: true }.row(&mut bytes, row));
        let mut parser = csv::ReaderBuilder::new().has_headers(false).from_reader(&bytes[..]);
        let parsed: Vec<Vec<String>> = parser.records().map(|row| row.unwrap().iter().map(Into::into).collect()).collect();
        prop_assert_eq!(parsed, rows);
    }

    #[test]
    fn rubbish_gives_rows_or_a_named_error(bytes in vec(select(&b"a,;\"\r\n {}:\\\xc3\xa9\xff\xfe\0"[..]), 0..40)) {
        match read(&bytes, &["a"]) {
            Ok(rows) => prop_assert!(rows.len() <= bytes.len()),
            Err(error) => prop_assert!(error.to_string().starts_with("in")),
        }
    }
}

#[test]
fn rows_survive_a_block_boundary_at_every_byte() {
    let row = "\"é\"\"\r\n😀\",x\r\n";
    for shift in 0..row.len() {
        let text = format!("a,b{}\r\n{}", " ".repeat(shift), row.repeat(100_000));
        let mut lines = (2..).step_by(2);
        for chunk in open(text, &ReadOptions::default()).unwrap() {
            for row in chunk.unwrap().rows() {
                assert_eq!(
                    (row.text(0), row.text(1), row.line()),
                    ("é\"\r\n😀", "x", lines.next().unwrap())
                );
            }
        }
        assert_eq!(lines.next(), Some(200_002));
    }
}
