//! A flood of callers must not become a flood of warnings.

use crate::Error;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::fmt::Display;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_secs(60);

/// Passes on one warning a minute for each topic.
pub struct Warnings<'a> {
    listener: &'a (dyn Fn(&str) + Sync),
    given: Mutex<HashMap<&'static str, Instant>>,
}

impl<'a> Warnings<'a> {
    /// `listener` hears those that pass.
    pub fn to(listener: &'a (dyn Fn(&str) + Sync)) -> Self {
        Self { listener, given: Mutex::default() }
    }

    /// Warns, unless there was a warning on this topic in the last minute.
    pub fn give(&self, topic: &'static str, message: impl Display) {
        let mut given = self.given.lock();
        if given.get(topic).is_none_or(|last| last.elapsed() >= PAUSE) {
            given.insert(topic, Instant::now());
            drop(given);
            (self.listener)(&message.to_string());
        }
    }

    /// Callers' faults have a topic of their own, so that they cannot hide the server's.
    pub fn of_failed_call(&self, caller: SocketAddr, error: &Error) {
        let topic = if matches!(error, Error::Peer(_)) { "caller" } else { "own fault" };
        self.give(topic, format_args!("a call from {caller} failed: {error}"));
    }
}
