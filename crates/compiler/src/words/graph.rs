//! Operations in the order in which the program ran them, and where its loops lay among them.

use std::collections::HashMap;

use super::{Int, Op, Range};
use crate::error::Position;

/// An integer: known now, or the result of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Known(i128),
    Secret(usize),
}

impl Number {
    pub const ZERO: Self = Self::Known(0);
    pub const ONE: Self = Self::Known(1);
}

/// A [`Number`] in four bytes. Equal constants of one graph are equal operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand(u32);

impl Operand {
    const CONSTANT: u32 = 1 << 31;
    pub const ZERO: Self = Self(Self::CONSTANT);

    pub fn of(node: usize) -> Self {
        Self(node as u32)
    }

    pub fn node(self) -> Option<usize> {
        (self.0 < Self::CONSTANT).then_some(self.0 as usize)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub int: Int,
    /// Those that the operation does not take are zero.
    pub operands: [Operand; 3],
    /// For `--explain`: the function that computed it, and the first variable that held it.
    pub function: u16,
    pub variable: u16,
    // The range's ends in 65 bits each, as there are millions of nodes.
    ends: [u64; 2],
    negative: [bool; 2],
}

impl Node {
    pub fn range(&self) -> Range {
        let end = |end: usize| i128::from(self.ends[end]) - (i128::from(self.negative[end]) << 64);
        Range { low: end(0), high: end(1) }
    }
}

/// One execution of a loop. It is only a hint of where nodes may repeat: none of it is trusted.
#[derive(Debug)]
pub struct Loop {
    pub at: Position,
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

/// The inputs are the first nodes, and each node reads only earlier ones.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    /// The function to which new nodes belong.
    pub function: u16,
    constants: Vec<i128>,
    interned: HashMap<i128, Operand>,
}

impl Graph {
    pub fn number(&self, operand: Operand) -> Number {
        match (operand.node(), (operand.0 & !Operand::CONSTANT) as usize) {
            (Some(node), _) => Number::Secret(node),
            (None, 0) => Number::ZERO,
            (None, place) => Number::Known(self.constants[place - 1]),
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
        let ranges = operands.into_iter().map(|operand| self.range(self.number(operand)));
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

    fn push(&mut self, op: Op, int: Int, operands: [Number; 3], range: Range) -> Number {
        let (operands, ends) =
            (operands.map(|number| self.operand(number)), [range.low, range.high]);
        let (ends, negative) = (ends.map(|end| end as u64), ends.map(|end| end < 0));
        let function = self.function;
        self.nodes.push(Node { op, int, operands, function, variable: 0, ends, negative });
        Number::Secret(self.nodes.len() - 1)
    }

    fn operand(&mut self, number: Number) -> Operand {
        match number {
            Number::Secret(node) => Operand::of(node),
            Number::ZERO => Operand::ZERO,
            Number::Known(value) => *self.interned.entry(value).or_insert_with(|| {
                self.constants.push(value);
                Operand(Operand::CONSTANT | self.constants.len() as u32)
            }),
        }
    }
}
