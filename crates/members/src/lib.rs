//! Jobs for the members of a group: the secret [`handshake`], and private look-up of [`records`].
//! Internal to hushgrid: no stable interface.
#![forbid(unsafe_code)]

mod batcher;
mod derive;
pub mod handshake;
pub mod records;
mod stored;
#[cfg(test)]
mod testing;

use hushgrid_channel::{Error, Result};
