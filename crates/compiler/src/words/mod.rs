//! The program as straight-line operations on integers, between C and gates.

mod graph;
mod integer;
mod range;
mod select;

pub use graph::{Graph, Loop, Number, Operand};
pub use integer::{Int, Op};
pub use range::Range;
