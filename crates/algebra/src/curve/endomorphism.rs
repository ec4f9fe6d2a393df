//! The endomorphism λ(x, y) = (βx, y) of curves with a = 0, and the lattice that splits scalars.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use parking_lot::Mutex;

use super::weierstrass::Weierstrass;
use crate::number::Modulo;

/// The narrowest and widest windows that a kernel may use on a split scalar.
const WINDOW_BITS: (u64, u64) = (4, 6);

type Vector = [BigInt; 2];

#[derive(Clone)]
pub(crate) struct Endomorphism {
    pub beta: BigUint,
    pub lambda: BigUint,
    /// Short vectors (u, v) with u + vλ = 0 mod n, signed so that (n, 0) is a sum of them with
    /// the weights below.
    pub basis: [Vector; 2],
    pub weights: [BigUint; 2],
    /// The halves of a split scalar have at most this many bits.
    pub half_bits: u64,
}

fn dot(a: &Vector, b: &Vector) -> BigInt {
    &a[0] * &b[0] + &a[1] * &b[1]
}

/// Lagrange's reduction. The first vector that it returns is the lattice's shortest.
fn reduce(mut long: Vector, mut short: Vector) -> [Vector; 2] {
    loop {
        let norm = dot(&short, &short);
        let steps = (dot(&long, &short) * 2u8 + &norm).div_floor(&(&norm * 2u8));
        long = [0, 1].map(|i| &long[i] - &steps * &short[i]);
        if dot(&long, &long) >= norm {
            return [short, long];
        }
        std::mem::swap(&mut long, &mut short);
    }
}

impl Endomorphism {
    /// `None` if the curve has none, or if the kernels' incomplete additions could fail with it.
    pub fn of(curve: &Weierstrass) -> Option<Self> {
        // Finding it takes 20 ms, and each of an operation's kernels asks in turn.
        static LAST: Mutex<Option<(Weierstrass, Option<Endomorphism>)>> = Mutex::new(None);
        let mut last = LAST.lock();
        last.take_if(|(known, _)| known != curve);
        last.get_or_insert_with(|| (curve.clone(), Self::find(curve))).1.clone()
    }

    fn find(curve: &Weierstrass) -> Option<Self> {
        let Weierstrass { p, n, generator: (x, y), .. } = curve;
        if !curve.a.is_zero() || !(p % 3u8).is_one() || !(n % 3u8).is_one() {
            return None;
        }
        let lambda = Modulo(n).cube_root_of_one();
        let (image_x, image_y) = curve.multiply_generator(&lambda)?;
        let beta = Modulo(p).div(&image_x, x);
        if image_y != *y || beta.is_zero() {
            return None;
        }
        let mut basis = reduce(
            [n.clone().into(), BigInt::zero()],
            [-BigInt::from(lambda.clone()), BigInt::one()],
        );
        let determinant = &basis[0][0] * &basis[1][1] - &basis[1][0] * &basis[0][1];
        let weights = [&basis[1][1] * determinant.signum(), -&basis[0][1] * determinant.signum()];
        for (vector, weight) in basis.iter_mut().zip(&weights) {
            if weight.is_negative() {
                *vector = vector.clone().map(|coordinate| -coordinate);
            }
        }
        // The kernel's rounding is off by less than two of each vector.
        let bound =
            [0, 1].map(|i| (basis[0][i].abs() + basis[1][i].abs()) * 2u8).into_iter().max()?;
        // Before the last window no two points that are added differ by a lattice vector.
        let reach: BigInt = (&bound >> WINDOW_BITS.0) + (4u32 << WINDOW_BITS.1);
        let is_safe = &reach * &reach * 2u8 < dot(&basis[0], &basis[0]);
        let weights = weights.map(|weight| weight.into_parts().1);
        is_safe.then(|| Self { beta, lambda, basis, weights, half_bits: bound.bits() })
    }

    /// Short (u, v) with u + vλ = k mod n.
    pub fn split(&self, k: &BigUint, n: &BigUint) -> Vector {
        let counts =
            self.weights.each_ref().map(|weight| BigInt::from((k * weight + (n >> 1)) / n));
        let near = [0, 1].map(|i| &counts[0] * &self.basis[0][i] + &counts[1] * &self.basis[1][i]);
        [BigInt::from(k.clone()) - &near[0], -&near[1]]
    }
}
