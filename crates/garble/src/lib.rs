//! Yao's garbled circuits between two parties. Internal to hushgrid: no stable interface.
//!
//! Free XOR and half gates on 128-bit labels, secure against a peer that follows the protocol.
//! Both sides walk the circuit alike and cut it into the same pieces, each a tape of gates across
//! some lanes. A piece's tables do not depend on the processor, so any two can work together.

mod align;
pub mod bench;
mod executor;
mod labels;
mod options;
mod plan;
mod processor;
mod role;
mod session;
mod swap;
mod tables;
mod tape;

pub use align::compare;
pub use options::{Options, Progress, Schedule};
pub use processor::Processor;
pub use session::{Summary, run};

use hushgrid_protocols::{Error, Result};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Bytes on the wire for each AND gate.
pub const BYTES_PER_AND: u64 = 32;

/// A panic elsewhere ends the run anyway, so a poisoned lock need not cause a second one.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn violation(what: &str) -> Error {
    Error::Peer(format!("the peer broke the protocol: {what}"))
}

fn bad_input(error: hushgrid_circuit::Error) -> Error {
    Error::Input(error.to_string())
}

fn device_failure(error: hushgrid_runtime::Error) -> Error {
    Error::Engine(error.into())
}

fn wrong_result(what: &str) -> Error {
    Error::Engine(hushgrid_algebra::Error::WrongResult(what.into()))
}
