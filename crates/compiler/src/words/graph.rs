//! Operations in the order in which the program ran them, and where its loops lay among them.

use rustc_hash::FxHashMap;

use super::{Columns, Int, Op, Range};
use crate::error::Position;

const MOST_EMPTY_ITERATIONS: usize = 1 << 12;

/// An integer: known now, or the result of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Known(i128),
    Secret(usize),
}

impl Number {
    pub const ZERO: Self = Self::Known(0);
    pub const ONE: Self = Self::Known(1);

    pub fn node(self) -> Option<usize> {
        if let Self::Secret(node) = self { Some(node) } else { None }
    }
}

/// A [`Number`] in four bytes. Equal constants of one graph are equal operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand(u32);

impl Operand {
    const CONSTANT: u32 = 1 << 31;
    /// A constant from 0 up to this is held in place. Any other has this bit, and its number in a list.
    const LISTED: u32 = 1 << 30;
    pub const ZERO: Self = Self(Self::CONSTANT);

    pub fn of(node: usize) -> Self {
        Self(node as u32)
    }

    pub fn node(self) -> Option<usize> {
        (self.0 < Self::CONSTANT).then_some(self.0 as usize)
    }
}

/// What in the source some gates are there for, where the operation does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    #[default]
    Operator,
    Read,
    Write,
    Table,
    Batch,
    Compaction,
    Sort,
}

/// For `--explain`: where a node comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub at: u32,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub int: Int,
    /// Those that the operation does not take are zero.
    pub operands: [Operand; 3],
    pub site: Site,
    /// For `--explain`: the first variable that held it.
    pub variable: u16,
    // The range's ends in 65 bits each, as there are millions of nodes.
    ends: [u64; 2],
    negative: [bool; 2],
}

impl Node {
    /// Its ANDs, within a small factor. A routine is taken to be large.
    pub fn rough_gates(&self) -> usize {
        let width = self.range().format().width();
        match self.op {
            Op::Call(_) => 1 << 14,
            Op::Float(_, format) => format.width().pow(2),
            Op::Multiply | Op::Divide | Op::Remainder => width * width,
            _ => width,
        }
    }

    pub fn range(&self) -> Range {
        let end = |end: usize| i128::from(self.ends[end]) - (i128::from(self.negative[end]) << 64);
        Range { low: end(0), high: end(1) }
    }
}

/// One execution of a loop. It is only a hint of where nodes may repeat: none of it is trusted.
#[derive(Debug)]
pub struct Loop {
    /// None if the loop is not one that the user wrote.
    pub at: Option<Position>,
    /// The first node of each iteration, then the end of the last.
    pub bounds: Vec<usize>,
    pub inner: Vec<Loop>,
}

impl Loop {
    /// Those of `loops`, which are in order, that lie among these nodes.
    pub fn among(loops: &[Self], nodes: std::ops::Range<usize>) -> &[Self] {
        let starting = |node| loops.partition_point(|inner| inner.bounds[0] < node);
        &loops[starting(nodes.start)..starting(nodes.end)]
    }

    pub fn end(&self) -> usize {
        self.bounds[self.bounds.len() - 1]
    }
}

/// Each node reads only earlier ones. When the graph is finished, its inputs are the first.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    /// That of new nodes.
    pub site: Site,
    /// Set if the graph stands for many iterations of a loop.
    pub columns: Option<Columns>,
    /// The arrays that [`Op::Read`] reads, as they then were.
    pub snapshots: Vec<Vec<Number>>,
    /// The loops in progress, the innermost last.
    open: Vec<Loop>,
    constants: Vec<i128>,
    interned: FxHashMap<i128, Operand>,
}

impl Graph {
    pub fn number(&self, operand: Operand) -> Number {
        match (operand.node(), operand.0 & !Operand::CONSTANT) {
            (Some(node), _) => Number::Secret(node),
            (None, small @ ..Operand::LISTED) => Number::Known(small.into()),
            (None, place) => Number::Known(self.constants[(place - Operand::LISTED) as usize]),
        }
    }

    pub fn range(&self, number: Number) -> Range {
        match number {
            Number::Known(value) => Range::point(value),
            Number::Secret(node) => self.nodes[node].range(),
        }
    }

    /// The range that holds all these operands.
    pub fn joined(&self, operands: impl IntoIterator<Item = Operand>) -> Range {
        self.joined_numbers(operands.into_iter().map(|operand| self.number(operand)))
    }

    pub fn joined_numbers(&self, numbers: impl IntoIterator<Item = Number>) -> Range {
        let ranges = numbers.into_iter().map(|number| self.range(number));
        ranges.reduce(Range::join).unwrap_or(Range::point(0))
    }

    /// An input, on as many wires as its range needs.
    pub fn input(&mut self, range: Range) -> Number {
        self.push(Op::Input, range.format(), [Number::ZERO; 3], range)
    }

    /// Folds only what is wholly known. Folding `0 + x` would make a first iteration differ from
    /// the rest, and the gates fold it anyway.
    pub fn emit(&mut self, op: Op, int: Int, operands: [Number; 3]) -> Number {
        if let [Number::Known(a), Number::Known(b), Number::Known(c)] = operands {
            return Number::Known(op.apply(int, [a, b, c]));
        }
        if let Some(column) = self.on_columns(op, int, operands) {
            return column;
        }
        let range = Range::of(op, int, operands.map(|operand| self.range(operand)));
        range.single().map_or_else(|| self.push(op, int, operands, range), Number::Known)
    }

    pub fn binary(&mut self, op: Op, int: Int, a: Number, b: Number) -> Number {
        self.emit(op, int, [a, b, Number::ZERO])
    }

    pub fn cast(&mut self, number: Number, int: Int) -> Number {
        match self.range(number).fits(int) {
            true => number,
            false => self.binary(Op::Cast, int, number, Number::ZERO),
        }
    }

    /// Begins a loop, which [`Self::end_iteration`] divides and [`Self::close_loop`] ends.
    pub fn open_loop(&mut self, at: Option<Position>) {
        self.open.push(Loop { at, bounds: vec![self.nodes.len()], inner: Vec::new() });
    }

    pub fn end_iteration(&mut self) {
        let (end, open) = (self.nodes.len(), self.open.last_mut().expect("a loop is open"));
        // A long run of empty iterations would fill the memory.
        if open.bounds.iter().rev().nth(MOST_EMPTY_ITERATIONS) != Some(&end) {
            open.bounds.push(end);
        }
    }

    pub fn close_loop(&mut self) {
        let mut done = self.open.pop().expect("a loop is open");
        // A loop within the last test of the condition belongs to no iteration.
        let after =
            done.inner.split_off(done.inner.partition_point(|inner| inner.bounds[0] < done.end()));
        let siblings = self.open.last_mut().map_or(&mut self.loops, |outer| &mut outer.inner);
        siblings.extend((done.bounds[0] < done.end()).then_some(done).into_iter().chain(after));
    }

    /// Closes the innermost loop and opens it anew. What came after its last iteration is in neither.
    pub fn break_loop(&mut self) {
        let at = self.open.last().and_then(|open| open.at);
        self.close_loop();
        self.open_loop(at);
    }

    /// Adds a node whose values lie in `range`, and folds nothing.
    pub fn push(&mut self, op: Op, int: Int, operands: [Number; 3], range: Range) -> Number {
        let (operands, ends) =
            (operands.map(|number| self.operand(number)), [range.low, range.high]);
        let (ends, negative) = (ends.map(|end| end as u64), ends.map(|end| end < 0));
        self.nodes.push(Node { op, int, operands, site: self.site, variable: 0, ends, negative });
        Number::Secret(self.nodes.len() - 1)
    }

    pub fn operand(&mut self, number: Number) -> Operand {
        match number {
            Number::Secret(node) => Operand::of(node),
            Number::Known(small) if (0..Operand::LISTED.into()).contains(&small) => {
                Operand(Operand::CONSTANT | small as u32)
            }
            Number::Known(value) => *self.interned.entry(value).or_insert_with(|| {
                self.constants.push(value);
                Operand(Operand::CONSTANT | Operand::LISTED | (self.constants.len() - 1) as u32)
            }),
        }
    }
}
