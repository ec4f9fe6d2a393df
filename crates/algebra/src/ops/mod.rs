//! The operations. Each builds a plan, and has a method of [`crate::Engine`] that runs it.

mod aggregate;
mod bls;
mod bls_screen;
pub(crate) mod der;
mod dsa;
mod ed25519;
mod ethereum;
pub(crate) mod field;
pub(crate) mod fold;
pub(crate) mod group;
pub(crate) mod hash_to_curve;
mod hashing;
mod keys;
pub(crate) mod options;
pub(crate) mod pairing;
pub(crate) mod points;
mod schedule;
mod schnorr;
pub(crate) mod screen;
pub(crate) mod signatures;
pub(crate) mod warm_up;

pub use bls::BlsSuite;
pub use ed25519::Ed25519Rules;
pub use field::{FieldOperation, UnaryOperation};
pub use hashing::Hash;
pub use keys::Keys;
pub use options::{Message, Profile, Scheme, SignatureFormat, SignatureOptions};
pub use signatures::Recovered;
