//! Boolean circuits. Internal to hushgrid: no stable interface.
//!
//! A [`Circuit`] is a sequence of [`Step`]s: flat gates, or another circuit repeated across lanes,
//! in a loop or over a grid. A [`Builder`] makes one, and a [`Program`] says whose its inputs and
//! outputs are. In every number, the first wire is the least significant bit.
//!
//! ```
//! use hushgrid_circuit::Builder;
//!
//! let (mut builder, [a, b]) = Builder::with_words([2, 2]);
//! let less = builder.less(&a, &b);
//! let circuit = builder.finish([less])?;
//! assert_eq!(circuit.and_gates(), 2);
//! assert_eq!(circuit.evaluate(&[true, false, false, true]), [true]); // 1 < 2
//! # Ok::<(), hushgrid_circuit::Error>(())
//! ```
#![forbid(unsafe_code)]

pub mod align;
mod builder;
mod circuit;
mod error;
pub mod format;
mod gadgets;
mod levelled;
mod netlist;
mod profile;
mod program;
pub mod samples;
mod seam;
mod segment;
mod shallow;
mod step;
mod tape;
pub mod testing;
pub mod text;
mod walk;
mod wires;

pub use builder::Builder;
pub use circuit::{Circuit, MAX_DEPTH, MAX_GATES, MAX_WIRES};
pub use error::{Error, Result};
pub use gadgets::{Word, constant, resize, sign_extend};
pub use levelled::{Depth, Levelled};
pub use netlist::{Gate, MAX_FLAT_GATES, Netlist, Op};
pub use profile::{Profile, Profiler};
pub use program::{Audience, Party, Port, Program};
pub use seam::{Backend, Input, Shares};
pub use shallow::Shallower;
pub use step::{Axis, Grid, Repeat, Step};
pub use tape::Tape;
pub use wires::{CONSTANTS, Wire, Wires};
