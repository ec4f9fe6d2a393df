//! GF(3^m) against the model.

use hushgrid_algebra::Status;
use hushgrid_small_fields::TernaryField;
use num_bigint::BigUint;

use crate::model::{ETA97, ETA193, ETA509, Poly, number, plus};
use crate::support::{cells, engines, numbers, pairwise, seeded, statuses};

#[test]
fn arithmetic_agrees_with_plain_polynomials() {
    for model in [ETA97, ETA193, ETA509] {
        let (field, size) = (TernaryField::new(model.m as u32).unwrap(), model.size());
        let edges = [1u8.into(), 2u8.into(), &size / 3u8, &size / 2u8, &size - 1u8];
        let a = [&edges[..], &edges, &seeded(1, &size, 130)].concat();
        let b = [&edges[..], &vec![BigUint::ZERO; 2], &seeded(2, &size, 133)].concat();
        let expect = |f: &dyn Fn(&Poly, &Poly) -> Poly| {
            pairwise(&a, &b, |a, b| number(&f(&model.element(a), &model.element(b))))
        };
        let (x, y) = (&cells(&a), &cells(&b));
        for engine in engines() {
            assert_eq!(numbers(field.add(engine, x, y)), expect(&|a, b| plus(a, 1, b)));
            assert_eq!(numbers(field.sub(engine, x, y)), expect(&|a, b| plus(a, 2, b)));
            assert_eq!(numbers(field.mul(engine, x, y)), expect(&|a, b| model.mul(a, b)));
            assert_eq!(numbers(field.square(engine, x)), expect(&|a, _| model.mul(a, a)));
            assert_eq!(
                numbers(field.cube(engine, x)),
                expect(&|a, _| model.mul(a, &model.mul(a, a)))
            );
            for (a, inverse) in a.iter().zip(numbers(field.invert(engine, x))) {
                assert_eq!(
                    number(&model.mul(&model.element(a), &model.element(&inverse))),
                    1u8.into()
                );
            }

            let all_ones = (BigUint::from(1u8) << (8 * field.bytes())) - 1u8;
            let awkward = [BigUint::ZERO, size.clone(), 2u8.into(), &all_ones + 1u8, all_ones];
            let inverses = field.invert(engine, &cells(&awkward)).unwrap();
            use Status::{NotInvertible, Ok, Unreduced};
            assert_eq!(statuses(&inverses), [NotInvertible, Unreduced, Ok, Unreduced, Unreduced]);
        }
    }
}

#[test]
fn other_degrees_are_refused() {
    assert!(TernaryField::new(98).unwrap_err().to_string().contains("GF(3^98)"));
}
