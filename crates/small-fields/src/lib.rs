//! Fields of small characteristic, for study: binary fields in a type-II optimal normal basis, and
//! GF(3^m) with its η_T pairing. Nothing here runs in constant time.
//!
//! Each operation is one kernel, which an [`Engine`](hushgrid_algebra::Engine) runs on its device.

mod binary;
mod eta;
mod kernel;
mod ternary;
#[cfg(feature = "testing")]
pub mod testing;

pub use binary::{Basis, BinaryField};
pub use eta::{EtaCurve, Layout};
pub use ternary::TernaryField;
