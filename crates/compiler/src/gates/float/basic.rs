//! The operations that are rounded correctly, and comparisons.

use hushgrid_circuit::{Builder, Wire, Word, constant, resize, sign_extend};

use super::Real;
use super::parts::{Outcome, Parts, Scaled};
use crate::gates::{inverse, lower, masked, none, product, raise_if};

pub fn add(builder: &mut Builder, a: &Parts, b: &Parts, subtracts: bool) -> Word {
    let (format, flip) = (a.format, Wire::constant(subtracts));
    let swapped = builder.less(a.magnitude(), b.magnitude());
    let [x, y] = [(b, a), (a, b)].map(|(first, second)| {
        let word = builder.select(swapped, &first.word, &second.word);
        Parts::of(builder, format, &word)
    });
    let opposed = builder.parity(&[a.sign, b.sign, flip]);
    let [high, low] = [&x, &y].map(|parts| parts.biased(builder));
    let distance = builder.subtract(&high, &low);
    let (aligned, sticky) = lower(builder, &[constant(0, 2), y.significand()].concat(), &distance);
    let term = [&[sticky], &aligned[..], &[Wire::ZERO]].concat();
    let term = Word::from_iter(term.into_iter().map(|bit| builder.xor(bit, opposed)));
    let mut sum =
        builder.add_with_carry(&[constant(0, 3), x.significand()].concat(), &term, opposed).0;

    // Normalises, but by no more than the exponent allows. `tight` says that the shift so far has
    // the same upper bits as that bound.
    let stages = sum.len().next_power_of_two().ilog2() as usize;
    let (mut tight, mut shift) = (none(builder, &high[stages..]), constant(0, stages));
    for stage in (0..stages).rev() {
        let spent = builder.not(high[stage]);
        let barred = builder.and(tight, spent);
        shift[stage] = none(builder, &[&sum[sum.len() - (1 << stage)..], &[barred]].concat());
        sum = raise_if(builder, shift[stage], &sum, 1 << stage);
        let alike = builder.xor(shift[stage], spent);
        tight = builder.and(tight, alike);
    }
    let base = builder.subtract(&high, &shift);
    let bits = [&[builder.any(&sum[..3])], &sum[3..]].concat();

    let differ = builder.differ(a.magnitude(), b.magnitude());
    let (level, empty) = (builder.not(differ), builder.not(sum[sum.len() - 1]));
    let cancels = builder.and(level, opposed);
    let (invalid, finite) = (builder.and(cancels, x.infinite), builder.not(x.nan));
    let turned = builder.and(swapped, flip);
    let turned = builder.and(turned, finite);
    let sign = builder.xor(x.sign, turned);
    let zero = builder.and(cancels, finite);
    let mut outcome = Outcome::of(builder, &[], sign, x.nan);
    outcome.sign = builder.select(zero, &[invalid], &[sign])[0];
    (outcome.nan, outcome.payload) =
        (builder.xor(x.nan, invalid), masked(builder, x.special, x.fraction()));
    // A sum of zeros has a base of zero already, and so has any other that is not normal.
    outcome.zero = builder.and(zero, empty);
    let flipped = inverse(builder, &base[1..]);
    let overflow = none(builder, &[&flipped[..], &[empty]].concat());
    outcome.infinite = builder.or(x.special, overflow);
    outcome.pack(builder, format, &base, &bits)
}

pub fn multiply(builder: &mut Builder, a: &Parts, b: &Parts) -> Word {
    let [mut x, mut y] = [a, b].map(|parts| parts.scaled(builder));
    // Two subnormals give zero whatever their bits, so one factor at most needs normalising.
    if a.word != b.word {
        let swapped = if b.hidden == Wire::ONE { Wire::ZERO } else { a.hidden };
        (x.significand, y.significand) = (
            builder.select(swapped, &y.significand, &x.significand),
            builder.select(swapped, &x.significand, &y.significand),
        );
        x = x.normalised(builder);
    }
    let significand = product(builder, &x.significand, &y.significand);
    let exponent = builder.add_with_carry(&x.exponent, &y.exponent, Wire::ONE).0;
    let result = Scaled { significand, exponent }.shortened(builder, a.format.precision() + 3);

    let (zero, infinite) = (builder.or(a.zero, b.zero), builder.or(a.infinite, b.infinite));
    let (sign, invalid) = (builder.xor(a.sign, b.sign), builder.and(zero, infinite));
    let outcome = Outcome { zero, infinite, ..Outcome::of(builder, &[a, b], sign, invalid) };
    result.nudged(builder).rounded(builder, a.format, outcome)
}

pub fn divide(builder: &mut Builder, a: &Parts, b: &Parts) -> Word {
    let [x, y] = [a, b].map(|parts| parts.normalised(builder));
    let significand = quotient(builder, &x.significand, &y.significand, a.format.precision() + 2);
    let result = Scaled { significand, exponent: builder.subtract(&x.exponent, &y.exponent) };

    let (zero, infinite) = (builder.or(a.zero, b.infinite), builder.or(a.infinite, b.zero));
    let (sign, invalid) = (builder.xor(a.sign, b.sign), builder.and(zero, infinite));
    let outcome = Outcome { zero, infinite, ..Outcome::of(builder, &[a, b], sign, invalid) };
    result.nudged(builder).rounded(builder, a.format, outcome)
}

/// A sticky bit, then so many bits of `a / b`, which is below 2. It divides without restoring.
pub fn quotient(builder: &mut Builder, a: &[Wire], b: &[Wire], bits: usize) -> Word {
    let divisor = resize(b, b.len() + 1);
    let (mut remainder, mut subtract) = (resize(a, divisor.len()), Wire::ONE);
    let mut quotient = constant(0, bits + 1);
    for place in (1..=bits).rev() {
        if place < bits {
            remainder.pop();
            remainder.insert(0, Wire::ZERO);
        }
        let term = Word::from_iter(divisor.iter().map(|&bit| builder.xor(bit, subtract)));
        remainder = builder.add_with_carry(&remainder, &term, subtract).0;
        subtract = builder.not(remainder[b.len()]);
        quotient[place] = subtract;
    }
    let owed = masked(builder, remainder[b.len()], b);
    let remainder = builder.add(&remainder[..b.len()], &owed);
    quotient[0] = builder.any(&remainder);
    quotient
}

pub fn square_root(builder: &mut Builder, a: &Parts) -> Word {
    let (x, bits) = (a.normalised(builder), a.format.precision() + 1);
    // An odd exponent gives its last factor of two to the significand.
    let padded = [constant(0, bits), x.significand, vec![Wire::ZERO]].concat();
    let radicand = raise_if(builder, x.exponent[0], &padded, 1);
    let (mut root, mut remainder) = (Word::new(), Word::new());
    for pair in radicand.chunks(2).rev() {
        remainder.splice(0..0, pair.iter().copied());
        let trial = [&[Wire::ONE, Wire::ZERO], &root[..]].concat();
        let (difference, borrow) = builder.subtract_with_borrow(&remainder, &trial);
        remainder = builder.select(borrow, &remainder, &difference);
        root.insert(0, builder.not(borrow));
        remainder.truncate(root.len() + 1);
    }
    root.insert(0, builder.any(&remainder));
    let width = x.exponent.len();
    let halved = sign_extend(&x.exponent[1..], width);
    let base = builder.add(&halved, &constant(a.format.bias() - 1, width));

    let nonzero = builder.not(a.zero);
    let invalid = builder.and(a.sign, nonzero);
    let outcome = Outcome::of(builder, &[a], a.sign, invalid);
    Outcome { zero: a.zero, infinite: a.infinite, ..outcome }.pack(builder, a.format, &base, &root)
}

pub fn compare(builder: &mut Builder, real: Real, a: &Parts, b: &Parts) -> Wire {
    let zeros = builder.and(a.zero, b.zero);
    // Flipping a negative number's magnitude puts the floats in the order of the signed integers.
    let [x, y] = [a, b].map(|parts| {
        let flipped = parts.magnitude().iter().map(|&bit| builder.xor(bit, parts.sign));
        Word::from_iter(flipped.chain([parts.sign]))
    });
    let fails = match real {
        Real::Less => {
            let less = builder.less_signed(&x, &y);
            let not_less = builder.not(less);
            builder.or(not_less, zeros)
        }
        _ => {
            let apart = match real {
                Real::AtMost => builder.less_signed(&y, &x),
                _ => builder.differ(&a.word, &b.word),
            };
            let nonzero = builder.not(zeros);
            builder.and(apart, nonzero)
        }
    };
    none(builder, &[fails, a.nan, b.nan])
}
