//! IEEE 754's binary32 and binary64, rounding to nearest and even, with subnormals.
//!
//! NaNs are as on x86-64: an operand's comes out quieted, and a new one has its sign set.

mod basic;
mod conversion;
mod elementary;
mod parts;

use hushgrid_circuit::{Builder, Wire, Word, constant};

pub use conversion::from_integer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    Single,
    Double,
}

/// An operation. Its format is that of its operands, except for [`Real::FromInteger`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Real {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    AtMost,
    Equal,
    FromInteger,
    ToInteger,
    ToOtherFormat,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Round,
    Exp,
    Log,
    Log2,
    Log10,
    Tanh,
    /// For finite operands that are not zero, of which the first is positive and not 1.
    Pow,
}

impl Real {
    /// About the work of [`fold`], in the tracer's steps.
    pub fn folding_steps(self) -> u64 {
        match self {
            Self::Exp | Self::Log | Self::Log2 | Self::Log10 | Self::Tanh | Self::Pow => 1 << 13,
            Self::Floor | Self::Ceil | Self::Trunc | Self::Round => 1 << 8,
            _ => 0,
        }
    }
}

impl Format {
    pub fn width(self) -> usize {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    pub fn other(self) -> Self {
        if self == Self::Single { Self::Double } else { Self::Single }
    }

    /// The bits of the nearest number to `value`.
    pub fn bits(self, value: f64) -> i128 {
        if self == Self::Single { (value as f32).to_bits().into() } else { value.to_bits().into() }
    }

    pub fn value(self, bits: i128) -> f64 {
        match self {
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits as u64),
        }
    }

    /// The bits of 1/x, if x is a normal power of two. Multiplying by that is dividing by x.
    pub fn exact_reciprocal(self, bits: i128) -> Option<i128> {
        let field = bits >> self.fraction_bits() & (2 * self.bias() + 1);
        let is_power = bits.trailing_zeros() as usize >= self.fraction_bits();
        (is_power && (1..=2 * self.bias()).contains(&field))
            .then(|| self.bits(1.0 / self.value(bits)))
    }

    fn exponent_bits(self) -> usize {
        if self == Self::Single { 8 } else { 11 }
    }

    fn fraction_bits(self) -> usize {
        if self == Self::Single { 23 } else { 52 }
    }

    fn precision(self) -> usize {
        self.fraction_bits() + 1
    }

    fn bias(self) -> i128 {
        (1 << (self.exponent_bits() - 1)) - 1
    }
}

/// `integer` is the width and the signedness of the result of [`Real::ToInteger`].
pub fn operate(
    builder: &mut Builder,
    real: Real,
    format: Format,
    operands: [&[Wire]; 2],
    integer: (usize, bool),
) -> Word {
    let [a, b] = operands.map(|word| parts::Parts::of(builder, format, word));
    match real {
        Real::Add | Real::Subtract => basic::add(builder, &a, &b, real == Real::Subtract),
        Real::Multiply => basic::multiply(builder, &a, &b),
        Real::Divide => basic::divide(builder, &a, &b),
        Real::Less | Real::AtMost | Real::Equal => vec![basic::compare(builder, real, &a, &b)],
        Real::Sqrt => basic::square_root(builder, &a),
        Real::FromInteger => unreachable!("its operand has no format"),
        Real::ToInteger => conversion::to_integer(builder, &a, integer),
        Real::ToOtherFormat => conversion::to_other_format(builder, &a),
        Real::Floor | Real::Ceil | Real::Trunc | Real::Round => {
            conversion::to_whole(builder, real, &a)
        }
        Real::Exp => elementary::exp(builder, &a),
        Real::Log | Real::Log2 | Real::Log10 => elementary::log(builder, real, &a),
        Real::Tanh => elementary::tanh(builder, &a),
        Real::Pow => elementary::pow(builder, &a, &b),
    }
}

/// The result for known operands. It is what the gates give, on every machine.
pub fn fold(real: Real, format: Format, [a, b]: [i128; 2], integer: (usize, bool)) -> i128 {
    let [x, y] = [a, b].map(|bits| format.value(bits));
    // A double has over twice a single's precision, so rounding twice does no harm here.
    let value = match real {
        Real::Add => x + y,
        Real::Subtract => x - y,
        Real::Multiply => x * y,
        Real::Divide => x / y,
        Real::Sqrt => x.sqrt(),
        Real::Less => return (x < y).into(),
        Real::AtMost => return (x <= y).into(),
        Real::Equal => return (x == y).into(),
        Real::FromInteger if format == Format::Single => (a as f32).into(),
        Real::FromInteger => a as f64,
        Real::ToInteger if x.abs() < i32::MAX.into() => return x as i128,
        Real::ToOtherFormat if !x.is_nan() => return format.other().bits(x),
        _ => f64::NAN,
    };
    if !value.is_nan() {
        return format.bits(value);
    }
    let [a, b] = [a, b].map(|bits| constant(bits, format.width()));
    let word = operate(&mut Builder::new([]).0, real, format, [&a, &b], integer);
    word.iter().rev().fold(0, |number, &bit| number << 1 | i128::from(bit == Wire::ONE))
}
