//! One TLS connection that one thread can read while another writes.

use crate::Traffic;
use crate::connection::{Connection, Patience};
use parking_lot::Mutex;
use rustix::io::Errno;
use rustls::AlertDescription;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const READ_BUFFER_BYTES: usize = 128 << 10;

/// Records that were read from the socket and not yet decrypted.
struct Incoming {
    buffer: Vec<u8>,
    unread: Range<usize>,
    /// The socket's read timeout, which takes a system call to change.
    timeout: Duration,
}

pub(crate) struct Tls {
    socket: Arc<TcpStream>,
    /// Never held across a socket call, so that a blocked direction cannot block the other.
    session: Mutex<rustls::Connection>,
    incoming: Mutex<Incoming>,
    /// Held from encryption to the end of the write, which keeps records in order.
    outgoing: Mutex<Vec<u8>>,
    sent: AtomicU64,
    received: AtomicU64,
}

impl Tls {
    pub fn handshake(
        socket: impl Into<Arc<TcpStream>>,
        mut session: rustls::Connection,
        end: Instant,
    ) -> io::Result<Self> {
        let socket = socket.into();
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        session.set_buffer_limit(None);
        let tls = Self {
            socket,
            session: Mutex::new(session),
            incoming: Mutex::new(Incoming {
                buffer: vec![0; READ_BUFFER_BYTES],
                unread: 0..0,
                timeout: Duration::ZERO,
            }),
            outgoing: Mutex::default(),
            sent: AtomicU64::new(0),
            received: AtomicU64::new(0),
        };
        tls.write(&[])?;
        while tls.session.lock().is_handshaking() {
            let step = tls.take_in(&mut tls.incoming.lock(), Patience::Until(end));
            // After a failure this sends the alert that tells the other side why.
            step.and(tls.write(&[]))?;
        }
        Ok(tls)
    }

    pub fn inspect<T>(&self, look: impl FnOnce(&rustls::Connection) -> T) -> T {
        look(&self.session.lock())
    }

    pub fn read_array<const N: usize>(&self, patience: Patience) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read(&mut bytes, patience).map(|()| bytes)
    }

    /// Hands the session some more of the peer's records.
    fn take_in(&self, incoming: &mut Incoming, patience: Patience) -> io::Result<()> {
        let Incoming { buffer, unread, timeout } = incoming;
        if unread.start == unread.end {
            let wait = patience.left();
            if wait.is_zero() {
                return Err(ErrorKind::TimedOut.into());
            }
            if wait != *timeout {
                self.socket.set_read_timeout(Some(wait))?;
                *timeout = wait;
            }
            *unread = match (&*self.socket).read(buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(count) => 0..count,
                Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
                Err(error) => return Err(error),
            };
            self.received.fetch_add(unread.len() as u64, Relaxed);
        }
        let mut session = self.session.lock();
        match session.read_tls(&mut &buffer[unread.clone()])? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            count => unread.start += count,
        }
        session.process_new_packets().map(drop).map_err(invalid)
    }
}

impl Connection for Tls {
    fn write(&self, parts: &[&[u8]]) -> io::Result<()> {
        let mut records = self.outgoing.lock();
        records.clear();
        {
            let mut session = self.session.lock();
            if !parts.is_empty() {
                let slices: Vec<_> = parts.iter().map(|part| io::IoSlice::new(part)).collect();
                // With no buffer limit, everything is taken at once.
                if session.writer().write_vectored(&slices)? < parts.iter().map(|p| p.len()).sum() {
                    return Err(ErrorKind::WriteZero.into());
                }
            }
            while session.wants_write() {
                session.write_tls(&mut *records)?;
            }
        }
        (&*self.socket).write_all(&records)?;
        self.sent.fetch_add(records.len() as u64, Relaxed);
        Ok(())
    }

    fn read(&self, mut buffer: &mut [u8], patience: Patience) -> io::Result<()> {
        let mut incoming = self.incoming.lock();
        while !buffer.is_empty() {
            let read = self.session.lock().reader().read(buffer);
            match read {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(count) => buffer = &mut buffer[count..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.take_in(&mut incoming, patience)?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn close(&self) {
        // It fails only if the connection is closed already.
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    fn traffic(&self) -> Traffic {
        Traffic { sent: self.sent.load(Relaxed), received: self.received.load(Relaxed) }
    }
}

pub(crate) fn invalid(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, error)
}

/// What the other end did, as a clause about "it".
pub(crate) fn explain(error: &io::Error) -> String {
    use rustls::Error::{
        AlertReceived, InvalidCertificate, NoApplicationProtocol, PeerIncompatible,
    };
    const ONE_WAY: &str = "both sides must use fingerprints, or both certificates";
    match (tls_error(error), error.kind()) {
        (Some(InvalidCertificate(why)), _) => crate::certificate::refusal(why),
        (Some(AlertReceived(AlertDescription::HandshakeFailure)), _) => {
            format!("it refused the TLS handshake; {ONE_WAY}")
        }
        (
            Some(AlertReceived(AlertDescription::NoApplicationProtocol) | NoApplicationProtocol),
            _,
        ) => "it runs another command, or another version of it".to_owned(),
        (Some(AlertReceived(alert)), _) => format!(
            "it refused this side ({alert:?}); check the fingerprint or authority that it was given"
        ),
        (Some(PeerIncompatible(why)), _) => format!("its TLS does not fit ({why:?}); {ONE_WAY}"),
        (Some(why), _) => format!("it sent something that is not valid TLS ({why})"),
        (None, ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
            "it was silent for longer than the timeout".to_owned()
        }
        (None, ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe) => {
            "it closed the connection".to_owned()
        }
        (None, _) => error.to_string(),
    }
}

/// TLS's own error, if that is what this is.
pub(crate) fn tls_error(error: &io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}

/// This side's error, if it has run out of file descriptors. No peer is to blame for that.
pub(crate) fn out_of_files(error: &io::Error) -> Option<crate::Error> {
    matches!(Errno::from_io_error(error)?, Errno::MFILE | Errno::NFILE).then(|| {
        crate::Error::System("too many open files; raise the limit with `ulimit -n`".into())
    })
}
