//! One handshake between two parties, from finding the peer to the outcome.

use super::exchange::{Hello, SessionKey, initiate, respond};
use super::member::{Member, Supply};
use super::pseudonym::pair;
use crate::{Error, Result};
use hushgrid_algebra::{Engine, Group, Interrupt};
use hushgrid_channel::Proxy;
use hushgrid_channel::server::Server;
use hushgrid_channel::threads::both;
use hushgrid_channel::wire::{Terms, Wire};
use parking_lot::Mutex;
use std::net::SocketAddr;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// The ALPN name, which holds the version.
pub const PROTOCOL: &str = "hushgrid-handshake/1";

/// Where to meet a peer for one handshake. Either side may start first.
pub struct Rendezvous {
    terms: Terms,
    route: Route,
}

enum Route {
    Listen(Server),
    Connect(String),
}

/// How a handshake ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The key, if both sides belong to one group and neither knows the other to be revoked.
    pub key: Option<SessionKey>,
    /// What this side has left.
    pub supply: Supply,
    /// Bytes that this side sent, with TLS's own.
    pub bytes_sent: u64,
    /// Bytes that this side received.
    pub bytes_received: u64,
}

impl Rendezvous {
    /// Takes the port `HOST:PORT` at once. The peer is awaited when the handshake runs.
    ///
    /// `timeout`, one second at least, limits that wait and the wait for each message.
    pub fn listen(address: &str, timeout: Duration) -> Result<Self> {
        Ok(Self {
            terms: Terms::new(PROTOCOL, timeout)?,
            route: Route::Listen(Server::bind(address)?),
        })
    }

    /// Like [`listen`](Self::listen), for the side that calls `HOST:PORT` until it answers.
    pub fn connect(address: &str, timeout: Duration) -> Result<Self> {
        Ok(Self { terms: Terms::new(PROTOCOL, timeout)?, route: Route::Connect(address.into()) })
    }

    /// Has the side that connects call through `proxy`.
    ///
    /// # Errors
    /// If this side listens.
    pub fn through(mut self, proxy: Proxy) -> Result<Self> {
        if let Route::Listen(_) = self.route {
            return Err(Error::Input("only the side that connects can use a proxy".into()));
        }
        self.terms.proxy = Some(proxy);
        Ok(self)
    }

    /// Where a listener waits, which tells the port that was picked for port 0.
    pub fn local_address(&self) -> Option<SocketAddr> {
        match &self.route {
            Route::Listen(server) => Some(server.address),
            Route::Connect(_) => None,
        }
    }
}

/// The first caller who says hello. Those who do not get that far cost no pseudonym.
fn first_hello(server: Server, terms: &Terms) -> Result<(Wire, Hello)> {
    let (first, turned_away) = (OnceLock::new(), Mutex::new(String::new()));
    let (end, interrupt) = (Instant::now() + terms.timeout, Interrupt::current());
    let is_over = || first.get().is_some() || Instant::now() >= end || interrupt.is_raised();
    server.run(Duration::MAX, is_over, |caller| {
        match terms
            .answer(caller.socket.clone())
            .and_then(|wire| Ok((Hello::receive(&wire)?, wire)))
        {
            Ok((hello, wire)) => {
                caller.welcome();
                first.get_or_init(|| (wire, hello));
            }
            Err(error) => {
                *turned_away.lock() = format!("; turned away {}: {error}", caller.address)
            }
        }
    });
    first.into_inner().ok_or_else(|| {
        Error::Peer(format!("no peer connected in {:?}{}", terms.timeout, turned_away.lock()))
    })
}

impl Member {
    /// Meets one peer, and spends one pseudonym once it is there.
    ///
    /// A peer that is no member is no error: the outcome then has no key, and says no more.
    pub fn handshake(&self, engine: &Engine, rendezvous: Rendezvous) -> Result<Outcome> {
        self.check_supply()?;
        let Rendezvous { terms, route } = rendezvous;
        let (wire, hello) = match route {
            Route::Listen(server) => {
                first_hello(server, &terms).map(|(w, hello)| (w, Some(hello)))?
            }
            Route::Connect(address) => (terms.call(&address, Ok)?, None),
        };
        let ticket = self.spend_one()?;
        let key = match hello {
            Some(hello) => respond(&wire, &hello, &ticket, || {
                Ok(pair(engine, Group::G2, &[(&ticket.credential, hello.pseudonym())])?.remove(0))
            }),
            None => initiate(engine, &wire, &ticket),
        }?;
        let (bytes_sent, bytes_received) = wire.traffic();
        Ok(Outcome { key, supply: ticket.header.supply(), bytes_sent, bytes_received })
    }

    /// Plays both sides over loopback, with this member as the listener. Its outcome comes first.
    pub fn handshake_with(
        &self,
        engine: &Engine,
        other: &Self,
        timeout: Duration,
    ) -> Result<(Outcome, Outcome)> {
        self.check_supply().and(other.check_supply())?;
        let listener = Rendezvous::listen("127.0.0.1:0", timeout)?;
        let port = listener.local_address().map_or(0, |address| address.port());
        let connector = Rendezvous::connect(&format!("127.0.0.1:{port}"), timeout)?;
        both(|| self.handshake(engine, listener), || other.handshake(engine, connector))
    }
}
