//! Waiting for the peer while turning strangers away.

use crate::Credentials;
use crate::connection::{Connection, Patience};
use crate::introduction::{Greeting, Name, WELCOME, is_first_release};
use crate::link::{CONNECTIONS, HANDSHAKE_TIME, Wait};
use crate::shared::Shared;
use crate::tls::{Tls, explain, invalid, out_of_files, tls_error};
use crate::{Error, Result, Side};
use std::collections::{BTreeMap, HashSet};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

/// Past this many handshakes the oldest is dropped, so idle strangers cannot keep the peer out.
const MOST_HANDSHAKES: usize = 128;
/// Of each of the two kinds of stranger. A cause is told once.
const MOST_WARNINGS: usize = 10;
/// A peer's connections come close together, so the pause starts short after each sign of one.
const POLLS: (Duration, Duration) = (Duration::from_micros(100), Duration::from_millis(5));

/// An authenticated connection that has not been welcomed yet.
struct Arrival {
    name: Name,
    tls: Tls,
}

type Report = (u64, SocketAddr, io::Result<Arrival>);

/// A port, and the TLS handshakes under way on it.
pub(crate) struct Door {
    listener: TcpListener,
    credentials: Credentials,
    handshakes: Handshakes,
    reports: (mpsc::Sender<Report>, mpsc::Receiver<Report>),
    pause: Duration,
    /// The peer's name for the channel, once it has come.
    channel: u128,
}

impl Door {
    pub fn new(listener: TcpListener, credentials: Credentials) -> Self {
        let (handshakes, reports) = (Handshakes::default(), mpsc::channel());
        Self { listener, credentials, handshakes, reports, pause: Duration::ZERO, channel: 0 }
    }

    /// Gives the peer's first connection, and its greeting.
    pub fn meet(&mut self, wait: &Wait<'_>) -> Result<(Tls, Greeting)> {
        let (mut strangers, mut of_first_release) = (Strangers::default(), Vec::new());
        while !wait.is_over() {
            if let Some(error) = self.admit().err().as_ref().and_then(out_of_files) {
                // Strangers' files come free in the end.
                if self.handshakes.open.is_empty() {
                    return Err(error);
                }
                strangers.crowded_out = true;
            }
            let Some((from, arrival)) = self.next() else { continue };
            match arrival.and_then(|arrival| self.greet(arrival, &mut of_first_release, wait)) {
                Ok(Some(peer)) => return Ok(peer),
                Ok(None) => {}
                Err(error) => strangers.turn_away(from, &error, wait),
            }
        }
        Err(Error::Peer(format!("no peer connected in {:?}{strangers}", wait.timeout)))
    }

    fn greet(
        &mut self,
        Arrival { name, tls }: Arrival,
        of_first_release: &mut Vec<Tls>,
        wait: &Wait<'_>,
    ) -> io::Result<Option<(Tls, Greeting)>> {
        if name.index == 0 {
            tls.write(&[&[WELCOME], &wait.greeting.encode()])?;
            self.channel = name.channel;
            of_first_release.clear();
        } else if is_first_release(&tls) && name.channel == self.channel {
            tls.write(&[&[WELCOME]])?;
        } else {
            return Err(invalid("its connection belongs to another job"));
        }
        let expected = if is_first_release(&tls) { CONNECTIONS } else { 1 };
        of_first_release.push(tls);
        if of_first_release.len() < expected {
            return Ok(None);
        }
        let trunk = of_first_release.swap_remove(0);
        let greeting = Greeting::read(&trunk, Patience::Until(Instant::now() + HANDSHAKE_TIME))?;
        Ok(Some((trunk, greeting)))
    }

    /// Takes the peer's further connections, until it has them all or the channel closes.
    pub fn relieve(mut self, shared: &Arc<Shared>, connections: usize) {
        while !shared.is_closed() && shared.connections().count() < connections {
            _ = self.admit();
            if let Some((_, Ok(Arrival { name, tls }))) = self.next()
                && name.channel == self.channel
                && (1..connections).contains(&name.index.into())
                && tls.write(&[&[WELCOME]]).is_ok()
            {
                // The connector may have given up on it, so it is used only once that has answered.
                let shared = Arc::clone(shared);
                // Without a thread the connection is dropped, as one that fails would be.
                _ = thread::Builder::new().spawn(move || {
                    if tls.read_array::<1>(Patience::Silence(HANDSHAKE_TIME)).is_ok() {
                        shared.attach(usize::from(name.index) - 1, Box::new(tls));
                    }
                });
            }
        }
    }

    /// Starts the handshake of a caller, if one is waiting.
    fn admit(&mut self) -> io::Result<()> {
        self.pause = (2 * self.pause).clamp(POLLS.0, POLLS.1);
        let (socket, from) = self.listener.accept()?;
        self.pause = Duration::ZERO;
        let socket = Arc::new(socket);
        let (ticket, door) = (self.handshakes.admit(socket.clone()), thread::current());
        let (report, credentials) = (self.reports.0.clone(), self.credentials.clone());
        let work = move || {
            _ = report.send((ticket, from, authenticate(socket, &credentials)));
            door.unpark();
        };
        // If no thread can be had, the connection is dropped and the caller tries again.
        if thread::Builder::new().spawn(work).is_err() {
            self.handshakes.open.remove(&ticket);
        }
        Ok(())
    }

    /// The outcome of a handshake, or else a short pause.
    fn next(&mut self) -> Option<(SocketAddr, io::Result<Arrival>)> {
        let Ok((ticket, from, outcome)) = self.reports.1.try_recv() else {
            thread::park_timeout(self.pause);
            return None;
        };
        self.handshakes.open.remove(&ticket);
        self.pause = Duration::ZERO;
        Some((from, outcome))
    }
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
    let name = Name::read(&tls, Patience::Until(end))?;
    if let Err(error) = tls.inspect(|session| credentials.check_connector(session)) {
        tls.write(&[&[!WELCOME]])?;
        return Err(invalid(error));
    }
    Ok(Arrival { name, tls })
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
