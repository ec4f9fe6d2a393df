//! Groups of flags that several commands share.

mod common;
mod curve;
mod garbling;
pub mod matching;
mod peer;
mod program;
mod table;

pub use common::CommonArgs;
pub use curve::{AnyCurve, CurveArgs, KeyedCurveArgs};
pub use garbling::GarblingArgs;
pub use peer::{PeerArgs, ProxyArg, seconds};
pub use program::{ProgramArgs, SourceArgs, record_clear};
pub use table::TableArgs;
