//! The revocation list: the tracing keys of revoked members, signed by their authority.

use super::pseudonym::TracingKey;
use crate::Result;
use crate::derive::{SIGNATURE_BYTES, Signer, Verifier, is_signed};
use crate::stored::{self, DAMAGED, Format, PREAMBLE_BYTES};
use std::path::Path;

/// Each handshake takes this many hashes, however many members are revoked.
pub(super) const MOST_REVOKED: usize = 10_000;
/// What a shorter list is padded with.
pub(super) static NO_KEYS: [TracingKey; MOST_REVOKED] = [[0; 32]; MOST_REVOKED];
pub(super) const FORMAT: Format = Format { magic: b"hushgrid-rev", what: "a revocation list" };
const LABEL: &str = "hushgrid revocation list";

pub(super) fn write(path: &Path, authority: &Signer, keys: &[TracingKey]) -> Result<()> {
    let mut bytes = FORMAT.start(0);
    bytes.extend(authority.verifier().iter().chain(keys.as_flattened()));
    let signature = authority.sign(LABEL, &[&bytes]);
    bytes.extend(signature.as_ref());
    Ok(hushgrid_files::replace_secret(path, &bytes)?)
}

pub(super) fn read(path: &Path, authority: &Verifier) -> Result<Vec<TracingKey>> {
    stored::read(path, PREAMBLE_BYTES + 32 * (1 + MOST_REVOKED) + SIGNATURE_BYTES, |bytes| {
        FORMAT.open(bytes)?;
        let (content, signature) = bytes.split_last_chunk::<SIGNATURE_BYTES>().ok_or(DAMAGED)?;
        let mut fields = FORMAT.open(content)?;
        let signer = fields.array()?;
        if !is_signed(&signer, LABEL, &[content], signature) {
            return Err(DAMAGED.into());
        }
        if signer != *authority {
            return Err("it is the list of another group".into());
        }
        Ok(fields.0.as_chunks().0.to_vec())
    })
}
