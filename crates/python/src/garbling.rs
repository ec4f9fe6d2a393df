//! Programs in C or in circuit files.

use std::io::Write;
use std::path::PathBuf;

use hushgrid::program::{CompileOptions, Options};
use hushgrid_circuit::{Audience, Party, format};
use hushgrid_files::Claim;
use hushgrid_programs::{self as programs, Loaded, Wiring};
use hushgrid_tables::Output;
use pyo3::prelude::*;
use serde_json::{Map, Value};

use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;
use crate::link::{Link, play};

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Garbling(pub Options);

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
pub struct Program {
    loaded: Loaded,
    #[pyo3(get)]
    explanation: Option<String>,
    _source: Option<Claim>,
}

fn object(json: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(json).map_err(|error| bad_input(format!("the inputs: {error}")))
}

impl Program {
    fn json(&self, party: Option<Party>, outputs: &[bool]) -> Result<Vec<u8>> {
        let mut json = Vec::new();
        self.loaded.print_outputs(&mut json, party, outputs)?;
        Ok(json)
    }
}

#[pymethods]
impl Program {
    #[staticmethod]
    fn compile(
        py: Python,
        file: PathBuf,
        source: (Option<String>, Vec<String>, Vec<PathBuf>),
        unwind: Option<usize>,
        loops: &str,
        explains: bool,
    ) -> Result<Self> {
        let mut options = CompileOptions::default();
        (options.entry, options.defines, options.includes) = source;
        (options.unwind, options.loops) =
            (unwind, programs::loops(loops).map_err(|cause| bad_input(format!("loops: {cause}")))?);
        let _source = Some(Claim::reading(&file).map_err(bad_input)?);
        let (loaded, explanation) = interruptible(py, || match explains {
            true => Ok(programs::explained(&file, &options).map(|(x, text)| (x, Some(text)))?),
            false => Ok((programs::load(&file, Some(&options), &Wiring::default())?, None)),
        })?;
        Ok(Self { loaded, explanation, _source })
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
        let loaded = interruptible(py, || Ok(programs::load(&file, None, &wiring)?))?;
        Ok(Self { loaded, explanation: None, _source: None })
    }

    #[getter]
    fn and_gates(&self) -> u64 {
        self.loaded.program().circuit().and_gates()
    }

    /// Each one's name, party and width.
    #[getter]
    fn inputs(&self) -> Vec<(&str, String, usize)> {
        let ports = self.loaded.program().inputs().iter();
        let public = self
            .loaded
            .program()
            .public()
            .iter()
            .map(|port| (&*port.name, "both".into(), port.width));
        ports.map(|port| (&*port.name, port.owner.to_string(), port.width)).chain(public).collect()
    }

    #[getter]
    fn outputs(&self) -> Vec<(&str, String, usize)> {
        let name = |audience| match audience {
            Audience::Only(party) => party.to_string(),
            Audience::Both => "both".into(),
        };
        let ports = self.loaded.program().outputs().iter();
        ports.map(|port| (&*port.name, name(port.owner), port.width)).collect()
    }

    fn describe(&self, py: Python, link: &str) -> Result<String> {
        let mut text = Vec::new();
        py.detach(|| {
            programs::describe(self.loaded.program(), link, &Options::default(), &mut text)
        })?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn bristol(&self, py: Python) -> Result<String> {
        py.detach(|| format::write_bristol(self.loaded.program())).map_err(bad_input)
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        let Loaded::Typed(compiled) = &self.loaded else {
            return Err(bad_input("only a C program has a compiled file; use to_bristol"));
        };
        let mut file = Output::create(Some(&path)).map_err(bad_input)?;
        file.write_all(&compiled.to_bytes()).map_err(bad_input)?;
        file.commit().map_err(bad_input)
    }

    fn evaluate(&self, py: Python, inputs: &str) -> Result<Vec<u8>> {
        interruptible(py, || {
            let bits = self.loaded.encode(object(inputs)?, None)?;
            self.json(None, &self.loaded.program().circuit().evaluate(&bits))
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
        let read =
            |json, party| Result::Ok((party, self.loaded.encode(object(json)?, Some(party))?));
        interruptible(py, || {
            let theirs = theirs.map(|json| read(json, party.peer())).transpose()?;
            let (outputs, _) = play(link, (read(ours, party)?, theirs), |(party, bits), link| {
                programs::run(self.loaded.program(), party, &bits, link, &garbling.0)
            })?;
            self.json(Some(party), &outputs)
        })
    }
}
