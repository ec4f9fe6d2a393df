//! Private set intersection of two tables.
//!
//! Each side opens its table as a [`Party`] and intersects it over a [`Link`](crate::peer::Link). Both learn the
//! other's number of distinct keys; what else, and who, is set by [`Answer`] and [`Reveal`].
//!
//! ```
//! use hushgrid::psi::{Options, Party};
//! use hushgrid::{Device, Engine, peer::Link};
//! use std::time::Duration;
//!
//! let engine = Engine::new(Device::Cpu)?;
//! let party = |csv: &'static str| {
//!     Party::from_stream("example", csv.as_bytes(), Options::new(["id".parse()?]))
//! };
//! let (ours, theirs) = (party("id,note\na,1\nb,2\n")?, party("id\nB\nz\n")?);
//! let (mut shared, _) = Link::play_both(
//!     Duration::from_secs(30),
//!     |link| ours.intersect(&engine, link),
//!     |link| theirs.intersect(&engine, link),
//! )?;
//!
//! let mut csv = Vec::new();
//! shared.write_csv(&mut csv)?;
//! assert_eq!(csv, b"id,note\nb,2\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub use hushgrid_matching::Source;
pub use hushgrid_matching::{
    Answer, Conventions, DateOrder, DecimalMark, Intersection, Key, KeyKind, KeyRange, Options,
    Party, Protocol, Reveal, Security, Stage, Summary,
};
pub use hushgrid_tables::{Encoding, Error as TableError, Format, Separator};
