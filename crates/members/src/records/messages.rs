//! What a clinic and a router say to each other, around their handshake.
//!
//! | Clinic | Router |
//! |---|---|
//! | knock | verdict |
//! | the handshake | |
//! | request | verdict, evaluation, length and signed description |
//! | bucket number | bucket |

use super::oprf::Element;
use crate::derive::{Secret, Verifier, keyed};
use crate::handshake::pseudonym::{Name, Opening};
use crate::{Error, Result};
use hushgrid_channel::wire::Wire;

pub(super) const PROTOCOL: &str = "hushgrid-records/1";

/// Shows that the caller holds some token of the store, before either side spends a pseudonym.
/// It says nothing of the group or the record.
pub(super) fn knock(store: &Verifier, wire: &Wire) -> Secret {
    keyed(store, "hushgrid knock", &[&*wire.binding])
}

/// Why the router does not go on.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("it serves another store than this token's; each sealing has its own tokens")]
    OtherStore,
    #[error("it has no pseudonym to spend; tell its operator")]
    NoPseudonym,
    #[error("too many calls from this address have failed; try again in {0} s")]
    Failures(u32),
    #[error("this member has reached its rate limit; try again in {0} s")]
    RateLimit(u32),
}

/// A verdict is a code, which is 0 to go on, and the seconds to wait.
pub(super) fn verdict(refusal: Option<Refusal>) -> Vec<u8> {
    let (code, seconds) = match refusal {
        None => (0, 0),
        Some(Refusal::OtherStore) => (1, 0),
        Some(Refusal::NoPseudonym) => (2, 0),
        Some(Refusal::Failures(seconds)) => (3, seconds),
        Some(Refusal::RateLimit(seconds)) => (4, seconds),
    };
    [code].into_iter().chain(seconds.to_le_bytes()).collect()
}

pub(super) fn check_verdict([code, seconds @ ..]: [u8; 5]) -> Result<()> {
    let refusal = match (code, u32::from_le_bytes(seconds)) {
        (0, 0) => return Ok(()),
        (1, 0) => Refusal::OtherStore,
        (2, 0) => Refusal::NoPseudonym,
        (3, seconds) => Refusal::Failures(seconds),
        (4, seconds) => Refusal::RateLimit(seconds),
        _ => return Err(hushgrid_channel::violation("it sent an unknown verdict")),
    };
    Err(Error::Peer(format!("the router refused: {refusal}")))
}

/// An admitted clinic says which member it is, with the proof, and asks its blinded question.
pub(super) struct Request {
    pub name: Name,
    pub opening: Opening,
    pub blinded: Element,
}

impl Request {
    pub fn send(&self, wire: &Wire) -> Result<()> {
        wire.send(&[&self.name.0, &self.opening, &self.blinded])
    }

    pub fn receive(wire: &Wire) -> Result<Self> {
        Ok(Self { name: Name(wire.receive()?), opening: wire.receive()?, blinded: wire.receive()? })
    }
}
