//! Work on several threads, whose results are taken in order.

use std::thread;

use parking_lot::{Condvar, Mutex};

/// Maps `source` on `workers` threads and gives the results to `sink` in order. At most `workers`
/// items exist at a time, and the error returned is the earliest in the source's order.
///
/// The caller's thread is one of them. The others take over the share of one that does not start.
pub fn map_in_order<Item, Mapped, E: Send>(
    workers: usize,
    source: impl Iterator<Item = Item> + Send,
    map: impl Fn(Item) -> Result<Mapped, E> + Sync,
    sink: impl FnMut(Mapped) -> Result<(), E> + Send,
) -> Result<(), E> {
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
        let start = |_| thread::Builder::new().spawn_scoped(scope, guarded).ok();
        let others = Vec::from_iter((1..workers).map_while(start));
        let join = |other: thread::ScopedJoinHandle<_>| {
            other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        others.into_iter().map(join).fold(guarded(), Result::and)
    })
}
