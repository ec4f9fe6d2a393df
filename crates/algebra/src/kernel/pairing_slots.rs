//! The constants that a pairing curve adds to the block. kernels/tower/constants.h names its slots.

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use super::constants::Layout;
use super::seed_chain::SeedChain;
use crate::curve::pairing::Parameters;
use crate::number::{Complex, sparse_digits};

const TWIST_SLOTS: usize = 24;
const DIGIT_SLOTS: usize = 18;

/// Places among the curve's slots: WeierstrassSlot in kernels/curve/weierstrass.h.
const B: usize = 1;
const BETA: usize = 7;
const MAP: usize = 14;
const ISOGENY_POINTS: usize = 18;

/// A number's digits of -1, 0 and 1, from the most significant.
fn digits(value: &BigInt) -> Vec<i32> {
    let sparse = sparse_digits(value.clone(), 2);
    let top = sparse.last().map_or(0, |&(position, _)| position as usize);
    let mut digits = vec![0; top + 1];
    for (position, digit) in sparse {
        digits[top - position as usize] = digit;
    }
    // 4 - 1 is 2 + 1, with one doubling less.
    if let [first @ (1 | -1), 0, third, ..] = digits[..]
        && third == -first
    {
        digits.splice(..3, [first, first]);
    }
    digits
}

/// RFC 9380's a, b and Z for G2 of BLS12-381 and a root of minus Z's norm; then the isogeny's scale
/// and Vélu's x, v and u.
fn twist_map(curve: &Parameters) -> [[Complex; 4]; 2] {
    let field = curve.field();
    let part = |value: i32| {
        let size = BigUint::from(value.unsigned_abs());
        if value < 0 { field.neg(&size) } else { size }
    };
    let root = [field.root_3_mod_4(&part(-5)), BigUint::zero()];
    let [a, b, z] = [[0, 240], [1012, 1012], [-2, -1]].map(|parts| parts.map(part));
    [[a, b, z, root], [[-3, 0], [-6, 6], [0, 48], [16, 16]].map(|parts| parts.map(part))]
}

impl Layout {
    pub(super) fn pairing_slots(&self, curve: &Parameters) -> Vec<BigUint> {
        let (field, p) = (curve.field(), &curve.g1.p);
        let real = |value: BigUint| [value, BigUint::zero()];
        let element = |value: &BigUint| value * self.radix() % p;
        let pair = |value: &Complex| value.each_ref().map(element);
        // The factor that takes b to the twist. ψ takes the same roots of it as Frobenius does of ξ.
        let inverse = field.complex_inverse(&curve.xi);
        let (to_twist, from_twist) =
            if curve.is_bls { (&curve.xi, &inverse) } else { (&inverse, &curve.xi) };
        let twist_b = field.complex_product(to_twist, &real(curve.g1.b.clone()));
        let root = |base: &Complex, k: u8| pair(&field.complex_power(base, &((p - 1u8) / 6u8 * k)));
        let split = curve.endomorphism();
        let other_beta = &split.beta * &split.beta;

        let mut twist = vec![Complex::default(); TWIST_SLOTS];
        let [x, y] = &curve.g2_generator;
        twist[B..][..3].clone_from_slice(&[&twist_b, x, y].map(pair));
        // The map that multiplies G1 by λ multiplies G2 by λ².
        twist[BETA] = pair(&real(other_beta.clone()));
        if curve.is_bls {
            let [map, isogeny] = twist_map(curve).map(|values| values.each_ref().map(pair));
            twist[MAP..][..4].clone_from_slice(&map);
            twist[ISOGENY_POINTS] = real(1u8.into());
            twist[ISOGENY_POINTS + 1..][..4].clone_from_slice(&isogeny);
        }

        let is_minus_seed_squared =
            ((&split.lambda + curve.seed.magnitude().pow(2)) % &curve.g1.n).is_zero();
        let mut slots = twist.concat();
        slots.extend([
            curve.is_bls.into(),
            (curve.xi[0] == 9u8.into()).into(),
            SeedChain::of(&curve.seed).packed_shifts().into(),
            element(if is_minus_seed_squared { &split.beta } else { &other_beta }),
        ]);
        slots.extend(pair(&twist_b.map(|part| part * 3u8)));
        slots.extend([2, 3].into_iter().flat_map(|k| root(from_twist, k)));
        slots.extend((1..=5).flat_map(|k| root(&curve.xi, k)));
        slots
    }

    /// The digits of the loop's length and of the seed, a limb for each.
    pub(super) fn digit_limbs(&self, curve: &Parameters) -> Vec<u64> {
        let area = |digits: Vec<i32>| {
            let mut limbs = vec![0; DIGIT_SLOTS * self.limbs];
            limbs[0] = digits.len() as u64;
            for (index, digit) in digits.into_iter().enumerate() {
                limbs[1 + index] = u64::from(digit as u32);
            }
            limbs
        };
        [area(digits(&curve.loop_length())), area(SeedChain::of(&curve.seed).digits)].concat()
    }
}

/// How many lines the Miller loop has.
pub(crate) fn line_count(curve: &Parameters) -> usize {
    let digits = digits(&curve.loop_length());
    let lines: usize = digits[1..].iter().map(|&digit| if digit == 0 { 1 } else { 2 }).sum();
    lines + if curve.is_bls { 0 } else { 2 }
}
