//! One TLS connection between a caller and a server.

use crate::Credentials;
use crate::connection::{Connection, Patience};
use crate::connector::{Target, keep_calling};
use crate::link::{HANDSHAKE_TIME, TIMEOUTS, split_address};
use crate::random::Secret;
use crate::tls::{Tls, explain, invalid};
use crate::{Error, Fingerprint, Identity, Proxy, Result};
use hushgrid_algebra::Interrupt;
use std::io;
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The terms on which connections are made or taken.
pub struct Terms {
    credentials: Credentials,
    /// The ALPN name, which holds the version.
    protocol: &'static str,
    /// The longest wait for the peer to come, and for each of its messages.
    pub timeout: Duration,
    /// What calls go through.
    pub proxy: Option<Proxy>,
}

impl Terms {
    /// Terms for one protocol, which must itself find out who the peer is.
    pub fn new(protocol: &'static str, timeout: Duration) -> Result<Self> {
        let timeout = timeout.clamp(TIMEOUTS.0, TIMEOUTS.1);
        Ok(Self { credentials: Credentials::anonymous(protocol)?, protocol, timeout, proxy: None })
    }

    /// Terms on which this side proves `identity`, and the other must be one of `peers`.
    pub fn between(
        protocol: &'static str,
        identity: &Identity,
        peers: &[Fingerprint],
        timeout: Duration,
    ) -> Self {
        let credentials =
            Credentials::with_raw_keys(identity, Some(peers.to_vec()), &[protocol.as_bytes()]);
        Self { credentials, protocol, timeout: timeout.clamp(TIMEOUTS.0, TIMEOUTS.1), proxy: None }
    }

    /// Calls `HOST:PORT` until a connection gets through `greet`, which may thus run again.
    pub fn call<T>(&self, address: &str, greet: impl Fn(Wire) -> Result<T>) -> Result<T> {
        self.keep_calling(address, |wire| match greet(wire) {
            Err(Error::Peer(cause)) => Err(io::Error::other(cause)),
            greeted => Ok(greeted),
        })?
    }

    /// Calls `HOST:PORT` until the server sends its first `N` bytes, or refuses this side's key.
    pub fn reach<const N: usize>(&self, address: &str) -> Result<(Wire, [u8; N])> {
        self.keep_calling(address, |wire| {
            let mut greeting = [0; N];
            wire.read(&mut greeting).map(|()| (wire, greeting))
        })
    }

    fn keep_calling<T>(&self, address: &str, greet: impl Fn(Wire) -> io::Result<T>) -> Result<T> {
        let (address, end) = (split_address(address)?, Instant::now() + self.timeout);
        let target = Target { host: address.0.into(), port: address.1, proxy: self.proxy.clone() };
        let attempt = || {
            let session = self.credentials.client(address.0).map_err(io::Error::other)?;
            greet(self.start(target.dial(end)?.into(), session, end)?)
        };
        let is_over = || Instant::now() >= end || Interrupt::current().is_raised();
        keep_calling(address, self.timeout, is_over, attempt)
    }

    /// Completes the TLS handshake of a caller.
    pub fn answer(&self, socket: Arc<TcpStream>) -> Result<Wire> {
        let end = Instant::now() + HANDSHAKE_TIME;
        self.start(socket, self.credentials.server()?, end).map_err(|e| Error::Peer(explain(&e)))
    }

    fn start(
        &self,
        socket: Arc<TcpStream>,
        session: rustls::Connection,
        end: Instant,
    ) -> io::Result<Wire> {
        socket.set_write_timeout(Some(self.timeout))?;
        let tls = Tls::handshake(socket, session, end)?;
        let binding = tls.inspect(|session| {
            if session.alpn_protocol() != Some(self.protocol.as_bytes()) {
                return Err(rustls::Error::NoApplicationProtocol);
            }
            session.export_keying_material([0; 32], b"EXPORTER-Channel-Binding", None)
        });
        let peer =
            tls.inspect(|session| Some(Fingerprint::of(session.peer_certificates()?.first()?)));
        let peer = peer.ok_or_else(|| invalid(rustls::Error::NoCertificatesPresented))?;
        Ok(Wire { binding: binding.map_err(invalid)?.into(), peer, tls, timeout: self.timeout })
    }
}

/// Messages have no framing: each side knows the size of the next.
pub struct Wire {
    tls: Tls,
    timeout: Duration,
    /// The TLS exporter (RFC 9266). It differs on the two sides of anyone in the middle.
    pub binding: Secret,
    /// The key that the other side proved.
    pub peer: Fingerprint,
}

impl Wire {
    /// Sends the parts as one message.
    pub fn send(&self, parts: &[&[u8]]) -> Result<()> {
        #[cfg(feature = "testing")]
        let parts = &[&crate::tampering::passing(parts.concat())[..]];
        #[cfg(feature = "testing")]
        if let Some(changed) = crate::tampering::changed(&parts.concat()) {
            return self.tls.write(&[&changed]).map_err(failed);
        }
        self.tls.write(parts).map_err(failed)
    }

    /// Fills `message`.
    pub fn receive_into(&self, message: &mut [u8]) -> Result<()> {
        self.read(message).map_err(failed)
    }

    fn read(&self, message: &mut [u8]) -> io::Result<()> {
        self.tls.read(message, Patience::Until(Instant::now() + self.timeout))?;
        #[cfg(feature = "testing")]
        message.copy_from_slice(&crate::tampering::passing(message.to_vec()));
        Ok(())
    }

    /// Receives `N` bytes.
    pub fn receive<const N: usize>(&self) -> Result<[u8; N]> {
        let mut message = [0; N];
        self.receive_into(&mut message).map(|()| message)
    }

    /// Fails every read and write, on any thread.
    pub fn close(&self) {
        self.tls.close();
    }

    /// Bytes sent and received.
    pub fn traffic(&self) -> (u64, u64) {
        let crate::Traffic { sent, received } = self.tls.traffic();
        (sent, received)
    }
}

fn failed(error: io::Error) -> Error {
    Error::Peer(format!("the peer failed: {}", explain(&error)))
}
