//! Private set intersection.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::Cursor;
use std::path::PathBuf;
use std::str::FromStr;

use hushgrid::psi::{self, Options};
use hushgrid_tables::Writer;
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::batch::Engine;
use crate::columns::Memory;
use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;
use crate::link::{Link, Once, play};

/// The package's `Settings`.
struct Settings<'py>(Bound<'py, PyAny>);

impl<'py> Settings<'py> {
    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Result<T> {
        let value = self.0.getattr(name)?;
        value.extract().map_err(|_| bad_input(format!("{name} cannot be {value:?}")))
    }

    fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.get::<Option<String>>(name)?.map(|text| text.parse()).transpose();
        parsed.map_err(|error| bad_input(format!("{name}: {error}")))
    }

    fn options(&self) -> Result<Options> {
        let keys = self.get::<Vec<String>>("keys")?.into_iter().map(|key| Ok(key.parse()?));
        let mut options = Options::new(keys.collect::<Result<Vec<_>>>()?);
        options.answer = self.parse("answer")?.unwrap_or(options.answer);
        options.reveal = self.parse("reveal")?.unwrap_or(options.reveal);
        options.protocol = self.parse("protocol")?.unwrap_or(options.protocol);
        options.memory = hushgrid_runtime::parse_size(&self.get::<String>("memory")?)
            .ok_or_else(|| bad_input("memory is a number of bytes, or a size such as \"1G\""))?;
        options.spill_folder = self.get::<Option<_>>("temp_dir")?.unwrap_or(options.spill_folder);
        (options.curve, options.escape_formulas) = (self.get("curve")?, !self.get::<bool>("raw")?);
        (options.format, options.encoding) = (self.parse("input_format")?, self.parse("encoding")?);
        (options.separator, options.sheet) = (self.parse("separator")?, self.get("sheet")?);
        options.no_header = self.get("no_header")?;
        let conventions = &mut options.conventions;
        conventions.date_order = self.parse("date_order")?;
        conventions.year_pivot = self.get("year_pivot")?;
        conventions.decimal_mark = self.parse("decimal_mark")?;
        conventions.phone_country = self.get("phone_country")?;
        conventions.nulls = self.get("null")?;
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
    /// Native 64-bit numbers, in the order in which the rows are written.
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
    #[classattr]
    const KEY_CLEANING: u32 = hushgrid_matching::KEY_CLEANING;

    #[new]
    fn new(
        py: Python,
        table: Table,
        settings: Bound<PyAny>,
        output: Option<PathBuf>,
    ) -> Result<Self> {
        let mut options = Settings(settings).options()?;
        options.escape_formulas &= !Writer::csv_format(output.as_deref(), false).raw;
        let party = py.detach(|| match table {
            Table::Named(name, bytes) => {
                psi::Party::from_stream(&name, Cursor::new(bytes), options)
            }
            Table::File(path) => psi::Party::open(path, options),
        });
        Ok(Self(Once::new(party?)))
    }

    /// Each row's digest, big-endian, or zeros; the count of invalid keys; the first of them;
    /// and further warnings.
    fn digests(&self, py: Python) -> Result<(Memory, u64, Option<String>, Vec<String>)> {
        interruptible(py, || {
            let found = self.take()?.digests()?;
            let bytes = Vec::from_iter(found.of_rows.into_iter().map(u128::to_be_bytes));
            Ok((
                Memory::of(bytes.into_flattened()),
                found.invalid_keys,
                found.first_invalid,
                found.warnings,
            ))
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
            let file = output.map(|path| Writer::create(Some(&path))).transpose();
            let file = file.map_err(bad_input)?;
            let theirs = other.map(Self::take).transpose()?.map(|party| (party, true));
            let their_warnings = Mutex::new(Vec::new());
            let mut shared =
                play(link, ((self.take()?, false), theirs), |(party, is_other), link| {
                    let shared = party.intersect(&engine.shared, link)?;
                    if is_other {
                        their_warnings.lock().clone_from(&shared.summary().warnings);
                    }
                    Ok(shared)
                })?;
            let learns_rows = shared.summary().matching_rows.is_some();
            if let Some(mut file) = file.filter(|_| learns_rows) {
                shared.write_csv(&mut file)?;
                file.commit().map_err(bad_input)?;
            }
            let numbers = learns_rows.then(|| shared.row_numbers_as_written()).transpose()?;
            let summary = shared.summary();
            Ok(Matching {
                row_numbers: numbers
                    .map(|all| all.into_iter().flat_map(u64::to_ne_bytes).collect()),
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
                warnings: summary.warnings_beside(&their_warnings.into_inner()),
            })
        })
    }
}
