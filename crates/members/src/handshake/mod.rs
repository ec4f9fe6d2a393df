//! The secret handshake of Balfanz et al. (2003), on BLS12-381.
//!
//! An [`Authority`] issues single-use credentials. Two [`Member`]s of one group agree a key, and
//! anyone else learns nothing, not even which group it was.

mod authority;
#[doc(hidden)]
pub mod desk;
#[doc(hidden)]
pub mod exchange;
mod meeting;
mod member;
pub(crate) mod pseudonym;
mod revocation;
#[cfg(test)]
mod tests;

pub use authority::{Authority, Enrolment};
pub use exchange::SessionKey;
#[doc(hidden)]
pub use meeting::PROTOCOL;
pub use meeting::{Outcome, Rendezvous};
pub use member::{Member, Supply};
