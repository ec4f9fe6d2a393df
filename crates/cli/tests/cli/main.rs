//! Runs the real executable, as a user would.
#![cfg(unix)]

mod arithmetic;
mod bad_input;
mod cases;
mod certificates;
mod chains;
mod circuits;
mod common_flags;
mod dialects;
mod docs;
mod files;
mod guards;
mod handshakes;
mod indexes;
mod keys;
mod limits;
mod linking;
mod measuring;
mod networks;
mod notations;
mod openssl;
mod pairings;
mod programs;
mod proofs;
mod records;
mod sending;
mod signatures;
mod small_fields;
mod streaming;
mod sums;
mod support;
mod tools;
mod two_parties;
