//! Binary fields against polynomials modulo x^(2m + 1) − 1, where γᵢ is xⁱ + x⁻ⁱ.

use hushgrid_algebra::{Column, Engine, Status};
use hushgrid_small_fields::{Basis, BinaryField, testing};
use num_bigint::BigUint;

use crate::support::{CPU, DEVICE, cells, numbers, pairwise, seeded, statuses};

struct Ring {
    length: u64,
    /// The polynomial of each bit of an element.
    basis: Vec<BigUint>,
}

impl Ring {
    fn new(degree: u32, basis: Basis) -> Self {
        let mut ring = Self { length: 2 * u64::from(degree) + 1, basis: vec![] };
        let gamma = |i: u64| (BigUint::from(1u8) << i) + (BigUint::from(1u8) << (ring.length - i));
        let mut elements: Vec<_> = (1..=degree.into()).map(gamma).collect();
        if basis == Basis::Normal {
            for i in 1..elements.len() {
                elements[i] = ring.mul(&elements[i - 1], &elements[i - 1]);
            }
            elements.reverse();
        }
        ring.basis = elements;
        ring
    }

    fn polynomial(&self, element: &BigUint) -> BigUint {
        let terms = (0..element.bits()).filter(|&bit| element.bit(bit));
        terms.fold(BigUint::ZERO, |sum, bit| sum ^ &self.basis[bit as usize])
    }

    fn all(&self, elements: &[BigUint]) -> Vec<BigUint> {
        elements.iter().map(|element| self.polynomial(element)).collect()
    }

    fn mul(&self, a: &BigUint, b: &BigUint) -> BigUint {
        let wide = (0..a.bits()).filter(|&i| a.bit(i)).fold(BigUint::ZERO, |sum, i| sum ^ (b << i));
        let high = &wide >> self.length;
        wide ^ (&high << self.length) ^ high
    }
}

fn agrees_with_polynomials(engine: &Engine, degree: u32, rows: usize, is_portable: bool) {
    let size = BigUint::from(1u8) << degree;
    let edges = [&size - 1u8, &size >> 1, 1u8.into()];
    let nonzero = seeded(8, &edges[0], rows).into_iter().map(|a| a + 1u8);
    let a: Vec<_> = edges.iter().cloned().chain(nonzero).collect();
    let b = [&edges[..], &[BigUint::ZERO], &seeded(9, &size, rows - 1)].concat();
    let (x, y) = (&cells(&a), &cells(&b));
    for [basis, other] in [[Basis::Normal, Basis::Reordered], [Basis::Reordered, Basis::Normal]] {
        let (ring, field) = (Ring::new(degree, basis), BinaryField::new(degree, basis).unwrap());
        let field = if is_portable { testing::portable(field) } else { field };
        let (a, b, mul) = (ring.all(&a), ring.all(&b), |a: &_, b: &_| ring.mul(a, b));
        let found = |rows| ring.all(&numbers(rows));
        assert_eq!(found(field.add(engine, x, y)), pairwise(&a, &b, |a, b| a ^ b));
        assert_eq!(found(field.mul(engine, x, y)), pairwise(&a, &b, mul));
        assert_eq!(found(field.square(engine, x)), pairwise(&a, &a, mul));
        // The sum of the whole basis is 1.
        assert_eq!(pairwise(&found(field.invert(engine, x)), &a, mul), vec![a[0].clone(); a.len()]);
        assert_eq!(Ring::new(degree, other).all(&numbers(field.to_other_basis(engine, x))), a);

        let awkward = cells(&[BigUint::ZERO, size.clone(), &size << 8, 1u8.into()]);
        let expected = [Status::NotInvertible, Status::Unreduced, Status::Unreduced, Status::Ok];
        assert_eq!(statuses(&field.invert(engine, &awkward).unwrap()), expected);
    }
}

#[test]
fn the_named_fields_agree_with_polynomials() {
    for degree in [173, 233, 281, 410, 575] {
        agrees_with_polynomials(&CPU, degree, 40, false);
        agrees_with_polynomials(&CPU, degree, 10, true);
        agrees_with_polynomials(&DEVICE, degree, 140, false);
    }
}

#[test]
fn fields_of_other_sizes_agree_with_polynomials() {
    let has_basis = |&degree: &u32| BinaryField::new(degree, Basis::Normal).is_ok();
    let largest = (2..5000).rfind(has_basis).unwrap();
    for degree in (2..300).filter(has_basis).chain([largest]) {
        agrees_with_polynomials(&CPU, degree, 3, false);
    }
    for degree in [2, 33, 95, 1013] {
        agrees_with_polynomials(&DEVICE, degree, 3, false);
    }
}

/// The usual criterion: p = 2m + 1 is prime, and 2 has order 2m, or order m with p ≡ 3 (mod 4).
#[test]
fn exactly_the_degrees_with_a_basis_are_accepted() {
    for m in 2..1200u32 {
        let p = 2 * m + 1;
        let order = 1
            + (1..p)
                .scan(1, |power, _| Some(*power * 2 % p).inspect(|&next| *power = next))
                .position(|power| power == 1)
                .unwrap() as u32;
        let exists = (2..p).all(|d| p % d != 0) && (order == 2 * m || (order == m && p % 4 == 3));
        assert_eq!(BinaryField::new(m, Basis::Normal).is_ok(), exists, "{m}");
    }
    let refusal = |degree| BinaryField::new(degree, Basis::Normal).unwrap_err().to_string();
    assert!(
        refusal(163).contains("GF(2^163) has no type-II") && refusal(163).ends_with("158 and 173")
    );
    assert!([0, 1, 4097, u32::MAX].map(refusal).iter().all(|text| text.contains("2 to 4096")));
}

/// NIST's curve K-233 is y² + xy = x³ + 1, and has its generator published in this basis.
#[test]
fn the_bit_order_is_that_of_nists_curves() {
    let x = hex::decode("00fde76d9dcd26e643ac26f1aa901aa129784b71fc0722b2d05614d650b3").unwrap();
    let y = hex::decode("00643e317633155c9e0447ba8020a3c43177450ee036d633501434cac978").unwrap();
    let (x, y) = (Column::repeated(&x), Column::repeated(&y));
    let field = BinaryField::new(233, Basis::Normal).unwrap();
    let left = numbers(field.mul(&CPU, y, &field.add(&CPU, x, y).unwrap()));
    let cube = numbers(field.mul(&CPU, x, &field.square(&CPU, x).unwrap()));
    assert_eq!(&left[0] ^ &cube[0], (BigUint::from(1u8) << 233) - 1u8);
}
