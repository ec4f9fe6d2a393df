//! The router: it admits members by secret handshake, and serves each one bucket.

use super::limits::Limits;
use super::messages::{PROTOCOL, Refusal, Request, knock, verdict};
use super::oprf::{Answer, Element};
use super::store::Store;
use crate::batcher::Batcher;
use crate::derive::same;
use crate::handshake::Member;
use crate::handshake::desk::Desk;
use crate::handshake::exchange::Hello;
use crate::stored::{DAMAGED, unusable};
use crate::{Error, Result};
use hushgrid_algebra::Engine;
use hushgrid_channel::server::{Caller, Server};
use hushgrid_channel::wire::{Terms, Wire};
use hushgrid_service::warnings::Warnings;
use parking_lot::Mutex;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

const PIECE_BYTES: u64 = 64 << 10;

/// A router's limits. Each allows its whole number at once, and then that many an hour.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RouterOptions {
    /// Look-ups for each member, whichever pseudonyms it uses: 600 by default.
    pub lookups_per_hour: u32,
    /// Handshakes from each address that lead to no look-up: 100 by default. Each wastes one of
    /// the router's pseudonyms.
    pub failures_per_hour: u32,
    /// The longest that one call may last: 30 seconds by default.
    pub timeout: Duration,
    /// The file that keeps the counts across restarts. By default, the store's name with `.counts`.
    pub counts: Option<PathBuf>,
}

impl Default for RouterOptions {
    fn default() -> Self {
        Self {
            lookups_per_hour: 600,
            failures_per_hour: 100,
            timeout: Duration::from_secs(30),
            counts: None,
        }
    }
}

/// What a router did. It cannot know how many look-ups found a record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Served {
    /// Buckets that were sent.
    pub lookups: u64,
    /// Calls that ended without one.
    pub failed_calls: u64,
    /// The most handshakes whose pairings went to the engine together.
    pub largest_batch: usize,
    /// Bytes sent to callers who spoke the protocol, with TLS's own.
    pub bytes_sent: u64,
    /// Bytes received from them.
    pub bytes_received: u64,
}

/// A store, a member's credentials and a port.
pub struct Router<'a> {
    engine: &'a Engine,
    store: Store,
    member: Member,
    server: Server,
    terms: Terms,
    limits: Limits,
}

impl<'a> Router<'a> {
    /// Checks the store and the credentials, and takes the port `HOST:PORT`.
    pub fn listen(
        engine: &'a Engine,
        store: impl AsRef<Path>,
        member: Member,
        address: &str,
        options: &RouterOptions,
    ) -> Result<Self> {
        let store = Store::open(store.as_ref())?;
        member.check_supply()?;
        if !store.key.answers_itself(engine)? {
            return Err(unusable(&store.path, DAMAGED));
        }
        let limits = Limits::open(&store.path, options)?;
        Desk::warm_up(engine)?;
        Ok(Self {
            engine,
            store,
            member,
            server: Server::bind(address)?,
            terms: Terms::new(PROTOCOL, options.timeout)?,
            limits,
        })
    }

    /// Where it waits, which tells the port that was picked for port 0.
    pub fn local_address(&self) -> SocketAddr {
        self.server.address
    }

    /// Serves until `stop` is set, and then gives calls under way three seconds to end.
    ///
    /// No caller can make it fail. `warn` hears of failed calls, of its own faults and of a low
    /// supply of pseudonyms, each at most once a minute.
    pub fn serve(self, stop: &AtomicBool, warn: impl Fn(&str) + Sync) -> Served {
        self.limits.warning.iter().for_each(|warning| warn(warning));
        thread::scope(|scope| {
            let shift = Shift {
                router: &self,
                desk: Desk::open(scope, self.engine, &self.member),
                answers: Batcher::start(scope, |asked| self.store.key.answer(self.engine, asked)),
                may_be_out: AtomicBool::new(false),
                served: Mutex::default(),
                warnings: Warnings::to(&warn),
            };
            self.server.run(self.terms.timeout, || stop.load(Relaxed), |caller| shift.take(caller));
            Served { largest_batch: shift.desk.batches().largest, ..shift.served.lock().clone() }
        })
    }
}

/// A router at work.
struct Shift<'a> {
    router: &'a Router<'a>,
    desk: Desk,
    answers: Batcher<Vec<Element>, Option<Answer>>,
    /// Set when the last pseudonym seems spent, so that clinics are told before they spend theirs.
    may_be_out: AtomicBool,
    served: Mutex<Served>,
    warnings: Warnings<'a>,
}

impl Shift<'_> {
    fn take(&self, caller: &Caller) {
        let mut traffic = (0, 0);
        let outcome = self.router.terms.answer(caller.socket.clone()).and_then(|wire| {
            let outcome = self.converse(caller, &wire);
            traffic = wire.traffic();
            outcome
        });
        if let Err(error) = &outcome {
            self.warnings.of_failed_call(caller.address, error);
        }
        let mut served = self.served.lock();
        served.lookups += u64::from(outcome.is_ok());
        served.failed_calls += u64::from(outcome.is_err());
        served.bytes_sent += traffic.0;
        served.bytes_received += traffic.1;
    }

    fn converse(&self, caller: &Caller, wire: &Wire) -> Result<()> {
        let (Router { store, limits, .. }, network) = (self.router, caller.address.ip());
        self.check_knock(wire, network)?;
        wire.send(&[&verdict(None)])?;
        let hello = Hello::receive(wire)?;
        // From here on, a caller who stalls is charged a failure.
        caller.welcome();
        let answer = self.admit(wire, &hello);
        if matches!(answer, Err(Error::Peer(_))) {
            limits.charge_failure(network)?;
        }
        let (description, go_on) = (&store.signed_description, verdict(None));
        let length = (description.len() as u32).to_le_bytes();
        wire.send(&[&go_on, answer?.as_flattened(), &length, description])?;
        send_bucket(wire, store, u32::from_le_bytes(wire.receive()?))
    }

    fn check_knock(&self, wire: &Wire, network: IpAddr) -> Result<()> {
        let Router { store, limits, member, .. } = self.router;
        if !same(&wire.receive::<32>()?, &*knock(&store.verifier, wire)) {
            return Err(refuse(wire, Refusal::OtherStore, "it has no token of this store"));
        }
        if let Some(shortfall) = limits.check_failures(network)? {
            let refusal = Refusal::Failures(shortfall.seconds());
            return Err(refuse(wire, refusal, "too many of its handshakes have failed"));
        }
        if self.may_be_out.load(Relaxed) {
            let tell = |_: &Error| drop(wire.send(&[&verdict(Some(Refusal::NoPseudonym))]));
            member.check_supply().inspect_err(tell)?;
        }
        Ok(())
    }

    /// Spends a pseudonym on the caller, and answers its question if it is a member within its limit.
    fn admit(&self, wire: &Wire, hello: &Hello) -> Result<Answer> {
        let ticket = self.desk.spend().inspect_err(|_| self.may_be_out.store(true, Relaxed))?;
        let supply = ticket.header.supply();
        self.may_be_out.store(supply.left == 0, Relaxed);
        if supply.is_low() {
            self.warnings.give("supply", supply);
        }
        if self.desk.respond(wire, hello, ticket)?.is_none() {
            return Err(Error::Peer("the handshake failed".into()));
        }
        let Request { name, opening, blinded } = Request::receive(wire)?;
        if !name.owns(&hello.pseudonym(), &opening) {
            return Err(hushgrid_channel::violation(
                "its pseudonym is not of the member that it names",
            ));
        }
        if let Some(shortfall) = self.router.limits.take_lookup(&name)? {
            let refusal = Refusal::RateLimit(shortfall.seconds());
            return Err(refuse(wire, refusal, format!("{name} has reached its rate limit")));
        }
        self.answers
            .ask(vec![blinded])?
            .ok_or_else(|| hushgrid_channel::violation("it sent an invalid point"))
    }
}

/// Tells the caller, if it still listens, and gives the error for this side.
fn refuse(wire: &Wire, refusal: Refusal, cause: impl Into<String>) -> Error {
    let _ = wire.send(&[&verdict(Some(refusal))]);
    Error::Peer(cause.into())
}

/// In pieces, so that memory does not grow with callers times bucket size.
fn send_bucket(wire: &Wire, store: &Store, number: u32) -> Result<()> {
    if number >= store.description.buckets {
        return Err(hushgrid_channel::violation("it asked for a bucket that is not there"));
    }
    let length = store.description.bucket_bytes();
    let mut buffer = vec![0; length.min(PIECE_BYTES) as usize];
    (0..length).step_by(buffer.len()).try_for_each(|offset| {
        let piece = &mut buffer[..(length - offset).min(PIECE_BYTES) as usize];
        store.read(number, offset, piece)?;
        wire.send(&[piece])
    })
}
