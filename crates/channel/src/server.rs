//! A port that serves many callers at once, each on a thread, and drops those who linger.

use crate::link::{HANDSHAKE_TIME, split_address};
use crate::{Error, Result};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Resource, getrlimit};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// The most callers that are served at once.
pub const MOST_CALLERS: usize = 4096;
/// Callers must not take the file descriptors that serving them needs.
const SPARE_FILES: u64 = 32;
const STACK_BYTES: usize = 512 << 10;
/// How often the loop looks at the clock and at whether to stop.
const TICK: Duration = Duration::from_millis(20);
/// How long welcome callers may go on after the server is told to stop.
const GRACE: Duration = Duration::from_secs(3);

/// A port.
pub struct Server {
    listener: TcpListener,
    /// Where it listens.
    pub address: SocketAddr,
    places: usize,
}

/// Someone who has connected.
pub struct Caller {
    /// The connection.
    pub socket: Arc<TcpStream>,
    /// Where it comes from.
    pub address: SocketAddr,
    arrived: Instant,
    is_welcome: AtomicBool,
}

impl Caller {
    /// Until this is called, the caller has ten seconds at most, and gives way to newer ones.
    pub fn welcome(&self) {
        self.is_welcome.store(true, Relaxed);
    }

    fn is_stranger(&self) -> bool {
        !self.is_welcome.load(Relaxed)
    }

    /// Fails the reads and writes of its thread, which then ends.
    fn hang_up(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// The callers being served, oldest first.
#[derive(Default)]
struct Callers(Mutex<BTreeMap<u64, Arc<Caller>>>);

impl Callers {
    fn hang_up_on(&self, most: usize, is_due: impl Fn(&Caller) -> bool) {
        self.0.lock().values().filter(|caller| is_due(caller)).take(most).for_each(|c| c.hang_up());
    }

    fn count(&self) -> usize {
        self.0.lock().len()
    }
}

impl Server {
    /// Takes the port `HOST:PORT`.
    pub fn bind(address: &str) -> Result<Self> {
        let host_and_port = split_address(address)?;
        let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let places = files.saturating_sub(SPARE_FILES).clamp(1, MOST_CALLERS as u64) as usize;
        let bind = || {
            let listener = TcpListener::bind(host_and_port)?;
            // The standard backlog of 128 would turn a burst into retransmissions.
            socket2::SockRef::from(&listener).listen(MOST_CALLERS as i32)?;
            listener.set_nonblocking(true)?;
            listener.local_addr().map(|address| Self { listener, address, places })
        };
        bind().map_err(|error| Error::Input(format!("cannot listen on {address}: {error}")))
    }

    /// Serves each caller for `lifetime` at most. It returns once `is_over` and all have left.
    pub fn run(
        &self,
        lifetime: Duration,
        is_over: impl Fn() -> bool,
        serve: impl Fn(&Caller) + Sync,
    ) {
        let (callers, serve) = (&Callers::default(), &serve);
        let is_late = |caller: &Caller| {
            let age = caller.arrived.elapsed();
            age > lifetime || (caller.is_stranger() && age > HANDSHAKE_TIME)
        };
        thread::scope(|scope| {
            let (mut ticket, mut swept) = (0, Instant::now());
            while !is_over() {
                if swept.elapsed() >= TICK {
                    callers.hang_up_on(usize::MAX, is_late);
                    swept = Instant::now();
                }
                let Some(caller) = self.next_caller(callers) else { continue };
                ticket += 1;
                callers.0.lock().insert(ticket, caller.clone());
                let work = move || {
                    serve(&caller);
                    callers.0.lock().remove(&ticket);
                };
                if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_err()
                {
                    callers.0.lock().remove(&ticket);
                    self.make_room(callers);
                }
            }
            callers.hang_up_on(usize::MAX, Caller::is_stranger);
            let end = Instant::now() + GRACE;
            while callers.count() > 0 && Instant::now() < end {
                thread::sleep(TICK / 4);
            }
            callers.hang_up_on(usize::MAX, |_| true);
        });
    }

    fn make_room(&self, callers: &Callers) {
        callers.hang_up_on(self.places.div_ceil(16), Caller::is_stranger);
        thread::sleep(TICK);
    }

    fn next_caller(&self, callers: &Callers) -> Option<Arc<Caller>> {
        let tick = Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() };
        if poll(&mut [PollFd::new(&self.listener, PollFlags::IN)], Some(&tick)) == Ok(0) {
            return None;
        }
        match (callers.count() < self.places).then(|| self.listener.accept()) {
            Some(Ok((socket, address))) => {
                let (arrived, is_welcome) = (Instant::now(), AtomicBool::new(false));
                return Some(Arc::new(Caller {
                    socket: socket.into(),
                    address,
                    arrived,
                    is_welcome,
                }));
            }
            Some(Err(e))
                if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::ConnectionAborted) => {}
            // Places or file descriptors have run out.
            _ => self.make_room(callers),
        }
        None
    }
}
