//! Channels in memory, on which tests run a protocol with no link, key or port.

use crate::connection::{Connection, Patience};
use crate::link::CONNECTIONS;
use crate::shared::Shared;
use crate::threads::both;
use crate::{Channel, Result, Side, Traffic};
use hushgrid_algebra::Interrupt;
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

/// No more than a socket is sure to hold, so that two sides that both write show their deadlock.
const PIPE_BYTES: usize = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(60);

/// Sees each frame of a message, with its sender and its stream, and may change it.
type Tap = dyn Fn(Side, usize, &mut [u8]) + Send + Sync;

/// Runs the two sides of a protocol, the first as the listener, and finishes their channels.
pub fn play<A, B: Send>(
    listener: impl FnOnce(&Channel) -> Result<A>,
    connector: impl FnOnce(&Channel) -> Result<B> + Send,
) -> Result<(A, B)> {
    play_tapped(|_, _, _| {}, listener, connector)
}

/// Like [`play`], and shows `tap` all that is sent.
pub fn play_tapped<A, B: Send>(
    tap: impl Fn(Side, usize, &mut [u8]) + Send + Sync + 'static,
    listener: impl FnOnce(&Channel) -> Result<A>,
    connector: impl FnOnce(&Channel) -> Result<B> + Send,
) -> Result<(A, B)> {
    fn finishing<T>(channel: Channel, work: impl FnOnce(&Channel) -> Result<T>) -> Result<T> {
        let outcome = work(&channel)?;
        channel.finish().map(|_| outcome)
    }
    let tap: Arc<Tap> = Arc::new(tap);
    let pipes = Vec::from_iter((0..CONNECTIONS).map(|_| Arc::<[Pipe; 2]>::default()));
    let [first, second] = [Side::Listener, Side::Connector].map(|side| {
        let end = |(index, pipes): (usize, &Arc<_>)| {
            Box::new(End { pipes: Arc::clone(pipes), side, index, tap: Arc::clone(&tap) }) as _
        };
        let shared = Shared::new(end((0, &pipes[0])), PATIENCE, PATIENCE, Interrupt::default());
        pipes.iter().enumerate().skip(1).for_each(|it| shared.attach(it.0 - 1, end(it)));
        Channel::start(side, shared)
    });
    let (first, second) = (first?, second?);
    both(|| finishing(first, listener), || finishing(second, connector))
}

/// Gives a side whose peer has written these bytes to their one connection, and then hung up.
pub fn hearing(bytes: &[u8]) -> Channel {
    let pipes = Arc::<[Pipe; 2]>::default();
    let unread = Vec::from(bytes).into();
    *pipes[1].state.lock() = State { unread, written: 0, is_closed: true };
    let trunk =
        Box::new(End { pipes, side: Side::Listener, index: 1, tap: Arc::new(|_, _, _| {}) });
    Channel::start(
        Side::Listener,
        Shared::new(trunk, Duration::ZERO, PATIENCE, Interrupt::default()),
    )
    .expect("a test can start its threads")
}

#[derive(Default)]
struct Pipe {
    state: Mutex<State>,
    changed: Condvar,
    /// Held through a whole write.
    writer: Mutex<()>,
}

#[derive(Default)]
struct State {
    unread: VecDeque<u8>,
    written: u64,
    is_closed: bool,
}

struct End {
    /// What each side writes.
    pipes: Arc<[Pipe; 2]>,
    side: Side,
    index: usize,
    tap: Arc<Tap>,
}

impl Connection for End {
    fn write(&self, parts: &[&[u8]]) -> io::Result<()> {
        let (pipe, mut bytes) = (&self.pipes[self.side as usize], parts.concat());
        let _writer = pipe.writer.lock();
        if let [header, _frame] = parts {
            (self.tap)(self.side, self.index - 1, &mut bytes[header.len()..]);
        }
        let (mut state, mut rest) = (pipe.state.lock(), &bytes[..]);
        while !rest.is_empty() {
            pipe.changed.wait_while(&mut state, |s| s.unread.len() == PIPE_BYTES && !s.is_closed);
            if state.is_closed {
                return Err(ErrorKind::BrokenPipe.into());
            }
            let piece;
            (piece, rest) = rest.split_at(rest.len().min(PIPE_BYTES - state.unread.len()));
            state.unread.extend(piece);
            state.written += piece.len() as u64;
            pipe.changed.notify_all();
        }
        Ok(())
    }

    fn read(&self, mut buffer: &mut [u8], patience: Patience) -> io::Result<()> {
        let pipe = &self.pipes[1 - self.side as usize];
        let mut state = pipe.state.lock();
        while !buffer.is_empty() {
            let is_idle = |state: &mut State| state.unread.is_empty() && !state.is_closed;
            if pipe.changed.wait_while_for(&mut state, is_idle, patience.left()).timed_out() {
                return Err(ErrorKind::TimedOut.into());
            }
            match state.unread.read(buffer)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count => buffer = &mut buffer[count..],
            }
            pipe.changed.notify_all();
        }
        Ok(())
    }

    fn close(&self) {
        for pipe in &*self.pipes {
            pipe.state.lock().is_closed = true;
            pipe.changed.notify_all();
        }
    }

    fn traffic(&self) -> Traffic {
        let written = |side: usize| self.pipes[side].state.lock().written;
        Traffic { sent: written(self.side as usize), received: written(1 - self.side as usize) }
    }
}
