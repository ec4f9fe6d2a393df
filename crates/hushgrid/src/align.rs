//! Private comparison and search of sequences, by garbling or by secret sharing.
//!
//! Each side reads its [`Sequence`] for the same [`Comparison`], and calls [`compare`] over a
//! [`Link`](crate::peer::Link). Both learn the answer and the other's length. To find the records
//! of a [`Collection`] that are nearest to a sequence, one side calls [`search`] and the other
//! [`serve_search`].
//!
//! ```
//! use hushgrid::align::{Alphabet, Comparison, Options, compare};
//! use hushgrid::peer::Link;
//! use std::time::Duration;
//!
//! let (edit, options) = (Comparison::edit(Alphabet::Dna), Options::default());
//! let (ours, theirs) = (edit.read(b">one\nGATTACA\n", None)?, edit.read(b"gactata", None)?);
//! let ((distance, _), _) = Link::play_both(
//!     Duration::from_secs(30),
//!     |link| compare(&ours, link, &options),
//!     |link| compare(&theirs, link, &options),
//! )?;
//! assert_eq!(distance, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hushgrid_circuit::Error as InputError;
pub use hushgrid_circuit::align::{Alphabet, Collection, Comparison, Gaps, Hit, Matrix, Sequence};
pub use hushgrid_programs::{
    Options, Progress, Protocol, Schedule, Security, Summary, Times, compare, search, serve_search,
};
