//! What the two sides first say on a connection, once TLS has authenticated them.
//!
//! The connector names the channel and the connection, and the listener welcomes it. On the first
//! connection each adds its [`Greeting`], without waiting for the other's.

use crate::connection::{Connection, Patience};
use crate::credentials::ALPN;
use crate::tls::Tls;
use std::io;

/// The listener's answer to a connection that it accepts.
pub(crate) const WELCOME: u8 = 1;

/// Which connection of which channel this is.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    /// Random, and known only to the two sides.
    pub channel: u128,
    /// 0 is the trunk, and any other is for the stream of one less.
    pub index: u8,
}

/// One side's job, and the most connections that it allows.
pub(crate) struct Greeting {
    pub job: Vec<u8>,
    pub connections: u8,
}

impl Name {
    pub fn encode(self) -> Vec<u8> {
        [&self.channel.to_le_bytes()[..], &[self.index]].concat()
    }

    pub fn read(tls: &Tls, patience: Patience) -> io::Result<Self> {
        let [channel @ .., index] = tls.read_array::<17>(patience)?;
        Ok(Self { channel: u128::from_le_bytes(channel), index })
    }
}

impl Greeting {
    pub fn encode(&self) -> Vec<u8> {
        [&(self.job.len() as u16).to_le_bytes(), &self.job[..], &[self.connections]].concat()
    }

    pub fn read(tls: &Tls, patience: Patience) -> io::Result<Self> {
        let mut job = vec![0; u16::from_le_bytes(tls.read_array(patience)?).into()];
        tls.read(&mut job, patience)?;
        let [connections] = if is_first_release(tls) { [1] } else { tls.read_array(patience)? };
        Ok(Self { job, connections })
    }
}

/// Such a peer greets only once all 17 connections are open. It must get that far to name the
/// mismatch of versions.
pub(crate) fn is_first_release(tls: &Tls) -> bool {
    tls.inspect(|session| session.alpn_protocol() != Some(ALPN[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::CONNECTIONS;
    use crate::{Channel, Credentials, Identity, Job, Link, Result, threads::both};
    use std::net::{TcpListener, TcpStream};
    use std::time::{Duration, Instant};

    const LONG: Duration = Duration::from_secs(20);

    /// Plays the first release, which has `open` each of its connections before it greets. It gives
    /// the first line of the greeting that it then reads, and this release's complaint.
    fn meet(link: Link, open: impl Fn(u8) -> io::Result<Tls> + Send + Sync) -> (String, String) {
        let old = || -> Result<_> {
            let all = Vec::from_iter((0..CONNECTIONS as u8).map(|index| open(index).unwrap()));
            all[0].write(&[b"\x0f\0wire version=2\n"]).unwrap();
            let job = Greeting::read(&all[0], Patience::Silence(LONG)).unwrap().job;
            Ok((String::from_utf8(job).unwrap().lines().next().unwrap().to_owned(), all))
        };
        let new = || Ok(Channel::open(link, &Job::new("psi")).err().unwrap().to_string());
        both(new, old).map(|(new, old)| (old.0, new)).unwrap()
    }

    #[test]
    fn the_first_release_and_this_one_name_each_others_version_in_both_roles() {
        let (key, patience) = (Identity::generate().unwrap(), Patience::Silence(LONG));
        let (new, end) = (Credentials::pinned(&key, key.fingerprint()), Instant::now() + LONG);
        let old = Credentials::with_raw_keys(&key, None, &[b"hushgrid"]);

        let link = Link::listen("127.0.0.1:0", new.clone(), LONG).unwrap();
        let address = link.local_address().unwrap();
        let calling = meet(link, |index| {
            let tls =
                Tls::handshake(TcpStream::connect(address)?, old.client("peer").unwrap(), end)?;
            tls.write(&[&Name { channel: 7, index }.encode()])?;
            assert_eq!(tls.read_array(patience)?, [WELCOME]);
            Ok(tls)
        });
        let port = TcpListener::bind("127.0.0.1:0").unwrap();
        let link = Link::connect(&port.local_addr().unwrap().to_string(), new, LONG).unwrap();
        let listening = meet(link, |_| {
            let tls = Tls::handshake(port.accept()?.0, old.server().unwrap(), end)?;
            Name::read(&tls, patience).and(tls.write(&[&[WELCOME]])).map(|()| tls)
        });
        for (greeting, complaint) in [calling, listening] {
            assert_eq!(greeting, "wire version=3");
            assert!(complaint.ends_with("wire version is \"3\" here and \"2\" at the peer"));
        }
    }
}
