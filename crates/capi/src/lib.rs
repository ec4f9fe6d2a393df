//! The C interface. `include/hushgrid.h` is generated from this crate, comments included.
#![expect(clippy::missing_safety_doc, reason = "the header states one contract for all pointers")]

mod batch;
mod errors;
mod pointers;
mod queue;

pub use batch::*;
pub use errors::*;
pub use queue::*;
