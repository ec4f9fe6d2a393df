//! Field arithmetic against big integers.

use hushgrid_algebra::{Column, Field, FieldOperation, Status, UnaryOperation};
use num_bigint::BigUint;

use crate::support::model::Model;
use crate::support::{
    Seeded, assert_cells, assert_verdicts, column, curve, engines, on_every_engine, padded,
};

fn check_field(p: &BigUint, subject: &str) {
    let field = Field::new(&p.to_bytes_be()).unwrap();
    let mut random = Seeded(p.bits());
    let edges = [0u8.into(), 1u8.into(), 2u8.into(), p - 1u8, p - 2u8, p >> 1, (p >> 1) + 1u8];
    let mut pairs: Vec<_> =
        edges.iter().flat_map(|a| edges.iter().map(|b| (a.clone(), b.clone()))).collect();
    for _ in 0..300 {
        let (a, b) = (random.carry_prone(p), random.below(p));
        // A product that is small or carry-prone takes a reduction's rarest paths.
        let target = [random.carry_prone(p), (random.next() % 2000).into()]
            [random.next() as usize % 2]
            .clone();
        let cofactor = b.modinv(p).unwrap() * target % p;
        pairs.extend([(a.clone(), random.carry_prone(p)), (p - 1u8 - a, b.clone()), (b, cofactor)]);
    }
    let encode = |value: &BigUint| padded(value, field.bytes());
    let (a, b) = (
        column(pairs.iter().map(|pair| encode(&pair.0))),
        column(pairs.iter().map(|pair| encode(&pair.1))),
    );
    let expect = |rule: &dyn Fn(&BigUint, &BigUint) -> BigUint| -> Vec<_> {
        pairs.iter().map(|(a, b)| encode(&(rule(a, b) % p))).collect()
    };
    let few = 0..70;
    let powers: Vec<_> = pairs[few.clone()].iter().map(|(a, b)| encode(&a.modpow(b, p))).collect();
    let inverses: Vec<_> = pairs
        .iter()
        .map(|(a, _)| a.modinv(p).map(|a| encode(&a)).ok_or(Status::NotInvertible))
        .collect();
    on_every_engine(subject, |engine| {
        let binary = |operation| engine.field(&field, operation, &a, &b).unwrap();
        assert_cells(&binary(FieldOperation::Add), expect(&|a, b| a + b));
        assert_cells(&binary(FieldOperation::Sub), expect(&|a, b| a + p - b));
        assert_cells(&binary(FieldOperation::Mul), expect(&|a, b| a * b));
        let constant = &pairs[100].1;
        let scaled = engine
            .field(&field, FieldOperation::Mul, &a, Column::repeated(&encode(constant)))
            .unwrap();
        assert_cells(&scaled, expect(&|a, _| a * constant));
        assert_cells(
            &engine.field_unary(&field, UnaryOperation::Sqr, &a).unwrap(),
            expect(&|a, _| a * a),
        );
        assert_verdicts(
            &engine.field_unary(&field, UnaryOperation::Inv, &a).unwrap(),
            inverses.clone(),
        );
        let [bases, exponents] = [&a, &b].map(|all| all.column().slice(few.clone()));
        assert_cells(
            &engine.field(&field, FieldOperation::Pow, bases, exponents).unwrap(),
            &powers,
        );
        let roots = engine.field_unary(&field, UnaryOperation::Sqrt, bases).unwrap();
        for (row, (a, _)) in pairs[few.clone()].iter().enumerate() {
            match roots.get(row).map(BigUint::from_bytes_be) {
                Some(root) => assert!(!root.bit(0) && root < *p && &root * &root % p == *a),
                None => assert!(
                    roots.status(row) == Status::NotSquare && a.modpow(&(p >> 1), p) == p - 1u8
                ),
            }
        }
    });
}

fn special_prime(name: &str) {
    check_field(&Model::of(&curve(name)).p, "any");
}
crate::for_each_weierstrass_curve!(special_prime: secp256k1 prime256v1 SM2 prime192v1 secp224r1 secp384r1 secp521r1);

#[test]
fn special_reductions_are_right_at_the_edges() {
    for (name, is_montgomery) in [("secp256k1", false), ("prime256v1", true), ("SM2", true)] {
        let (p, mut random) = (Model::of(&curve(name)).p, Seeded(9));
        let (field, one) = (Field::new(&p.to_bytes_be()).unwrap(), BigUint::from(1u8));
        let unscale = (&one << (256 * usize::from(is_montgomery))).modinv(&p).unwrap();
        let mut pairs = vec![];
        for case in 0..4000 {
            // Operands and products are chosen by the limbs that the kernel will hold.
            let small = random.below(&(&one << [2, 34, 96, 222, 226, 229][case % 6]));
            let product =
                [small.clone(), &p - 1u8 - small, random.carry_prone(&p)][case / 6 % 3].clone();
            let a =
                [random.below(&p), random.carry_prone(&p)][case / 18 % 2].clone().max(one.clone())
                    * &unscale
                    % &p;
            let b = [a.modinv(&p).unwrap() * product, random.carry_prone(&p)]
                [usize::from(case % 5 == 0)]
            .clone();
            pairs.push([a, b * &unscale % &p]);
        }
        // And by Montgomery's quotient: the multiple of p that clears a product's low half.
        let radix = &one << 256;
        let extremes = [one.clone(), &radix - 1u8, &radix - 2u8, &radix - (&one << 96)];
        for case in 0..if is_montgomery { 400 } else { 0 } {
            let quotient = extremes.get(case % 8).cloned().unwrap_or(random.carry_prone(&radix));
            let a = random.carry_prone(&(&p - 1u8)) | &one;
            let b = (&radix - quotient) * &p * a.modinv(&radix).unwrap() % &radix;
            pairs.push([a, b].map(|limbs| limbs * &unscale % &p));
        }
        let [a, b] = [0, 1].map(|side| column(pairs.iter().map(|pair| padded(&pair[side], 32))));
        on_every_engine("any", |engine| {
            let products = engine.field(&field, FieldOperation::Mul, &a, &b).unwrap();
            assert_cells(&products, pairs.iter().map(|[a, b]| padded(&(a * b % &p), 32)));
        });
    }
}

#[test]
fn the_prime_of_curve25519() {
    check_field(&((BigUint::from(1u8) << 255) - 19u8), "any");
}

/// The first prime from `start` on, in steps of `step`, by Fermat's test.
fn next_prime(start: BigUint, step: &BigUint) -> BigUint {
    let mut candidates = std::iter::successors(Some(start), |number| Some(number + step));
    candidates
        .find(|number| BigUint::from(3u8).modpow(&(number - 1u8), number) == 1u8.into())
        .unwrap()
}

#[test]
fn random_primes_at_the_edges_of_each_limb_count() {
    let mut random = Seeded(7);
    for bits in [
        112u32, 128, 129, 160, 191, 192, 193, 255, 256, 257, 289, 352, 384, 385, 447, 480, 512,
        513, 521,
    ] {
        let half = BigUint::from(1u8) << (bits - 1);
        let prime = next_prime((&half + random.below(&half)) | BigUint::from(1u8), &2u8.into());
        check_field(&prime, if [129, 256, 289].contains(&bits) { "any" } else { "native" });
    }
}

#[test]
fn primes_just_below_a_power_of_two_or_one_above_a_multiple() {
    for bits in [128u32, 192, 256, 384, 512] {
        let prime = next_prime((BigUint::from(1u8) << bits) - 4001u32, &2u8.into());
        check_field(&prime, if bits == 128 { "any" } else { "native" });
    }
    let step = BigUint::from(1u8) << 70;
    check_field(&next_prime((&step << 90) + 1u8, &step), "native");
}

#[test]
fn refuses_moduli_and_values_by_name() {
    let p = Model::of(&curve("p256")).p;
    let refusal = |modulus: BigUint| Field::new(&modulus.to_bytes_be()).unwrap_err().to_string();
    assert!(refusal(&p * &p).contains("composite"));
    assert!(refusal(&p + 1u8).contains("composite"));
    assert!(refusal(101u8.into()).contains("7 bits"));
    assert!(refusal((BigUint::from(1u8) << 607) - 1u8).contains("607 bits"));
    assert!(Field::new(&[]).is_err());

    let field = Field::new(&p.to_bytes_be()).unwrap();
    let values = column([p.to_bytes_be(), vec![3], vec![], vec![1; 33], padded(&4u8.into(), 40)]);
    let square = |value: u8| Ok(padded(&value.into(), 32));
    let unreduced = || Err(Status::Unreduced);
    on_every_engine("any", |engine| {
        let squares = engine.field_unary(&field, UnaryOperation::Sqr, &values).unwrap();
        assert_verdicts(&squares, [unreduced(), square(9), unreduced(), unreduced(), square(16)]);
    });
    let shorter = column([[1]]);
    assert!(engines::CPU.field(&field, FieldOperation::Add, &values, &shorter).is_err());
}
