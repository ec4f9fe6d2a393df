//! Sharing a pass over the keys among a bounded number of threads.

use crate::Result;
use hushgrid_channel::threads::join;
use parking_lot::{Condvar, Mutex};
use std::thread;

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
                *self.0.vacancies.lock() += 1;
                self.0.vacated.notify_one();
            }
        }
        let mut vacancies = self.vacancies.lock();
        self.vacated.wait_while(&mut vacancies, |left| *left == 0);
        *vacancies -= 1;
        drop(vacancies);
        let _place = Place(self);
        work()
    }
}

/// Maps `source` on `workers` threads and gives the results to `sink` in order. At most `workers`
/// items exist at a time, and the error returned is the earliest in the source's order.
pub fn map_in_order<Item, Mapped>(
    workers: usize,
    source: impl Iterator<Item = Item> + Send,
    map: impl Fn(Item) -> Result<Mapped> + Sync,
    sink: impl FnMut(Mapped) -> Result<()> + Send,
) -> Result<()> {
    const STOPPED: usize = usize::MAX;
    let source = Mutex::new(source.fuse().enumerate());
    let (turn, turned) = (Mutex::new((0, sink)), Condvar::new());
    let work = || loop {
        let Some((place, item)) = source.lock().next() else { return Ok(()) };
        let mapped = map(item);
        let mut turn = turn.lock();
        turned.wait_while(&mut turn, |(next, _)| *next < place);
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
            turn.lock().0 = STOPPED;
            turned.notify_all();
            std::panic::resume_unwind(panic)
        })
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..workers.max(1)).map(|_| scope.spawn(guarded)).collect();
        threads.into_iter().try_for_each(join)
    })
}
