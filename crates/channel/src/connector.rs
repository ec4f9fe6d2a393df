//! Calling the listener until it answers.

use crate::connection::{Connection, Patience};
use crate::link::{CONNECTIONS, HANDSHAKE_TIME, WELCOME, Wait};
use crate::threads::join;
use crate::tls::{Tls, explain, invalid, out_of_files};
use crate::{Error, Result, Side, random};
use std::io::{self, ErrorKind};
use std::net::{TcpStream, ToSocketAddrs};
use std::thread;
use std::time::{Duration, Instant};

const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// Gives a complete set of authenticated connections.
pub(crate) fn call(host: &str, port: u16, wait: &Wait<'_>) -> Result<Vec<Tls>> {
    // An unusable host name is this side's fault, and no reason to wait.
    wait.credentials.client(host)?;
    let session = || random::value().map_err(io::Error::other);
    keep_calling(
        (host, port),
        wait.timeout,
        || wait.is_over(),
        || {
            call_once(host, port, session()?, wait).map_err(|error| {
                wait.credentials.why_refused(Side::Connector, &error).map_or(error, invalid)
            })
        },
    )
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
            _ => Err(invalid("it does not accept the name in this side's certificate")),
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
