//! Runs the program once on unknown inputs, and records what it computes.
//!
//! What does not depend on an input, such as most indices and loop counters, is computed here. At a
//! secret condition both ways are run, and their memories are then merged.

mod access;
mod entry;
mod expression;
mod memory;
mod paths;
mod pointer;
mod statement;

pub use entry::{UNWIND_FLAG, trace};

use crate::error::{Outcome, Position, fault};
use crate::explain::Verdicts;
use crate::limits;
use crate::tree::Unit;
use crate::words::{Graph, Loop, Number};
use memory::{Handle, Memory};
use paths::{Parked, Target};
use pointer::Pointer;

#[derive(Clone, PartialEq)]
enum Value {
    Number(Number),
    Pointer(Pointer),
    /// A struct or a union, by its cells; or nothing.
    Cells(Vec<Value>),
}

impl Value {
    const VOID: Self = Self::Cells(Vec::new());
}

/// One call in progress.
struct Frame {
    function: usize,
    locals: Vec<Option<Handle>>,
    result: Option<Handle>,
    /// How many paths were waiting when it began. If more are now, a secret led here.
    waiting: usize,
}

struct Tracer<'a> {
    unit: &'a Unit,
    unwind: Option<usize>,
    graph: Graph,
    verdicts: Verdicts,
    memory: Memory,
    statics: Vec<Option<Handle>>,
    frames: Vec<Frame>,
    /// Objects of the blocks in progress, the innermost last.
    scoped: Vec<Handle>,
    /// When the path in hand is taken, given that its function is called. Zero after a jump.
    guard: Number,
    parked: Vec<Parked>,
    parked_ever: u64,
    targets: Vec<Target>,
    /// The loops in progress, the innermost last.
    loops: Vec<Loop>,
    /// The operands of the update in hand.
    operands: [Value; 2],
    /// Set on the paths that `--unwind` cuts short.
    overrun: Handle,
    /// The serial number of the oldest object that has lately been given a new known value.
    oldest_change: u32,
    at: Position,
    steps: u64,
    depth: usize,
}

impl Tracer<'_> {
    /// Counts work, and stops at the limits.
    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps += steps as u64;
        if self.steps <= limits::STEPS && self.graph.nodes.len() <= limits::OPERATIONS {
            return Ok(());
        }
        let (count, what) = match self.steps > limits::STEPS {
            true => (limits::STEPS, "steps"),
            false => (limits::OPERATIONS as u64, "operations on secrets"),
        };
        let longest = self.loops.iter().max_by_key(|open| open.bounds.len());
        let hint =
            longest.map_or("", |_| "; this loop is too long, or has no bound and needs --unwind");
        fault(
            longest.map_or(self.at, |open| open.at),
            format!("the program takes over {count} {what}{hint}"),
        )
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.spend(1)?;
        if self.depth >= limits::EVALUATION_DEPTH {
            return fault(self.at, "calls, statements and expressions nest too deeply");
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
