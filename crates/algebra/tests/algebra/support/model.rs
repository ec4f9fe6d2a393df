//! Textbook curves on big integers, sharing no code with the engine.

use hushgrid_algebra::Curve;
use num_bigint::BigUint;

use super::{bytes, padded};

pub type Point = Option<(BigUint, BigUint)>;

pub struct Model {
    pub p: BigUint,
    pub a: BigUint,
    pub b: BigUint,
    pub generator: Point,
    pub n: BigUint,
    pub cofactor: BigUint,
}

/// Calls `$test(name)` in a test of its own for each Weierstrass curve.
#[macro_export]
macro_rules! for_each_weierstrass_curve {
    ($test:ident) => {
        $crate::for_each_weierstrass_curve!($test:
            secp112r1 secp112r2 secp128r1 secp128r2 secp160k1 secp160r1 secp160r2 secp192k1 prime192v1
            secp224k1 secp224r1 secp256k1 prime256v1 secp384r1 secp521r1 SM2
            brainpoolP160r1 brainpoolP192r1 brainpoolP224r1 brainpoolP256r1 brainpoolP320r1
            brainpoolP384r1 brainpoolP512r1 brainpoolP160t1 brainpoolP192t1 brainpoolP224t1
            brainpoolP256t1 brainpoolP320t1 brainpoolP384t1 brainpoolP512t1);
    };
    ($test:ident: $($curve:ident)*) => {
        #[allow(non_snake_case)]
        mod $test {
            $(#[test] fn $curve() { super::$test(stringify!($curve)); })*
        }
    };
}

impl Model {
    pub fn from_numbers([p, a, b, x, y, n, cofactor]: [BigUint; 7]) -> Self {
        Self { p, a, b, generator: Some((x, y)), n, cofactor }
    }

    /// The parameters are the product's own; the tests against OpenSSL check them.
    pub fn of(curve: &Curve) -> Self {
        let table = include_str!("../../../src/curve/named.txt");
        let lines = table.lines().skip_while(|line| line.split(' ').next() != Some(curve.name()));
        let numbers: Vec<_> =
            lines.skip(1).take(7).map(|line| BigUint::from_bytes_be(&bytes(line))).collect();
        Self::from_numbers(numbers.try_into().unwrap())
    }

    pub fn y_squared(&self, x: &BigUint) -> BigUint {
        (x.pow(3) + &self.a * x + &self.b) % &self.p
    }

    /// A point with this x, if there is one. The prime must be 3 mod 4.
    pub fn with_x(&self, x: &BigUint) -> Point {
        let y = self.y_squared(x).modpow(&((&self.p + 1u8) / 4u8), &self.p);
        (&y * &y % &self.p == self.y_squared(x)).then(|| (x.clone(), y))
    }

    pub fn negate(&self, point: &Point) -> Point {
        point.as_ref().map(|(x, y)| (x.clone(), (&self.p - y) % &self.p))
    }

    pub fn add(&self, first: &Point, second: &Point) -> Point {
        let p = &self.p;
        let ((x1, y1), (x2, y2)) = match (first, second) {
            (None, other) | (other, None) => return other.clone(),
            _ if *second == self.negate(first) => return None,
            (Some(first), Some(second)) => (first, second),
        };
        let (rise, run) = if first == second {
            (x1 * x1 * 3u8 + &self.a, y1 + y1)
        } else {
            (y2 + p - y1, x2 + p - x1)
        };
        let slope = rise * run.modinv(p).unwrap() % p;
        let x = (&slope * &slope + p + p - x1 - x2) % p;
        Some((x.clone(), (slope * (x1 + p - x) + p - y1) % p))
    }

    pub fn mul(&self, scalar: &BigUint, point: &Point) -> Point {
        let (mut sum, mut power) = (None, point.clone());
        for bit in 0..scalar.bits() {
            if scalar.bit(bit) {
                sum = self.add(&sum, &power);
            }
            power = self.add(&power, &power);
        }
        sum
    }

    pub fn base(&self, scalar: &BigUint) -> Point {
        self.mul(scalar, &self.generator)
    }

    pub fn coordinate(&self, value: &BigUint) -> Vec<u8> {
        padded(value, self.p.bits().div_ceil(8) as usize)
    }

    pub fn scalar(&self, value: &BigUint) -> Vec<u8> {
        padded(value, self.n.bits().div_ceil(8) as usize)
    }

    pub fn encode(&self, point: &Point) -> Vec<u8> {
        point
            .as_ref()
            .map_or(vec![0], |(x, y)| [vec![4], self.coordinate(x), self.coordinate(y)].concat())
    }

    pub fn signature(&self, r: &BigUint, s: &BigUint) -> Vec<u8> {
        [self.scalar(r), self.scalar(s)].concat()
    }

    /// A digest that ECDSA reads as `e`.
    pub fn digest(&self, e: &BigUint) -> Vec<u8> {
        self.scalar(&(e << (self.n.bits().next_multiple_of(8) - self.n.bits())))
    }
}

/// An uncompressed point, compressed.
pub fn compress(point: &[u8]) -> Vec<u8> {
    if point.len() == 1 {
        vec![0]
    } else {
        [&[2 | point[point.len() - 1] & 1], &point[1..=point.len() / 2]].concat()
    }
}
