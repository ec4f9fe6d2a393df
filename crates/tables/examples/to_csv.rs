//! Prints a table as CSV: `to_csv [--count] FILE [COLUMN...]`.
//!
//! Without columns it prints them all. `--count` prints only the reading speed.

use hushgrid_tables::{CsvFormat, Output, ReadOptions, Reader};
use std::error::Error;
use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    let count_only = arguments.next_if_eq("--count").is_some();
    let path = arguments.next().ok_or("usage: to_csv [--count] FILE [COLUMN...]")?;
    let options = ReadOptions { only_named_columns: true, ..ReadOptions::requiring(arguments) };
    let started = Instant::now();
    let mut reader = Reader::open(path, &options)?;
    if count_only {
        reader.by_ref().try_for_each(|chunk| chunk.map(drop))?;
        let (progress, seconds) = (reader.progress(), started.elapsed().as_secs_f64());
        let rate = progress.bytes_read as f64 / seconds / 1e6;
        println!("{} rows in {seconds:.2} s, {rate:.0} MB/s", progress.rows);
        return Ok(());
    }

    let (names, columns): (_, Vec<usize>) = match &options.required[..] {
        [] => (reader.header(), (0..reader.header().len()).collect()),
        names => (names, names.iter().map(|name| reader.column(name)).collect::<Result<_, _>>()?),
    };
    let (format, mut bytes) = (CsvFormat::default(), Vec::new());
    let mut output = Output::create(None)?;
    format.row(&mut bytes, names);
    output.write_all(&bytes)?;
    for chunk in reader {
        bytes.clear();
        for row in chunk?.rows() {
            format.row(&mut bytes, columns.iter().map(|&column| row.text(column)));
        }
        output.write_all(&bytes)?;
    }
    Ok(output.commit()?)
}
