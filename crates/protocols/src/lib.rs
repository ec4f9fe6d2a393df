//! Two-party protocols: the [`channel`], oblivious transfer ([`ot`]), private set
//! intersection ([`psi`]), the secret [`handshake`] and private look-up of [`records`].
//!
//! They keep each side's input from a peer that follows the protocol. A peer that does not can
//! cause an error or a wrong answer, but no crash and no allocation of its choosing.
#![forbid(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("messages are sent as they lie in little-endian memory");

#[macro_use]
mod named_enum;

mod batcher;
pub mod channel;
mod derive;
mod error;
pub mod handshake;
pub mod ot;
pub mod psi;
mod random;
pub mod records;
mod stored;
mod symmetric;
mod sync;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
