//! A public scalar as sparse signed digits, in the steps that kernels/ops/points.h follows.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;

use super::group::MAX_NUMBER_BYTES;
use crate::curve::endomorphism::Endomorphism;
use crate::error::invalid;
use crate::number::sparse_digits;
use crate::{Curve, Result};

const NEGATE: u8 = 1;
const TIMES_LAMBDA: u8 = 2;
const MAY_COINCIDE: u8 = 4;

/// The kernel's table holds the odd multiples below this.
const DIGIT_BOUND: i32 = 16;

pub(super) fn encode(curve: &Curve, scalar: &[u8]) -> Result<Vec<u8>> {
    let order = curve.domain.order();
    let (value, longest) = match curve.weierstrass() {
        Some(_) => (BigUint::from_bytes_be(scalar) % order, MAX_NUMBER_BYTES),
        None => (BigUint::from_bytes_le(scalar), 32),
    };
    if !(1..=longest).contains(&scalar.len()) {
        return invalid(format!("the scalar must have 1 to {longest} bytes, not {}", scalar.len()));
    }
    let endomorphism = curve.weierstrass().and_then(Endomorphism::of);
    let (halves, lambda) = match endomorphism {
        Some(endomorphism) => (endomorphism.split(&value, order), endomorphism.lambda.into()),
        None => ([value.into(), BigInt::zero()], BigInt::zero()),
    };
    let mut terms = vec![];
    for (half, options) in halves.into_iter().zip([0, TIMES_LAMBDA]) {
        terms.extend(
            sparse_digits(half, DIGIT_BOUND)
                .into_iter()
                .map(|(position, digit)| (position, digit, options)),
        );
    }
    terms.sort_by_key(|&(position, ..)| std::cmp::Reverse(position));

    // Following the sum modulo the order shows which additions meet infinity or an equal point.
    let order = BigInt::from(order.clone());
    let mut sum = BigInt::zero();
    let mut steps = vec![];
    for (index, &(position, digit, mut options)) in terms.iter().enumerate() {
        let term = if options == TIMES_LAMBDA { &lambda * digit } else { digit.into() };
        if sum.is_zero() || (&sum - &term).is_multiple_of(&order) {
            options |= MAY_COINCIDE;
        }
        let doublings = (position - terms.get(index + 1).map_or(0, |next| next.0)) as u16;
        sum = ((sum + term) << doublings).mod_floor(&order);
        steps
            .extend([digit.unsigned_abs() as u8 / 2, options | if digit < 0 { NEGATE } else { 0 }]);
        steps.extend(doublings.to_le_bytes());
    }
    Ok(steps)
}
