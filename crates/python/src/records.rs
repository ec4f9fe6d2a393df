//! Private record look-up.

use std::path::PathBuf;

use hushgrid::handshake::Member;
use hushgrid::records::{self, Provider, RouterOptions, SealOptions, Served};
use pyo3::prelude::*;

use crate::background::Background;
use crate::batch::Engine;
use crate::errors::Result;
use crate::interruptible::interruptible;
use crate::link::patience;

/// The records, the buckets, the fewest records in one, its bytes, and warnings.
#[pyfunction]
pub fn seal(
    py: Python,
    engine: &Engine,
    table: PathBuf,
    provider: PathBuf,
    store: PathBuf,
    key: &str,
    k: u32,
) -> Result<(u64, u32, u32, u64, Vec<String>)> {
    let mut options = SealOptions::new(key);
    options.k = k;
    interruptible(py, || {
        let provider = Provider::load_or_create(provider)?;
        let sealed = provider.seal(&engine.shared, table, store, &options)?;
        Ok((sealed.records, sealed.buckets, sealed.fewest, sealed.bucket_bytes, sealed.warnings))
    })
}

#[pyfunction]
pub fn token(
    py: Python,
    engine: &Engine,
    provider: PathBuf,
    store: PathBuf,
    key: &str,
) -> Result<(String, bool)> {
    let (token, is_there) =
        py.detach(|| Provider::load(provider)?.token(&engine.shared, store, key))?;
    Ok((token.to_string(), is_there))
}

/// The record's columns and cells.
#[pyfunction]
pub fn fetch(
    py: Python,
    engine: &Engine,
    token: &str,
    credentials: PathBuf,
    router: &str,
    timeout: f64,
    proxy: Option<&str>,
) -> Result<Option<(Vec<String>, Vec<String>)>> {
    interruptible(py, || {
        let (member, timeout) = (Member::open(credentials)?, patience(timeout)?);
        let (router, token) = ((router, proxy.map(str::parse).transpose()?), token.parse()?);
        let lookup = records::fetch_through(&engine.shared, &member, router, &token, timeout)?;
        Ok(lookup.record.map(|record| (record.columns, record.cells)))
    })
}

/// A router on a thread of its own.
#[pyclass(frozen, module = "hushgrid._native")]
pub struct Router(Background<Served>);

#[pymethods]
impl Router {
    #[new]
    fn new(
        py: Python,
        engine: &Engine,
        store: PathBuf,
        credentials: PathBuf,
        address: String,
        limits: (u32, u32, f64, Option<PathBuf>),
        warn: Py<PyAny>,
    ) -> Result<Self> {
        let (lookups_per_hour, failures_per_hour, timeout, counts) = limits;
        let mut options = RouterOptions::default();
        (options.lookups_per_hour, options.counts) = (lookups_per_hour, counts);
        (options.failures_per_hour, options.timeout) = (failures_per_hour, patience(timeout)?);
        let engine = engine.shared.clone();
        let router = Background::start(py, warn, move |duty| {
            let member = Member::open(credentials)?;
            let router = records::Router::listen(&engine, store, member, &address, &options)?;
            duty.listens_on(router.local_address().port());
            Ok(router.serve(&duty.stop, |warning| duty.warn(warning)))
        });
        router.map(Self)
    }

    #[getter]
    fn port(&self) -> u16 {
        self.0.port
    }

    /// Stops it, and counts the look-ups and the failed calls.
    fn close(&self, py: Python) -> Result<(u64, u64)> {
        self.0.close(py).map(|served| (served.lookups, served.failed_calls))
    }
}
