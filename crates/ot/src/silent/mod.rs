//! Silent OT: "Ferret: Fast Extension for Correlated OT with Small Communication" (Yang, Weng, Lan,
//! Zhang and Wang, 2020), on the trees of "Half-Tree" (Guo, Yang, Wang, Zhang, Xie, Zhang and Liu,
//! 2023).
//!
//! A round spends k + t·h correlated OTs, and makes t·2^h:
//!
//! 1. Each of t trees starts as (s, s ⊕ Δ). Node x has the children H(x) and x ⊕ H(x), where
//!    H(x) = π(σx) ⊕ σx.
//! 2. For each of the h levels, the sender sends the XOR of the left nodes, masked by one OT.
//! 3. With choice b, the receiver gets the sum of side b, and goes down the other side. At the one
//!    leaf that it misses, the hole, its value differs from the sender's by Δ.
//! 4. Output j is leaf j, XOR ten of the k OTs at public pseudorandom places. Its choice is "j is
//!    the hole", XOR those ten choices, which looks random if LPN with regular noise is hard.
//! 5. The next round's OTs are the first outputs, which are used for nothing else.
//!
//! The receiver sends nothing, so no round waits for a round trip. An OT costs 0.21 bits, three
//! blocks of AES and ten reads of the table. Δ is odd, and a label's low bit is its choice.
//!
//! [`Ferret`] does no I/O. The check against a sender that cheats is in [`vole`](crate::vole).

mod abi;
mod extension;
mod ferret;
mod gpu;
mod portable;
mod processor;
#[cfg(test)]
mod tests;

pub(crate) use abi::Keys;
pub use extension::{Extension, FEWEST_SILENT, Role, Silent};
pub(crate) use ferret::SMALL;
pub use ferret::{Batch, Ferret, Form, bytes_sent};
pub(crate) use portable::grow;
pub use processor::Processor;
pub(crate) use processor::pool;

fn device_failure(error: hushgrid_runtime::Error) -> hushgrid_channel::Error {
    hushgrid_channel::Error::Engine(error.into())
}
