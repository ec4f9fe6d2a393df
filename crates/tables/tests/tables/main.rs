//! The crate through its public interface, as one program to keep linking short.

mod awkward_csv;
mod hex;
mod json_lines;
mod output;
mod parquet_files;
mod parts;
mod passes;
mod round_trip;
mod threads;
mod typed_cells;

use hushgrid_tables::{Error, ReadOptions, Reader};
use proptest::test_runner::{Config, RngSeed};
use std::io::Cursor;

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn open(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reader, Error> {
    Reader::from_stream("in", Cursor::new(bytes.as_ref().to_vec()), options)
}

/// The named columns of every remaining row, with nulls as `<null>`.
fn cells(reader: &mut Reader, names: &[&str]) -> Result<Vec<Vec<String>>, Error> {
    let columns = names.iter().map(|name| reader.column(name)).collect::<Result<Vec<_>, _>>()?;
    let mut rows = Vec::new();
    for chunk in reader {
        for row in chunk?.rows() {
            rows.push(columns.iter().map(|&at| row.get(at).unwrap_or("<null>").into()).collect());
        }
    }
    Ok(rows)
}

fn read(bytes: impl AsRef<[u8]>, names: &[&str]) -> Result<Vec<Vec<String>>, Error> {
    cells(&mut open(bytes, &ReadOptions::requiring(names.iter().copied()))?, names)
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, names: &[&str], line: Option<u64>, cause: &str) {
    let error = read(bytes, names).map(|rows| rows.len()).unwrap_err();
    assert!(error.file == "in" && error.line == line && error.cause.contains(cause), "{error}");
}
