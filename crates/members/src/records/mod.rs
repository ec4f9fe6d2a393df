//! Private record look-up.
//!
//! A [`Provider`] seals a table into a store, and a [`Router`] serves it to members of its group.
//! A clinic with a [`Token`] can [`fetch`] that one record. The router learns which bucket was
//! asked for, but neither which record nor whether there was one.

mod bucket;
mod clinic;
mod limits;
mod messages;
mod provider;
mod router;
mod scratch;
mod seal;
mod store;
mod survey;
#[cfg(test)]
mod tests;
mod token;

pub use clinic::{Lookup, Record, fetch, fetch_through};
pub use provider::Provider;
pub use router::{Router, RouterOptions, Served};
pub use seal::{SealOptions, Sealed};
pub use token::Token;

use hushgrid_service::oprf;
