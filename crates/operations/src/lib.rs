//! Batch operations by name, and a queue that gathers single requests into batches. The C and
//! Python interfaces are built on these. Internal to hushgrid: no stable interface.
#![forbid(unsafe_code)]

mod catalogue;
mod operation;
pub mod queue;
mod settings;
mod small_fields;

pub use operation::Operation;

use hushgrid_algebra::{Error, Result};

fn invalid<T>(problem: impl Into<String>) -> Result<T> {
    Err(Error::InvalidArgument(problem.into()))
}
