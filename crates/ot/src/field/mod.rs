//! GF(2^128), modulo x^128 + x^7 + x^2 + x + 1. Bit i of a `u128` is the coefficient of x^i.
//!
//! No branch or address depends on an element. Sums of products are reduced once.

#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::BitXor;

/// x^128.
const OVERFLOW: u128 = 0x87;

/// 128 bits, in whichever registers can multiply their halves without carries.
trait Halves: Copy + BitXor<Output = Self> {
    fn from(value: u128) -> Self;
    fn value(self) -> u128;
    /// Bit 0 of `WHICH` picks the half of `self`, and bit 4 that of `other`.
    fn product<const WHICH: i32>(self, other: Self) -> Self;
    fn raised(self) -> Self;
}

impl Halves for u128 {
    fn from(value: u128) -> Self {
        value
    }

    fn value(self) -> u128 {
        self
    }

    /// With four zeros between the bits of each factor, no carry reaches the next bit that counts.
    fn product<const WHICH: i32>(self, other: Self) -> Self {
        const EVERY_FIFTH: u128 = 0x2108_4210_8421_0842_1084_2108_4210_8421;
        let halves = [self >> (64 * (WHICH & 1)), other >> (64 * (WHICH >> 4))];
        let [a, b] = halves.map(|half| [0, 1, 2, 3, 4].map(|i| (half & EVERY_FIFTH << i) as u64));
        (0..5).fold(0, |sum, place| {
            let terms = (0..5).map(|i| a[i] as u128 * b[(place + 5 - i) % 5] as u128);
            sum | terms.fold(0, BitXor::bitxor) & EVERY_FIFTH << place
        })
    }

    fn raised(self) -> Self {
        self << 64
    }
}

/// A sum of products before reduction: its parts at x^0, x^64 and x^128.
#[derive(Clone, Copy)]
struct Sum<H>([H; 3]);

impl<H: Halves> Sum<H> {
    #[inline(always)]
    fn new(start: u128) -> Self {
        Self([H::from(start), H::from(0), H::from(0)])
    }

    #[inline(always)]
    fn plus(self, a: u128, b: u128) -> Self {
        let (Self([low, middle, high]), a, b) = (self, H::from(a), H::from(b));
        let middle = middle ^ a.product::<0x01>(b) ^ a.product::<0x10>(b);
        Self([low ^ a.product::<0x00>(b), middle, high ^ a.product::<0x11>(b)])
    }

    #[inline(always)]
    fn plus_short(self, a: u128, b: u64) -> Self {
        let (Self([low, middle, high]), a, b) = (self, H::from(a), H::from(b.into()));
        Self([low ^ a.product::<0x00>(b), middle ^ a.product::<0x01>(b), high])
    }

    #[inline(always)]
    fn reduced(self) -> u128 {
        let (Self([low, middle, high]), overflow) = (self, H::from(OVERFLOW));
        let middle = middle ^ high.raised() ^ high.product::<0x01>(overflow);
        (low ^ middle.raised() ^ middle.product::<0x01>(overflow)).value()
    }
}

/// Declares functions that run on the fastest `H` that this processor has.
macro_rules! operations {
    ($($(#[$doc:meta])* $seen:vis fn $name:ident($($arg:ident: $kind:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$doc])*
        $seen fn $name($($arg: $kind),*) $(-> $result)? {
            #[inline(always)]
            fn on<H: Halves>($($arg: $kind),*) $(-> $result)? $body

            #[cfg(target_arch = "x86_64")]
            if std::arch::is_x86_feature_detected!("pclmulqdq") {
                #[target_feature(enable = "pclmulqdq")]
                fn fast($($arg: $kind),*) $(-> $result)? {
                    on::<x86::Vector>($($arg),*)
                }
                // SAFETY: the processor has the instruction.
                return unsafe { fast($($arg),*) };
            }
            // Rust counts PMULL as part of "aes".
            #[cfg(target_arch = "aarch64")]
            if std::arch::is_aarch64_feature_detected!("aes") {
                #[target_feature(enable = "aes")]
                fn fast($($arg: $kind),*) $(-> $result)? {
                    on::<arm::Vector>($($arg),*)
                }
                // SAFETY: the processor has the instruction.
                return unsafe { fast($($arg),*) };
            }
            on::<u128>($($arg),*)
        }
    )*};
}

/// One term of a row of a sparse matrix: a factor of 64 bits, and 32 that pick its column.
pub(crate) type Term = [u32; 3];

operations! {
    /// a·b.
    pub fn multiply(a: u128, b: u128) -> u128 {
        Sum::<H>::new(0).plus(a, b).reduced()
    }

    /// Σ a·b, as far as both reach.
    pub fn dot(a: &[u128], b: &[u128]) -> u128 {
        let mut sum = Sum::<H>::new(0);
        for (&a, &b) in a.iter().zip(b) {
            sum = sum.plus(a, b);
        }
        sum.reduced()
    }

    /// `target += factor·source`, as far as both reach.
    pub fn add_scaled(target: &mut [u128], factor: u128, source: &[u128]) {
        for (target, &source) in target.iter_mut().zip(source) {
            *target = Sum::<H>::new(*target).plus(factor, source).reduced();
        }
    }

    /// One step of Horner's rule at each of some `points`: `value = value·point + coefficient`.
    pub fn horner_step(values: &mut [u128], points: &[u128], coefficient: u128) {
        for (value, &point) in values.iter_mut().zip(points) {
            *value = Sum::<H>::new(coefficient).plus(*value, point).reduced();
        }
    }

    /// Adds to each of `targets` its row of `rows` times `table`.
    pub(crate) fn add_sparse(targets: &mut [u128], rows: &[[Term; 10]], table: &[u128; 1 << 16]) {
        for (target, row) in targets.iter_mut().zip(rows) {
            let mut sum = Sum::<H>::new(*target);
            for &[low, high, column] in row {
                let factor = u64::from(high) << 32 | u64::from(low);
                sum = sum.plus_short(table[usize::from(column as u16)], factor);
            }
            *target = sum.reduced();
        }
    }
}

/// 1/a, and 0 for 0: a to the power of 2^128 − 2.
pub fn invert(a: u128) -> u128 {
    let root = (1..127).fold(a, |power, _| multiply(multiply(power, power), a));
    multiply(root, root)
}

/// Σ x^i·`elements[i]`.
pub(crate) fn gather(elements: &[u128]) -> u128 {
    let doubled = |sum: u128| (sum << 1) ^ ((sum >> 127) * OVERFLOW);
    elements.iter().rev().fold(0, |sum, element| doubled(sum) ^ element)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symmetric::Cipher;

    fn samples() -> Vec<u128> {
        let mut samples = vec![0; 60];
        Cipher::new(1).stream(0, &mut samples);
        [&[0, 1, 1 << 63, 1 << 64, 1 << 127, u64::MAX.into(), u128::MAX], &samples[..]].concat()
    }

    fn schoolbook(mut a: u128, b: u128) -> u128 {
        (0..128).fold(0, |sum, bit| {
            let term = if b >> bit & 1 == 1 { a } else { 0 };
            a = if a >> 127 == 1 { a << 1 ^ 0x87 } else { a << 1 };
            sum ^ term
        })
    }

    #[test]
    fn both_multipliers_follow_the_schoolbook() {
        for (a, b) in samples().into_iter().flat_map(|a| samples().into_iter().map(move |b| (a, b)))
        {
            assert_eq!(multiply(a, b), schoolbook(a, b));
            assert_eq!(Sum::<u128>::new(0).plus(a, b).reduced(), schoolbook(a, b));
            let short = Sum::<u128>::new(0).plus_short(a, b as u64).reduced();
            assert_eq!(short, schoolbook(a, b as u64 as u128));
        }
    }

    #[test]
    fn inverses_and_sums_are_those_of_single_products() {
        let samples = samples();
        assert!(samples[1..].iter().all(|&a| schoolbook(a, invert(a)) == 1));
        let powers = Vec::from_iter((0..samples.len()).map(|i| 1 << i));
        let sum = samples.iter().zip(&powers).fold(0, |sum, (&a, &b)| sum ^ schoolbook(a, b));
        assert_eq!([dot(&samples, &powers), gather(&samples)], [sum; 2]);
    }
}
