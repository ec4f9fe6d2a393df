//! Intersecting, measuring and linking two tables. Internal to hushgrid: no stable interface.
//!
//! Each side opens its table as a [`Party`] and intersects it over a link. Both learn the other's
//! number of distinct keys; what else, and who, is set by [`Answer`] and [`Reveal`].
//!
//! A row passes through `tables`, which reads it; `keys`, which turns its key into a digest;
//! `storage`, which holds or spills that; and `protocols`, which marks it if the peer has it too.
//! [`measure`] and [`linkage`] reveal less. They get shares of the matches from `protocols`, and
//! compute on those with `on_shares`.
#![forbid(unsafe_code)]

pub mod index;
mod intersection;
mod keys;
pub mod linkage;
pub mod measure;
mod on_shares;
mod options;
mod party;
mod protocols;
mod sending;
mod storage;
mod summary;
mod tables;
mod terms;
#[doc(hidden)]
pub mod threads;

pub use intersection::Intersection;
#[doc(hidden)]
pub use keys::KEY_CLEANING;
pub use keys::{Conventions, DateOrder, DecimalMark, Key, KeyKind};
pub use options::{Answer, Options, Protocol, Reveal, Security, Stage};
#[doc(hidden)]
pub use party::Digests;
pub use party::Party;
#[doc(hidden)]
pub use storage::key_set::MOST_ROWS;
pub use summary::Summary;
#[doc(hidden)]
pub use tables::source::Source;
pub use terms::KeyRange;

use hushgrid_channel::{Error, Result};
