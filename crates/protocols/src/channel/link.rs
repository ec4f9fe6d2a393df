//! Finding the peer, and opening the connections of a channel.

use super::tls::{Patience, Tls, explain};
use super::{Channel, Credentials, Identity, Job, STREAMS, listener};
use crate::sync::{both, join};
use crate::{Error, Result, random};
use hushgrid_algebra::Interrupt;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// The streams, and one connection for signs of life.
pub(super) const CONNECTIONS: usize = STREAMS + 1;
/// The listener's answer to a connection that it accepts.
pub(super) const WELCOME: u8 = 1;
/// The most that one connection may take from its first packet to its welcome.
pub(super) const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

const RETRY_PAUSE: Duration = Duration::from_millis(100);
pub(super) const TIMEOUTS: (Duration, Duration) =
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
    on_stranger: OnStranger,
    /// Shared by the two ends of a loopback pair, so that neither waits for one that is gone.
    twin: Option<Arc<()>>,
    interrupt: Interrupt,
}

type OnStranger = Box<dyn Fn(&str) + Send + Sync>;

enum Route {
    Listen(TcpListener),
    Connect { host: String, port: u16 },
}

impl Link {
    /// Takes the port `HOST:PORT` at once. The peer is awaited when a job runs.
    ///
    /// `timeout`, one second at least, limits that wait and any later silence of the peer.
    pub fn listen(address: &str, credentials: Credentials, timeout: Duration) -> Result<Self> {
        let listener = TcpListener::bind(split_address(address)?)
            .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
            .map_err(|error| Error::Input(format!("cannot listen on {address}: {error}")))?;
        Ok(Self::new(Route::Listen(listener), credentials, timeout))
    }

    /// Like [`listen`](Self::listen), for the side that calls `HOST:PORT` until it answers.
    pub fn connect(address: &str, credentials: Credentials, timeout: Duration) -> Result<Self> {
        let (host, port) = split_address(address)?;
        Ok(Self::new(Route::Connect { host: host.to_owned(), port }, credentials, timeout))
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

    /// Has a listener tell `observer` the address and fault of the first few callers it turns away.
    pub fn on_stranger(self, observer: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_stranger: Box::new(observer), ..self }
    }

    /// Has the job fail soon after `interrupt` is raised.
    #[doc(hidden)]
    pub fn interrupted_by(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

    /// Where a listener waits, which tells the port that was picked for port 0.
    pub fn local_address(&self) -> Option<SocketAddr> {
        match &self.route {
            Route::Listen(listener) => listener.local_addr().ok(),
            Route::Connect { .. } => None,
        }
    }

    fn new(route: Route, credentials: Credentials, timeout: Duration) -> Self {
        let timeout = timeout.clamp(TIMEOUTS.0, TIMEOUTS.1);
        Self {
            route,
            credentials,
            timeout,
            on_stranger: Box::new(|_| {}),
            twin: None,
            interrupt: Interrupt::default(),
        }
    }
}

impl Channel {
    /// Meets the peer, authenticates it, and checks that it has the same `job`.
    pub fn open(link: Link, job: &Job) -> Result<Self> {
        Self::open_unless(link, job, &AtomicBool::new(false))
    }

    /// Like `open`, but gives up waiting once `stop` is set.
    pub(crate) fn open_unless(link: Link, job: &Job, stop: &AtomicBool) -> Result<Self> {
        let Link { route, credentials, timeout, on_stranger, twin, interrupt } = link;
        let greeting = job.encode()?;
        let wait = Wait {
            credentials,
            timeout,
            end: Instant::now() + timeout,
            on_stranger,
            twin,
            stop,
            interrupt,
        };
        let (side, connections) = match route {
            Route::Listen(socket) => (Side::Listener, listener::accept(&socket, &wait)?),
            Route::Connect { host, port } => (Side::Connector, call(&host, port, &wait)?),
        };
        let theirs = exchange_greetings(&connections[0], &greeting, timeout)
            .map_err(|error| Error::Peer(format!("the peer failed: {}", explain(&error))))?;
        job.compare(&theirs)?;
        Ok(Self::start(side, connections, timeout, wait.interrupt))
    }
}

/// The terms on which the peer is awaited.
pub(super) struct Wait<'a> {
    pub credentials: Credentials,
    pub timeout: Duration,
    pub end: Instant,
    pub on_stranger: OnStranger,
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

pub(super) fn split_address(address: &str) -> Result<(&str, u16)> {
    address
        .rsplit_once(':')
        .and_then(|(host, port)| Some((host.trim_matches(['[', ']']), port.parse().ok()?)))
        .filter(|(host, _)| !host.is_empty())
        .ok_or_else(|| Error::Input(format!("{address:?} is not HOST:PORT, as in 0.0.0.0:7400")))
}

fn exchange_greetings(tls: &Tls, ours: &[u8], timeout: Duration) -> io::Result<Vec<u8>> {
    let patience = Patience::Until(Instant::now() + timeout);
    tls.write(&[ours])?;
    let mut theirs = vec![0; u16::from_le_bytes(tls.read_array(patience)?).into()];
    tls.read(&mut theirs, patience)?;
    Ok(theirs)
}

fn call(host: &str, port: u16, wait: &Wait<'_>) -> Result<Vec<Tls>> {
    // An unusable host name is this side's fault, and no reason to wait.
    wait.credentials.client(host)?;
    let session = || random::value().map_err(io::Error::other);
    keep_calling(
        (host, port),
        wait.timeout,
        || wait.is_over(),
        || call_once(host, port, session()?, wait),
    )
}

/// Tries until the peer answers or refuses, or the wait is over.
pub(super) fn keep_calling<T>(
    (host, port): (&str, u16),
    timeout: Duration,
    is_over: impl Fn() -> bool,
    attempt: impl Fn() -> io::Result<T>,
) -> Result<T> {
    let mut last = None;
    loop {
        match attempt() {
            Ok(answer) => return Ok(answer),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                let cause = explain(&error);
                return Err(Error::Peer(format!("no channel to {host}:{port}: {cause}")));
            }
            // The last try is cut short by the deadline, which says less than those before it.
            Err(_) if is_over() && last.is_some() => {}
            Err(error) => last = Some(explain(&error)),
        }
        if is_over() {
            let cause = last.unwrap_or_default();
            return Err(Error::Peer(format!("no peer at {host}:{port} in {timeout:?}: {cause}")));
        }
        thread::sleep(RETRY_PAUSE);
    }
}

/// Connects to the first of the addresses that answers.
pub(super) fn dial(addresses: impl ToSocketAddrs, end: Instant) -> io::Result<TcpStream> {
    let mut socket = Err(ErrorKind::AddrNotAvailable.into());
    for address in addresses.to_socket_addrs()? {
        let left = end.saturating_duration_since(Instant::now()).clamp(RETRY_PAUSE, HANDSHAKE_TIME);
        socket = socket.or_else(|_| TcpStream::connect_timeout(&address, left));
    }
    let socket = socket?;
    if socket.local_addr()? == socket.peer_addr()? {
        // TCP lets a socket connect to itself when it is given the very port that it calls.
        return Err(ErrorKind::ConnectionRefused.into());
    }
    Ok(socket)
}

/// Opens the first connection and then, to the address that took it, all the others at once.
fn call_once(host: &str, port: u16, session: u128, wait: &Wait<'_>) -> io::Result<Vec<Tls>> {
    let introduce = |socket, index: usize| {
        let end = wait.end.min(Instant::now() + HANDSHAKE_TIME);
        let client = wait.credentials.client(host).map_err(io::Error::other)?;
        let tls = Tls::handshake(socket, client, end)?;
        // If this side was refused the write may fail, and the alert that follows says why.
        let written = tls.write(&[&session.to_le_bytes(), &[index as u8]]);
        match tls.read_array(Patience::Until(end))? {
            [WELCOME] => written.map(|()| tls),
            _ => Err(super::tls::invalid("it does not accept the name in this side's certificate")),
        }
    };
    let socket = dial((host, port), wait.end)?;
    let address = socket.peer_addr()?;
    let first = introduce(socket, 0);
    thread::scope(|scope| {
        let first = first?;
        let others: Vec<_> = (1..CONNECTIONS)
            .map(|index| scope.spawn(move || introduce(dial(address, wait.end)?, index)))
            .collect();
        [Ok(first)].into_iter().chain(others.into_iter().map(join)).collect()
    })
}
