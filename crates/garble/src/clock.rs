//! Where a garbled run's time goes.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// The time that this side has spent so far.
#[derive(Default)]
pub struct Clock {
    /// On oblivious transfer, with its waits for the peer.
    pub on_ots: Mutex<Duration>,
    /// On sending or receiving the tables of the first stream.
    pub on_link: Mutex<Duration>,
}

pub(crate) fn timed<T>(total: &Mutex<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    *total.lock() += start.elapsed();
    outcome
}
