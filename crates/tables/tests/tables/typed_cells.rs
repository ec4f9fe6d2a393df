//! Cells that were not text. PyArrow wrote the Parquet sample, and openpyxl the workbook.

use crate::{assert_refused, cells, open, read};
use hushgrid_tables::CellKind::{self, Binary, Number, RoundedNumber, Text};
use hushgrid_tables::ReadOptions;
use std::io::{Cursor, Read, Write};

const PARQUET: &[u8] = include_bytes!("../../../fuzzing/seeds/typed.parquet");
const WORKBOOK: &[u8] = include_bytes!("../../../fuzzing/seeds/staff.xlsx");

fn column(name: &str) -> Vec<String> {
    read(PARQUET, &[name]).unwrap().concat()
}

fn kinds(table: impl AsRef<[u8]>, name: &str) -> Vec<CellKind> {
    let mut reader = open(table, &ReadOptions::requiring([name])).unwrap();
    let column = reader.column(name).unwrap();
    reader.next().unwrap().unwrap().rows().map(|row| row.kind(column)).collect()
}

#[test]
fn a_timestamp_is_read_in_its_zone() {
    assert_eq!(
        column("berlin"),
        ["1990-03-25T00:00:00+01:00", "1985-07-10T00:00:00+02:00", "<null>"]
    );
    assert_eq!(
        column("visit.at")[..2],
        ["1970-01-01T05:30:00+05:30", "1970-01-01T05:29:59.999+05:30"]
    );
    let warnings = open(PARQUET, &ReadOptions::default()).unwrap().warnings();
    assert_eq!(
        warnings,
        ["in: column \"mars\" is read in UTC: its zone \"Mars/Olympus\" is unknown"]
    );
}

#[test]
fn infinities_durations_and_nested_lists_are_readable() {
    assert_eq!(column("mars"), ["1970-01-01T00:00:00Z", "infinity", "-infinity"]);
    assert_eq!(column("until"), ["infinity", "-infinity", "1970-01-01"]);
    assert_eq!(column("visit.lasted"), ["PT1H30M0.25S", "-PT1M30S", "PT0S"]);
    assert_eq!(column("nested"), [r#"[["1",null],[],null,["2"]]"#, "[]", "<null>"]);
}

#[test]
fn a_cell_tells_what_it_was() {
    for name in ["double", "single"] {
        assert_eq!(kinds(PARQUET, name), [Number, RoundedNumber, Number]);
    }
    assert_eq!(kinds(PARQUET, "unmarked"), [Binary; 3]);
    assert_eq!(kinds(PARQUET, "berlin"), [Text; 3]);
    let json = "{\"a\":-1}\n{\"a\":\"1\"}\n{\"a\":null}\n{\"a\":1.5e3}\n{}\n";
    assert_eq!(kinds(json, "a"), [Number, Text, Text, Number, Text]);
    assert_eq!(kinds("a\n10\n", "a"), [Text]);
    assert_eq!(kinds(WORKBOOK, "id"), [Text, Number]);
    assert_eq!(kinds(WORKBOOK, "card"), [RoundedNumber, Number]);
}

#[test]
fn unmarked_text_is_found_by_its_column_and_only_on_request() {
    assert_eq!(column("unmarked"), ["5a6fc3ab", "", "616e6e"]);
    let options = ReadOptions { finds_unmarked_text: true, ..ReadOptions::default() };
    let rows = cells(&mut open(PARQUET, &options).unwrap(), &["unmarked", "hash"]).unwrap();
    assert_eq!(rows, [["Zoë", "00ff"], ["", "6f6b"], ["ann", "8001"]]);
}

#[test]
fn a_workbook_gives_its_first_sheet_with_rows_below_any_title() {
    let names = ["name", "id", "born", "seen", "worked", "card"];
    let rows = [
        ["Zoë, A", "007", "1990-03-25", "2024-02-29T13:05:00", "PT30H5M", "1234567890123450"],
        ["", "12", "1900-03-01", "08:30:00", "true", "1.5"],
    ];
    assert_eq!(read(WORKBOOK, &names).unwrap(), rows);
    assert_eq!(read(WORKBOOK, &["name"]).unwrap(), [["Zoë, A"], [""]]);
    assert!(open(WORKBOOK, &ReadOptions::default()).unwrap().warnings()[0].contains("--sheet"));
    assert_refused(WORKBOOK, &["note"], Some(3), "[\"Notes\"]");
}

#[test]
fn a_sheet_is_chosen_by_name_or_number() {
    let sheet = |name: &str| ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() };
    for name in ["notes", "3"] {
        let mut reader = open(WORKBOOK, &sheet(name)).unwrap();
        assert_eq!(cells(&mut reader, &["note"]).unwrap(), [["kept"]]);
        assert!(reader.warnings().is_empty());
    }
    let mut bare = open(WORKBOOK, &ReadOptions { no_header: true, ..sheet("Notes") }).unwrap();
    assert_eq!(cells(&mut bare, &["1"]).unwrap(), [["note"], ["kept"]]);
    assert!(
        open(WORKBOOK, &sheet("4")).err().unwrap().cause.contains("found [\"Empty\", \"Staff\"")
    );
}

/// The sample, with one change to one of its entries.
fn altered(entry: &str, from: &str, to: &str) -> Vec<u8> {
    let mut sample = zip::ZipArchive::new(Cursor::new(WORKBOOK)).unwrap();
    let mut copy = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..sample.len() {
        let (mut file, mut xml) = (sample.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut xml).unwrap();
        let name = file.name().unwrap();
        if name.ends_with(entry) {
            assert!(xml.contains(from), "{xml}");
            xml = xml.replace(from, to);
        }
        let quick = zip::write::SimpleFileOptions::default().compression_level(Some(1));
        copy.start_file(name, quick).unwrap();
        copy.write_all(xml.as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_cannot_take_memory_out_of_proportion() {
    let padded =
        altered("sheet2.xml", "<sheetData>", &format!("{}<sheetData>", " ".repeat(80 << 20)));
    let far_cell = |row| format!("<row r=\"{row}\"><c r=\"XFD{row}\"><v>1</v></c></row>");
    let far_cells = String::from_iter((10..2000).map(far_cell)) + "</sheetData>";
    let sparse = altered("sheet2.xml", "</sheetData>", &far_cells);
    let boastful =
        altered("sheet2.xml", "<sheetData>", "<sst uniqueCount='99999999999'/><sheetData>");
    for workbook in [padded, sparse, boastful] {
        let error = read(workbook, &[]).map(drop).unwrap_err();
        assert!(error.cause.contains("expands past its limit"), "{error}");
    }
    assert_refused(&WORKBOOK[..WORKBOOK.len() / 2], &[], None, "damaged");
}
