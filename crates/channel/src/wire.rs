//! One TLS connection between parties who do not know each other yet.

use crate::Credentials;
use crate::connection::{Connection, Patience};
use crate::connector::{Target, keep_calling};
use crate::link::{HANDSHAKE_TIME, TIMEOUTS, split_address};
use crate::random::Secret;
use crate::tls::{Tls, explain, invalid};
use crate::{Error, Proxy, Result};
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
    /// Terms for one protocol.
    pub fn new(protocol: &'static str, timeout: Duration) -> Result<Self> {
        let timeout = timeout.clamp(TIMEOUTS.0, TIMEOUTS.1);
        Ok(Self { credentials: Credentials::anonymous(protocol)?, protocol, timeout, proxy: None })
    }

    /// Calls `HOST:PORT` until a connection gets through `greet`, which may thus run again.
    pub fn call<T>(&self, address: &str, greet: impl Fn(Wire) -> Result<T>) -> Result<T> {
        let (address, end) = (split_address(address)?, Instant::now() + self.timeout);
        let target = Target { host: address.0.into(), port: address.1, proxy: self.proxy.clone() };
        let attempt = || {
            let session = self.credentials.client(address.0).map_err(io::Error::other)?;
            let wire = self.start(target.dial(end)?.into(), session, end)?;
            match greet(wire) {
                Err(Error::Peer(cause)) => Err(io::Error::other(cause)),
                greeted => Ok(greeted),
            }
        };
        let is_over = || Instant::now() >= end || Interrupt::current().is_raised();
        keep_calling(address, self.timeout, is_over, attempt)?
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
        Ok(Wire { binding: binding.map_err(invalid)?.into(), tls, timeout: self.timeout })
    }
}

/// Messages have no framing: each side knows the size of the next.
pub struct Wire {
    tls: Tls,
    timeout: Duration,
    /// The TLS exporter (RFC 9266). It differs on the two sides of anyone in the middle.
    pub binding: Secret,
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
        self.tls.read(message, Patience::Until(Instant::now() + self.timeout)).map_err(failed)?;
        #[cfg(feature = "testing")]
        message.copy_from_slice(&crate::tampering::passing(message.to_vec()));
        Ok(())
    }

    /// Receives `N` bytes.
    pub fn receive<const N: usize>(&self) -> Result<[u8; N]> {
        let mut message = [0; N];
        self.receive_into(&mut message).map(|()| message)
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
