//! Calling the listener until it answers, and again for further connections if the job is large.

use crate::connection::{Connection, Patience};
use crate::introduction::{Greeting, Name, WELCOME, is_first_release};
use crate::link::{CONNECTIONS, HANDSHAKE_TIME, Observer, Wait};
use crate::shared::Shared;
use crate::threads::join;
use crate::tls::{Tls, explain, invalid, out_of_files};
use crate::{Credentials, Error, Proxy, Result, Side, random};
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// Where a listener is.
#[derive(Clone)]
pub(crate) struct Target {
    pub host: String,
    pub port: u16,
    pub proxy: Option<Proxy>,
}

/// What opens the connections of one channel.
pub(crate) struct Dialler {
    target: Target,
    /// The one of the host's addresses that took the first.
    address: Option<SocketAddr>,
    credentials: Credentials,
    channel: u128,
}

/// Gives the first connection and the peer's greeting.
pub(crate) fn call(target: &Target, wait: &Wait<'_>) -> Result<(Tls, Greeting, Dialler)> {
    // An unusable host name is this side's fault, and no reason to wait.
    wait.credentials.client(&target.host)?;
    let attempt = || {
        call_once(target, wait).map_err(|error| {
            wait.credentials.why_refused(Side::Connector, &error).map_or(error, invalid)
        })
    };
    keep_calling((&target.host, target.port), wait.timeout, || wait.is_over(), attempt)
}

/// Tries until the peer answers or refuses, or the wait is over.
pub(crate) fn keep_calling<T>(
    (host, port): (&str, u16),
    timeout: Duration,
    is_over: impl Fn() -> bool,
    attempt: impl Fn() -> io::Result<T>,
) -> Result<T> {
    let mut last = None;
    loop {
        let outcome = attempt();
        if let Some(error) = outcome.as_ref().err().and_then(out_of_files) {
            return Err(error);
        }
        match outcome {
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
pub(crate) fn dial(addresses: impl ToSocketAddrs, end: Instant) -> io::Result<TcpStream> {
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

impl Target {
    pub fn dial(&self, end: Instant) -> io::Result<TcpStream> {
        match &self.proxy {
            Some(proxy) => proxy.tunnel(&self.host, self.port, end),
            None => dial((&*self.host, self.port), end),
        }
    }
}

fn call_once(target: &Target, wait: &Wait<'_>) -> io::Result<(Tls, Greeting, Dialler)> {
    let socket = target.dial(wait.end)?;
    let dialler = Dialler {
        target: target.clone(),
        address: target.proxy.is_none().then(|| socket.peer_addr()).transpose()?,
        credentials: wait.credentials.clone(),
        channel: random::value().map_err(io::Error::other)?,
    };
    let end = wait.end.min(Instant::now() + HANDSHAKE_TIME);
    let trunk = dialler.introduce(socket, 0, &wait.greeting.encode(), end)?;
    let _held = is_first_release(&trunk).then(|| dialler.open(CONNECTIONS, |_, tls| Ok(tls)));
    let greeting = Greeting::read(&trunk, Patience::Silence(wait.timeout))?;
    Ok((trunk, greeting, dialler))
}

impl Dialler {
    fn introduce(
        &self,
        socket: TcpStream,
        index: u8,
        more: &[u8],
        end: Instant,
    ) -> io::Result<Tls> {
        let client = self.credentials.client(&self.target.host).map_err(io::Error::other)?;
        let tls = Tls::handshake(socket, client, end)?;
        // If this side was refused the write may fail, and the alert that follows says why.
        let written = tls.write(&[&Name { channel: self.channel, index }.encode(), more]);
        match tls.read_array(Patience::Until(end))? {
            [WELCOME] => written.map(|()| tls),
            _ => Err(invalid("it does not accept the name in this side's certificate")),
        }
    }

    /// Opens all but the first of so many `connections` at once, and gives each to `take` with its
    /// stream.
    fn open<T: Send>(
        &self,
        connections: usize,
        take: impl Fn(usize, Tls) -> io::Result<T> + Sync,
    ) -> Vec<io::Result<T>> {
        let open = &|index: usize| {
            let end = Instant::now() + HANDSHAKE_TIME;
            let socket = self.address.map_or_else(|| self.target.dial(end), |it| dial(it, end))?;
            take(index - 1, self.introduce(socket, index as u8, &[], end)?)
        };
        thread::scope(|scope| {
            let start = |it| thread::Builder::new().spawn_scoped(scope, move || open(it));
            let threads = Vec::from_iter((1..connections).map(start));
            threads.into_iter().map(|thread| thread.and_then(join)).collect()
        })
    }

    /// Once the channel is busy, gives its streams connections of their own. A stream whose
    /// connection fails stays on the trunk. Nothing can break off a dial, so nobody waits for this.
    pub fn relieve(self, shared: &Arc<Shared>, connections: usize, warn: Observer) {
        if !shared.becomes_busy() {
            return;
        }
        let shared = Arc::clone(shared);
        _ = thread::Builder::new().spawn(move || {
            let outcomes = self.open(connections, |stream, tls| {
                tls.write(&[&[WELCOME]]).map(|()| shared.attach(stream, Box::new(tls)))
            });
            let errors = Vec::from_iter(outcomes.into_iter().filter_map(io::Result::err));
            if let Some(error) = errors.first().filter(|_| shared.is_at_work()) {
                let open = connections - errors.len();
                warn(&format!(
                    "only {open} of {connections} connections could be opened ({}), which may be \
                     slower; if something on the way limits them, pass --connections {open}",
                    explain(error)
                ));
            }
        });
    }
}
