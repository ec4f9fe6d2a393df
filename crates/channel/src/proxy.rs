//! Reaching a peer through an HTTP proxy, by `CONNECT` (RFC 9110).

use crate::connector::dial;
use crate::link::HANDSHAKE_TIME;
use crate::tls::invalid;
use crate::{Error, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::str::FromStr;
use std::time::Instant;
use url::Url;

const MOST_REPLY_BYTES: usize = 16 << 10;

/// An HTTP proxy. It parses from `http://HOST:PORT`, with `USER:PASSWORD@` before the host if the
/// proxy asks for them. It sees where the connections go, and only TLS within them.
#[derive(Clone)]
pub struct Proxy(Url);

impl FromStr for Proxy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(text).ok().filter(|url| url.scheme() == "http" && url.path() == "/");
        url.map(Self).ok_or_else(|| Error::Input("a proxy is written http://HOST:PORT".into()))
    }
}

/// It leaves out the password.
impl std::fmt::Debug for Proxy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

impl Proxy {
    /// A connection on which the next byte is the peer's.
    pub(crate) fn tunnel(&self, host: &str, port: u16, end: Instant) -> io::Result<TcpStream> {
        let unreachable = |error| self.unreachable(&error);
        let addresses = self.0.socket_addrs(|| None).map_err(unreachable)?;
        let mut socket = dial(&addresses[..], end).map_err(unreachable)?;
        socket.write_all(self.request(host, port)?.as_bytes()).map_err(unreachable)?;
        socket.set_read_timeout(Some(HANDSHAKE_TIME))?;
        self.await_consent(&socket).map(|()| socket)
    }

    fn unreachable(&self, error: &io::Error) -> io::Error {
        io::Error::other(format!("the proxy {self:?} does not answer: {error}"))
    }

    /// Reads the reply to a request for a tunnel.
    #[doc(hidden)]
    pub fn await_consent(&self, mut socket: impl Read) -> io::Result<()> {
        let (mut reply, end) = (Vec::new(), Instant::now() + HANDSHAKE_TIME);
        // A byte at a time, so that none of the peer's is taken.
        while reply.len() < MOST_REPLY_BYTES && Instant::now() < end {
            let mut byte = [0];
            socket.read_exact(&mut byte).map_err(|error| self.unreachable(&error))?;
            reply.extend(byte);
            match status(&reply).map_err(|_| invalid(format!("{self:?} is not an HTTP proxy")))? {
                None => {}
                Some(200..300) => return Ok(()),
                // The proxy could not reach the listener, which may not have started yet.
                Some(code @ 500..) => {
                    return Err(io::Error::other(format!("the proxy answered with status {code}")));
                }
                Some(407) => {
                    return Err(invalid(
                        "the proxy wants another user and password (status 407), given as \
                         http://USER:PASSWORD@HOST:PORT",
                    ));
                }
                Some(code) => {
                    return Err(invalid(format!(
                        "the proxy refused to connect there (status {code}); many allow only port 443"
                    )));
                }
            }
        }
        Err(invalid("the proxy's reply does not end"))
    }

    fn request(&self, host: &str, port: u16) -> io::Result<String> {
        let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
        let host = url::Host::parse(&host).map_err(invalid)?;
        let mut request = format!("CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n");
        if !self.0.username().is_empty() {
            let login = format!("{}:{}", self.0.username(), self.0.password().unwrap_or_default());
            let login = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&login)));
            request += &format!("Proxy-Authorization: Basic {login}\r\n");
        }
        Ok(request + "\r\n")
    }
}

/// The status of a reply, once its headers have ended.
fn status(reply: &[u8]) -> std::result::Result<Option<u16>, httparse::Error> {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut response = httparse::Response::new(&mut headers);
    let is_whole = response.parse(reply)?.is_complete();
    Ok(response.code.filter(|_| is_whole))
}
