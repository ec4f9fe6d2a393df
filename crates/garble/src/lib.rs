//! Yao's garbled circuits between two parties. Internal to hushgrid: no stable interface.
//!
//! It uses free XOR (Kolesnikov and Schneider, 2008) and half gates (Zahur, Rosulek and Evans, 2015)
//! on 128-bit labels, and is secure against a peer that follows the protocol. [`execute_twice`] limits
//! what any other can do.
//!
//! 1. The garbler draws an odd offset Δ. A wire's labels are some L for 0, and L ⊕ Δ for 1.
//! 2. The evaluator gets the labels of the garbler's inputs from a seed, and all others by OT.
//! 3. Both sides walk the circuit alike and cut it into the same pieces, each a tape of gates across
//!    some lanes. The garbler sends two rows for each AND, the same from every processor.
//! 4. The low bits of the two sides' labels are XOR shares of each output.

mod backend;
mod clock;
mod direction;
mod dual;
mod executor;
#[doc(hidden)]
pub mod labels;
mod plan;
#[doc(hidden)]
pub mod processor;
#[doc(hidden)]
pub mod role;
mod schedule;
mod swap;
mod tables;
#[doc(hidden)]
pub mod tape;

pub use backend::{Garbling, Setup};
pub use clock::Clock;
pub use dual::execute_twice;
pub use processor::Processor;
pub use schedule::Schedule;
pub use swap::{swap_round_trips, swaps};

use hushgrid_channel::{Error, Result, violation};

/// Changes whenever the bytes of a run do, which includes how circuits are cut into pieces.
pub const VERSION: u32 = 2;

/// Bytes on the wire for each AND gate.
pub const BYTES_PER_AND: u64 = 32;

fn device_failure(error: hushgrid_runtime::Error) -> Error {
    Error::Engine(error.into())
}
