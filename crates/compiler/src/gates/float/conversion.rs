//! Between floats and integers, between the two formats, and to whole numbers.

use hushgrid_circuit::{Builder, Wire, Word, constant, resize};

use super::parts::{Outcome, Parts, Scaled};
use super::{Format, Real};
use crate::gates::{inverse, lower, masked, negate_if, none};

/// `word` is in two's complement, and `sign` is its last wire, or zero if it is unsigned.
pub fn from_integer(builder: &mut Builder, format: Format, word: &[Wire], sign: Wire) -> Word {
    let significand = negate_if(builder, sign, word);
    let base = constant(format.bias() - 2 + word.len() as i128, format.exponent_bits());
    let x = Scaled { significand, exponent: base }.normalised(builder);
    let bits = x.shortened(builder, format.precision() + 2).significand;
    let zero = builder.not(bits[bits.len() - 1]);
    let outcome = Outcome { zero, ..Outcome::of(builder, &[], sign, Wire::ZERO) };
    outcome.pack(builder, format, &x.exponent, &bits)
}

/// What does not fit gives the top bit alone, as on x86-64.
pub fn to_integer(builder: &mut Builder, a: &Parts, (width, signed): (usize, bool)) -> Word {
    let bits = width - usize::from(signed);
    let top = constant(a.format.bias() + bits as i128 - 1, a.field().len());
    let (distance, too_large) = builder.subtract_with_borrow(&top, a.field());
    let padded = [constant(0, bits), a.significand()].concat();
    let magnitude = lower(builder, &padded[padded.len() - bits..], &distance).0;
    let value = negate_if(builder, a.sign, &resize(&magnitude, width));
    builder.select(too_large, &constant(1 << (width - 1), width), &value)
}

pub fn to_other_format(builder: &mut Builder, a: &Parts) -> Word {
    let format = a.format.other();
    let mut outcome = Outcome::of(builder, &[a], a.sign, Wire::ZERO);
    (outcome.zero, outcome.infinite) = (a.zero, a.infinite);
    let padded = [constant(0, format.fraction_bits()), outcome.payload].concat();
    outcome.payload = padded[a.format.fraction_bits()..].to_vec();
    if format == Format::Single {
        // A subnormal double is zero as a single, whatever its bits.
        return a.scaled(builder).rounded(builder, format, outcome);
    }
    let x = a.normalised(builder).shortened(builder, format.precision() + 2);
    let base = builder.add(&x.exponent, &constant(format.bias() - 1, x.exponent.len()));
    outcome.pack(builder, format, &base, &x.significand)
}

/// Adds to the bits below the point what should carry beyond it, and then clears them.
pub fn to_whole(builder: &mut Builder, real: Real, a: &Parts) -> Word {
    let (format, fraction_bits) = (a.format, a.format.fraction_bits());
    let mut under = |exponent: i128| {
        builder.less(a.field(), &constant(format.bias() + exponent, a.field().len()))
    };
    let below_point = Word::from_iter((1..=fraction_bits as i128).rev().map(&mut under));
    let [below_one, below_half] = [0, -1].map(under);
    let away = match real {
        Real::Floor => a.sign,
        Real::Ceil => builder.not(a.sign),
        _ => Wire::ZERO,
    };
    let (term, is_one) = if real == Real::Round {
        let above = below_point[1..].iter().chain([&Wire::ZERO]);
        let half = below_point.iter().zip(above).map(|(&own, &next)| builder.xor(own, next));
        (Word::from_iter(half), builder.not(below_half))
    } else {
        let nonzero = builder.not(a.zero);
        (masked(builder, away, &below_point), builder.and(away, nonzero))
    };
    let mut sum = builder.add(a.magnitude(), &term);
    for (bit, whole) in sum.iter_mut().zip(inverse(builder, &below_point)) {
        *bit = builder.and(*bit, whole);
    }
    let unset = none(builder, &[sum[fraction_bits - 1], a.nan]);
    sum[fraction_bits - 1] = builder.not(unset);
    let small = masked(builder, is_one, &constant(format.bits(1.0), sum.len()));
    [builder.select(below_one, &small, &sum), vec![a.sign]].concat()
}
