//! The options of every job on a table, from the package's `Settings`.

use std::fmt::Display;
use std::io::Cursor;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use hushgrid::psi::{Options, Source, Summary};
use hushgrid_tables::Writer;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{Result, bad_input};

/// An object whose attributes are options.
pub struct Settings<'py>(pub Bound<'py, PyAny>);

impl<'py> Settings<'py> {
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Result<T> {
        let value = self.0.getattr(name)?;
        value.extract().map_err(|_| bad_input(format!("{name} cannot be {value:?}")))
    }

    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.get::<Option<String>>(name)?.map(|text| text.parse()).transpose();
        parsed.map_err(|error| bad_input(format!("{name}: {error}")))
    }

    /// `output` is where the result will be written, if anywhere.
    pub fn options(&self, output: Option<&Path>) -> Result<Options> {
        let keys = self.get::<Vec<String>>("keys")?.into_iter().map(|key| Ok(key.parse()?));
        let mut options = Options::new(keys.collect::<Result<Vec<_>>>()?);
        options.answer = self.parse("answer")?.unwrap_or(options.answer);
        options.reveal = self.parse("reveal")?.unwrap_or(options.reveal);
        options.security = self.parse("security")?;
        options.protocol = self.parse("protocol")?.unwrap_or(options.protocol);
        if let Some(size) = self.get::<Option<String>>("memory")? {
            options.memory = hushgrid_runtime::parse_size(&size).ok_or_else(|| {
                bad_input("memory is a number of bytes, or a size such as \"1G\"")
            })?;
        }
        options.spill_folder = self.get::<Option<_>>("temp_dir")?.unwrap_or(options.spill_folder);
        options.curve = self.get("curve")?;
        options.escape_formulas = !Writer::csv_format(output, self.get("raw")?).raw;
        (options.format, options.encoding) = (self.parse("input_format")?, self.parse("encoding")?);
        (options.separator, options.sheet) = (self.parse("separator")?, self.get("sheet")?);
        options.no_header = self.get("no_header")?;
        options.peer_keys = self.parse("peer_keys")?.unwrap_or(options.peer_keys);
        options.min_shared = self.get("min_shared")?;
        let conventions = &mut options.conventions;
        conventions.date_order = self.parse("date_order")?;
        conventions.year_pivot = self.get("year_pivot")?;
        conventions.decimal_mark = self.parse("decimal_mark")?;
        conventions.phone_country = self.get("phone_country")?;
        conventions.nulls = self.get("null")?;
        if let Some(progress) = self.get::<Option<Py<PyAny>>>("progress")? {
            options.on_progress(move |stage, done, all| {
                tell(&progress, (stage.to_string(), done, all))
            });
        }
        let announce = self.get::<Py<PyAny>>("announce")?;
        options.on_estimate(move |bytes| tell(&announce, (bytes,)));
        Ok(options)
    }
}

/// An observer that fails has its exception printed, and does not stop the job.
fn tell(observer: &Py<PyAny>, arguments: impl for<'py> PyCallArgs<'py>) {
    Python::try_attach(|py| {
        if let Err(error) = observer.call1(py, arguments) {
            error.write_unraisable(py, Some(observer.bind(py)));
        }
    });
}

/// A frame's name and its columns as Parquet, or a path.
#[derive(FromPyObject)]
pub enum Table {
    Named(String, PyBackedBytes),
    File(PathBuf),
}

impl From<Table> for Source {
    fn from(table: Table) -> Self {
        match table {
            Table::Named(name, bytes) => Self::Stream(name, Box::new(Cursor::new(bytes))),
            Table::File(path) => Self::Path(path),
        }
    }
}

/// The figures that every result has.
pub fn counts(summary: &Summary) -> Vec<(&'static str, u64)> {
    vec![
        ("peer_keys", summary.peer_keys),
        ("empty_keys", summary.empty_keys),
        ("invalid_keys", summary.invalid_keys),
        ("duplicates", summary.duplicates),
        ("bytes_sent", summary.bytes_sent),
        ("bytes_received", summary.bytes_received),
    ]
}

/// Opens a file for a result, so that a bad path is found before the work.
pub fn create(output: Option<&Path>) -> Result<Option<Writer>> {
    output.map(|path| Writer::create(Some(path))).transpose().map_err(bad_input)
}

/// The default `memory` of each of so many jobs that run in one container.
#[pyfunction]
pub fn share_of_memory(jobs: NonZeroU64) -> u64 {
    let share = (hushgrid_runtime::memory_limit() / 2 / jobs).max(Options::LEAST_MEMORY);
    Options::new([]).memory.min(share)
}
