//! ristretto255, Ed25519 and X25519 against curve25519-dalek and ring.

use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT as BASE, EIGHT_TORSION};
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::{EdwardsPoint, MontgomeryPoint, RistrettoPoint, Scalar};
use hushgrid_algebra::{Message, SignatureOptions, Status};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use sha2::{Digest, Sha512};

use crate::support::{
    Seeded, assert_cells, assert_verdicts, cells, column, curve, on_every_engine, statuses,
};

fn scalars(count: usize) -> Vec<[u8; 32]> {
    let edges = [Scalar::ZERO, Scalar::ONE, Scalar::from(2u8), -Scalar::ONE]
        .map(|scalar| scalar.to_bytes());
    [&edges[..], &[[0xff; 32]], &Seeded(10).arrays(count - 5)].concat()
}

/// The 32 bytes of 2^255 - 19 + `offset`.
fn near_prime(offset: i8) -> [u8; 32] {
    let mut bytes = [0xff; 32];
    (bytes[0], bytes[31]) = (0xedu8.wrapping_add_signed(offset), 0x7f);
    bytes
}

#[test]
fn ristretto_arithmetic() {
    let (curve, scalars) = (curve("ristretto255"), scalars(40));
    let mut points: Vec<_> =
        Seeded(11).arrays(40).iter().map(RistrettoPoint::from_uniform_bytes).collect();
    points[7] = RistrettoPoint::default();
    let encoded = |rule: &dyn Fn(usize) -> RistrettoPoint| {
        (0..40).map(|row| rule(row).compress().0).collect::<Vec<_>>()
    };
    let k = |row: usize| Scalar::from_bytes_mod_order(scalars[row]);
    let (p, q) = (
        encoded(&|row| points[row]),
        encoded(&|row| [points[row], -points[row], points[39 - row]][row % 3]),
    );
    on_every_engine(curve.name(), |engine| {
        assert_cells(
            &engine.mul_generator(&curve, &scalars).unwrap(),
            encoded(&|row| RistrettoPoint::mul_base(&k(row))),
        );
        assert_cells(
            &engine.mul(&curve, &scalars, &p).unwrap(),
            encoded(&|row| k(row) * points[row]),
        );
        let sums = encoded(&|row| points[row] + CompressedRistretto(q[row]).decompress().unwrap());
        assert_cells(&engine.add(&curve, &p, &q).unwrap(), sums);
        for index in [0, 4, 9] {
            assert_cells(
                &engine.mul_vartime(&curve, &scalars[index], &p).unwrap(),
                encoded(&|row| k(index) * points[row]),
            );
        }
        let blinded = encoded(&|row| k(9) * points[row]).into_iter().enumerate();
        let expected = blinded
            .map(|(row, point)| if row == 7 { Err(Status::Infinity) } else { Ok(point.to_vec()) });
        assert_verdicts(&engine.blind(&curve, k(9).as_bytes(), &p).unwrap(), expected);
        assert_eq!(engine.blind(&curve, &[0xff; 32], &p).unwrap().failures(), 40);
    });
}

#[test]
fn random_strings_decode_as_they_do_for_dalek() {
    let mut strings = Seeded(12).arrays::<32>(200);
    strings.extend((-2..4).map(near_prime));
    let ristretto =
        |bytes: &[u8; 32]| CompressedRistretto(*bytes).decompress().map(|point| point.compress().0);
    let edwards =
        |bytes: &[u8; 32]| CompressedEdwardsY(*bytes).decompress().map(|point| point.compress().0);
    for (name, decode) in
        [("ristretto255", &ristretto as &dyn Fn(&[u8; 32]) -> _), ("ed25519", &edwards)]
    {
        let canonical = |bytes| {
            decode(bytes).filter(|again| again == bytes).map(Vec::from).ok_or(Status::NotOnCurve)
        };
        on_every_engine(name, |engine| {
            assert_verdicts(
                &engine.normalize(&curve(name), &strings).unwrap(),
                strings.iter().map(canonical),
            )
        });
    }
}

#[test]
fn edwards_products_are_exact_outside_the_subgroup() {
    let (curve, scalars) = (curve("ed25519"), scalars(24));
    let points: Vec<_> =
        (0..24).map(|row| BASE * Scalar::from(row as u64 / 8) + EIGHT_TORSION[row % 8]).collect();
    let product = |(scalar, point): (&[u8; 32], &EdwardsPoint)| {
        let bits = (0..256).rev().map(|bit| scalar[bit / 8] >> (bit % 8) & 1 == 1);
        bits.fold(
            EdwardsPoint::default(),
            |sum, bit| if bit { sum + sum + point } else { sum + sum },
        )
        .compress()
        .0
    };
    let encoded = column(points.iter().map(|point| point.compress().0));
    on_every_engine(curve.name(), |engine| {
        assert_cells(
            &engine.mul(&curve, &scalars, &encoded).unwrap(),
            scalars.iter().zip(&points).map(product),
        );
        let expected = points.iter().map(|point| product((&scalars[8], point)));
        assert_cells(&engine.mul_vartime(&curve, &scalars[8], &encoded).unwrap(), expected);
    });
}

#[test]
fn x25519_agrees_and_refuses_small_orders() {
    let (curve, secrets) = (curve("x25519"), scalars(40));
    let mut peers = Seeded(13).arrays::<32>(40);
    peers[..8].copy_from_slice(&EIGHT_TORSION.map(|point| point.to_montgomery().0));
    peers[8..12].copy_from_slice(&[-1, 0, 1, 9].map(near_prime));
    let shared = |(secret, peer): (&[u8; 32], &[u8; 32])| {
        Some(MontgomeryPoint(*peer).mul_clamped(*secret).0.to_vec())
            .filter(|u| u != &[0; 32])
            .ok_or(Status::SmallOrder)
    };
    on_every_engine(curve.name(), |engine| {
        assert_cells(
            &engine.public_key(&curve, &secrets).unwrap(),
            secrets.iter().map(|secret| MontgomeryPoint::mul_base_clamped(*secret).0),
        );
        assert_verdicts(
            &engine.ecdh(&curve, &secrets, &peers).unwrap(),
            secrets.iter().zip(&peers).map(shared),
        );
    });
}

#[test]
fn ed25519_is_rings_to_the_byte() {
    let (curve, mut random) = (curve("ed25519"), Seeded(14));
    let (seeds, messages) =
        (random.arrays::<32>(30), column((0..30).map(|row| random.bytes(row * 9))));
    let pairs: Vec<_> =
        seeds.iter().map(|seed| Ed25519KeyPair::from_seed_unchecked(seed).unwrap()).collect();
    let (options, message) = (SignatureOptions::new(), Message::bytes(&messages));
    on_every_engine(curve.name(), |engine| {
        assert_cells(
            &engine.public_key(&curve, &seeds).unwrap(),
            pairs.iter().map(Ed25519KeyPair::public_key),
        );
        let fixed =
            engine.sign(&curve, &options.clone().deterministic(true), &seeds, message).unwrap();
        assert_cells(&fixed, (0..30).map(|row| pairs[row].sign(messages.get(row))));
        for (row, hedged) in
            cells(&engine.sign(&curve, &options, &seeds, message).unwrap()).iter().enumerate()
        {
            UnparsedPublicKey::new(&ED25519, pairs[row].public_key())
                .verify(messages.get(row), hedged)
                .unwrap();
        }
    });
}

/// The cases on which Ed25519 libraries differ, with the verdict that docs/chains.md states.
#[test]
fn the_ed25519_verification_rule() {
    let (secret, nonce) = (Scalar::from(1234u32), Scalar::from(5678u32));
    let signed = |key: [u8; 32], r: [u8; 32], nonce: Scalar, secret: Scalar| {
        let challenge = Scalar::from_bytes_mod_order_wide(
            &Sha512::digest([&r[..], &key, b"m"].concat()).into(),
        );
        (key.to_vec(), [r, (nonce + challenge * secret).to_bytes()].concat())
    };
    let encode = |log: Scalar, torsion: usize| (BASE * log + EIGHT_TORSION[torsion]).compress().0;
    let (key, plain) = signed(encode(secret, 0), encode(nonce, 0), nonce, secret);
    let order = num_bigint::BigUint::from_bytes_le((-Scalar::ONE).as_bytes()) + 1u8;
    let unreduced_s = (num_bigint::BigUint::from_bytes_le(&plain[32..]) + order).to_bytes_le();
    let cases = [
        ((key.clone(), plain.clone()), Status::Ok),
        (signed(encode(secret, 1), encode(nonce, 3), nonce, secret), Status::Ok),
        (signed(encode(secret, 0), encode(Scalar::ZERO, 1), Scalar::ZERO, secret), Status::Ok),
        (
            signed(encode(Scalar::ZERO, 1), encode(nonce, 0), nonce, Scalar::ZERO),
            Status::SmallOrder,
        ),
        (signed(encode(secret, 0), near_prime(1), Scalar::ZERO, secret), Status::SignatureEncoding),
        (signed(near_prime(3), encode(nonce, 0), nonce, secret), Status::NotOnCurve),
        (signed(encode(secret, 0), encode(nonce, 0), secret, nonce), Status::Mismatch),
        ((key.clone(), [&plain[..32], &unreduced_s].concat()), Status::SignatureRange),
        ((key[..31].to_vec(), plain.clone()), Status::PointEncoding),
        ((key, plain[..63].to_vec()), Status::SignatureEncoding),
    ];
    let (keys, signatures) =
        (column(cases.iter().map(|case| &case.0.0)), column(cases.iter().map(|case| &case.0.1)));
    on_every_engine("ed25519", |engine| {
        let verdicts = engine.verify(
            &curve("ed25519"),
            &SignatureOptions::new(),
            &keys,
            &signatures,
            Message::bytes(&vec![*b"m"; 10]),
        );
        assert_eq!(statuses(&verdicts.unwrap()), cases.each_ref().map(|case| case.1));
    });
}
