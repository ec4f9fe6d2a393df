//! What a channel needs of each of its connections.

use crate::Traffic;
use std::io;
use std::time::{Duration, Instant};

/// How long a read may wait.
#[derive(Clone, Copy)]
pub(crate) enum Patience {
    /// For everything, so that a trickle of bytes cannot prolong the set-up.
    Until(Instant),
    /// For each next byte.
    Silence(Duration),
}

impl Patience {
    pub fn left(self) -> Duration {
        match self {
            Self::Until(end) => end.saturating_duration_since(Instant::now()),
            Self::Silence(longest) => longest,
        }
    }
}

/// Ordered bytes both ways. One thread may read while another writes.
pub(crate) trait Connection: Send + Sync {
    /// Writes the parts with nothing between them. It blocks until the peer reads or `close`.
    fn write(&self, parts: &[&[u8]]) -> io::Result<()>;

    /// Fills `buffer`.
    fn read(&self, buffer: &mut [u8], patience: Patience) -> io::Result<()>;

    /// Wakes every blocked reader and writer with an error.
    fn close(&self);

    fn traffic(&self) -> Traffic;
}
