//! Circuits on XOR shares: "How to Play any Mental Game" (Goldreich, Micali and Wigderson, 1987).
//! Internal to hushgrid: no stable interface.
//!
//! It is secure against a peer that follows the protocol.
//!
//! 1. Each wire is two bits, one on each side, whose XOR is its value. XOR gates are local.
//! 2. A triple (Beaver, 1991) takes one random OT each way (Asharov, Lindell, Schneider and Zohner,
//!    2013). As sender a party sets a = m0 ⊕ m1 and u = m0. As receiver it sets b to its choice and
//!    v to the bit received. Then c = ab ⊕ u ⊕ v is its share of the product.
//! 3. For an AND, both open d = x ⊕ a and e = y ⊕ b. Then z = c ⊕ db ⊕ ea, and party a adds de.
//!
//! An AND costs 0.55 bytes, both ways together, and each level of ANDs one exchange. Lanes are packed
//! into words, and a grid's anti-diagonals run as lanes. Every processor sends the same bytes.

mod backend;
mod exchange;
mod executor;
mod machine;
mod processor;
mod triples;
mod turns;

pub use backend::{Setup, Sharing, Spent, TRIPLE_STREAMS};
pub use executor::Tapes;
pub use processor::Processor;

use hushgrid_channel::{Error, Result};
use hushgrid_ot::silent::{FEWEST_SILENT, bytes_sent};

/// Changes whenever the bytes of a run do, which includes how lanes are cut into groups.
pub const VERSION: u32 = 1;

/// The bytes, both ways together, that make so many triples.
pub fn triple_bytes(ands: u64) -> u64 {
    2 * if ands < FEWEST_SILENT { 4 * ands } else { bytes_sent(ands) }
}

/// About the bytes, both ways together, that open so many ANDs in so many exchanges.
pub fn gate_bytes(ands: u64, exchanges: u64) -> u64 {
    const FRAME_BYTES: u64 = 34;
    exchanges.saturating_mul(2 * FRAME_BYTES).saturating_add(ands / 2)
}

fn device_failure(error: hushgrid_runtime::Error) -> Error {
    Error::Engine(error.into())
}
