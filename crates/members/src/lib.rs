//! Jobs for the members of a group: the secret [`handshake`], and private look-up of [`records`].
//! Internal to hushgrid: no stable interface.
#![forbid(unsafe_code)]

pub mod handshake;
pub mod records;
#[cfg(test)]
mod testing;

use hushgrid_channel::{Error, Result};
use hushgrid_service::{batcher, derive, stored};
