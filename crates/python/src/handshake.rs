//! Secret handshakes, and the groups that they are for.

use std::path::PathBuf;

use hushgrid::handshake::{self, Outcome};
use pyo3::prelude::*;

use crate::batch::Engine;
use crate::errors::Result;
use crate::interruptible::interruptible;
use crate::link::{Once, patience};

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Authority(handshake::Authority);

#[pymethods]
impl Authority {
    #[new]
    fn new(py: Python, folder: PathBuf, is_new: bool) -> Result<Self> {
        let open = if is_new { handshake::Authority::create } else { handshake::Authority::open };
        Ok(Self(py.detach(|| open(folder))?))
    }

    fn issue(
        &self,
        py: Python,
        engine: &Engine,
        member: Option<&str>,
        count: u32,
        file: PathBuf,
    ) -> Result<String> {
        interruptible(py, || Ok(self.0.issue(&engine.shared, member, count, file)?))
    }

    fn revoke(&self, py: Python, members: Vec<String>, list: PathBuf) -> Result<()> {
        let members = Vec::from_iter(members.iter().map(String::as_str));
        Ok(py.detach(|| self.0.revoke(&members, list))?)
    }

    /// Each one's name, and whether it is revoked.
    fn members(&self, py: Python) -> Result<Vec<(String, bool)>> {
        let members = py.detach(|| self.0.members())?;
        Ok(members.into_iter().map(|member| (member.name, member.is_revoked)).collect())
    }
}

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Rendezvous {
    place: Once<handshake::Rendezvous>,
    #[pyo3(get)]
    port: Option<u16>,
}

#[pymethods]
impl Rendezvous {
    #[new]
    fn new(address: &str, listens: bool, timeout: f64, proxy: Option<&str>) -> Result<Self> {
        use handshake::Rendezvous as Place;
        let open = if listens { Place::listen } else { Place::connect };
        let place = open(address, patience(timeout)?)?;
        let place = proxy.into_iter().try_fold(place, |it, proxy| it.through(proxy.parse()?))?;
        let port = place.local_address().map(|address| address.port());
        Ok(Self { place: Once::new(place), port })
    }
}

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Member(handshake::Member);

/// The key, its fingerprint, the pseudonyms left, and the bytes sent and received.
type Ending = (Option<[u8; 32]>, Option<String>, u32, u64, u64);

fn ending(Outcome { key, supply, bytes_sent, bytes_received, .. }: Outcome) -> Ending {
    let (key, fingerprint) = key.map(|key| (*key.bytes(), key.fingerprint())).unzip();
    (key, fingerprint, supply.left, bytes_sent, bytes_received)
}

#[pymethods]
impl Member {
    #[new]
    fn new(py: Python, file: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| handshake::Member::open(file))?))
    }

    /// The name; the pseudonyms issued and left; and the members known to be revoked.
    fn supply(&self, py: Python) -> Result<(String, u32, u32, usize)> {
        let supply = py.detach(|| self.0.supply())?;
        Ok((supply.name, supply.issued, supply.left, supply.revoked))
    }

    fn apply(&self, py: Python, list: PathBuf) -> Result<usize> {
        Ok(py.detach(|| self.0.apply(list))?)
    }

    fn meet(&self, py: Python, engine: &Engine, at: &Rendezvous) -> Result<Ending> {
        let place = at.place.take("a rendezvous serves one handshake")?;
        interruptible(py, || Ok(ending(self.0.handshake(&engine.shared, place)?)))
    }

    fn meet_alone(
        &self,
        py: Python,
        engine: &Engine,
        other: &Self,
        timeout: f64,
    ) -> Result<Ending> {
        let timeout = patience(timeout)?;
        interruptible(py, || {
            Ok(ending(self.0.handshake_with(&engine.shared, &other.0, timeout)?.0))
        })
    }
}
