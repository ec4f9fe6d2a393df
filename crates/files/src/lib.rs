//! What every job does with files: reading one within a bound, decompressing it, turning its bytes
//! into text, and writing one whole or not at all.
//!
//! Every path that goes through here is [claimed](Claim), so no output replaces an input or
//! another output.
#![forbid(unsafe_code)]

mod append;
mod claim;
mod compression;
mod error;
mod input;
mod output;
pub mod text;

pub use append::Appender;
pub use claim::{Claim, Run};
pub use compression::{Compression, Compressor, Stream, decompress, peek};
pub use error::{Error, Fault};
pub use input::{open, read, read_decompressed, read_or_stdin, read_start, starts_with};
pub use output::{Output, create_secret, replace_secret, sync_folder_of};
