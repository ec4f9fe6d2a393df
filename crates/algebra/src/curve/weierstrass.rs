//! A Weierstrass curve's parameters, with plain affine arithmetic for deriving and checking them.

use num_bigint::BigUint;
use num_traits::Zero;

use crate::number::{Modulo, byte_length, to_bytes};

/// A point, or `None` for infinity.
pub(crate) type Affine = Option<(BigUint, BigUint)>;

/// y² = x³ + ax + b over the prime p, with a generator of prime order n.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Weierstrass {
    pub p: BigUint,
    pub a: BigUint,
    pub b: BigUint,
    pub generator: (BigUint, BigUint),
    pub n: BigUint,
    pub cofactor: BigUint,
}

impl Weierstrass {
    pub fn y_squared(&self, x: &BigUint) -> BigUint {
        ((x * x + &self.a) * x + &self.b) % &self.p
    }

    pub fn add(&self, first: &Affine, second: &Affine) -> Affine {
        let (Some((x1, y1)), Some((x2, y2))) = (first, second) else {
            return first.clone().or_else(|| second.clone());
        };
        let field = Modulo(&self.p);
        let slope = if x1 != x2 {
            field.div(&field.sub(y2, y1), &field.sub(x2, x1))
        } else if ((y1 + y2) % &self.p).is_zero() {
            return None;
        } else {
            field.div(&(x1 * x1 * 3u8 + &self.a), &(y1 * 2u8))
        };
        let x = field.sub(&(&slope * &slope), &(x1 + x2));
        let y = field.sub(&(slope * field.sub(x1, &x)), y1);
        Some((x, y))
    }

    pub fn multiply(&self, scalar: &BigUint, point: &Affine) -> Affine {
        (0..scalar.bits()).rev().fold(None, |sum, bit| {
            let twice = self.add(&sum, &sum);
            if scalar.bit(bit) { self.add(&twice, point) } else { twice }
        })
    }

    pub fn multiply_generator(&self, scalar: &BigUint) -> Affine {
        self.multiply(scalar, &Some(self.generator.clone()))
    }

    /// SEC 1's uncompressed form.
    pub fn encode(&self, point: &Affine) -> Vec<u8> {
        let length = byte_length(&self.p);
        point
            .as_ref()
            .map_or(vec![0], |(x, y)| [vec![4], to_bytes(x, length), to_bytes(y, length)].concat())
    }
}
