//! Alignment, and programs in C or in circuit files.

use std::io::Write;
use std::path::PathBuf;

use hushgrid::align::{self, Gaps, Matrix};
use hushgrid::program::{CompileOptions, Options};
use hushgrid_circuit::{Audience, Party, format};
use hushgrid_files::Claim;
use hushgrid_programs::{self as programs, Loaded, Wiring};
use hushgrid_tables::Output;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::{Map, Value};

use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;
use crate::link::{Link, play};

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Garbling(Options);

#[pymethods]
impl Garbling {
    #[new]
    fn new(
        protocol: &str,
        security: &str,
        schedule: &str,
        device: &str,
        threads: Option<usize>,
    ) -> Result<Self> {
        let mut options = Options::default();
        (options.schedule, options.device) = (schedule.parse()?, device.parse()?);
        (options.protocol, options.threads) = (protocol.parse()?, threads);
        options.security = security.parse()?;
        Ok(Self(options))
    }
}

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
    fn edit(alphabet: &str) -> Result<Self> {
        Ok(Self(align::Comparison::edit(alphabet.parse().map_err(bad_input)?)))
    }

    /// With no matrix it takes BLOSUM62.
    #[staticmethod]
    fn local(matrix: Option<Text>, gap_open: u32, gap_extend: u32) -> Result<Self> {
        let matrix =
            matrix.map_or_else(|| Ok(Matrix::blosum62()), |text| text.parse(Matrix::parse))?;
        align::Comparison::local(matrix, Gaps::new(gap_open, gap_extend))
            .map(Self)
            .map_err(bad_input)
    }

    fn read(&self, py: Python, text: Text, record: Option<&str>) -> Result<Sequence> {
        py.detach(|| text.parse(|bytes| self.0.read(bytes, record)).map(Sequence))
    }
}

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Program(Loaded, #[expect(dead_code)] Option<Claim>);

fn object(json: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(json).map_err(|error| bad_input(format!("the inputs: {error}")))
}

impl Program {
    fn json(&self, party: Option<Party>, outputs: &[bool]) -> Result<Vec<u8>> {
        let mut json = Vec::new();
        self.0.print_outputs(&mut json, party, outputs)?;
        Ok(json)
    }
}

#[pymethods]
impl Program {
    #[staticmethod]
    fn compile(
        py: Python,
        file: PathBuf,
        entry: Option<String>,
        defines: Vec<String>,
        includes: Vec<PathBuf>,
        unwind: Option<usize>,
        loops: &str,
    ) -> Result<Self> {
        let mut options = CompileOptions::default();
        (options.entry, options.defines, options.includes) = (entry, defines, includes);
        (options.unwind, options.loops) = (unwind, programs::loops(loops).map_err(bad_input)?);
        let source = Claim::reading(&file).map_err(bad_input)?;
        let loaded =
            interruptible(py, || Ok(programs::load(&file, Some(&options), &Wiring::default())?))?;
        Ok(Self(loaded, Some(source)))
    }

    #[staticmethod]
    fn read(
        py: Python,
        file: PathBuf,
        fmt: Option<PathBuf>,
        split: Option<usize>,
        msb_first: bool,
        reveal: &str,
    ) -> Result<Self> {
        let reveal = programs::audience(reveal).map_err(bad_input)?;
        let wiring = Wiring { fmt, split, msb_first, reveal };
        interruptible(py, || Ok(Self(programs::load(&file, None, &wiring)?, None)))
    }

    #[getter]
    fn and_gates(&self) -> u64 {
        self.0.program().circuit().and_gates()
    }

    /// Each one's name, party and width.
    #[getter]
    fn inputs(&self) -> Vec<(&str, String, usize)> {
        let ports = self.0.program().inputs().iter();
        ports.map(|port| (&*port.name, port.owner.to_string(), port.width)).collect()
    }

    #[getter]
    fn outputs(&self) -> Vec<(&str, String, usize)> {
        let name = |audience| match audience {
            Audience::Only(party) => party.to_string(),
            Audience::Both => "both".into(),
        };
        let ports = self.0.program().outputs().iter();
        ports.map(|port| (&*port.name, name(port.owner), port.width)).collect()
    }

    fn describe(&self, py: Python, link: &str) -> Result<String> {
        let mut text = Vec::new();
        py.detach(|| programs::describe(self.0.program(), link, &Options::default(), &mut text))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn bristol(&self, py: Python) -> Result<String> {
        py.detach(|| format::write_bristol(self.0.program())).map_err(bad_input)
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        let Loaded::Typed(compiled) = &self.0 else {
            return Err(bad_input("only a C program has a compiled file; use to_bristol"));
        };
        let mut file = Output::create(Some(&path)).map_err(bad_input)?;
        file.write_all(&compiled.to_bytes()).map_err(bad_input)?;
        file.commit().map_err(bad_input)
    }

    fn evaluate(&self, py: Python, inputs: &str) -> Result<Vec<u8>> {
        interruptible(py, || {
            let bits = self.0.encode(object(inputs)?, None)?;
            self.json(None, &self.0.program().circuit().evaluate(&bits))
        })
    }

    fn run(
        &self,
        py: Python,
        party: &str,
        ours: &str,
        theirs: Option<&str>,
        link: Option<&Link>,
        garbling: &Garbling,
    ) -> Result<Vec<u8>> {
        let party = programs::party(party).map_err(bad_input)?;
        let read = |json, party| Result::Ok((party, self.0.encode(object(json)?, Some(party))?));
        interruptible(py, || {
            let theirs = theirs.map(|json| read(json, party.peer())).transpose()?;
            let (outputs, _) = play(link, (read(ours, party)?, theirs), |(party, bits), link| {
                programs::run(self.0.program(), party, &bits, link, &garbling.0)
            })?;
            self.json(Some(party), &outputs)
        })
    }
}
