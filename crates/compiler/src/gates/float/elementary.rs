//! Exponentials and logarithms, in fixed point by Briggs's method.
//!
//! A number is built up from factors 1 + 2^-k, each of which is a shift and an addition, while their
//! logarithms are added up. All of that costs about as much as one multiplication. The guard bits
//! keep the error before rounding to a small part of the last place.

use hushgrid_circuit::{Builder, Wire, Word, constant, resize};

use super::basic::quotient;
use super::parts::{Outcome, Parts, SPARE_EXPONENT_BITS, Scaled};
use super::{Format, Real};
use crate::gates::{inverse, lower, masked, negate_if, product, sum_columns};

const GUARD_BITS: usize = 14;
/// Bits after the point in the constants.
const POINT: usize = 126;
/// log₂ e, and 4 log₁₀ e.
const LOG2_E: i128 = 0x1_7154_7652_b82f_e177_7d0f << (POINT - 80);
const FOUR_LOG10_E: i128 = 0x6f2d_ec54_9b94_38ca_9aad << (POINT - 78);

/// ln(1 + 2^-k), by its series, with so many bits after the point.
fn ln_factor(k: usize, bits: usize) -> i128 {
    let term = |j: usize| match k {
        0 => (1 << (POINT - j)) / j as i128,
        _ => (1 << (POINT - k * j)) / j as i128 * if j % 2 == 1 { 1 } else { -1 },
    };
    let sum: i128 = (1..=POINT / k.max(1)).map(term).sum();
    (sum + (1 << (POINT - bits) >> 1)) >> (POINT - bits)
}

fn exponent_of(format: Format, value: i128) -> Word {
    constant(value, format.exponent_bits() + SPARE_EXPONENT_BITS)
}

/// Subtracts `term` if that leaves no less than zero, and tells whether it did.
fn take(builder: &mut Builder, rest: &mut Word, term: &[Wire]) -> Wire {
    let (difference, borrow) = builder.subtract_with_borrow(rest, term);
    *rest = builder.select(borrow, rest, &difference);
    builder.not(borrow)
}

/// e^±x with so many bits after the point, and whether x is too large for any finite result.
fn exponential(
    builder: &mut Builder,
    format: Format,
    (sign, x): (Wire, &Scaled),
    bits: usize,
) -> (Scaled, Wire) {
    let whole = format.exponent_bits() - 1;
    let distance = builder.subtract(&exponent_of(format, whole as i128 - 1), &x.exponent);
    let (distance, too_large) = (&distance[..distance.len() - 1], distance[distance.len() - 1]);
    let padded = [&constant(0, whole + bits)[..], &x.significand].concat();
    let fixed = lower(builder, &padded[x.significand.len()..], distance).0;

    // Division by ln 2 gives the exponent. An offset first makes the dividend positive.
    let multiple = |j: usize| constant(ln_factor(0, bits + j), bits + j);
    let signed = negate_if(builder, sign, &resize(&fixed, whole + 2 + bits));
    let mut rest = builder.add(&signed, &multiple(whole + 1));
    let mut twos = constant(0, whole + 2);
    for j in (0..whole + 2).rev() {
        twos[j] = take(builder, &mut rest, &multiple(j));
        rest.truncate(bits + j);
    }
    let mut significand = constant(1 << bits, bits + 2);
    for k in 1..=bits {
        let taken = take(builder, &mut rest, &constant(ln_factor(k, bits), bits + 1 - k));
        rest.truncate(bits + 2 - k);
        let term = masked(builder, taken, &significand[k..]);
        significand = builder.add(&significand, &term);
    }
    let exponent = builder.add(&twos, &exponent_of(format, 1 - (2 << whole)));
    (Scaled { significand, exponent }, too_large)
}

/// The sign and the magnitude of ln |a|, from so many bits after the point.
fn logarithm(builder: &mut Builder, a: &Parts, bits: usize) -> (Wire, Scaled) {
    let x = a.normalised(builder);
    let width = bits + x.exponent.len();
    // Half the significand is multiplied up to 1. `rest` is how far it is below.
    let half = [constant(0, bits - x.significand.len()), x.significand].concat();
    let mut rest = negate_if(builder, Wire::ONE, &half);
    let mut columns = vec![Word::new(); bits + 1];
    for k in 1..=bits / 2 + 1 {
        let so_far = inverse(builder, &resize(&rest, bits));
        let taken = take(builder, &mut rest, &so_far[k..]);
        rest.truncate(bits + 1 - k);
        let term = masked(builder, taken, &constant(ln_factor(k, bits), bits));
        columns.iter_mut().zip(term).for_each(|(column, bit)| column.push(bit));
    }
    // What is left is its own logarithm, but for its square.
    columns.iter_mut().zip(rest).for_each(|(column, bit)| column.push(bit));
    let factors = sum_columns(builder, columns);

    let twos = builder.add(&x.exponent, &[Wire::ONE]);
    let below = twos[twos.len() - 1];
    let twos = negate_if(builder, below, &twos);
    let whole = product(builder, &twos, &constant(ln_factor(0, bits), bits));
    let whole = negate_if(builder, below, &whole);
    let sum = builder.subtract(&whole, &factors);
    let significand = negate_if(builder, sum[width - 1], &sum[..width - SPARE_EXPONENT_BITS]);
    let exponent = exponent_of(a.format, (significand.len() - bits - 1) as i128);
    (sum[width - 1], Scaled { significand, exponent }.normalised(builder))
}

/// The product of the top `bits` of one normalised magnitude with another.
fn times(builder: &mut Builder, a: &Scaled, bits: usize, b: &Scaled) -> Scaled {
    let top = &a.significand[a.significand.len() - bits..];
    let significand = product(builder, top, &b.significand);
    let exponent = builder.add_with_carry(&a.exponent, &b.exponent, Wire::ONE).0;
    Scaled { significand, exponent }.nudged(builder)
}

fn rounded_exponential(
    builder: &mut Builder,
    format: Format,
    (sign, x): (Wire, &Scaled),
    mut outcome: Outcome,
) -> Word {
    let (result, too_large) =
        exponential(builder, format, (sign, x), format.precision() + GUARD_BITS);
    outcome.zero = builder.and(too_large, sign);
    outcome.infinite = builder.xor(too_large, outcome.zero);
    result.nudged(builder).rounded(builder, format, outcome)
}

pub fn exp(builder: &mut Builder, a: &Parts) -> Word {
    let (x, outcome) = (a.scaled(builder), Outcome::of(builder, &[a], Wire::ZERO, Wire::ZERO));
    rounded_exponential(builder, a.format, (a.sign, &x), outcome)
}

/// Next to 1 a logarithm has a whole significand of leading zeros, so it needs twice the bits.
pub fn log(builder: &mut Builder, real: Real, a: &Parts) -> Word {
    let (format, bits) = (a.format, a.format.precision() + GUARD_BITS);
    let (sign, mut result) = logarithm(builder, a, format.precision() + bits);
    if real != Real::Log {
        let (factor, exponent) = if real == Real::Log2 { (LOG2_E, 0) } else { (FOUR_LOG10_E, -2) };
        let significand = constant(factor >> (POINT + 1 - bits), bits);
        let factor = Scaled { significand, exponent: exponent_of(format, exponent) };
        result = times(builder, &result, bits, &factor);
    }
    let not_one = builder.differ(&a.word, &constant(format.bits(1.0), format.width()));
    let (sign, nonzero) = (builder.and(sign, not_one), builder.not(a.zero));
    let invalid = builder.and(a.sign, nonzero);
    let mut outcome = Outcome::of(builder, &[a], sign, invalid);
    (outcome.zero, outcome.infinite) = (builder.not(not_one), builder.xor(a.zero, a.infinite));
    result.rounded(builder, format, outcome)
}

/// The logarithm's error is multiplied by as much as the exponent's range.
pub fn pow(builder: &mut Builder, a: &Parts, b: &Parts) -> Word {
    let format = a.format;
    let bits = format.precision() + format.exponent_bits() + 9;
    let ((sign, ln), y) = (logarithm(builder, a, format.precision() + bits), b.scaled(builder));
    let (sign, power) = (builder.xor(sign, b.sign), times(builder, &ln, bits, &y));
    let outcome = Outcome::of(builder, &[], Wire::ZERO, Wire::ZERO);
    rounded_exponential(builder, format, (sign, &power), outcome)
}

/// (1 − u) / (1 + u), for u = e^-2|a|. Where that would cancel over half the bits, it is `a`.
pub fn tanh(builder: &mut Builder, a: &Parts) -> Word {
    let (format, lost) = (a.format, a.format.precision() / 2 + 2);
    let bits = format.precision() + lost + GUARD_BITS;
    let mut x = a.scaled(builder);
    x.exponent = builder.add(&x.exponent, &[Wire::ONE]);
    let (u, too_large) = exponential(builder, format, (Wire::ONE, &x), bits);
    let distance = builder.subtract(&[Wire::ONE], &u.exponent);
    let (u, in_range) = (lower(builder, &u.significand, &distance).0, builder.not(too_large));
    let (u, one) = (masked(builder, in_range, &u[..bits]), constant(1 << bits, bits + 1));
    let (difference, sum) = (builder.subtract(&one, &u), builder.add(&one, &u));
    let significand = quotient(builder, &difference, &sum, bits - 4);
    let result = Scaled { significand, exponent: exponent_of(format, 0) }.normalised(builder);
    let outcome = Outcome::of(builder, &[a], a.sign, Wire::ZERO);
    let word = result.rounded(builder, format, outcome);

    let tiny = builder.less(a.field(), &constant(format.bias() - lost as i128, a.field().len()));
    builder.select(tiny, &a.word, &word)
}
