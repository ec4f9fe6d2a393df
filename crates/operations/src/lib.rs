//! Batch operations, each declared once for the command, C, Python, queues and Ray; key files; and
//! a queue that gathers single requests into batches. Internal to hushgrid: no stable interface.
#![forbid(unsafe_code)]

mod catalogue;
mod convention;
pub mod declaration;
mod key;
mod operation;
pub mod queue;
mod role;
mod settings;
mod small_file;
mod token;
mod transaction;

pub use catalogue::{DECLARATIONS, FAMILIES, declared};
pub use convention::Convention;
pub use key::{Key, KeyOptions};
pub use operation::Operation;
pub use role::{Role, Spelling};
pub use settings::curve_of;
pub use small_file::SmallFile;

use hushgrid_algebra::{Error, Result};

fn invalid<T>(problem: impl Into<String>) -> Result<T> {
    Err(Error::InvalidArgument(problem.into()))
}
