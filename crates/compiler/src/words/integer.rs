//! Integer types and operations. An operation is exact, and its result then wraps into a type.

use super::Range;

/// A width and a signedness: a C type, or the wires that a value needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub bits: u8,
    pub signed: bool,
}

impl Int {
    pub const BOOL: Self = Self::unsigned(1);
    pub const BYTE: Self = Self::unsigned(8);
    pub const CHAR: Self = Self::signed(8);
    pub const INT: Self = Self::signed(32);
    pub const LONG: Self = Self::signed(64);
    pub const SIZE: Self = Self::unsigned(64);

    pub const fn signed(bits: u8) -> Self {
        Self { bits, signed: true }
    }

    pub const fn unsigned(bits: u8) -> Self {
        Self { bits, signed: false }
    }

    pub fn width(self) -> usize {
        self.bits.into()
    }

    pub fn bytes(self) -> usize {
        self.width().div_ceil(8)
    }

    pub fn range(self) -> Range {
        let low = if self.signed { -1 << (self.bits - 1) } else { 0 };
        Range { low, high: low + (1 << self.bits) - 1 }
    }

    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.bits;
        if self.signed { value << spare >> spare } else { value & ((1 << self.bits) - 1) }
    }

    /// C's integer promotion.
    pub fn promoted(self) -> Self {
        if self.bits < 32 { Self::INT } else { self }
    }

    /// C's usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        std::cmp::max_by_key(self.promoted(), other.promoted(), |int| (int.bits, !int.signed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Input,
    Cast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    /// The amount of either shift is from 0 to 63.
    ShiftLeft,
    ShiftRight,
    Less,
    Equal,
    Min,
    Max,
    /// `if c { a } else { b }`, where `c` is 0 or 1.
    Select,
}

impl Op {
    pub fn apply(self, int: Int, [a, b, c]: [i128; 3]) -> i128 {
        int.wrap(match self {
            Self::Input | Self::Cast => a,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b).unwrap_or(if a < 0 { 1 } else { -1 }),
            Self::Remainder => a.checked_rem(b).unwrap_or(a),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a << (b & 63),
            Self::ShiftRight => a >> (b & 63),
            Self::Less => (a < b).into(),
            Self::Equal => (a == b).into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Select if c == 0 => b,
            Self::Select => a,
        })
    }

    /// Whether its gates grow with the square of the width.
    pub fn is_quadratic(self) -> bool {
        matches!(self, Self::Multiply | Self::Divide | Self::Remainder)
    }

    /// The second operand that changes nothing, for operations that accumulate.
    pub fn identity(self, int: Int) -> Option<i128> {
        match self {
            Self::Add | Self::Subtract | Self::Or | Self::Xor => Some(0),
            Self::Multiply => Some(1),
            Self::And => Some(int.wrap(-1)),
            Self::Min => Some(int.range().high),
            Self::Max => Some(int.range().low),
            _ => None,
        }
    }
}
