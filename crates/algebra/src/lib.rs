//! Batch arithmetic on prime fields and elliptic curves, with the same answers on every device.
//!
//! Each method of [`Engine`] turns its columns into a plan of kernel stages, runs the plan on the
//! CPU or the GPU, and returns [`Rows`] with a [`Status`] for each.

pub mod card;
mod curve;
mod engine;
mod error;
mod field;
pub mod foreign;
mod kernel;
mod names;
mod number;
mod ops;
mod plan;
pub mod polynomial;
pub mod prepared;
mod rows;
mod status;
mod sums;
#[cfg(feature = "testing")]
pub mod testing;

pub use curve::{Curve, Group, Strength};
pub use engine::{Device, Engine};
pub use error::{Error, Result};
pub use field::Field;
pub use hushgrid_runtime::{Column, ColumnBuf, Interrupt, Survey, survey};
pub use names::variant;
pub use ops::{
    BlsSuite, Ed25519Rules, FieldOperation, Hash, Keys, Message, Profile, Recovered, Scheme,
    SignatureFormat, SignatureOptions, UnaryOperation,
};
pub use rows::{Rows, count_rows};
pub use status::Status;
pub use sums::Points;
