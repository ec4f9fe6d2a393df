//! Noticing a peer that shows signs of life, and never gets on with the job.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const TIMEOUTS: u32 = 30;
/// A short timeout is for finding a dead peer soon, and must not cut off one that computes.
const SHORTEST: Duration = Duration::from_secs(3600);

/// The longest that a side waits for a live peer with no frame passing either way.
pub(crate) fn limit(timeout: Duration) -> Duration {
    (TIMEOUTS * timeout).max(SHORTEST)
}

/// Counts the waits for the peer, on all streams: to read a frame, to write one, or to finish.
#[derive(Default)]
pub(crate) struct Waits {
    begun: AtomicU64,
    ended: AtomicU64,
}

impl Waits {
    pub fn count<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.begun.fetch_add(1, Relaxed);
        let outcome = wait();
        self.ended.fetch_add(1, Relaxed);
        outcome
    }

    /// Gives a clock of how long some wait has been open while none has ended. Read it often.
    pub fn stall_clock(&self) -> impl FnMut() -> Duration {
        let (mut last_ended, mut since) = (0, Instant::now());
        move || {
            let ended = self.ended.load(Relaxed);
            if ended != last_ended || ended == self.begun.load(Relaxed) {
                (last_ended, since) = (ended, Instant::now());
            }
            since.elapsed()
        }
    }
}

#[test]
fn the_limit_is_thirty_timeouts_and_an_hour_at_least() {
    let limits = [1, 120, 600].map(|seconds| limit(Duration::from_secs(seconds)).as_secs());
    assert_eq!(limits, [3600, 3600, 18_000]);
}
