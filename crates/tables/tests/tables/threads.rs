//! A pass on many threads gives what one thread gives: rows, lines, warnings and errors.

use crate::{open, seeded};
use hushgrid_tables::{Chunk, Error, ReadOptions, Reader, hex};
use parquet::basic::{Compression, Encoding};
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

/// Each row as its number, place and cells.
fn spell(chunk: &Chunk) -> Vec<String> {
    let rows = (chunk.first_row()..).zip(chunk.rows()).map(|(number, row)| {
        let cells = [0, 1, 2].map(|column| {
            let mut digits = Vec::new();
            row.binary(column).inspect(|bytes| hex::encode(bytes, &mut digits));
            let cell = row.get(column).map(|text| format!("{text}{}", digits.escape_ascii()));
            (cell, row.kind(column))
        });
        format!("{number} {} {} {cells:?}", chunk.part(), row.line())
    });
    rows.collect()
}

fn options(chunk_rows: usize) -> ReadOptions {
    ReadOptions { chunk_rows, rewindable: true, ..ReadOptions::default() }
}

/// Gives the number of rows, or the error.
#[track_caller]
fn assert_same(mut reader: Reader) -> Result<usize, Error> {
    let (mut expected, mut found, mut rows_told) = (Vec::new(), Vec::new(), 0);
    let end =
        reader.by_ref().try_for_each(|chunk| chunk.map(|chunk| expected.extend(spell(&chunk))));
    let warnings = reader.warnings();
    reader.rewind().unwrap();
    reader.keep_binary();
    let outcome = reader.map_chunks(
        3,
        |chunk| Ok::<_, Error>(spell(chunk)),
        |rows, reached| {
            found.extend(rows);
            rows_told = reached.progress.rows;
            Ok(())
        },
    );
    assert_eq!(format!("{outcome:?}"), format!("{end:?}"));
    // An error takes the rest of its chunk with it.
    let common =
        if end.is_ok() { expected.len().max(found.len()) } else { expected.len().min(found.len()) };
    assert_eq!(
        (0..common)
            .find(|&row| found.get(row) != expected.get(row))
            .map(|row| (found.get(row), expected.get(row))),
        None
    );
    assert_eq!((rows_told, reader.warnings()), (found.len() as u64, warnings));
    end.map(|()| common)
}

const LINES: [&[u8]; 14] = [
    b"1,2,3\n",
    b"plain text,\"quoted, with a comma\",\r\n",
    b"\"two\nlines\",x,\"say \"\"hi\"\"\"\n",
    b"a,b,\"c\n1,2,3\n4,5,6\r\n\"\n",
    b"\"\n\",\"\n\",\"\n\"\r",
    b"\n",
    b" , ,\r\n",
    b"id,name,note\n",
    "\u{feff}id,name,note\n".as_bytes(),
    "é,日本語,🦀\n".as_bytes(),
    // Each of these is an error, or changes the encoding.
    b"too,few\n",
    b"\"stray\"quote,2,3\n",
    b"1,2,\"never closed\n",
    b"caf\xe9,2,3\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, ..seeded() })]

    #[test]
    fn any_csv_reads_the_same(
        lines in prop::collection::vec(prop_oneof![Just(0), 0..10usize], 0..300),
        fault in prop::option::weighted(0.3, (10..14usize, any::<prop::sample::Index>())),
        (has_mark, lacks_end, chunk_rows) in (any::<bool>(), any::<bool>(), 4..40usize),
    ) {
        let mut lines = lines;
        fault.inspect(|(line, place)| lines.insert(place.index(lines.len() + 1), *line));
        let mut text = [LINES[7 + usize::from(has_mark)], LINES[0]].concat();
        lines.iter().for_each(|&line| text.extend(LINES[line]));
        text.truncate(text.len() - usize::from(lacks_end));
        if let Ok(reader) = open(text, &ReadOptions { separator: ",".parse().ok(), ..options(chunk_rows) }) {
            _ = assert_same(reader);
        }
    }
}

#[test]
fn what_comes_late_in_a_long_file_is_read_the_same() {
    let plain = b"0123456789,0123456789,0123456789012345678901234567890123456789\n".repeat(20_000);
    let long_cell = [b"1,2,\"", &b"line\n".repeat(30_000)[..], b"\"\n"].concat();
    for late in LINES.into_iter().chain([&long_cell[..]]) {
        let text = [LINES[7], &plain, late, &plain[..63 * 3000], LINES[9]].concat();
        let outcome = assert_same(open(text, &options(500)).unwrap());
        assert_eq!(outcome.is_err(), LINES[10..13].contains(&late), "{}", late.escape_ascii());
    }
}

fn parquet(rows: usize, version: WriterVersion, has_dictionary: bool) -> Vec<u8> {
    let schema =
        "message m { required binary key; optional binary name (STRING); optional int64 n; }";
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_writer_version(version)
        .set_column_encoding("name".into(), Encoding::PLAIN)
        .set_dictionary_enabled(has_dictionary)
        .set_dictionary_page_size_limit(2000)
        .set_data_page_size_limit(700)
        .set_write_batch_size(13);
    let (schema, mut bytes) = (Arc::new(parse_message_type(schema).unwrap()), Vec::new());
    let mut writer =
        SerializedFileWriter::new(&mut bytes, schema, properties.build().into()).unwrap();
    for rows in [0..rows / 2, 0..0, rows / 2..rows - 1, rows - 1..rows] {
        let mut group = writer.next_row_group().unwrap();
        let is_there = |row: &usize| !row.is_multiple_of(7) || row / 1000 % 2 == 1;
        let present = Vec::from_iter(rows.clone().map(|row| i16::from(is_there(&row))));
        let sparse = || rows.clone().filter(is_there);
        let key = |row: usize| {
            row.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes().repeat(row % 5).into()
        };
        let keys: Vec<ByteArray> = rows.clone().map(key).collect();
        let names: Vec<ByteArray> =
            sparse().map(|row| format!("n{}", row % 900).as_str().into()).collect();
        for (values, levels) in [(keys, None), (names, Some(&present[..]))] {
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<ByteArrayType>().write_batch(&values, levels, None).unwrap();
            column.close().unwrap();
        }
        let (mut column, numbers) =
            (group.next_column().unwrap().unwrap(), Vec::from_iter(sparse().map(|row| row as i64)));
        column.typed::<Int64Type>().write_batch(&numbers, Some(&present), None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    writer.close().unwrap();
    bytes
}

#[test]
fn parquet_reads_the_same_whatever_its_pages() {
    for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
        for (has_dictionary, chunk_rows) in [(true, 11), (true, 700), (false, 50), (false, 4)] {
            let file = parquet(9000, version, has_dictionary);
            assert_eq!(assert_same(open(&file, &options(chunk_rows)).unwrap()).unwrap(), 9000);
            let joined = [&file[..], &file].concat();
            assert_eq!(assert_same(open(joined, &options(300)).unwrap()).unwrap(), 18_000);
        }
    }
}

#[test]
fn damaged_parquet_fails_on_many_threads_if_it_does_on_one() {
    let (file, mut failures) = (parquet(600, WriterVersion::PARQUET_1_0, true), 0);
    for place in (4..file.len()).step_by(97) {
        let mut damaged = file.clone();
        damaged[place] ^= 0x55;
        let Ok(mut reader) = open(damaged, &options(20)) else { continue };
        let fails = reader.by_ref().any(|chunk| chunk.is_err());
        reader.rewind().unwrap();
        let outcome = reader.map_chunks(2, |_| Ok::<_, Error>(()), |(), _| Ok(()));
        assert_eq!(outcome.is_err(), fails, "byte {place}: {outcome:?}");
        failures += usize::from(fails);
    }
    assert!(failures > 5);
}

#[test]
fn the_parts_of_a_folder_read_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let rows = LINES[..5].concat().repeat(2000);
    std::fs::write(folder.path().join("a.csv"), [LINES[7], &rows].concat()).unwrap();
    std::fs::write(folder.path().join("b.csv"), [b"note,id,name\n", &rows[..]].concat()).unwrap();
    assert_eq!(
        assert_same(Reader::open(folder.path(), &options(100)).unwrap()).unwrap(),
        18_000 + 2_000 - 4_000
    );
}

#[test]
fn chunks_are_mapped_at_once_and_the_first_error_wins() {
    let mut reader = open([LINES[7], &LINES[0].repeat(50_000)].concat(), &options(100)).unwrap();
    let (later_failed, told) = (Mutex::new(false), Condvar::new());
    let map = |chunk: &Chunk| {
        if chunk.first_row() > 0 {
            *later_failed.lock().unwrap() = true;
            told.notify_all();
            return Err(Box::<dyn std::error::Error + Send + Sync>::from("later"));
        }
        let waited = told.wait_timeout_while(
            later_failed.lock().unwrap(),
            Duration::from_secs(60),
            |done| !*done,
        );
        Err::<(), _>(if waited.unwrap().1.timed_out() { "alone" } else { "first" }.into())
    };
    assert_eq!(reader.map_chunks(2, map, |(), _| Ok(())).unwrap_err().to_string(), "first");
}
