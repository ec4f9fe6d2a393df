//! Private set intersection.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::PathBuf;

use hushgrid::psi::{self, Options};
use hushgrid_tables::Output;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::batch::Engine;
use crate::columns::Memory;
use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;
use crate::link::{Link, Once, play};

/// The attributes of the package's `Settings`.
#[derive(FromPyObject)]
struct Settings {
    keys: Vec<String>,
    answer: String,
    reveal: String,
    protocol: String,
    curve: String,
    memory: u64,
    temp_dir: Option<PathBuf>,
    date_order: Option<String>,
    decimal_mark: Option<String>,
    phone_country: Option<u16>,
    null: Vec<String>,
    input_format: Option<String>,
    separator: Option<String>,
    encoding: Option<String>,
    raw: bool,
}

fn parse<T: std::str::FromStr<Err: ToString>>(text: Option<String>) -> Result<Option<T>> {
    text.map(|text| text.parse()).transpose().map_err(bad_input)
}

impl Settings {
    fn options(self) -> Result<Options> {
        let keys = self.keys.iter().map(|key| Ok(key.parse()?));
        let mut options = Options::new(keys.collect::<Result<Vec<_>>>()?);
        (options.answer, options.reveal) = (self.answer.parse()?, self.reveal.parse()?);
        (options.protocol, options.curve) = (self.protocol.parse()?, self.curve);
        (options.memory, options.escape_formulas) = (self.memory, !self.raw);
        options.spill_folder = self.temp_dir.unwrap_or(options.spill_folder);
        (options.format, options.encoding) = (parse(self.input_format)?, parse(self.encoding)?);
        options.separator = parse(self.separator)?;
        let conventions = &mut options.conventions;
        conventions.date_order = parse(self.date_order)?;
        conventions.decimal_mark = parse(self.decimal_mark)?;
        (conventions.phone_country, conventions.nulls) = (self.phone_country, self.null);
        Ok(options)
    }
}

#[derive(FromPyObject)]
enum Table {
    Named(String, PyBackedBytes),
    File(PathBuf),
}

/// One side's table, with its header read. It serves one call.
#[pyclass(frozen, module = "hushgrid._native")]
pub struct Party(Once<psi::Party>);

/// What one side learned.
#[pyclass(frozen, get_all, module = "hushgrid._native")]
pub struct Matching {
    /// Native 64-bit numbers.
    row_numbers: Option<Vec<u8>>,
    shared_keys: Option<u64>,
    counts: HashMap<&'static str, u64>,
    protocol: String,
    warnings: Vec<String>,
}

impl Party {
    fn take(&self) -> Result<psi::Party> {
        self.0.take("the table has been read")
    }
}

#[pymethods]
impl Party {
    #[new]
    fn new(py: Python, table: Table, settings: Settings) -> Result<Self> {
        let options = settings.options()?;
        let party = py.detach(|| match table {
            Table::Named(name, bytes) => {
                psi::Party::from_stream(&name, Cursor::new(bytes), options)
            }
            Table::File(path) => psi::Party::open(path, options),
        });
        Ok(Self(Once::new(party?)))
    }

    /// Each row's digest, big-endian, or zeros; the count of invalid keys; and the first of them.
    fn digests(&self, py: Python) -> Result<(Memory, u64, Option<String>)> {
        interruptible(py, || {
            let (digests, invalid, first) = self.take()?.digests()?;
            let bytes = Vec::from_iter(digests.into_iter().map(u128::to_be_bytes));
            Ok((Memory::of(bytes.into_flattened()), invalid, first))
        })
    }

    fn intersect(
        &self,
        py: Python,
        engine: &Engine,
        link: Option<&Link>,
        other: Option<&Self>,
        output: Option<PathBuf>,
    ) -> Result<Matching> {
        interruptible(py, || {
            let file = output.map(|path| Output::create(Some(&path))).transpose();
            let file = file.map_err(bad_input)?;
            let parties = (self.take()?, other.map(Self::take).transpose()?);
            let mut shared = play(link, parties, |own, link| own.intersect(&engine.shared, link))?;
            let learns_rows = shared.summary().matching_rows.is_some();
            if let Some(mut file) = file.filter(|_| learns_rows) {
                shared.write_csv(&mut file)?;
                file.commit().map_err(bad_input)?;
            }
            let summary = shared.summary();
            Ok(Matching {
                row_numbers: learns_rows
                    .then(|| shared.row_numbers().flat_map(u64::to_ne_bytes).collect()),
                shared_keys: summary.shared_keys,
                counts: HashMap::from([
                    ("peer_keys", summary.peer_keys),
                    ("empty_keys", summary.empty_keys),
                    ("invalid_keys", summary.invalid_keys),
                    ("duplicates", summary.duplicates),
                    ("bytes_sent", summary.bytes_sent),
                    ("bytes_received", summary.bytes_received),
                ]),
                protocol: summary.protocol.to_string(),
                warnings: summary.warnings.clone(),
            })
        })
    }
}
