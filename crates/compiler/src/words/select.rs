//! Conditions and choices. A choice that is really a minimum, a conditional sum or logic becomes
//! that operation, so that its loop can be a reduction.

use super::{Graph, Int, Number, Op};

/// How deeply two expressions are compared, as macros such as MIN write an operand twice.
pub const COMPARED_DEPTH: usize = 4;

impl Graph {
    /// 1 if the number is not zero, else 0.
    pub fn truth(&mut self, number: Number) -> Number {
        if self.is_bit(number) {
            return number;
        }
        let zero = self.binary(Op::Equal, Int::BOOL, number, Number::ZERO);
        self.not(zero)
    }

    pub fn not(&mut self, bit: Number) -> Number {
        match self.parts(bit) {
            Some((Op::Xor, Int::BOOL, [inner, Number::ONE, _])) => inner,
            _ => self.binary(Op::Xor, Int::BOOL, bit, Number::ONE),
        }
    }

    pub fn both(&mut self, a: Number, b: Number) -> Number {
        match (a, b) {
            (Number::ONE, other) | (other, Number::ONE) => other,
            _ => self.binary(Op::And, Int::BOOL, a, b),
        }
    }

    pub fn either(&mut self, a: Number, b: Number) -> Number {
        match (a, b) {
            (Number::ZERO, other) | (other, Number::ZERO) => other,
            (Number::ONE, _) | (_, Number::ONE) => Number::ONE,
            _ => self.binary(Op::Or, Int::BOOL, a, b),
        }
    }

    /// `if condition { a } else { b }`, where both fit `int`.
    pub fn select(&mut self, int: Int, condition: Number, a: Number, b: Number) -> Number {
        match self.parts(condition) {
            None if condition == Number::ZERO => return b,
            None => return a,
            _ if a == b => return a,
            Some((Op::Xor, Int::BOOL, [inner, Number::ONE, _])) => {
                return self.select(int, inner, b, a);
            }
            Some((Op::Less, _, [x, y, _])) => {
                for (op, first, second) in [(Op::Min, a, b), (Op::Max, b, a)] {
                    if self.same(x, first, COMPARED_DEPTH) && self.same(y, second, COMPARED_DEPTH) {
                        return self.binary(op, int, x, y);
                    }
                }
            }
            _ => {}
        }
        if let Some((op, term)) = self.step_from(int, b, a) {
            let term = self.plain_select(int, condition, term, Number::ZERO);
            return self.binary(op, int, b, term);
        }
        if let Some((op, term)) = self.step_from(int, a, b) {
            let term = self.plain_select(int, condition, Number::ZERO, term);
            return self.binary(op, int, a, term);
        }
        self.plain_select(int, condition, a, b)
    }

    fn plain_select(&mut self, int: Int, condition: Number, a: Number, b: Number) -> Number {
        match (a, b) {
            _ if !self.is_bit(a) || !self.is_bit(b) => {
                self.emit(Op::Select, int, [a, b, condition])
            }
            (_, Number::ZERO) => self.both(condition, a),
            (Number::ONE, _) => self.either(condition, b),
            (Number::ZERO, _) | (_, Number::ONE) => {
                let opposite = self.not(condition);
                if a == Number::ZERO { self.both(opposite, b) } else { self.either(opposite, a) }
            }
            _ => self.emit(Op::Select, int, [a, b, condition]),
        }
    }

    /// The operation and the term that make `after` of `before`, if a zero term changes nothing.
    fn step_from(&self, int: Int, before: Number, after: Number) -> Option<(Op, Number)> {
        let (op, own, [x, y, _]) = self.parts(after)?;
        let term = match op {
            Op::Add | Op::Subtract | Op::Xor | Op::Or if x == before => y,
            Op::Add | Op::Xor | Op::Or if y == before => x,
            _ => return None,
        };
        (own == int && self.range(term).fits(int)).then_some((op, term))
    }

    /// Whether two numbers are seen to be equal, by looking so deep.
    pub fn same(&self, a: Number, b: Number, depth: usize) -> bool {
        a == b
            || self.parts(a).zip(self.parts(b)).is_some_and(|(a, b)| {
                (depth > 0 && a.0 != Op::Input && (a.0, a.1) == (b.0, b.1))
                    && a.2.into_iter().zip(b.2).all(|(a, b)| self.same(a, b, depth - 1))
            })
    }

    pub fn is_bit(&self, number: Number) -> bool {
        self.range(number).fits(Int::BOOL)
    }

    pub fn parts(&self, number: Number) -> Option<(Op, Int, [Number; 3])> {
        let Number::Secret(node) = number else { return None };
        let node = &self.nodes[node];
        Some((node.op, node.int, node.operands.map(|operand| self.number(operand))))
    }
}
