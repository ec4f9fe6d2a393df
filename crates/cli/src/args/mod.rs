//! Groups of flags that several commands share.

mod common;
mod curve;
mod peer;
mod signature;
mod small_file;
mod table;

pub use common::CommonArgs;
pub use curve::{CurveArgs, KeyedCurveArgs, load_curve};
pub use peer::PeerArgs;
pub use signature::SignatureArgs;
pub use small_file::SmallFile;
pub use table::TableArgs;
