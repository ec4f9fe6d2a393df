//! Intervals that hold every value an operation can give, so that it needs fewer wires.

use super::{Int, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub fn point(value: i128) -> Self {
        Self { low: value, high: value }
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn fits(self, int: Int) -> bool {
        self.is_within(int.range())
    }

    pub fn is_within(self, other: Self) -> bool {
        self.join(other) == other
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The narrowest type that holds the range.
    pub fn format(self) -> Int {
        let bits = |value: i128| (128 - value.max(!value).leading_zeros()) as u8;
        match self.low < 0 {
            true => Int::signed(bits(self.low).max(bits(self.high)) + 1),
            false => Int::unsigned(bits(self.high).max(1)),
        }
    }

    pub fn magnitude(self) -> i128 {
        self.high.max(-self.low)
    }

    /// The results of an operation on operands in these ranges.
    pub fn of(op: Op, int: Int, [a, b, c]: [Self; 3]) -> Self {
        if let (Some(a), Some(b), Some(c)) = (a.single(), b.single(), c.single()) {
            return Self::point(op.apply(int, [a, b, c]));
        }
        Self::exact(op, a, b).filter(|range| range.fits(int)).unwrap_or(int.range())
    }

    /// The results before they wrap, if that can be told.
    pub fn exact(op: Op, a: Self, b: Self) -> Option<Self> {
        let span = |low, high| Some(Self { low, high });
        let corners = |f: fn(i128, i128) -> Option<i128>| {
            let ends = [f(a.low, b.low)?, f(a.low, b.high)?, f(a.high, b.low)?, f(a.high, b.high)?];
            ends.map(Self::point).into_iter().reduce(Self::join)
        };
        match op {
            Op::Input | Op::Cast => Some(a),
            Op::Add => span(a.low + b.low, a.high + b.high),
            Op::Subtract => span(a.low - b.high, a.high - b.low),
            Op::Multiply => corners(i128::checked_mul),
            Op::Divide if b.contains(0) => span(-a.magnitude().max(1), a.magnitude().max(1)),
            Op::Divide => corners(i128::checked_div),
            Op::Remainder => {
                let most = if b.contains(0) { i128::MAX } else { b.magnitude() - 1 };
                span(a.low.clamp(-most, 0), a.high.clamp(0, most))
            }
            Op::And if a.low >= 0 || b.low >= 0 => {
                span(0, [a, b].iter().filter(|range| range.low >= 0).map(|r| r.high).min()?)
            }
            Op::And | Op::Or | Op::Xor => Some(a.join(b).format().range()),
            Op::ShiftLeft => corners(|a, by| a.checked_mul(1 << by.clamp(0, 63))),
            Op::ShiftRight => corners(|a, by| Some(a >> by.clamp(0, 63))),
            Op::Less => span((a.high < b.low).into(), (a.low < b.high).into()),
            Op::Equal => span(0, (a.low <= b.high && b.low <= a.high).into()),
            Op::Min => span(a.low.min(b.low), a.high.min(b.high)),
            Op::Max => span(a.low.max(b.low), a.high.max(b.high)),
            Op::Select => Some(a.join(b)),
            Op::CountOnes => span(0, a.format().bits.into()),
            Op::LeadingZeros => span(0, 64),
            Op::Float(..) | Op::Argument | Op::Call(_) | Op::Result | Op::Read => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Int, Op, Op::*, Range};

    #[test]
    fn every_result_lies_in_its_range() {
        let ranges: Vec<_> =
            (-4..5).flat_map(|low| (low..5).map(move |high| Range { low, high })).collect();
        let ops: [Op; 14] = [
            Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight, Less,
            Equal, Min, Max,
        ];
        for (op, int) in ops.iter().flat_map(|&op| [(op, Int::signed(4)), (op, Int::unsigned(3))]) {
            for (&a, &b) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (a, b))) {
                if b.low < 0 && matches!(op, ShiftLeft | ShiftRight) {
                    continue;
                }
                let range = Range::of(op, int, [a, b, Range::point(0)]);
                for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                    assert!(range.contains(op.apply(int, [x, y, 0])), "{op:?} {x} {y} {range:?}");
                }
            }
        }
    }
}
