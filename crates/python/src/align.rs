//! Comparing and searching sequences.

use std::path::PathBuf;

use hushgrid::align::{self, Gaps};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{Result, bad_input};
use crate::garbling::Garbling;
use crate::interruptible::interruptible;
use crate::link::{Link, play};

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Comparison(align::Comparison);

/// A file's content, or its path.
#[derive(FromPyObject)]
enum Text {
    Bytes(PyBackedBytes),
    File(PathBuf),
}

impl Text {
    fn parse<T>(
        &self,
        parse: impl Fn(&[u8]) -> std::result::Result<T, align::InputError>,
    ) -> Result<T> {
        let parse = |bytes: &[u8]| {
            parse(bytes).map_err(|error| hushgrid::peer::Error::Input(error.to_string()))
        };
        Ok(match self {
            Self::Bytes(bytes) => parse(bytes),
            Self::File(path) => hushgrid_programs::parse_file(path, parse),
        }?)
    }
}

#[pyclass(frozen, module = "hushgrid._native", name = "Symbols")]
pub struct Sequence(align::Sequence);

#[pymethods]
impl Sequence {
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn search(
        &self,
        py: Python,
        theirs: Option<&Collection>,
        top: usize,
        link: Option<&Link>,
        garbling: &Garbling,
    ) -> Result<Vec<(usize, u64)>> {
        search(py, (Side::Query(self), theirs.map(Side::Records)), top, link, garbling)
    }

    fn compare(
        &self,
        py: Python,
        theirs: Option<&Self>,
        link: Option<&Link>,
        garbling: &Garbling,
    ) -> Result<u64> {
        interruptible(py, || {
            Ok(play(link, (self, theirs), |own, link| align::compare(&own.0, link, &garbling.0))?.0)
        })
    }
}

#[pymethods]
impl Comparison {
    #[staticmethod]
    fn edit(alphabet: &str, max_distance: Option<u64>) -> Result<Self> {
        let alphabet = alphabet.parse().map_err(bad_input)?;
        let within = |most| align::Comparison::edit_within(alphabet, most);
        Ok(Self(max_distance.map_or_else(|| align::Comparison::edit(alphabet), within)))
    }

    #[staticmethod]
    fn local(
        matrix: Option<PathBuf>,
        scores: (Option<i32>, Option<i32>),
        gaps: (u32, u32),
    ) -> Result<Self> {
        let matrix = hushgrid_programs::scores(matrix.as_deref(), scores.0, scores.1)?;
        align::Comparison::local(matrix, Gaps::new(gaps.0, gaps.1)).map(Self).map_err(bad_input)
    }

    fn read(&self, py: Python, text: Text, record: Option<&str>) -> Result<Sequence> {
        py.detach(|| text.parse(|bytes| self.0.read(bytes, record)).map(Sequence))
    }
}

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Collection(align::Collection);

#[derive(Clone, Copy)]
enum Side<'a> {
    Query(&'a Sequence),
    Records(&'a Collection),
}

/// Each hit's record and distance. Party b gets none.
fn search(
    py: Python,
    sides: (Side, Option<Side>),
    top: usize,
    link: Option<&Link>,
    garbling: &Garbling,
) -> Result<Vec<(usize, u64)>> {
    let hits = interruptible(py, || {
        play(link, sides, |side, link| match side {
            Side::Query(own) => Ok(align::search(&own.0, top, link, &garbling.0)?.0),
            Side::Records(own) => {
                align::serve_search(&own.0, top, link, &garbling.0).map(|_| Vec::new())
            }
        })
    })?;
    Ok(hits.iter().map(|hit| (hit.record, hit.distance)).collect())
}

#[pymethods]
impl Collection {
    #[new]
    fn new(py: Python, alphabet: &str, text: Text) -> Result<Self> {
        let alphabet = alphabet.parse().map_err(bad_input)?;
        py.detach(|| text.parse(|bytes| align::Collection::read(alphabet, bytes)).map(Self))
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn serve(
        &self,
        py: Python,
        theirs: Option<&Sequence>,
        top: usize,
        link: Option<&Link>,
        garbling: &Garbling,
    ) -> Result<()> {
        search(py, (Side::Records(self), theirs.map(Side::Query)), top, link, garbling).map(drop)
    }
}
