//! Running both sides of a job, or its lanes, on threads.

use crate::{Channel, Error, Result};
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread;

/// The error for a thread that the system would not start.
pub fn no_thread(error: std::io::Error) -> Error {
    Error::System(format!("cannot start a thread: {error}"))
}

/// The error that only echoes another thread's failure.
pub fn stopped() -> Error {
    Error::Peer("the run was stopped".into())
}

/// Starts a thread, or fails where [`Scope::spawn`](thread::Scope::spawn) would panic.
pub fn start<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().spawn_scoped(scope, work).map_err(no_thread)
}

/// Waits for a thread, and passes its panic on.
pub fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs two sides' work at once.
pub fn both<A, B: Send>(
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let second = start(scope, second)?;
        match (first(), join(second)) {
            (Ok(a), Ok(b)) => Ok((a, b)),
            // "The peer failed" only echoes the other side's own error.
            (Err(Error::Peer(_)) | Ok(_), Err(error)) | (Err(error), _) => Err(error),
        }
    })
}

/// The first failure among threads that share a channel, of which any others are echoes.
#[derive(Clone)]
pub struct FirstFailure<'a> {
    channel: &'a Channel,
    first: Arc<Mutex<Option<Error>>>,
}

impl<'a> FirstFailure<'a> {
    /// None so far.
    pub fn new(channel: &'a Channel) -> Self {
        Self { channel, first: Arc::default() }
    }

    /// Runs one thread's work. If it fails the channel closes, so that no other is left waiting.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            self.channel.abort();
            resume_unwind(panic)
        });
        outcome.map_err(|error| {
            self.first.lock().get_or_insert(error);
            self.channel.abort();
            stopped()
        })
    }

    /// Runs two tasks at once. If one fails the other ends too, and the error is the first.
    pub fn at_once<A, B: Send>(
        &self,
        first: impl FnOnce() -> Result<A>,
        second: impl FnOnce() -> Result<B> + Send,
    ) -> Result<(A, B)> {
        both(|| self.guard(first), || self.guard(second)).map_err(|echo| self.cause(echo))
    }

    /// Guards `work` on a new thread. One that does not start is a failure too.
    pub fn start(
        &self,
        scope: &'a thread::Scope<'a, '_>,
        mut work: impl FnMut() -> Result<()> + Send + 'a,
    ) {
        let failure = self.clone();
        // The failure is noted before what `work` holds is dropped, which others may be waiting on.
        _ = self.guard(|| start(scope, move || failure.guard(&mut work)));
    }

    /// The failure that led to `echo`.
    pub fn cause(&self, echo: Error) -> Error {
        self.first.lock().take().unwrap_or(echo)
    }
}
