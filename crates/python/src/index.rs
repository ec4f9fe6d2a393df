//! A published index.

use std::path::PathBuf;

use hushgrid::index::{Index, List, Query, Remote, Served, Server, ServerOptions};
use hushgrid::peer::{self, Identity};
use hushgrid_files::Claim;
use pyo3::prelude::*;

use crate::background::Background;
use crate::batch::Engine;
use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;
use crate::link::patience;
use crate::settings::{Settings, Table, counts, create};

type Counts = Vec<(&'static str, u64)>;

/// The figures, and warnings.
#[pyfunction]
pub fn build_index(
    py: Python,
    engine: &Engine,
    table: Table,
    settings: Bound<PyAny>,
    secret: PathBuf,
    output: PathBuf,
    query_keys: u64,
) -> Result<(Counts, Vec<String>)> {
    let options = Settings(settings).options(None)?;
    let built = interruptible(py, || {
        let list = List::of(table.into(), options)?.for_queries_of(query_keys)?;
        Ok(list.build(&engine.shared, secret, output)?)
    })?;
    let counts = vec![
        ("keys", built.keys),
        ("bytes", built.bytes),
        ("empty_keys", built.empty_keys),
        ("invalid_keys", built.invalid_keys),
        ("duplicates", built.duplicates),
    ];
    Ok((counts, built.warnings))
}

/// The matching rows' native 64-bit numbers, the figures, and warnings. `server` is its address,
/// this side's identity, its fingerprint, the timeout and any proxy.
#[pyfunction]
pub fn query_index(
    py: Python,
    engine: &Engine,
    table: Table,
    settings: Bound<PyAny>,
    indexes: Vec<PathBuf>,
    server: (String, PathBuf, String, f64, Option<String>),
    output: Option<PathBuf>,
) -> Result<(Vec<u8>, Counts, Vec<String>)> {
    let (options, engine) = (Settings(settings).options(output.as_deref())?, &engine.shared);
    let (address, identity, peer, timeout, proxy) = server;
    let _claim = Claim::reading(&identity).map_err(bad_input)?;
    let server =
        Remote::new(&address, &Identity::load(identity)?, peer.parse()?, patience(timeout)?);
    let proxy = proxy.map(|proxy| proxy.parse()).transpose()?;
    let server = proxy.into_iter().fold(server, Remote::through);
    interruptible(py, || {
        let (file, query) = (create(output.as_deref())?, Query::of(table.into(), options)?);
        let indexes = indexes.iter().map(|path| Index::open(engine, path));
        let mut found = query.run(engine, &indexes.collect::<peer::Result<Vec<_>>>()?, &server)?;
        if let Some(mut file) = file {
            found.write_csv(&mut file)?;
            file.commit().map_err(bad_input)?;
        }
        let (summary, numbers) = (found.summary(), found.row_numbers().flat_map(u64::to_ne_bytes));
        let mut counts = counts(summary);
        counts.extend(summary.shared_keys.map(|keys| ("shared_keys", keys)));
        Ok((numbers.collect(), counts, summary.warnings.clone()))
    })
}

/// An index's server, on a thread of its own.
#[pyclass(frozen, module = "hushgrid._native")]
pub struct IndexServer(Background<Served>);

#[pymethods]
impl IndexServer {
    /// `trust` is this side's identity and its peers. `limits` are the quota, the file of its
    /// counts, and the timeout.
    #[new]
    fn new(
        py: Python,
        engine: &Engine,
        secret: PathBuf,
        address: String,
        trust: (PathBuf, Vec<String>),
        limits: (Option<u64>, Option<PathBuf>, f64),
        warn: Py<PyAny>,
    ) -> Result<Self> {
        let (mut options, (quota, counts, timeout)) = (ServerOptions::default(), limits);
        (options.quota, options.counts, options.timeout) = (quota, counts, patience(timeout)?);
        let (engine, identity) = (engine.shared.clone(), Identity::load(trust.0)?);
        let peers = trust.1.iter().map(|peer| peer.parse()).collect::<peer::Result<Vec<_>>>()?;
        let server = Background::start(py, warn, move |duty| {
            let server = Server::listen(&engine, secret, &address, &identity, &peers, &options)?;
            duty.listens_on(server.local_address().port());
            Ok(server.serve(&duty.stop, |warning| duty.warn(warning)))
        });
        server.map(Self)
    }

    #[getter]
    fn port(&self) -> u16 {
        self.0.port
    }

    /// Stops it, and counts the queries, their keys, those over the quota and the failed calls.
    fn close(&self, py: Python) -> Result<(u64, u64, u64, u64)> {
        let Served { queries, keys, over_quota, failed_calls, .. } = self.0.close(py)?;
        Ok((queries, keys, over_quota, failed_calls))
    }
}
