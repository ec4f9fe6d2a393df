//! Integer types and operations. An operation is exact, and its result then wraps into a type.

use super::Range;
use crate::gates::float::{self, Format, Real};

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
    /// These two take a number of the operation's type, which is unsigned.
    CountOnes,
    LeadingZeros,
    /// On the bits of floats, which are unsigned integers here.
    Float(Real, Format),
    /// Two more arguments of a call, after those of the third operand.
    Argument,
    /// Runs the routine of this number on the arguments that end in the first operand.
    Call(u16),
    /// Of the call in the first operand, the result that the second numbers.
    Result,
    /// The entry that the first operand numbers, of the snapshot that the second does.
    Read,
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
            Self::CountOnes => a.count_ones().into(),
            Self::LeadingZeros => i128::from(a.leading_zeros()) + i128::from(int.bits) - 128,
            Self::Float(real, format) => {
                float::fold(real, format, [a, b], (int.width(), int.signed))
            }
            Self::Argument | Self::Call(_) | Self::Result | Self::Read => {
                unreachable!("it is never folded")
            }
        })
    }

    /// Whether it has far more gates than wires.
    pub fn is_heavy(self) -> bool {
        matches!(
            self,
            Self::Multiply | Self::Divide | Self::Remainder | Self::Float(..) | Self::Call(_)
        )
    }

    /// Whether its range is given, and does not follow from those of its operands.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Input | Self::Argument | Self::Call(_) | Self::Result | Self::Read)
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
