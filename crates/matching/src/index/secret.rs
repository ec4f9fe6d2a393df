//! The publisher's secret, and the two keys that come from it.

use crate::Result;
use hushgrid_algebra::Engine;
use hushgrid_service::derive::{Signer, Verifier, keyed};
use hushgrid_service::oprf::{self, Element};
use hushgrid_service::stored::{self, Format};
use std::path::Path;

pub(super) const FORMAT: Format = Format { magic: b"hushgrid-ixs", what: "the secret of an index" };

/// The public halves of a secret's keys. An index names them, and its server vouches for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Publisher {
    pub oprf_key: Element,
    pub verifier: Verifier,
}

pub(super) struct Secret {
    pub key: oprf::Key,
    pub signer: Signer,
}

impl Secret {
    pub fn load(engine: &Engine, path: &Path) -> Result<Self> {
        let seed = stored::read_secret(path, &FORMAT)?;
        Ok(Self {
            key: oprf::Key::from_seed(engine, keyed(&*seed, "hushgrid index OPRF", &[]))?,
            signer: Signer::new(&keyed(&*seed, "hushgrid index signer", &[])),
        })
    }

    pub fn publisher(&self) -> Publisher {
        Publisher { oprf_key: self.key.public, verifier: self.signer.verifier() }
    }
}
