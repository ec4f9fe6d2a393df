//! The program as straight-line operations on integers, between C and gates.

mod batches;
mod columns;
mod copy;
mod graph;
mod integer;
mod logic;
mod networks;
mod range;
mod routine;
mod select;

pub use batches::is_sorting_cheaper;
pub use columns::{Column, Columns};
pub use graph::{Cause, Graph, Loop, Node, Number, Operand, Site};
pub use integer::{Int, Op};
pub use networks::{Append, sorting_layers};
pub use range::Range;
pub use routine::{Body, Routine};
