//! Waiting for the peer while turning strangers away.

use crate::Credentials;
use crate::connection::{Connection, Patience};
use crate::link::{CONNECTIONS, HANDSHAKE_TIME, WELCOME, Wait};
use crate::tls::{Tls, explain, invalid};
use crate::{Error, Result};
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Past this many handshakes the oldest is dropped, so idle strangers cannot keep the peer out.
const MOST_HANDSHAKES: usize = 128;
/// Unfinished sets of connections that are kept, from a peer that had to start again.
const MOST_SESSIONS: usize = 4;
const MOST_WARNINGS: usize = 10;
/// A peer's connections come close together, so the pause starts short after each sign of one.
const POLLS: (Duration, Duration) = (Duration::from_micros(100), Duration::from_millis(5));

struct Arrival {
    session: u128,
    index: usize,
    tls: Tls,
}

/// Gives the first complete set of authenticated connections, in the connector's order.
pub(crate) fn accept(listener: &TcpListener, wait: &Wait<'_>) -> Result<Vec<Tls>> {
    let (report, reports) = mpsc::channel();
    let mut handshakes = Handshakes::default();
    let mut sessions = Sessions::default();
    let (mut strangers, mut last) = (0, String::new());
    let mut pause = Duration::ZERO;
    while !wait.is_over() {
        let accepted = listener.accept();
        pause = if accepted.is_ok() { Duration::ZERO } else { (2 * pause).clamp(POLLS.0, POLLS.1) };
        if let Ok((socket, from)) = accepted
            && let Some(ticket) = handshakes.admit(&socket)
        {
            let (report, credentials) = (report.clone(), wait.credentials.clone());
            // If no thread can be had, the connection is dropped and the caller tries again.
            let _ = thread::Builder::new().spawn(move || {
                let _ = report.send((ticket, from, authenticate(socket, &credentials)));
            });
        }
        for (ticket, from, outcome) in
            reports.recv_timeout(pause).into_iter().chain(reports.try_iter())
        {
            handshakes.open.remove(&ticket);
            pause = Duration::ZERO;
            match outcome.and_then(|arrival| arrival.tls.write(&[&[WELCOME]]).map(|()| arrival)) {
                Ok(arrival) => {
                    if let Some(connections) = sessions.add(arrival) {
                        return Ok(connections);
                    }
                }
                Err(error) => {
                    strangers += 1;
                    last = format!("{from}: {}", explain(&error));
                    if strangers <= MOST_WARNINGS {
                        (wait.on_stranger)(&last);
                    }
                }
            }
        }
    }
    let mut message = format!("no peer connected in {:?}", wait.timeout);
    if strangers > 0 {
        message += &format!("; {strangers} turned away, the last from {last}");
    }
    Err(Error::Peer(message))
}

fn authenticate(socket: TcpStream, credentials: &Credentials) -> io::Result<Arrival> {
    let end = Instant::now() + HANDSHAKE_TIME;
    let tls = Tls::handshake(socket, credentials.server().map_err(io::Error::other)?, end)?;
    let [session @ .., index] = tls.read_array::<17>(Patience::Until(end))?;
    if let Err(error) = tls.inspect(|session| credentials.check_connector(session)) {
        tls.write(&[&[!WELCOME]])?;
        return Err(invalid(error));
    }
    if usize::from(index) >= CONNECTIONS {
        return Err(invalid("it numbered a stream out of range"));
    }
    Ok(Arrival { session: u128::from_le_bytes(session), index: index.into(), tls })
}

/// The sockets of handshakes under way, oldest first. Closing one ends its thread.
#[derive(Default)]
struct Handshakes {
    open: BTreeMap<u64, TcpStream>,
    tickets: u64,
}

impl Handshakes {
    fn admit(&mut self, socket: &TcpStream) -> Option<u64> {
        self.shed(MOST_HANDSHAKES - 1);
        self.tickets += 1;
        self.open.insert(self.tickets, socket.try_clone().ok()?);
        Some(self.tickets)
    }

    fn shed(&mut self, keep: usize) {
        while self.open.len() > keep
            && let Some((_, oldest)) = self.open.pop_first()
        {
            let _ = oldest.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for Handshakes {
    fn drop(&mut self) {
        self.shed(0);
    }
}

#[derive(Default)]
struct Sessions(VecDeque<(u128, BTreeMap<usize, Tls>)>);

impl Sessions {
    /// Gives the arrival's session if that completes it.
    fn add(&mut self, Arrival { session, index, tls }: Arrival) -> Option<Vec<Tls>> {
        let known = self.0.iter().position(|(id, _)| *id == session);
        let (_, mut connections) = known.and_then(|at| self.0.remove(at)).unwrap_or_default();
        connections.insert(index, tls);
        if connections.len() == CONNECTIONS {
            return Some(connections.into_values().collect());
        }
        self.0.push_front((session, connections));
        self.0.truncate(MOST_SESSIONS);
        None
    }
}
