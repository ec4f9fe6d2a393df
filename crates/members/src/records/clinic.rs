//! The clinic's side of a look-up. It believes nothing that the provider did not sign.

use super::messages::{PROTOCOL, Request, check_verdict, knock};
use super::oprf::Questions;
use super::store::{Description, MOST_DESCRIPTION_BYTES};
use super::{Token, bucket};
use crate::handshake::exchange::initiate;
use crate::handshake::{Member, Supply};
use crate::{Error, Result};
use hushgrid_algebra::Engine;
use hushgrid_channel::Proxy;
use hushgrid_channel::wire::{Terms, Wire};
use std::fmt::Display;
use std::time::Duration;

/// A row of the provider's table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// The table's column names.
    pub columns: Vec<String>,
    /// The text of each; a null is empty.
    pub cells: Vec<String>,
}

/// How a look-up ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Lookup {
    /// The record, or `None` if it is proved that the store has none for this token.
    pub record: Option<Record>,
    /// What the member has left.
    pub supply: Supply,
    /// Bytes that this side sent, with TLS's own.
    pub bytes_sent: u64,
    /// Bytes that this side received.
    pub bytes_received: u64,
}

/// Fetches a token's record from the router at `HOST:PORT`, and spends one of the member's
/// pseudonyms. `timeout` limits the wait for the router to come, and for each of its messages.
///
/// A refusal, a failed handshake, a damaged store and a false answer are all errors.
pub fn fetch(
    engine: &Engine,
    member: &Member,
    router: &str,
    token: &Token,
    timeout: Duration,
) -> Result<Lookup> {
    fetch_through(engine, member, (router, None), token, timeout)
}

/// Like [`fetch`], through a proxy if one stands beside the router's address.
pub fn fetch_through(
    engine: &Engine,
    member: &Member,
    (router, proxy): (&str, Option<Proxy>),
    token: &Token,
    timeout: Duration,
) -> Result<Lookup> {
    member.check_supply()?;
    let mut terms = Terms::new(PROTOCOL, timeout)?;
    terms.proxy = proxy;
    let question = Questions::new(engine, vec![&*token.secret])?;
    let (wire, verdict) = terms.call(router, |wire| {
        wire.send(&[&*knock(&token.store, &wire)])?;
        wire.receive().map(|verdict| (wire, verdict))
    })?;
    check_verdict(verdict)?;

    let ticket = member.spend_one()?;
    // The handshake is bound to this connection, so TLS protects the rest and its key is not needed.
    if initiate(engine, &wire, &ticket)?.is_none() {
        return Err(Error::Peer(
            "the handshake failed: the router and this side are not both members of one group, \
             in good standing"
                .into(),
        ));
    }
    let (name, opening) = (ticket.header.name, ticket.credential.opening);
    Request { name, opening, blinded: question.blinded[0] }.send(&wire)?;
    check_verdict(wire.receive()?)?;

    let mut answer = question.blank_answer();
    wire.receive_into(answer.as_flattened_mut())?;
    let description = receive_description(&wire, token)?;
    let outputs = question.finish(engine, &description.oprf_key, &answer)?;
    let output = &outputs.ok_or_else(|| untrusted("its proof does not hold"))?[0];
    wire.send(&[&description.bucket_for(output).to_le_bytes()])?;
    let mut bucket = vec![0; description.bucket_bytes() as usize];
    wire.receive_into(&mut bucket)?;
    let (bytes_sent, bytes_received) = wire.traffic();
    // Hanging up first keeps the router from timing whether there was a record.
    drop(wire);

    let cells = bucket::open((&token.store, &description), &bucket, output).map_err(untrusted)?;
    let record = cells.map(|cells| Record { columns: description.columns, cells });
    Ok(Lookup { record, supply: ticket.header.supply(), bytes_sent, bytes_received })
}

fn receive_description(wire: &Wire, token: &Token) -> Result<Description> {
    let length = u32::from_le_bytes(wire.receive()?) as usize;
    if length > MOST_DESCRIPTION_BYTES {
        return Err(hushgrid_channel::violation("its description is too long"));
    }
    let mut signed = vec![0; length];
    wire.receive_into(&mut signed)?;
    Description::verify(&token.store, &signed).map_err(untrusted)
}

fn untrusted(cause: impl Display) -> Error {
    Error::Peer(format!("the router's store is damaged, or the router lies: {cause}"))
}
