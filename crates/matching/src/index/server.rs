//! The server: it answers its peers' blinded keys, within their quota. It needs no index.

use super::messages::{GO_ON, PROTOCOL, batches, greeting, over_quota};
use super::secret::Secret;
use super::tag::MOST_QUERY_KEYS;
use crate::{Error, Result};
use hushgrid_algebra::Engine;
use hushgrid_channel::server::{self, Caller};
use hushgrid_channel::wire::{Terms, Wire};
use hushgrid_channel::{Fingerprint, Identity, violation};
use hushgrid_service::allowance::{Allowance, Limit, Refill};
use hushgrid_service::batcher::Batcher;
use hushgrid_service::oprf::{Answer, Element};
use hushgrid_service::warnings::Warnings;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, SystemTime};

const DAY: Duration = Duration::from_secs(86_400);
/// One peer must not take every place, nor memory without end. Its further calls are dropped
/// before the greeting, and so are made again.
pub(super) const MOST_CALLS_OF_A_PEER: usize = if cfg!(test) { 32 } else { 256 };

/// A server's limits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerOptions {
    /// The most keys that each peer may ask about in any 24 hours. There is no limit by default.
    pub quota: Option<u64>,
    /// The file that keeps the quota's counts. By default, the secret's name with `.counts`.
    pub counts: Option<PathBuf>,
    /// The longest wait for each message of a caller: 120 seconds by default.
    pub timeout: Duration,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self { quota: None, counts: None, timeout: Duration::from_secs(120) }
    }
}

/// What a server did. It cannot know how many keys were in the list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Served {
    /// Queries that were answered in full.
    pub queries: u64,
    /// Keys that were answered.
    pub keys: u64,
    /// Queries that the quota stopped.
    pub over_quota: u64,
    /// Calls that ended in any other way.
    pub failed_calls: u64,
    /// The most callers whose keys went to the engine together.
    pub largest_batch: usize,
    /// Bytes sent to peers, with TLS's own.
    pub bytes_sent: u64,
    /// Bytes received from them.
    pub bytes_received: u64,
}

/// A secret, the peers who may ask, and a port.
pub struct Server<'a> {
    engine: &'a Engine,
    secret: Secret,
    port: server::Server,
    terms: Terms,
    quota: Option<(Limit, Allowance)>,
}

impl<'a> Server<'a> {
    /// Reads the secret and the counts, and takes the port `HOST:PORT`.
    pub fn listen(
        engine: &'a Engine,
        secret: impl AsRef<Path>,
        address: &str,
        identity: &Identity,
        peers: &[Fingerprint],
        options: &ServerOptions,
    ) -> Result<Self> {
        let refusal = match options.quota {
            _ if peers.is_empty() => Some("name at least one peer"),
            Some(0) => Some("a quota must be 1 or more"),
            None if options.counts.is_some() => Some("counts are kept only under a quota"),
            _ => None,
        };
        refusal.map_or(Ok(()), |refusal| Err(Error::Input(refusal.into())))?;
        let (path, secret) = (secret.as_ref(), Secret::load(engine, secret.as_ref())?);
        if !secret.key.answers_itself(engine)? {
            let fault = "the server's proof of a known answer does not hold".into();
            return Err(hushgrid_algebra::Error::WrongResult(fault).into());
        }
        let quota = options.quota.map(|most| quota(most, options.counts.as_deref(), path));
        Ok(Self {
            engine,
            secret,
            quota: quota.transpose()?,
            port: server::Server::bind(address)?,
            terms: Terms::between(PROTOCOL, identity, peers, options.timeout),
        })
    }

    /// Where it waits, which tells the port that was picked for port 0.
    pub fn local_address(&self) -> SocketAddr {
        self.port.address
    }

    /// Serves until `stop` is set, and then gives calls under way three seconds to end.
    ///
    /// No caller can make it fail. `warn` hears if there is no quota; and of failed calls, of peers
    /// over their quota and of its own faults, each at most once a minute.
    pub fn serve(self, stop: &AtomicBool, warn: impl Fn(&str) + Sync) -> Served {
        if self.quota.is_none() {
            warn("without --quota, a peer can test every key that it can guess");
        }
        let served = Mutex::<Served>::default();
        thread::scope(|scope| {
            let answer = |asked: &[Vec<Element>]| {
                let answers = self.secret.key.answer(self.engine, asked);
                let largest = &mut served.lock().largest_batch;
                *largest = asked.len().max(*largest);
                answers
            };
            let shift = Shift {
                server: &self,
                answers: Batcher::start(scope, answer),
                calls: Mutex::default(),
                served: &served,
                warnings: Warnings::to(&warn),
            };
            // A call lasts as long as its keys take, and each of its messages has a deadline.
            self.port.run(Duration::MAX, || stop.load(Relaxed), |caller| shift.take(caller));
        });
        served.into_inner()
    }
}

fn quota(most: u64, counts: Option<&Path>, secret: &Path) -> Result<(Limit, Allowance)> {
    let path = counts.map_or_else(|| Allowance::beside(secret), Path::to_owned);
    let counts = Allowance::open(&path).map_err(|error| {
        Error::Input(format!("the quota's counts cannot be kept (see --counts): {error}"))
    })?;
    Ok((
        Limit { name: "hushgrid index keys", most, period: DAY, refill: Refill::AfterPeriod },
        counts,
    ))
}

/// A server at work.
struct Shift<'a> {
    server: &'a Server<'a>,
    answers: Batcher<Vec<Element>, Option<Answer>>,
    calls: Mutex<HashMap<Fingerprint, usize>>,
    served: &'a Mutex<Served>,
    warnings: Warnings<'a>,
}

impl Shift<'_> {
    fn take(&self, caller: &Caller) {
        let mut traffic = (0, 0);
        let outcome = self.server.terms.answer(caller.socket.clone()).and_then(|wire| {
            caller.welcome();
            let outcome = self.within_places(wire.peer, || self.converse(&wire));
            traffic = wire.traffic();
            outcome
        });
        match &outcome {
            Ok(()) => {}
            Err(Error::Guard(cause)) => self.warnings.give("quota", cause),
            Err(error) => self.warnings.of_failed_call(caller.address, error),
        }
        let served = &mut *self.served.lock();
        *match outcome {
            Ok(()) => &mut served.queries,
            Err(Error::Guard(_)) => &mut served.over_quota,
            Err(_) => &mut served.failed_calls,
        } += 1;
        served.bytes_sent += traffic.0;
        served.bytes_received += traffic.1;
    }

    fn within_places(&self, peer: Fingerprint, call: impl FnOnce() -> Result<()>) -> Result<()> {
        let calls = *self.calls.lock().entry(peer).and_modify(|calls| *calls += 1).or_insert(1);
        let outcome = match calls {
            ..=MOST_CALLS_OF_A_PEER => call(),
            _ => Err(Error::Peer(format!("{peer} has {MOST_CALLS_OF_A_PEER} calls under way"))),
        };
        self.calls.lock().entry(peer).and_modify(|calls| *calls -= 1);
        outcome
    }

    fn converse(&self, wire: &Wire) -> Result<()> {
        wire.send(&[&greeting(self.server.secret.publisher())])?;
        let keys = u64::from_le_bytes(wire.receive()?);
        if keys > MOST_QUERY_KEYS {
            return Err(violation("it announced more keys than a query can have"));
        }
        self.charge(wire, keys)?;
        wire.send(&[GO_ON.as_flattened()])?;
        for batch in batches(keys) {
            let mut blinded = vec![[0; 32]; batch.clone().count()];
            wire.receive_into(blinded.as_flattened_mut())?;
            let answer = self.answers.ask(blinded)?;
            let answer = answer.ok_or_else(|| violation("it sent an invalid point"))?;
            self.served.lock().keys += batch.count() as u64;
            wire.send(&[answer.as_flattened()])?;
        }
        Ok(())
    }

    /// All of a query is counted, on the disk, before any of it is answered.
    fn charge(&self, wire: &Wire, keys: u64) -> Result<()> {
        let (Some((limit, counts)), peer) = (&self.server.quota, wire.peer.to_string()) else {
            return Ok(());
        };
        let Some(shortfall) = counts.take(limit, peer.as_bytes(), keys, SystemTime::now())? else {
            return Ok(());
        };
        // The caller may have gone, and the refusal stands.
        let _ = wire.send(&[over_quota(limit.most, shortfall).as_flattened()]);
        let left = shortfall.left;
        Err(Error::Guard(format!(
            "{peer} asked about {keys} key(s), with {left} left of its quota"
        )))
    }
}
