//! Taking a float apart, and rounding a result into one.

use hushgrid_circuit::{Builder, Wire, Word, constant, resize, sign_extend};

use super::Format;
use crate::gates::{inverse, lower, masked, negate_if, none, normalise, raise_if};

/// Wires that hold, with a sign, any exponent that an operation comes to.
pub const SPARE_EXPONENT_BITS: usize = 3;

/// A float's fields and its class. What is not used costs nothing.
pub struct Parts {
    pub format: Format,
    pub word: Word,
    pub sign: Wire,
    /// Not zero and not subnormal.
    pub hidden: Wire,
    /// Infinite or NaN.
    pub special: Wire,
    pub zero: Wire,
    pub infinite: Wire,
    pub nan: Wire,
}

/// A magnitude: `significand`, whose top bit is worth 2^`exponent`. The exponent is signed.
pub struct Scaled {
    pub significand: Word,
    pub exponent: Word,
}

/// A result's sign, and what overrides its magnitude. Each class wins over those before it.
pub struct Outcome {
    pub sign: Wire,
    pub zero: Wire,
    pub infinite: Wire,
    pub nan: Wire,
    /// The fraction of a NaN.
    pub payload: Word,
}

impl Parts {
    pub fn of(builder: &mut Builder, format: Format, word: &[Wire]) -> Self {
        let (fraction, exponent) = word[..word.len() - 1].split_at(format.fraction_bits());
        let (hidden, whole) = (builder.any(exponent), none(builder, fraction));
        let flipped = inverse(builder, exponent);
        let (special, tiny) = (none(builder, &flipped), builder.not(hidden));
        let (zero, infinite) = (builder.and(tiny, whole), builder.and(special, whole));
        let (sign, nan) = (word[word.len() - 1], builder.xor(special, infinite));
        Self { format, word: word.to_vec(), sign, hidden, special, zero, infinite, nan }
    }

    pub fn magnitude(&self) -> &[Wire] {
        &self.word[..self.word.len() - 1]
    }

    pub fn fraction(&self) -> &[Wire] {
        &self.word[..self.format.fraction_bits()]
    }

    pub fn field(&self) -> &[Wire] {
        &self.magnitude()[self.format.fraction_bits()..]
    }

    pub fn significand(&self) -> Word {
        [self.fraction(), &[self.hidden]].concat()
    }

    /// The biased exponent, which for a subnormal is 1.
    pub fn biased(&self, builder: &mut Builder) -> Word {
        let mut field = self.field().to_vec();
        field[0] = builder.parity(&[field[0], self.hidden, Wire::ONE]);
        field
    }

    /// Its top bit is clear if it is subnormal.
    pub fn scaled(&self, builder: &mut Builder) -> Scaled {
        let width = self.format.exponent_bits() + SPARE_EXPONENT_BITS;
        let biased = self.biased(builder);
        let exponent = builder.subtract(&biased, &constant(self.format.bias(), width));
        Scaled { significand: self.significand(), exponent }
    }

    pub fn normalised(&self, builder: &mut Builder) -> Scaled {
        self.scaled(builder).normalised(builder)
    }
}

impl Scaled {
    pub fn normalised(&self, builder: &mut Builder) -> Self {
        let (significand, count) = normalise(builder, &self.significand);
        Self { significand, exponent: builder.subtract(&self.exponent, &count) }
    }

    /// Normalises a significand of which one of the top two bits is set.
    pub fn nudged(&self, builder: &mut Builder) -> Self {
        let low = builder.not(self.significand[self.significand.len() - 1]);
        let significand = raise_if(builder, low, &self.significand, 1);
        Self { significand, exponent: builder.subtract(&self.exponent, &[low]) }
    }

    /// Keeps so many bits, of which the lowest tells whether any from there down is set.
    pub fn shortened(&self, builder: &mut Builder, bits: usize) -> Self {
        let padding = constant(0, bits.saturating_sub(self.significand.len()));
        let padded = [&padding[..], &self.significand].concat();
        let (low, high) = padded.split_at(padded.len() + 1 - bits);
        Self { significand: [&[builder.any(low)], high].concat(), exponent: self.exponent.clone() }
    }

    /// The nearest float to a normalised magnitude, subnormal or infinite if need be.
    pub fn rounded(&self, builder: &mut Builder, format: Format, mut outcome: Outcome) -> Word {
        let bits = self.shortened(builder, format.precision() + 2).significand;
        let width = self.exponent.len().max(format.exponent_bits() + SPARE_EXPONENT_BITS);
        let exponent = sign_extend(&self.exponent, width);
        let base = builder.add(&exponent, &constant(format.bias() - 1, width));
        let (tiny, normal) = (base[width - 1], builder.not(base[width - 1]));
        let shortfall = negate_if(builder, Wire::ONE, &base[..width - 1]);
        let shortfall = masked(builder, tiny, &shortfall);
        let (high, lost) = lower(builder, &bits[1..], &shortfall);
        let bits = [&[builder.or(bits[0], lost)], &high[..]].concat();

        let base = masked(builder, normal, &base[..width - 1]);
        let (too_large, nonzero) = (
            builder.less(&constant(2 * format.bias() - 1, width), &base),
            builder.not(outcome.zero),
        );
        let overflow = builder.and(too_large, nonzero);
        outcome.infinite = builder.or(outcome.infinite, overflow);
        outcome.pack(builder, format, &base, &bits)
    }
}

impl Outcome {
    /// That of a result which is NaN if an operand is, or if it is `invalid`.
    pub fn of(builder: &mut Builder, operands: &[&Parts], sign: Wire, invalid: Wire) -> Self {
        let (mut nan, mut payload) = (invalid, Word::new());
        let mut sign = builder.or(sign, invalid);
        for operand in operands.iter().rev() {
            payload = builder.select(operand.nan, operand.fraction(), &payload);
            sign = builder.select(operand.nan, &[operand.sign], &[sign])[0];
            nan = builder.or(nan, operand.nan);
        }
        Self { sign, zero: Wire::ZERO, infinite: Wire::ZERO, nan, payload }
    }

    /// Rounds `bits`, which are a sticky bit, a guard bit and the significand. `base` is the
    /// exponent's field less the hidden bit, so that any carry lands in it. The payload must be zero
    /// unless the result is NaN.
    pub fn pack(
        &self,
        builder: &mut Builder,
        format: Format,
        base: &[Wire],
        bits: &[Wire],
    ) -> Word {
        let fraction_bits = format.fraction_bits();
        let beyond_half = builder.or(bits[0], bits[2]);
        let up = builder.and(bits[1], beyond_half);
        let field = [constant(0, fraction_bits), resize(base, format.exponent_bits())].concat();
        let magnitude = builder.add_with_carry(&field, &bits[2..], up).0;

        let special = builder.or(self.infinite, self.nan);
        let ordinary = none(builder, &[special, self.zero]);
        let mut marks = resize(&self.payload, fraction_bits);
        marks[fraction_bits - 1] = self.nan;
        marks.resize(magnitude.len(), special);
        let kept = masked(builder, ordinary, &magnitude);
        let word = kept.into_iter().zip(marks).map(|(bit, mark)| builder.xor(bit, mark));
        word.chain([self.sign]).collect()
    }
}
