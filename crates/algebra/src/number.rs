//! Number theory on public parameters. None of it is constant-time.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};
use sha2::{Digest, Sha512};

use crate::{Error, Result};

/// Parses a constant of our own.
pub(crate) fn hex(digits: &str) -> BigUint {
    BigUint::parse_bytes(digits.as_bytes(), 16).expect("a hexadecimal constant")
}

pub(crate) fn power_of_two(exponent: u64) -> BigUint {
    BigUint::one() << exponent
}

pub(crate) fn byte_length(value: &BigUint) -> usize {
    value.bits().div_ceil(8) as usize
}

/// `value` in `length` big-endian bytes, which must be enough.
pub(crate) fn to_bytes(value: &BigUint, length: usize) -> Vec<u8> {
    let mut bytes = value.to_bytes_le();
    bytes.resize(length, 0);
    bytes.reverse();
    bytes
}

pub(crate) fn fill_random(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|error| Error::Randomness(error.to_string()))
}

/// `s` and the odd `t` with `value - 1 = 2^s t`.
pub(crate) fn split_below(value: &BigUint) -> (u64, BigUint) {
    let below = value - 1u8;
    let twos = below.trailing_zeros().unwrap_or(0);
    (twos, below >> twos)
}

/// Miller and Rabin's test. The 64 bases are hashes of the number, so finding a composite that
/// passes takes about 2^128 tries.
pub(crate) fn is_prime(candidate: &BigUint) -> bool {
    if candidate.bits() <= 2 || !candidate.bit(0) {
        return candidate.bits() == 2;
    }
    let minus_one = candidate - 1u8;
    let (twos, odd) = split_below(candidate);
    (0..64u8).all(|round| {
        let half =
            |part: u8| Sha512::digest([&[round, part][..], &candidate.to_bytes_be()].concat());
        let base = BigUint::from_bytes_be(&[half(0), half(1)].concat()) % (candidate - 3u8) + 2u8;
        let first = base.modpow(&odd, candidate);
        let mut squares = std::iter::successors(Some(first.clone()), |x| Some(x * x % candidate));
        first.is_one() || squares.by_ref().take(twos as usize).any(|square| square == minus_one)
    })
}

/// Arithmetic modulo an odd prime.
#[derive(Clone, Copy)]
pub(crate) struct Modulo<'a>(pub &'a BigUint);

impl Modulo<'_> {
    pub fn neg(self, a: &BigUint) -> BigUint {
        (self.0 - a % self.0) % self.0
    }

    pub fn sub(self, a: &BigUint, b: &BigUint) -> BigUint {
        (a + self.neg(b)) % self.0
    }

    /// `a / b`, and zero when `b` is zero.
    pub fn div(self, a: &BigUint, b: &BigUint) -> BigUint {
        b.modinv(self.0).map_or_else(BigUint::zero, |inverse| a * inverse % self.0)
    }

    pub fn is_square(self, a: &BigUint) -> bool {
        a.modpow(&(self.0 >> 1), self.0) != self.0 - 1u8
    }

    /// A root of unity whose order is the largest power of two that divides p - 1.
    pub fn two_adic_root(self) -> BigUint {
        let mut numbers = (2u32..).map(BigUint::from);
        let non_square = numbers.find(|n| !self.is_square(n)).expect("half of all are no squares");
        non_square.modpow(&split_below(self.0).1, self.0)
    }

    /// A square root of a square, when p is 3 mod 4.
    pub fn root_3_mod_4(self, a: &BigUint) -> BigUint {
        a.modpow(&((self.0 + 1u8) >> 2), self.0)
    }

    /// A cube root of one other than one, when p is 1 mod 3.
    pub fn cube_root_of_one(self) -> BigUint {
        let mut powers = (2u32..).map(|n| BigUint::from(n).modpow(&(self.0 / 3u8), self.0));
        powers.find(|power| !power.is_one()).expect("two thirds of all are no cubes")
    }
}

/// c0 + c1 i, where i² = -1.
pub(crate) type Complex = [BigUint; 2];

impl Modulo<'_> {
    pub fn complex_product(self, [a0, a1]: &Complex, [b0, b1]: &Complex) -> Complex {
        [self.sub(&(a0 * b0), &(a1 * b1)), (a0 * b1 + a1 * b0) % self.0]
    }

    pub fn complex_inverse(self, [a0, a1]: &Complex) -> Complex {
        let norm = a0 * a0 + a1 * a1;
        [self.div(a0, &norm), self.div(&self.neg(a1), &norm)]
    }

    pub fn complex_power(self, base: &Complex, exponent: &BigUint) -> Complex {
        (0..exponent.bits()).rev().fold([BigUint::one(), BigUint::zero()], |power, bit| {
            let square = self.complex_product(&power, &power);
            if exponent.bit(bit) { self.complex_product(&square, base) } else { square }
        })
    }
}

/// The non-zero digits of a non-adjacent form, with their bit positions, lowest first. Digits are
/// odd and smaller in size than `bound`, a power of two.
pub(crate) fn sparse_digits(mut value: BigInt, bound: i32) -> Vec<(u64, i32)> {
    let mut digits = vec![];
    let mut position = 0;
    while let Some(zeros) = value.trailing_zeros() {
        value >>= zeros;
        position += zeros;
        let low = (&value + bound).mod_floor(&(2 * bound).into());
        let digit = low.to_i32().expect("it is below twice the bound") - bound;
        value -= digit;
        digits.push((position, digit));
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn primality_agrees_with_trial_division() {
        for n in 0u32..2000 {
            assert_eq!(is_prime(&n.into()), n > 1 && (2..n).all(|d| n % d != 0), "{n}");
        }
    }

    #[test]
    fn refuses_a_strong_pseudoprime_to_the_first_thirteen_primes() {
        assert!(!is_prime(&3_317_044_064_679_887_385_961_981u128.into()));
    }
}
