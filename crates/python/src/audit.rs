//! The log of two-party runs.

use std::path::PathBuf;

use hushgrid::peer::{self, Intent};
use pyo3::prelude::*;

use crate::errors::{Result, bad_input};
use crate::link::Once;

/// One run's line.
#[pyclass(frozen, module = "hushgrid._native")]
pub struct Audit(Once<peer::Audit>);

#[pymethods]
impl Audit {
    /// `settings` is an object in JSON.
    #[new]
    fn new(
        py: Python,
        log: PathBuf,
        command: String,
        peer: Option<String>,
        settings: String,
        input: Option<PathBuf>,
        files: Vec<PathBuf>,
    ) -> Result<Self> {
        let intent = Intent {
            command: &command,
            peer: peer.as_deref(),
            settings: serde_json::from_str(&settings).map_err(bad_input)?,
            input: input.as_deref(),
            files: files.iter().map(PathBuf::as_path).collect(),
        };
        Ok(Self(Once::new(py.detach(|| peer::Audit::begin(&log, intent))?)))
    }

    fn end(&self, exit: u8, had_met: bool) -> Result<()> {
        Ok(self.0.take("the line has been written")?.end(exit, had_met)?)
    }
}
