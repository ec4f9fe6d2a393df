//! What the servers of records and of indexes share, with their callers: an OPRF, batching, limits
//! that outlast a restart, and files with a version. Internal to hushgrid: no stable interface.
#![forbid(unsafe_code)]

pub mod allowance;
pub mod batcher;
pub mod derive;
pub mod oprf;
pub mod stored;
pub mod warnings;

use hushgrid_channel::{Error, Result};
