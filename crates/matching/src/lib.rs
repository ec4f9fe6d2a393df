//! Private set intersection of two tables. Internal to hushgrid: no stable interface.
//!
//! Each side opens its table as a [`Party`] and intersects it over a link. Both learn the other's
//! number of distinct keys; what else, and who, is set by [`Answer`] and [`Reveal`].
//!
//! A row passes through `tables`, which reads it; `keys`, which turns its key into a digest;
//! `storage`, which holds or spills that; and `protocols`, which marks it if the peer has it too.
#![forbid(unsafe_code)]

mod keys;
mod options;
mod party;
mod protocols;
mod storage;
mod summary;
mod tables;
#[doc(hidden)]
pub mod threads;

#[doc(hidden)]
pub use keys::KEY_CLEANING;
pub use keys::{Conventions, DateOrder, DecimalMark, Key, KeyKind};
pub use options::{Answer, Options, Protocol, Reveal, Stage};
#[doc(hidden)]
pub use party::Digests;
pub use party::{Intersection, Party};
#[doc(hidden)]
pub use storage::key_set::MOST_ROWS;
pub use summary::Summary;

use hushgrid_channel::{Error, Result};
