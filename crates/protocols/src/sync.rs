//! Small pieces of thread coordination.

use crate::{Error, Result};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// A panic elsewhere ends the job anyway, so a poisoned lock need not cause a second one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Lets a limited number of threads through at a time.
pub(crate) struct Gate {
    vacancies: Mutex<usize>,
    vacated: Condvar,
}

impl Gate {
    pub fn new(places: usize) -> Self {
        Self { vacancies: Mutex::new(places), vacated: Condvar::new() }
    }

    pub fn pass<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Place<'a>(&'a Gate);
        impl Drop for Place<'_> {
            fn drop(&mut self) {
                *lock(&self.0.vacancies) += 1;
                self.0.vacated.notify_one();
            }
        }
        let vacancies = self.vacated.wait_while(lock(&self.vacancies), |left| *left == 0);
        *vacancies.unwrap_or_else(PoisonError::into_inner) -= 1;
        let _place = Place(self);
        work()
    }
}

/// Runs two sides' work at once.
pub(crate) fn both<A, B: Send>(
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        match (first(), join(second)) {
            (Ok(a), Ok(b)) => Ok((a, b)),
            // "The peer failed" only echoes the other side's own error.
            (Err(Error::Peer(_)) | Ok(_), Err(error)) | (Err(error), _) => Err(error),
        }
    })
}

/// Maps `source` on `workers` threads and gives the results to `sink` in order. At most `workers`
/// items exist at a time, and the error returned is the earliest in the source's order.
pub(crate) fn map_in_order<Item, Mapped>(
    workers: usize,
    source: impl Iterator<Item = Item> + Send,
    map: impl Fn(Item) -> Result<Mapped> + Sync,
    sink: impl FnMut(Mapped) -> Result<()> + Send,
) -> Result<()> {
    const STOPPED: usize = usize::MAX;
    let source = Mutex::new(source.fuse().enumerate());
    let (turn, turned) = (Mutex::new((0, sink)), Condvar::new());
    let work = || loop {
        let Some((place, item)) = lock(&source).next() else { return Ok(()) };
        let mapped = map(item);
        let mut turn = turned
            .wait_while(lock(&turn), |(next, _)| *next < place)
            .unwrap_or_else(PoisonError::into_inner);
        if turn.0 == STOPPED {
            return Ok(());
        }
        let outcome = mapped.and_then(&mut turn.1);
        turn.0 = if outcome.is_ok() { place + 1 } else { STOPPED };
        turned.notify_all();
        outcome?;
    };
    // A worker that panics must not leave the others waiting for its turn.
    let guarded = || {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(&work)).unwrap_or_else(|panic| {
            lock(&turn).0 = STOPPED;
            turned.notify_all();
            std::panic::resume_unwind(panic)
        })
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..workers.max(1)).map(|_| scope.spawn(guarded)).collect();
        threads.into_iter().try_for_each(join)
    })
}
