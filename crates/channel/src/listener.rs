//! Waiting for the peer while turning strangers away.

use crate::Credentials;
use crate::connection::{Connection, Patience};
use crate::link::{CONNECTIONS, HANDSHAKE_TIME, WELCOME, Wait};
use crate::tls::{Tls, explain, invalid, out_of_files, tls_error};
use crate::{Error, Result, Side};
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

/// Past this many handshakes the oldest is dropped, so idle strangers cannot keep the peer out.
const MOST_HANDSHAKES: usize = 128;
/// Unfinished sets of connections that are kept, from a peer that had to start again.
const MOST_SESSIONS: usize = 4;
/// Of each of the two kinds of stranger. A cause is told once.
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
    let mut strangers = Strangers::default();
    let mut pause = Duration::ZERO;
    while !wait.is_over() {
        let accepted = listener.accept();
        pause = if accepted.is_ok() { Duration::ZERO } else { (2 * pause).clamp(POLLS.0, POLLS.1) };
        match accepted {
            Ok((socket, from)) => {
                let socket = Arc::new(socket);
                let ticket = handshakes.admit(socket.clone());
                let (report, credentials) = (report.clone(), wait.credentials.clone());
                let work =
                    move || drop(report.send((ticket, from, authenticate(socket, &credentials))));
                // If no thread can be had, the connection is dropped and the caller tries again.
                if thread::Builder::new().spawn(work).is_err() {
                    handshakes.open.remove(&ticket);
                }
            }
            // Strangers' files come free in the end, and so do those of a peer's earlier tries.
            Err(error) if handshakes.open.is_empty() => {
                if let Some(error) = out_of_files(&error)
                    && !sessions.forget_older()
                {
                    return Err(error);
                }
            }
            Err(error) => strangers.crowded_out |= out_of_files(&error).is_some(),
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
                Err(error) => strangers.turn_away(from, &error, wait),
            }
        }
    }
    Err(Error::Peer(format!("no peer connected in {:?}{strangers}", wait.timeout)))
}

/// The callers that were turned away. Health checks and port scans come by the thousand, and must
/// not hide the one caller whose key is wrong.
#[derive(Default)]
struct Strangers {
    count: u64,
    /// Those who refused this side, or showed a key that it refused.
    with_keys: Causes,
    others: Causes,
    crowded_out: bool,
}

#[derive(Default)]
struct Causes {
    told: HashSet<String>,
    last: Option<String>,
}

impl Strangers {
    fn turn_away(&mut self, from: SocketAddr, error: &io::Error, wait: &Wait<'_>) {
        use rustls::Error::{AlertReceived, InvalidCertificate};
        let has_key = matches!(tls_error(error), Some(AlertReceived(_) | InvalidCertificate(_)));
        let causes = if has_key { &mut self.with_keys } else { &mut self.others };
        let cause = wait.credentials.why_refused(Side::Listener, error);
        let cause = cause.unwrap_or_else(|| explain(error));
        let last = causes.last.insert(format!("{from}: {cause}"));
        if causes.told.len() < MOST_WARNINGS && causes.told.insert(cause) {
            (wait.on_stranger)(last);
        }
        self.count += 1;
    }
}

/// It continues the message that no peer came.
impl fmt::Display for Strangers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.with_keys.last, &self.others.last, self.count) {
            (Some(last), Some(_), count) => write!(f, "; {count} turned away, among them {last}")?,
            (Some(last), _, count) | (_, Some(last), count) => {
                write!(f, "; {count} turned away, the last from {last}")?;
            }
            (None, None, _) => {}
        }
        if self.crowded_out {
            f.write_str(
                "; callers had to wait, as this side had too many open files (`ulimit -n`)",
            )?;
        }
        Ok(())
    }
}

fn authenticate(socket: Arc<TcpStream>, credentials: &Credentials) -> io::Result<Arrival> {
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
    open: BTreeMap<u64, Arc<TcpStream>>,
    tickets: u64,
}

impl Handshakes {
    fn admit(&mut self, socket: Arc<TcpStream>) -> u64 {
        self.shed(MOST_HANDSHAKES - 1);
        self.tickets += 1;
        self.open.insert(self.tickets, socket);
        self.tickets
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
    /// Keeps only the newest, and gives whether there were others.
    fn forget_older(&mut self) -> bool {
        self.0.drain(self.0.len().min(1)..).count() > 0
    }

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
