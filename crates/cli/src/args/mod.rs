//! Groups of flags that several commands share.

mod common;
mod curve;
mod garbling;
mod peer;
mod signature;
mod small_file;
mod table;
mod whole_file;

pub use common::CommonArgs;
pub use curve::{AnyCurve, CurveArgs, KeyedCurveArgs};
pub use garbling::GarblingArgs;
pub use peer::{PeerArgs, seconds};
pub use signature::SignatureArgs;
pub use small_file::SmallFile;
pub use table::TableArgs;
pub use whole_file::{check_one_stdin, parse_file};
