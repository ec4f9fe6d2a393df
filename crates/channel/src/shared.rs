//! What a channel's threads share: its connections, and whether the peer is still at work on them.

use crate::connection::{Connection, Patience};
use crate::stall::Waits;
use crate::tls::{explain, invalid};
use crate::{Error, Result};
use hushgrid_algebra::Interrupt;
use parking_lot::Mutex;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

/// Frame headers other than lengths.
const ALIVE: u32 = 0;
const GOODBYE: u32 = u32::MAX;
/// Well under the shortest timeout that the peer can have.
const PULSE: Duration = Duration::from_millis(250);

pub(crate) struct Shared {
    /// The first carries only signs of life and the goodbye, so it is always read.
    pub connections: Vec<Box<dyn Connection>>,
    pub patience: Patience,
    waits: Waits,
    stall_limit: Duration,
    said_goodbye: Mutex<bool>,
    closed: AtomicBool,
    interrupt: Interrupt,
    /// The first failure: it closes every connection, and later ones only echo it.
    pub failure: OnceLock<String>,
}

impl Shared {
    pub fn new(
        connections: Vec<Box<dyn Connection>>,
        timeout: Duration,
        stall_limit: Duration,
        interrupt: Interrupt,
    ) -> Self {
        Self {
            connections,
            patience: Patience::Silence(timeout),
            waits: Waits::default(),
            stall_limit,
            said_goodbye: Mutex::new(false),
            closed: AtomicBool::new(false),
            interrupt,
            failure: OnceLock::new(),
        }
    }

    pub fn close(&self) {
        self.closed.store(true, Ordering::Release);
        self.connections.iter().for_each(|connection| connection.close());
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
        self.connections[0].write(&[&GOODBYE.to_le_bytes()])
    }

    pub fn next_header(&self, connection: &dyn Connection) -> io::Result<u32> {
        let mut header = [0; 4];
        loop {
            connection.read(&mut header, self.patience)?;
            match u32::from_le_bytes(header) {
                ALIVE => {}
                header => return Ok(header),
            }
        }
    }

    /// Notices a dead peer even while every stream is blocked in a write.
    pub fn monitor(&self, index: usize) {
        match self.next_header(&*self.connections[index]) {
            Ok(GOODBYE) => {}
            Ok(_) => drop(self.fail(&invalid("it sent data where none belongs"))),
            Err(error) => drop(self.fail(&error)),
        }
    }

    /// It touches no socket until it closes them all, so the peer cannot hold it up.
    pub fn watchdog(&self) {
        let (mut stalled_for, limit) = (self.waits.stall_clock(), self.stall_limit);
        while !self.closed.load(Ordering::Acquire) {
            thread::park_timeout(PULSE);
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

    pub fn pulse(&self, index: usize) {
        while !self.closed.load(Ordering::Acquire) {
            thread::park_timeout(PULSE);
            // Bytes left unread behind the goodbye would reset the connection, and could lose
            // the goodbye that travels the other way.
            let said_goodbye = (index == 0).then(|| self.said_goodbye.lock());
            if said_goodbye.as_deref() == Some(&true)
                || self.connections[index].write(&[&ALIVE.to_le_bytes()]).is_err()
            {
                return;
            }
        }
    }
}
