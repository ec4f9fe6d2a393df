//! The router: it admits members by secret handshake, and serves each one bucket.

use super::allowance::{Allowance, network_of};
use super::messages::{PROTOCOL, Refusal, Request, knock, verdict, whole_seconds};
use super::oprf::{Element, Evaluation, Question};
use super::scalar;
use super::store::Store;
use crate::batcher::Batcher;
use crate::derive::same;
use crate::handshake::Member;
use crate::handshake::desk::Desk;
use crate::handshake::exchange::Hello;
use crate::handshake::pseudonym::Name;
use crate::stored::{DAMAGED, unusable};
use crate::{Error, Result};
use hushgrid_algebra::Engine;
use hushgrid_channel::server::{Caller, Server};
use hushgrid_channel::wire::{Terms, Wire};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::fmt::Display;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

const HOUR: Duration = Duration::from_secs(3600);
/// A flood of callers must not become a flood of warnings.
const WARNING_PAUSE: Duration = Duration::from_secs(60);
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
}

impl Default for RouterOptions {
    fn default() -> Self {
        Self { lookups_per_hour: 600, failures_per_hour: 100, timeout: Duration::from_secs(30) }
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
    lookups: Allowance<Name>,
    failures: Allowance<IpAddr>,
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
        if options.lookups_per_hour == 0 || options.failures_per_hour == 0 {
            return Err(Error::Input("a rate limit must be 1 or more".into()));
        }
        let store = Store::open(store.as_ref())?;
        member.check_supply()?;
        check_key(engine, &store)?;
        Desk::warm_up(engine)?;
        Ok(Self {
            engine,
            store,
            member,
            server: Server::bind(address)?,
            terms: Terms::new(PROTOCOL, options.timeout)?,
            lookups: Allowance::new(options.lookups_per_hour, HOUR),
            failures: Allowance::new(options.failures_per_hour, HOUR),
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
        thread::scope(|scope| {
            let shift = Shift {
                router: &self,
                desk: Desk::open(scope, self.engine, &self.member),
                evaluations: Batcher::start(scope, |blinded| {
                    self.store.key.evaluate_blinded(
                        self.engine,
                        blinded,
                        &scalar::random(blinded.len())?,
                    )
                }),
                may_be_out: AtomicBool::new(false),
                served: Mutex::default(),
                warn: &warn,
                warned: Mutex::default(),
            };
            self.server.run(self.terms.timeout, || stop.load(Relaxed), |caller| shift.take(caller));
            Served { largest_batch: shift.desk.batches().largest, ..shift.served.lock().clone() }
        })
    }
}

/// Asks the store's secret one question, which also has a GPU compile its kernels now.
fn check_key(engine: &Engine, store: &Store) -> Result<()> {
    let random = scalar::random(2)?;
    let question = Question::new(engine, b"self-test", random[0].into())?;
    match store.key.evaluate_blinded(engine, &[question.blinded], &random[1..])?[0] {
        Some(answer) if question.finish(engine, &store.key.public, &answer)?.is_some() => Ok(()),
        _ => Err(unusable(&store.path, DAMAGED)),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topic {
    Caller,
    OwnFault,
    Supply,
}

/// A router at work.
struct Shift<'a> {
    router: &'a Router<'a>,
    desk: Desk,
    evaluations: Batcher<Element, Option<Evaluation>>,
    /// Set when the last pseudonym seems spent, so that clinics are told before they spend theirs.
    may_be_out: AtomicBool,
    served: Mutex<Served>,
    warn: &'a (dyn Fn(&str) + Sync),
    warned: Mutex<HashMap<Topic, Instant>>,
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
            let topic =
                if matches!(error, Error::Peer(_)) { Topic::Caller } else { Topic::OwnFault };
            self.warn(topic, format_args!("a call from {} failed: {error}", caller.address));
        }
        let mut served = self.served.lock();
        served.lookups += u64::from(outcome.is_ok());
        served.failed_calls += u64::from(outcome.is_err());
        served.bytes_sent += traffic.0;
        served.bytes_received += traffic.1;
    }

    fn converse(&self, caller: &Caller, wire: &Wire) -> Result<()> {
        let (Router { store, failures, .. }, network) =
            (self.router, network_of(caller.address.ip()));
        self.check_knock(wire, network)?;
        wire.send(&[&verdict(None)])?;
        let hello = Hello::receive(wire)?;
        // From here on, a caller who stalls is charged a failure.
        caller.welcome();
        let evaluation = self.admit(wire, &hello).inspect_err(|error| {
            if matches!(error, Error::Peer(_)) {
                failures.charge(network, Instant::now());
            }
        })?;
        let (description, go_on) = (&store.signed_description, verdict(None));
        let length = (description.len() as u32).to_le_bytes();
        wire.send(&[&go_on, evaluation.as_flattened(), &length, description])?;
        send_bucket(wire, store, u32::from_le_bytes(wire.receive()?))
    }

    fn check_knock(&self, wire: &Wire, network: IpAddr) -> Result<()> {
        let Router { store, failures, member, .. } = self.router;
        if !same(&wire.receive::<32>()?, &*knock(&store.verifier, wire)) {
            return Err(refuse(wire, Refusal::OtherStore, "it has no token of this store"));
        }
        if let Some(wait) = failures.wait(&network, Instant::now()) {
            let refusal = Refusal::Failures(whole_seconds(wait));
            return Err(refuse(wire, refusal, "too many of its handshakes have failed"));
        }
        if self.may_be_out.load(Relaxed) {
            let tell = |_: &Error| drop(wire.send(&[&verdict(Some(Refusal::NoPseudonym))]));
            member.check_supply().inspect_err(tell)?;
        }
        Ok(())
    }

    /// Spends a pseudonym on the caller, and answers its question if it is a member within its limit.
    fn admit(&self, wire: &Wire, hello: &Hello) -> Result<Evaluation> {
        let ticket = self.desk.spend().inspect_err(|_| self.may_be_out.store(true, Relaxed))?;
        let supply = ticket.header.supply();
        self.may_be_out.store(supply.left == 0, Relaxed);
        if supply.is_low() {
            self.warn(Topic::Supply, supply);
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
        if let Err(wait) = self.router.lookups.take(name, Instant::now()) {
            let refusal = Refusal::RateLimit(whole_seconds(wait));
            return Err(refuse(wire, refusal, format!("{name} has reached its rate limit")));
        }
        self.evaluations
            .ask(blinded)?
            .ok_or_else(|| hushgrid_channel::violation("it sent an invalid point"))
    }

    fn warn(&self, topic: Topic, message: impl Display) {
        let mut warned = self.warned.lock();
        if warned.get(&topic).is_none_or(|last| last.elapsed() >= WARNING_PAUSE) {
            warned.insert(topic, Instant::now());
            drop(warned);
            (self.warn)(&message.to_string());
        }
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
