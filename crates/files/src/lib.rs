//! What every job does with files: reading one within a bound, and writing one whole or not at all.
#![forbid(unsafe_code)]

mod error;
mod input;
mod output;

pub use error::{Error, Fault};
pub use input::{read, read_or_stdin, read_start};
pub use output::{Output, create_secret, replace_secret};
