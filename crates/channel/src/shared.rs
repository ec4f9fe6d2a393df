//! What a channel's threads share: its connections, and whether the peer is still at work on them.

use crate::connection::{Connection, Patience};
use crate::frame::Header;
use crate::lane::{End, Lane, Next, charge};
use crate::stall::Waits;
use crate::tls::{explain, invalid};
use crate::{Error, Result, STREAMS};
use hushgrid_algebra::Interrupt;
use parking_lot::{Condvar, Mutex};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

/// Well under the shortest timeout that the peer can have.
const PULSE: Duration = Duration::from_millis(250);
/// A job that puts this much on the trunk is worth further connections.
const BUSY_BYTES: usize = 1 << 20;

pub(crate) struct Shared {
    /// It is always read, so it shows a dead peer even while every stream is blocked in a write.
    trunk: Box<dyn Connection>,
    lanes: [Lane; STREAMS],
    on_trunk: AtomicUsize,
    patience: Patience,
    waits: Waits,
    stall_limit: Duration,
    said_goodbye: Mutex<bool>,
    closed: Mutex<bool>,
    /// Tells that the channel has become busy, or has closed.
    news: Condvar,
    interrupt: Interrupt,
    /// The first failure: it closes every connection, and later ones only echo it.
    pub failure: OnceLock<String>,
}

impl Shared {
    pub fn new(
        trunk: Box<dyn Connection>,
        timeout: Duration,
        stall_limit: Duration,
        interrupt: Interrupt,
    ) -> Arc<Self> {
        Arc::new(Self {
            trunk,
            lanes: Default::default(),
            on_trunk: AtomicUsize::new(0),
            patience: Patience::Silence(timeout),
            waits: Waits::default(),
            stall_limit,
            said_goodbye: Mutex::new(false),
            closed: Mutex::new(false),
            news: Condvar::new(),
            interrupt,
            failure: OnceLock::new(),
        })
    }

    pub fn connections(&self) -> impl Iterator<Item = &dyn Connection> {
        let branches = self.lanes.iter().filter_map(|lane| lane.branch.get());
        [&self.trunk].into_iter().chain(branches).map(|connection| &**connection)
    }

    /// Gives a stream a connection of its own.
    pub fn attach(self: &Arc<Self>, stream: usize, branch: Box<dyn Connection>) {
        let closed = self.closed.lock();
        if !*closed && self.lanes[stream].attach(branch) {
            let shared = Arc::clone(self);
            // Without this pulse the branch still works, unless something on the way finds it idle.
            _ = thread::Builder::new().spawn(move || {
                let branch = shared.lanes[stream].branch.get().expect("it was just attached");
                while shared.rest() && branch.write(&[&Header::Alive.encode()]).is_ok() {}
            });
        }
    }

    pub fn close(&self) {
        *self.closed.lock() = true;
        self.news.notify_all();
        self.connections().for_each(|connection| connection.close());
        self.lanes.iter().for_each(|lane| lane.end(End::Closed));
    }

    pub fn is_closed(&self) -> bool {
        *self.closed.lock()
    }

    /// Whether this side may still have something to send or receive.
    pub fn is_at_work(&self) -> bool {
        !self.is_closed() && !*self.said_goodbye.lock()
    }

    /// Waits until the trunk has carried enough to be worth relief, and gives false if it never does.
    pub fn becomes_busy(&self) -> bool {
        let mut closed = self.closed.lock();
        let is_quiet = |closed: &mut bool| !*closed && self.on_trunk.load(Relaxed) < BUSY_BYTES;
        self.news.wait_while(&mut closed, is_quiet);
        !*closed
    }

    fn count_on_trunk(&self, frame: usize) {
        let before = self.on_trunk.fetch_add(charge(frame), Relaxed);
        if before < BUSY_BYTES && before + charge(frame) >= BUSY_BYTES {
            let _waiter_is_asleep = self.closed.lock();
            self.news.notify_all();
        }
    }

    /// Waits for the next pulse, and gives whether the channel is still open.
    fn rest(&self) -> bool {
        let mut closed = self.closed.lock();
        self.news.wait_while_for(&mut closed, |closed| !*closed, PULSE);
        !*closed
    }

    fn fail(&self, error: &io::Error) -> Error {
        let failure = self.failure.get_or_init(|| format!("the peer failed: {}", explain(error)));
        self.close();
        Error::Peer(failure.clone())
    }

    pub fn wait_for_peer(&self, wait: impl FnOnce() -> io::Result<()>) -> Result<()> {
        self.waits.count(wait).map_err(|error| self.fail(&error))
    }

    pub fn say_goodbye(&self) -> io::Result<()> {
        let mut said_goodbye = self.said_goodbye.lock();
        *said_goodbye = true;
        self.trunk.write(&[&Header::Goodbye.encode()])
    }

    pub fn write_frame(&self, stream: usize, frame: &[u8]) -> io::Result<()> {
        let (lane, header) = (&self.lanes[stream], Header::Data(stream, frame.len()).encode());
        let mut has_moved = lane.has_moved.lock();
        let Some(branch) = lane.way_out(frame.len())? else {
            self.count_on_trunk(frame.len());
            return self.trunk.write(&[&header, frame]);
        };
        if !std::mem::replace(&mut *has_moved, true) {
            self.trunk.write(&[&Header::Moved(stream).encode()])?;
        }
        branch.write(&[&header, frame])
    }

    pub fn read_frame(&self, stream: usize, frame: &mut [u8]) -> io::Result<()> {
        let expected = frame.len();
        let misfit = |length| invalid(format!("it sent {length} bytes where {expected} belong"));
        match self.lanes[stream].next(self.patience.left())? {
            Next::Here(bytes, _) if bytes.len() != expected => Err(misfit(bytes.len())),
            Next::Here(bytes, credit) => {
                frame.copy_from_slice(&bytes);
                let give = |room| self.trunk.write(&[&Header::Credit(stream, room).encode()]);
                credit.map_or(Ok(()), give)
            }
            Next::On(branch) => match Header::read(branch, self.patience)? {
                Header::Data(_, length) if length == expected => branch.read(frame, self.patience),
                Header::Data(_, length) => Err(misfit(length)),
                _ => Err(invalid("it sent a signal where data belongs")),
            },
        }
    }

    /// Reads the trunk until the peer's goodbye. It never writes, so the peer cannot hold it up.
    pub fn monitor(&self) {
        let read = || loop {
            match Header::read(&*self.trunk, self.patience)? {
                Header::Data(stream, length) => {
                    let mut frame = vec![0; length];
                    self.trunk.read(&mut frame, self.patience)?;
                    self.count_on_trunk(length);
                    self.lanes[stream].deliver(frame)?;
                }
                Header::Moved(stream) => self.lanes[stream].note_move(),
                Header::Credit(stream, room) => self.lanes[stream].credit(room)?,
                Header::Alive => {}
                Header::Goodbye => return Ok(()),
            }
        };
        match read() {
            Ok(()) => {
                let closed = self.closed.lock();
                self.lanes.iter().filter(|_| !*closed).for_each(|lane| lane.end(End::Goodbye));
            }
            Err(error) => drop(self.fail(&error)),
        }
    }

    /// It touches no socket until it closes them all, so the peer cannot hold it up.
    pub fn watchdog(&self) {
        let (mut stalled_for, limit) = (self.waits.stall_clock(), self.stall_limit);
        while self.rest() {
            if self.interrupt.is_raised() {
                self.failure.get_or_init(|| "interrupted".into());
                self.close();
            } else if stalled_for() > limit {
                self.fail(&invalid(format!(
                    "it gave only signs of life for {limit:?}; if it needs longer, raise the timeout"
                )));
            }
        }
    }

    pub fn pulse(&self) {
        while self.rest() {
            // Bytes left unread behind the goodbye would reset the connection, and could lose
            // the goodbye that travels the other way.
            let said_goodbye = self.said_goodbye.lock();
            if *said_goodbye || self.trunk.write(&[&Header::Alive.encode()]).is_err() {
                return;
            }
        }
    }
}
