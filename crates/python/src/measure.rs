//! Totals over shared keys, whole or in buckets.

use std::path::PathBuf;

use hushgrid::measure::{Measurement, Party, Question};
use hushgrid::psi::Options;
use hushgrid_matching::measure::parts::{self, Account, Found, Heading};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::batch::Engine;
use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;
use crate::link::{Link, play_both};
use crate::settings::{Settings, Table, counts, create};

/// The package's `Settings` and `Question`.
type Asked<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);
/// The summed columns with their places, the column to group by, and the groups or their slots.
type Columns<Group> = (Vec<(String, u32)>, Option<String>, Vec<Group>);
/// A group's name, count and sums.
type Row = (Option<String>, i64, Vec<String>);

fn read((settings, question): Asked, output: Option<&PathBuf>) -> Result<(Options, Question)> {
    let (from, mut question) = (Settings(question), Question::default());
    (question.sums, question.group_by) = (from.get("sum")?, from.get("group_by")?);
    (question.min_group, question.epsilon) = (from.get("min_group")?, from.get("epsilon")?);
    question.clip = from.parse("clip")?;
    Ok((Settings(settings).options(output.map(PathBuf::as_path))?, question))
}

/// What one side learned.
#[pyclass(frozen, get_all, module = "hushgrid._native")]
pub struct Totals {
    columns: Vec<String>,
    places: Vec<u32>,
    rows: Option<Vec<Row>>,
    counts: Vec<(&'static str, u64)>,
    warnings: Vec<String>,
}

impl Totals {
    fn of(found: &Measurement, their_warnings: &[String]) -> Self {
        let row = |total: &hushgrid::measure::Total| {
            (total.group.clone(), total.count, total.sums.iter().map(ToString::to_string).collect())
        };
        Self {
            columns: found.columns().to_vec(),
            places: found.places().to_vec(),
            rows: found.totals().map(|totals| totals.iter().map(row).collect()),
            counts: counts(found.summary()),
            warnings: found.summary().warnings_beside(their_warnings),
        }
    }
}

/// `other` is the other table, with its names for the key's columns.
#[pyfunction]
pub fn measure(
    py: Python,
    engine: &Engine,
    table: Table,
    other: Option<(Table, Vec<String>)>,
    asked: Asked,
    link: Option<&Link>,
    output: Option<PathBuf>,
) -> Result<Totals> {
    let ((options, question), engine) = (read(asked, output.as_ref())?, &engine.shared);
    interruptible(py, || {
        let file = create(output.as_deref())?;
        let parties = if let Some((other, names)) = other {
            let other = (other.into(), options.for_other_side(&names)?);
            let (ours, theirs) = Party::pair(engine, [(table.into(), options), other], question)?;
            (ours, Some(theirs))
        } else {
            (Party::of(engine, table.into(), options, question)?, None)
        };
        let (found, theirs) = play_both(link, parties, |party, link| party.measure(engine, link))?;
        if let Some(mut file) = file.filter(|_| found.totals().is_some()) {
            found.write_csv(&mut file)?;
            file.commit().map_err(bad_input)?;
        }
        Ok(Totals::of(&found, theirs.as_ref().map_or(&[], |theirs| &theirs.summary().warnings)))
    })
}

type Faults = (u64, Option<String>, Vec<String>);

/// One bucket of a table. With no parts, it stands for the whole table.
#[pyclass(module = "hushgrid._native")]
pub struct Bucket(parts::Bucket);

#[pymethods]
impl Bucket {
    /// A file's records in each bucket; its columns; and its invalid keys, the first, and warnings.
    #[staticmethod]
    fn cut(
        py: Python,
        engine: &Engine,
        table: Table,
        asked: Asked,
        buckets: usize,
    ) -> Result<(Vec<Vec<u8>>, Columns<String>, Faults)> {
        let (options, question) = read(asked, None)?;
        interruptible(py, || {
            let (parts, Found { sums, group_by, groups }, keys) =
                parts::cut(&engine.shared, table.into(), (&options, &question), buckets)?;
            let faults = (keys.invalid_keys, keys.first_invalid, keys.warnings);
            Ok((parts, (sums, group_by, groups), faults))
        })
    }

    /// Puts a whole table's groups in their slots.
    #[staticmethod]
    fn heading(columns: Columns<String>) -> Result<Columns<Option<String>>> {
        let (sums, group_by, groups) = columns;
        let Heading { sums, group_by, slots } = parts::heading(Found { sums, group_by, groups })?;
        Ok((sums, group_by, slots))
    }

    #[new]
    fn new(
        py: Python,
        engine: &Engine,
        asked: Asked,
        heading: Columns<Option<String>>,
        parts: Vec<(PyBackedBytes, Vec<String>)>,
    ) -> Result<Self> {
        let (sums, group_by, slots) = heading;
        let (asked, heading) = (read(asked, None)?, Heading { sums, group_by, slots });
        let parts = Vec::from_iter(parts.iter().map(|(bytes, groups)| (&bytes[..], &groups[..])));
        interruptible(py, || Ok(Self(parts::Bucket::new(&engine.shared, asked, heading, &parts)?)))
    }

    fn account(&self) -> Account {
        self.0.account()
    }

    fn check(&self, accounts: Vec<Account>) -> Result<Option<String>> {
        Ok(self.0.check(&accounts)?)
    }

    fn agree(&self, py: Python, link: &Link, keys: u64) -> Result<u64> {
        interruptible(py, || Ok(self.0.agree(link.take()?, keys)?))
    }

    /// Its shares, and the bytes sent and received.
    fn share(
        &mut self,
        py: Python,
        engine: &Engine,
        link: &Link,
        keys: u64,
        buckets: u64,
    ) -> Result<(Vec<u8>, u64, u64)> {
        interruptible(py, || {
            let (shares, traffic) = self.0.share(&engine.shared, link.take()?, (keys, buckets))?;
            Ok((shares, traffic.sent, traffic.received))
        })
    }

    fn conclude(
        &self,
        py: Python,
        engine: &Engine,
        link: &Link,
        keys: u64,
        shares: Vec<PyBackedBytes>,
    ) -> Result<Totals> {
        let shares = Vec::from_iter(shares.iter().map(|bytes| &bytes[..]));
        interruptible(py, || {
            Ok(Totals::of(&self.0.conclude(&engine.shared, link.take()?, keys, &shares)?, &[]))
        })
    }
}
