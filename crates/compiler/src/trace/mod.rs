//! Runs the program once on unknown inputs, and records what it computes.
//!
//! What does not depend on an input, such as most indices and loop counters, is computed here. At a
//! secret condition both ways are run, and their memories are then merged.
//!
//! In a large program, a call or one iteration of a loop is run by an inner tracer, which sees this
//! one's memory through views and changes nothing. What it records then stands for all that are like
//! it. If it fails, for whatever reason, the work is simply done here.

mod access;
mod appends;
mod call;
mod dependence;
mod entry;
mod expression;
mod indexing;
mod intrinsic;
mod memo;
mod memory;
mod pace;
mod paths;
mod pointer;
mod ports;
mod recursion;
mod repetition;
mod statement;
mod summary;
mod template;
mod view;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub use entry::{UNWIND_FLAG, trace};

use crate::error::{Outcome, Position, fault};
use crate::explain::Verdicts;
use crate::tree::Unit;
use crate::words::{Cause, Graph, Number, Routine};
use crate::{Options, limits};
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
    /// The caller's guard.
    guard: Number,
    descent: recursion::Descent,
}

/// What all the tracers of one program add to.
#[derive(Default)]
struct Shared {
    routines: Vec<Routine>,
    tables: FxHashMap<Vec<i128>, u16>,
    verdicts: Verdicts,
    /// For each loop that was last summarised, the iterations that that took in.
    leaps: FxHashMap<Position, u64>,
    /// For each loop that could not be summarised: the steps lost in trying, and the last reason.
    obstacles: FxHashMap<Position, (u64, String)>,
}

struct Tracer<'a> {
    unit: &'a Unit,
    options: &'a Options,
    shared: &'a RefCell<Shared>,
    /// Set for an inner tracer.
    outside: Option<view::Outside<'a>>,
    graph: Graph,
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
    /// The operands of the update in hand.
    operands: [Value; 2],
    /// Set on the paths that `--unwind` cuts short.
    overrun: Handle,
    /// The serial number of the oldest object that has lately been given a new known value.
    oldest_change: u32,
    sources: indexing::Sources,
    memos: FxHashMap<usize, memo::Memo>,
    work: pace::Work,
    depth: usize,
}

impl<'a> Tracer<'a> {
    fn new(
        (unit, options): (&'a Unit, &'a Options),
        shared: &'a RefCell<Shared>,
        memory: Memory,
        overrun: Handle,
    ) -> Self {
        Self {
            unit,
            options,
            shared,
            outside: None,
            graph: Graph::default(),
            memory,
            statics: Vec::new(),
            frames: Vec::new(),
            scoped: Vec::new(),
            guard: Number::ONE,
            parked: Vec::new(),
            parked_ever: 0,
            targets: Vec::new(),
            operands: [Value::VOID, Value::VOID],
            overrun,
            oldest_change: u32::MAX,
            sources: FxHashMap::default(),
            memos: FxHashMap::default(),
            work: pace::Work::default(),
            depth: 0,
        }
    }

    /// The last place in the user's own source that was reached.
    fn at(&self) -> Position {
        self.graph.site.at as usize
    }

    fn reach(&mut self, at: Position) {
        if at >= self.unit.start {
            self.graph.site.at = at as u32;
        }
    }

    fn fault<T>(&self, cause: impl Into<String>) -> Outcome<T> {
        fault(self.at(), cause)
    }

    fn because<T>(&mut self, cause: Cause, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.graph.site.cause, cause);
        let result = work(self);
        self.graph.site.cause = outer;
        result
    }

    /// Does `work` for each item, as the iterations of a loop.
    fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> Outcome<()>,
    ) -> Outcome<()> {
        self.graph.open_loop(None);
        for item in items {
            work(self, item)?;
            self.graph.end_iteration();
        }
        self.graph.close_loop();
        Ok(())
    }

    fn add_routine(&self, routine: Routine) -> Option<u16> {
        let routines = &mut self.shared.borrow_mut().routines;
        let number = u16::try_from(routines.len()).ok()?;
        routines.push(routine);
        Some(number)
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.spend(1)?;
        if self.depth >= limits::EVALUATION_DEPTH {
            return self.fault("calls, statements and expressions nest too deeply");
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
