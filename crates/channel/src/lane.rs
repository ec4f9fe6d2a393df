//! One stream's way: through the channel's first connection, the trunk, until it has its own.
//!
//! One thread reads the trunk into the streams' inboxes. A stream may send only as much as the peer's
//! inbox has room for, so a stream that is not read never holds up another.

use crate::connection::Connection;
use crate::tls::invalid;
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::sync::OnceLock;
use std::time::Duration;

/// The room in an inbox.
pub const WINDOW_BYTES: usize = 2 << 20;

/// The room that a frame takes. Short ones count for more, as each costs an allocation and a wake-up.
pub(crate) fn charge(frame: usize) -> usize {
    frame + 512
}

#[derive(Default)]
pub(crate) struct Lane {
    pub branch: OnceLock<Box<dyn Connection>>,
    /// Whether this side's frames have left the trunk. It is held through a write.
    pub has_moved: Mutex<bool>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    inbox: VecDeque<Vec<u8>>,
    /// Room that the peer has used and not got back, and how much of that is free again.
    used: usize,
    freed: usize,
    /// Room that this side has used in the peer's inbox.
    sent: usize,
    peer_has_moved: bool,
    /// Why nothing more will come on the trunk.
    end: Option<End>,
}

#[derive(Clone, Copy)]
pub(crate) enum End {
    Goodbye,
    Closed,
}

/// Where a stream's next frame is.
pub(crate) enum Next<'a> {
    /// With the room that the peer should now be given back, if any.
    Here(Vec<u8>, Option<usize>),
    On(&'a dyn Connection),
}

impl End {
    fn error(self) -> io::Error {
        match self {
            Self::Goodbye => invalid("it said that it was done before the job was"),
            Self::Closed => ErrorKind::UnexpectedEof.into(),
        }
    }
}

impl Lane {
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut self.state.lock());
        self.changed.notify_all();
        outcome
    }

    /// Gives whether the stream had no connection of its own yet.
    pub fn attach(&self, branch: Box<dyn Connection>) -> bool {
        self.change(|_| self.branch.set(branch).is_ok())
    }

    pub fn end(&self, end: End) {
        self.change(|state| state.end = Some(end));
    }

    pub fn deliver(&self, frame: Vec<u8>) -> io::Result<()> {
        self.change(|state| {
            state.used += charge(frame.len());
            if state.used > WINDOW_BYTES || state.peer_has_moved {
                return Err(invalid("it sent data where none belongs"));
            }
            state.inbox.push_back(frame);
            Ok(())
        })
    }

    pub fn note_move(&self) {
        self.change(|state| state.peer_has_moved = true);
    }

    pub fn credit(&self, bytes: usize) -> io::Result<()> {
        self.change(|state| {
            let left = state.sent.checked_sub(bytes);
            state.sent = left.ok_or_else(|| invalid("it acknowledged more than was sent"))?;
            Ok(())
        })
    }

    /// Waits until a frame can be sent. It gives the stream's own connection, or else has taken room
    /// for the frame on the trunk.
    pub fn way_out(&self, frame: usize) -> io::Result<Option<&dyn Connection>> {
        let mut state = self.state.lock();
        loop {
            match (self.branch.get(), state.end) {
                (Some(branch), _) => return Ok(Some(&**branch)),
                (None, Some(end)) => return Err(end.error()),
                _ if state.sent + charge(frame) > WINDOW_BYTES => self.changed.wait(&mut state),
                _ => {
                    state.sent += charge(frame);
                    return Ok(None);
                }
            }
        }
    }

    /// `patience` limits the wait for a connection to which the peer says that it has moved.
    pub fn next(&self, patience: Duration) -> io::Result<Next<'_>> {
        let mut state = self.state.lock();
        loop {
            if let Some(frame) = state.inbox.pop_front() {
                state.freed += charge(frame.len());
                let is_due = state.freed >= WINDOW_BYTES / 8;
                let credit = is_due.then(|| std::mem::take(&mut state.freed));
                state.used -= credit.unwrap_or(0);
                return Ok(Next::Here(frame, credit));
            }
            match (state.peer_has_moved, self.branch.get(), state.end) {
                (true, Some(branch), _) => return Ok(Next::On(&**branch)),
                (false, _, Some(end)) | (true, None, Some(end @ End::Closed)) => {
                    return Err(end.error());
                }
                (true, None, _) if self.changed.wait_for(&mut state, patience).timed_out() => {
                    return Err(ErrorKind::TimedOut.into());
                }
                (true, ..) => {}
                (false, ..) => self.changed.wait(&mut state),
            }
        }
    }
}
