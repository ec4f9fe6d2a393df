//! Finding the peer, and opening the connections of a channel.

use crate::connector::{self, Target};
use crate::introduction::Greeting;
use crate::listener::Door;
use crate::shared::Shared;
use crate::threads::both;
use crate::{Channel, Credentials, Error, Identity, Job, Proxy, Result, STREAMS, stall};
use hushgrid_algebra::Interrupt;
use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The trunk, and one for each stream.
pub(crate) const CONNECTIONS: usize = STREAMS + 1;
/// The most that one connection may take from its first packet to its welcome.
pub(crate) const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

pub(crate) const TIMEOUTS: (Duration, Duration) =
    (Duration::from_secs(1), Duration::from_secs(365 * 86_400));

/// Which end of the link a party is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// It waits on a port.
    Listener,
    /// It calls the listener.
    Connector,
}

/// The way to a peer, for one job. Either side may start first.
pub struct Link {
    route: Route,
    credentials: Credentials,
    timeout: Duration,
    stall_limit: Duration,
    connections: usize,
    on_stranger: Observer,
    on_warning: Observer,
    /// Shared by the two ends of a loopback pair, so that neither waits for one that is gone.
    twin: Option<Arc<()>>,
    interrupt: Interrupt,
    has_met: Arc<AtomicBool>,
}

pub(crate) type Observer = Box<dyn Fn(&str) + Send + Sync>;

enum Route {
    Listen(TcpListener),
    Connect(Target),
}

impl Link {
    /// Takes the port `HOST:PORT` at once. The peer is awaited when a job runs.
    ///
    /// `timeout`, one second at least, limits that wait and any later silence of the peer. A peer
    /// that is alive may keep this side waiting 30 times as long, and an hour at least.
    pub fn listen(address: &str, credentials: Credentials, timeout: Duration) -> Result<Self> {
        let listener = TcpListener::bind(split_address(address)?)
            .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
            .map_err(|error| Error::Input(format!("cannot listen on {address}: {error}")))?;
        Ok(Self::new(Route::Listen(listener), credentials, timeout))
    }

    /// Like [`listen`](Self::listen), for the side that calls `HOST:PORT` until it answers.
    pub fn connect(address: &str, credentials: Credentials, timeout: Duration) -> Result<Self> {
        let (host, port) = split_address(address)?;
        let target = Target { host: host.to_owned(), port, proxy: None };
        Ok(Self::new(Route::Connect(target), credentials, timeout))
    }

    /// A listener and a connector on this machine, with fresh keys, to play both sides of a job.
    pub fn loopback(timeout: Duration) -> Result<(Self, Self)> {
        let (first, second) = (Identity::generate()?, Identity::generate()?);
        let trust = |own, peer: &Identity| Credentials::pinned(own, peer.fingerprint());
        let listener = Self::listen("127.0.0.1:0", trust(&first, &second), timeout)?;
        let port = listener.local_address().map_or(0, |address| address.port());
        let address = format!("127.0.0.1:{port}");
        let connector = Self::connect(&address, trust(&second, &first), timeout)?;
        let twin = Some(Arc::new(()));
        Ok((Self { twin: twin.clone(), ..listener }, Self { twin, ..connector }))
    }

    /// Plays both sides of a job over a [`loopback`](Self::loopback) pair. If one side fails, the
    /// error is that side's own.
    pub fn play_both<A, B: Send>(
        timeout: Duration,
        listener: impl FnOnce(Self) -> Result<A>,
        connector: impl FnOnce(Self) -> Result<B> + Send,
    ) -> Result<(A, B)> {
        let links = Self::loopback(timeout)?;
        both(|| listener(links.0), || connector(links.1))
    }

    /// Uses at most so many TCP connections, and 17 by default. The smaller of the two sides' limits
    /// holds. A small job uses one.
    pub fn connections(self, most: NonZeroUsize) -> Self {
        Self { connections: most.get().min(CONNECTIONS), ..self }
    }

    /// Has a connector call through `proxy`.
    ///
    /// # Errors
    /// If this side listens.
    pub fn through(mut self, proxy: Proxy) -> Result<Self> {
        let Route::Connect(target) = &mut self.route else {
            return Err(Error::Input("only the side that connects can use a proxy".into()));
        };
        target.proxy = Some(proxy);
        Ok(self)
    }

    /// Has `observer` told if the job goes on with fewer connections than it wanted.
    #[doc(hidden)]
    pub fn on_warning(self, observer: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_warning: Box::new(observer), ..self }
    }

    /// Has a listener tell `observer` the address and fault of callers that it turns away: once
    /// for each cause, and for the first few causes.
    pub fn on_stranger(self, observer: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_stranger: Box::new(observer), ..self }
    }

    /// Has the job fail soon after `interrupt` is raised.
    #[doc(hidden)]
    pub fn interrupted_by(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

    /// Has `has_met` set once the peer has come and agreed to the job.
    pub fn noting_meeting(self, has_met: &Arc<AtomicBool>) -> Self {
        Self { has_met: Arc::clone(has_met), ..self }
    }

    /// Replaces the limit on waiting for a live peer, which tests cannot sit out.
    #[doc(hidden)]
    pub fn stalling_at_most(self, stall_limit: Duration) -> Self {
        Self { stall_limit, ..self }
    }

    /// Where a listener waits, which tells the port that was picked for port 0.
    pub fn local_address(&self) -> Option<SocketAddr> {
        match &self.route {
            Route::Listen(listener) => listener.local_addr().ok(),
            Route::Connect(_) => None,
        }
    }

    fn new(route: Route, credentials: Credentials, timeout: Duration) -> Self {
        let timeout = timeout.clamp(TIMEOUTS.0, TIMEOUTS.1);
        Self {
            route,
            credentials,
            timeout,
            stall_limit: stall::limit(timeout),
            connections: CONNECTIONS,
            on_stranger: Box::new(|_| {}),
            on_warning: Box::new(|_| {}),
            twin: None,
            interrupt: Interrupt::default(),
            has_met: Arc::default(),
        }
    }
}

impl Channel {
    /// Meets the peer, authenticates it, and checks that it has the same `job`.
    pub fn open(link: Link, job: &Job) -> Result<Self> {
        Self::open_unless(link, job, &AtomicBool::new(false))
    }

    /// Like `open`, but gives up waiting once `stop` is set.
    pub fn open_unless(link: Link, job: &Job, stop: &AtomicBool) -> Result<Self> {
        let Link { route, credentials, timeout, stall_limit, connections, .. } = link;
        let wait = Wait {
            credentials,
            timeout,
            end: Instant::now() + timeout,
            greeting: Greeting { job: job.encode()?, connections: connections as u8 },
            on_stranger: link.on_stranger,
            twin: link.twin,
            stop,
            interrupt: link.interrupt,
        };
        let start = |side, trunk, theirs: Greeting| {
            job.compare(&theirs.job)?;
            link.has_met.store(true, Relaxed);
            let shared = Shared::new(Box::new(trunk), timeout, stall_limit, wait.interrupt.clone());
            Ok::<_, Error>((Self::start(side, shared)?, connections.min(theirs.connections.into())))
        };
        match route {
            Route::Listen(socket) => {
                let mut door = Door::new(socket, wait.credentials.clone());
                let (trunk, theirs) = door.meet(&wait)?;
                let (mut channel, connections) = start(Side::Listener, trunk, theirs)?;
                channel.help(move |shared| door.relieve(shared, connections));
                Ok(channel)
            }
            Route::Connect(target) => {
                let (trunk, theirs, dialler) = connector::call(&target, &wait)?;
                let (mut channel, connections) = start(Side::Connector, trunk, theirs)?;
                channel.help(move |shared| dialler.relieve(shared, connections, link.on_warning));
                Ok(channel)
            }
        }
    }
}

/// The terms on which the peer is awaited.
pub(crate) struct Wait<'a> {
    pub credentials: Credentials,
    pub timeout: Duration,
    pub end: Instant,
    pub greeting: Greeting,
    pub on_stranger: Observer,
    twin: Option<Arc<()>>,
    stop: &'a AtomicBool,
    interrupt: Interrupt,
}

impl Wait<'_> {
    pub fn is_over(&self) -> bool {
        let twin_is_gone = self.twin.as_ref().is_some_and(|twin| Arc::strong_count(twin) == 1);
        twin_is_gone
            || self.stop.load(Relaxed)
            || self.interrupt.is_raised()
            || Instant::now() >= self.end
    }
}

pub(crate) fn split_address(address: &str) -> Result<(&str, u16)> {
    address
        .rsplit_once(':')
        .and_then(|(host, port)| Some((host.trim_matches(['[', ']']), port.parse().ok()?)))
        .filter(|(host, _)| !host.is_empty())
        .ok_or_else(|| Error::Input(format!("{address:?} is not HOST:PORT, as in 0.0.0.0:7400")))
}
