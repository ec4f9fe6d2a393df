//! The channel between two parties. Internal to hushgrid: no stable interface.
//!
//! A job turns a [`Link`] into a [`Channel`], lends that to its protocols, and finishes it. The
//! channel is mutually authenticated TLS 1.3, or a pair of pipes in memory for tests. A peer that
//! breaks a protocol can cause an error, but no crash and no allocation of its choosing.
#![forbid(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("messages are sent as they lie in little-endian memory");

mod audit;
mod certificate;
mod channel;
mod connection;
mod connector;
mod credentials;
mod error;
mod frame;
mod hybrid;
mod identity;
mod introduction;
mod job;
mod lane;
mod link;
mod listener;
#[cfg(feature = "testing")]
pub mod memory;
mod pinning;
mod proxy;
pub mod random;
pub mod server;
mod shared;
mod speed;
mod stall;
#[cfg(feature = "testing")]
pub mod tampering;
pub mod threads;
mod tls;
pub mod wire;

pub use audit::{Audit, Intent};
pub use channel::{Channel, STREAMS, Stream, Traffic};
pub use credentials::Credentials;
pub use error::{Error, Result, unknown_name, violation};
pub use identity::{Fingerprint, Identity};
pub use job::Job;
pub use lane::WINDOW_BYTES;
pub use link::{Link, Side};
pub use proxy::Proxy;
pub use speed::Speed;
