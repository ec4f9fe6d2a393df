//! Private set intersection.

use std::path::PathBuf;

use hushgrid::peer;
use hushgrid::psi::{self, Options, Source};
use pyo3::prelude::*;

use crate::batch::Engine;
use crate::columns::Memory;
use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;
use crate::link::{Link, play_both};
use crate::settings::{Settings, Table, counts, create};

/// What one side learned.
#[pyclass(frozen, get_all, module = "hushgrid._native")]
pub struct Matching {
    /// Native 64-bit numbers, in the order in which the rows are written.
    row_numbers: Option<Vec<u8>>,
    /// The name of each column that the peer sent, and for a frame its cell in each of those rows.
    sent: Vec<(String, Vec<Option<String>>)>,
    shared_keys: Option<u64>,
    counts: Vec<(&'static str, u64)>,
    protocol: String,
    security: String,
    warnings: Vec<String>,
}

fn open(table: Table, options: Options) -> peer::Result<psi::Party> {
    match table.into() {
        Source::Stream(name, bytes) => psi::Party::from_stream(&name, bytes, options),
        Source::Path(path) => psi::Party::open(path, options),
    }
}

/// Each row's digest, big-endian, or zeros; the count of invalid keys; the first of them; and
/// further warnings.
#[pyfunction]
pub fn digests(
    py: Python,
    table: Table,
    settings: Bound<PyAny>,
) -> Result<(Memory, u64, Option<String>, Vec<String>)> {
    let options = Settings(settings).options(None)?;
    interruptible(py, || {
        let found = open(table, options)?.digests()?;
        let bytes = Vec::from_iter(found.of_rows.into_iter().map(u128::to_be_bytes));
        let digests = Memory::of(bytes.into_flattened());
        Ok((digests, found.invalid_keys, found.first_invalid, found.warnings))
    })
}

/// `other` is the other table, with its names for the key's columns.
#[pyfunction]
pub fn intersect(
    py: Python,
    engine: &Engine,
    table: Table,
    other: Option<(Table, Vec<String>)>,
    asked: (Bound<PyAny>, Vec<String>),
    link: Option<&Link>,
    output: Option<PathBuf>,
) -> Result<Matching> {
    let (settings, send) = asked;
    let mut options = Settings(settings).options(output.as_deref())?;
    let is_frame = matches!(table, Table::Named(..));
    interruptible(py, || {
        let file = create(output.as_deref())?;
        let parties = if let Some((other, names)) = other {
            let mut other_options = options.for_other_side(&names)?;
            let ours;
            (ours, other_options.send) = open(table, options)?.sending_own(&send)?;
            (ours, Some(open(other, other_options)?))
        } else {
            options.send = send;
            (open(table, options)?, None)
        };
        let (mut shared, theirs) =
            play_both(link, parties, |party, link| party.intersect(&engine.shared, link))?;
        let learns_rows = shared.summary().matching_rows.is_some();
        if let Some(mut file) = file.filter(|_| learns_rows) {
            shared.write_csv(&mut file)?;
            file.commit().map_err(bad_input)?;
        }
        let mut numbers = learns_rows.then(|| shared.row_numbers_as_written()).transpose()?;
        let mut sent =
            Vec::from_iter(shared.peer_columns().iter().map(|name| (name.clone(), vec![])));
        if is_frame && !sent.is_empty() {
            let numbers = numbers.insert(Vec::new());
            shared.each_pair(|row, cells| {
                numbers.push(row);
                sent.iter_mut().zip(cells).for_each(|(to, cell)| to.1.push(cell.map(String::from)));
            })?;
        }
        let summary = shared.summary();
        let their_warnings = theirs.as_ref().map_or(&[][..], |theirs| &theirs.summary().warnings);
        Ok(Matching {
            row_numbers: numbers.map(|all| all.into_iter().flat_map(u64::to_ne_bytes).collect()),
            sent,
            shared_keys: summary.shared_keys,
            counts: counts(summary),
            protocol: summary.protocol.to_string(),
            security: summary.security.to_string(),
            warnings: summary.warnings_beside(their_warnings),
        })
    })
}
