//! The way between the two parties of a benchmark: loopback, or a relay that is as slow as a real link.
//!
//! All connections share one queue in each direction, and a new one costs a round trip, as TCP's
//! handshake would. Loss and slow start are not modelled.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hushgrid_channel::threads::both;
use hushgrid_channel::{Credentials, Identity, Link, Speed};
use parking_lot::Mutex;

use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(120);
const CHUNK_BYTES: usize = 64 << 10;
/// How far a sender may run ahead of the link, as into a router's buffer.
const BACKLOG: Duration = Duration::from_millis(5);

/// Loopback by default. It parses from `RATE,ROUND_TRIP`.
#[derive(Clone, Debug, Default)]
pub struct Route(Option<(Speed, String)>);

/// Where to call a listener. A relay stops taking calls when this is dropped.
pub(crate) struct Entrance {
    pub address: SocketAddr,
    relay: Option<(JoinHandle<()>, Arc<AtomicBool>)>,
}

impl FromStr for Route {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self(Some((text.parse()?, text.to_owned()))))
    }
}

impl Route {
    pub(crate) fn is_loopback(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn megabits(&self) -> Option<f64> {
        self.0.as_ref().map(|(speed, _)| speed.rate * 8e-6)
    }

    /// What a figure that was measured over it has for its scope.
    pub(crate) fn scope(&self) -> String {
        self.0.as_ref().map_or("online", |(_, text)| text).to_owned()
    }

    pub(crate) fn to(&self, listener: SocketAddr) -> Result<Entrance> {
        let Some((speed, _)) = self.0 else {
            return Ok(Entrance { address: listener, relay: None });
        };
        let failed = |error| Error::System(format!("cannot start the slow link: {error}"));
        let port = TcpListener::bind("127.0.0.1:0").map_err(failed)?;
        let (address, is_over) =
            (port.local_addr().map_err(failed)?, Arc::new(AtomicBool::new(false)));
        let (stop, queues) =
            (Arc::clone(&is_over), Arc::new([(); 2].map(|()| Mutex::new(Instant::now()))));
        let relay = thread::spawn(move || {
            for near in port.incoming().flatten().take_while(|_| !stop.load(Relaxed)) {
                let queues = Arc::clone(&queues);
                thread::spawn(move || forward(&near, listener, speed, &queues));
            }
        });
        Ok(Entrance { address, relay: Some((relay, is_over)) })
    }

    /// Plays both sides of a job, as [`Link::play_both`] does.
    pub fn play_both<A, B: Send>(
        &self,
        listener: impl FnOnce(Link) -> Result<A>,
        connector: impl FnOnce(Link) -> Result<B> + Send,
    ) -> Result<(A, B)> {
        if self.is_loopback() {
            return Link::play_both(TIMEOUT, listener, connector);
        }
        let (first, second) = (Identity::generate()?, Identity::generate()?);
        let waiting = Link::listen(
            "127.0.0.1:0",
            Credentials::pinned(&first, second.fingerprint()),
            TIMEOUT,
        )?;
        let entrance = self.to(waiting.local_address().expect("a listener has an address"))?;
        let credentials = Credentials::pinned(&second, first.fingerprint());
        let calling = Link::connect(&entrance.address.to_string(), credentials, TIMEOUT)?;
        both(|| listener(waiting), || connector(calling))
    }
}

impl Drop for Entrance {
    fn drop(&mut self) {
        if let Some((relay, is_over)) = self.relay.take() {
            is_over.store(true, Relaxed);
            // One more call wakes it.
            _ = TcpStream::connect(self.address).map(|_| relay.join());
        }
    }
}

fn sleep_until(moment: Instant) {
    thread::sleep(moment.saturating_duration_since(Instant::now()));
}

/// Each of `queues` is the time at which its direction is next free.
fn forward(
    near: &TcpStream,
    listener: SocketAddr,
    speed: Speed,
    queues: &[Mutex<Instant>; 2],
) -> io::Result<()> {
    thread::sleep(Duration::from_secs_f64(speed.round_trip));
    let ends = [near, &TcpStream::connect(listener)?];
    ends.iter().try_for_each(|end| end.set_nodelay(true))?;
    thread::scope(|scope| {
        for (way, free_at) in queues.iter().enumerate() {
            let (mut from, mut to) = (ends[way], ends[1 - way]);
            let (depart, arrivals) = mpsc::sync_channel::<(Instant, Vec<u8>)>(1 << 12);
            scope.spawn(move || {
                let mut buffer = vec![0; CHUNK_BYTES];
                while let Ok(count @ 1..) = from.read(&mut buffer) {
                    let sent = {
                        let mut free_at = free_at.lock();
                        *free_at = Instant::now().max(*free_at)
                            + Duration::from_secs_f64(count as f64 / speed.rate);
                        *free_at
                    };
                    let due = sent + Duration::from_secs_f64(speed.round_trip / 2.0);
                    if depart.send((due, buffer[..count].to_vec())).is_err() {
                        break;
                    }
                    sleep_until(sent - BACKLOG);
                }
            });
            scope.spawn(move || {
                _ = arrivals.iter().try_for_each(|(due, bytes)| {
                    sleep_until(due);
                    to.write_all(&bytes)
                });
                to.shutdown(Shutdown::Write)
            });
        }
    });
    Ok(())
}
