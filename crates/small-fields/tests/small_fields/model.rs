//! Characteristic 3 as in a textbook: a byte for each coefficient, affine points, Miller's
//! double-and-add, and a plain final power. It shares no formula with the kernels.

use std::array;

use num_bigint::BigUint;

/// Coefficients from the lowest up; always m of them.
pub type Poly = Vec<u8>;
/// The coefficient of ρ^i σ^j is at 2i + j.
pub type Sextic = [Poly; 6];
pub type Point = Option<(Poly, Poly)>;

#[derive(Clone, Copy)]
pub struct Model {
    pub m: usize,
    middle: usize,
    /// b modulo 3.
    b: u8,
    /// The sign of 3^((m + 1) / 2) in the number of points.
    is_plus: bool,
    pub cofactor: u8,
}

pub const ETA97: Model = Model { m: 97, middle: 12, b: 1, is_plus: true, cofactor: 7 };
pub const ETA193: Model = Model { m: 193, middle: 64, b: 2, is_plus: false, cofactor: 1 };
pub const ETA509: Model = Model { m: 509, middle: 358, b: 1, is_plus: false, cofactor: 7 };

fn power_of_three(exponent: usize) -> BigUint {
    BigUint::from(3u8).pow(exponent as u32)
}

/// a + factor × b.
pub fn plus(a: &Poly, factor: u8, b: &Poly) -> Poly {
    a.iter().zip(b).map(|(a, b)| (a + factor * b) % 3).collect()
}

pub fn number(a: &Poly) -> BigUint {
    BigUint::from_radix_le(a, 3).unwrap()
}

impl Model {
    pub fn size(&self) -> BigUint {
        power_of_three(self.m)
    }

    fn point_count(&self) -> BigUint {
        let trace = power_of_three(self.m.div_ceil(2));
        if self.is_plus { self.size() + 1u8 + trace } else { self.size() + 1u8 - trace }
    }

    pub fn order(&self) -> BigUint {
        self.point_count() / self.cofactor
    }

    pub fn element(&self, number: &BigUint) -> Poly {
        let mut digits = number.to_radix_le(3);
        digits.resize(self.m, 0);
        digits
    }

    fn constant(&self, value: u8) -> Poly {
        self.element(&value.into())
    }

    fn reduce(&self, mut wide: Vec<u32>) -> Poly {
        while wide.len() > self.m {
            let (top, at) = (wide.pop().unwrap() % 3, wide.len() - self.m);
            wide[at] += top;
            wide[at + self.middle] += 2 * top;
        }
        wide.into_iter().map(|sum| (sum % 3) as u8).collect()
    }

    /// As integers with 16 bits for each coefficient, where no column can carry.
    pub fn mul(&self, a: &Poly, b: &Poly) -> Poly {
        let packed = |a: &Poly| {
            BigUint::new(
                a.chunks(2)
                    .map(|two| two.iter().rfold(0, |high, &low| high << 16 | u32::from(low)))
                    .collect(),
            )
        };
        let mut wide = vec![0; 2 * self.m];
        for (at, two) in (packed(a) * packed(b)).iter_u32_digits().enumerate() {
            (wide[2 * at], wide[2 * at + 1]) = (two & 0xffff, two >> 16);
        }
        self.reduce(wide)
    }

    fn pow(&self, a: &Poly, exponent: &BigUint) -> Poly {
        power(self.constant(1), a, exponent, |a, b| self.mul(a, b))
    }

    /// Euclid's algorithm, keeping r = s × a.
    fn inverse(&self, a: &Poly) -> Poly {
        let mut modulus = self.constant(2);
        modulus[self.middle] = 1;
        modulus.push(1);
        let degree = |r: &Poly| r.iter().rposition(|&c| c != 0).expect("a is not zero");
        let (mut high, mut low) = ((modulus, self.constant(0)), (a.clone(), self.constant(1)));
        while degree(&low.0) > 0 {
            let shift = degree(&high.0) - degree(&low.0);
            let factor = 2 * high.0[degree(&high.0)] * low.0[degree(&low.0)];
            for (to, from) in [(&mut high.0, &low.0), (&mut high.1, &low.1)] {
                to[shift..]
                    .iter_mut()
                    .zip(from)
                    .for_each(|(to, from)| *to = (*to + factor * from) % 3);
            }
            if degree(&high.0) < degree(&low.0) {
                (high, low) = (low, high);
            }
        }
        plus(&self.constant(0), low.0[0], &low.1)
    }

    /// The point with this x whose y has 1 for its lowest nonzero coefficient, if there is one.
    pub fn lift(&self, x: u8) -> Point {
        let x = self.constant(x);
        let square = plus(&plus(&self.pow(&x, &3u8.into()), 2, &x), self.b, &self.constant(1));
        let y = self.pow(&square, &((self.size() + 1u8) / 4u8));
        let lowest = *y.iter().find(|&&c| c != 0)?;
        (self.mul(&y, &y) == square).then(|| (x, plus(&self.constant(0), lowest, &y)))
    }

    /// The slope of the chord or tangent, unless it is vertical. The tangent's is −1 / 2y.
    fn slope(&self, p: &(Poly, Poly), q: &(Poly, Poly)) -> Option<Poly> {
        if p.0 == q.0 {
            return (p.1 == q.1).then(|| self.inverse(&p.1));
        }
        Some(self.mul(&plus(&q.1, 2, &p.1), &self.inverse(&plus(&q.0, 2, &p.0))))
    }

    fn sum_along(&self, slope: &Poly, p: &(Poly, Poly), q: &(Poly, Poly)) -> (Poly, Poly) {
        let x = plus(&self.mul(slope, slope), 2, &plus(&p.0, 1, &q.0));
        let y = plus(&self.mul(slope, &plus(&p.0, 2, &x)), 2, &p.1);
        (x, y)
    }

    pub fn add(&self, p: &Point, q: &Point) -> Point {
        let (Some(p), Some(q)) = (p, q) else { return p.clone().or(q.clone()) };
        Some(self.sum_along(&self.slope(p, q)?, p, q))
    }

    pub fn multiple(&self, scalar: &BigUint, p: &Point) -> Point {
        power(None, p, scalar, |p, q| self.add(p, q))
    }

    pub fn one(&self) -> Sextic {
        array::from_fn(|i| self.constant((i == 0).into()))
    }

    /// Reduces by ρ³ = ρ + b.
    fn fold(&self, mut wide: Vec<Poly>) -> Sextic {
        for at in (6..wide.len()).rev() {
            wide[at - 4] = plus(&wide[at - 4], 1, &wide[at]);
            wide[at - 6] = plus(&wide[at - 6], self.b, &wide[at]);
        }
        array::from_fn(|i| wide[i].clone())
    }

    fn mul_sextic(&self, a: &Sextic, b: &Sextic) -> Sextic {
        let mut wide = vec![self.constant(0); 10];
        for (i, j) in (0..36).map(|n| (n / 6, n % 6)).filter(|&(_, j)| b[j].iter().any(|&c| c != 0))
        {
            let (at, sign) = if i % 2 + j % 2 == 2 { (i + j - 2, 2) } else { (i + j, 1) };
            wide[at] = plus(&wide[at], sign, &self.mul(&a[i], &b[j]));
        }
        self.fold(wide)
    }

    /// A cube of a sum is the sum of the cubes, and σ³ = −σ.
    fn cube_sextic(&self, a: &Sextic) -> Sextic {
        let mut wide = vec![self.constant(0); 14];
        for (i, a) in a.iter().enumerate() {
            let mut spread = vec![0; 3 * self.m];
            spread.iter_mut().step_by(3).zip(a).for_each(|(to, &c)| *to = u32::from(c) << (i % 2));
            wide[i / 2 * 6 + i % 2] = self.reduce(spread);
        }
        self.fold(wide)
    }

    pub fn pow_sextic(&self, a: &Sextic, exponent: &BigUint) -> Sextic {
        let powers = [self.one(), a.clone(), self.mul_sextic(a, a)];
        let step = |so_far: Sextic, digit: u8| {
            self.mul_sextic(&self.cube_sextic(&so_far), &powers[usize::from(digit)])
        };
        exponent.to_radix_be(3).into_iter().fold(self.one(), step)
    }

    /// f_{|T|, ±P}(ρ − x, σy)^((3^6m − 1) / N), where T = 3^m − N and the sign is that of T.
    /// Vertical lines take values in GF(3^3m), which the power sends to 1.
    pub fn pairing(&self, p: &Point, q: &Point) -> Sextic {
        let (Some(p), Some(q)) = (p, q) else { return self.one() };
        let (zero, points) = (self.constant(0), self.point_count());
        let (length, base) = if self.is_plus {
            (&points - self.size(), (p.0.clone(), plus(&zero, 2, &p.1)))
        } else {
            (self.size() - &points, p.clone())
        };
        let step = |f: &Sextic, v: &(Poly, Poly), w: &(Poly, Poly)| {
            let slope = self.slope(v, w).unwrap();
            let mut line: Sextic = array::from_fn(|_| zero.clone());
            line[0] = plus(&self.mul(&slope, &plus(&q.0, 1, &v.0)), 2, &v.1);
            (line[1], line[2]) = (q.1.clone(), plus(&zero, 2, &slope));
            (self.mul_sextic(f, &line), self.sum_along(&slope, v, w))
        };
        let (mut f, mut v) = (self.one(), base.clone());
        for bit in (0..length.bits() - 1).rev() {
            (f, v) = step(&self.mul_sextic(&f, &f), &v, &v);
            if length.bit(bit) {
                (f, v) = step(&f, &v, &base);
            }
        }
        self.pow_sextic(&f, &((power_of_three(6 * self.m) - 1u8) / points))
    }

    pub fn bytes(&self) -> usize {
        self.size().to_bytes_be().len()
    }

    pub fn encode(&self, elements: &[Poly]) -> Vec<u8> {
        let padded = |element| {
            let digits = number(element).to_bytes_be();
            [vec![0; self.bytes() - digits.len()], digits].concat()
        };
        elements.iter().flat_map(padded).collect()
    }

    pub fn encode_point(&self, point: &Point) -> Vec<u8> {
        match point.clone() {
            Some((x, y)) => [vec![4], self.encode(&[x, y])].concat(),
            None => vec![0],
        }
    }

    pub fn decode<const N: usize>(&self, bytes: &[u8]) -> [Poly; N] {
        let mut numbers = bytes.chunks(self.bytes()).map(BigUint::from_bytes_be);
        array::from_fn(|_| self.element(&numbers.next().unwrap()))
    }
}

fn power<T>(one: T, base: &T, exponent: &BigUint, mul: impl Fn(&T, &T) -> T) -> T {
    (0..exponent.bits()).rev().fold(one, |so_far, bit| {
        let square = mul(&so_far, &so_far);
        if exponent.bit(bit) { mul(&square, base) } else { square }
    })
}
