//! One suite of group and signature laws, on every Weierstrass curve.

use hushgrid_algebra::{Column, Hash, Message, Scheme, SignatureFormat, SignatureOptions, Status};
use num_bigint::BigUint;

use crate::support::model::{Model, compress};
use crate::support::{
    Seeded, assert_cells, cells, column, curve, engines, on_every_engine, statuses,
};

/// Scalars where windows, signs and the last additions go wrong, and some random ones.
fn scalars(model: &Model, random: &mut Seeded) -> Vec<BigUint> {
    let n = &model.n;
    let mut scalars: Vec<_> =
        [0u8, 1, 2, 6, 14, 30, 31].into_iter().flat_map(|k| [k.into(), n - k]).collect();
    let top = BigUint::from(1u8) << (n.bits() - 1);
    scalars.extend([n + 1u8, n >> 1, (n >> 1) + 1u8, &top - 1u8, n * n + 5u8, top]);
    if n % 3u8 == 1u8.into() {
        let root = (2u8..)
            .map(|base| BigUint::from(base).modpow(&(n / 3u8), n))
            .find(|root| root.bits() > 1)
            .unwrap();
        scalars.extend([&root + 1u8, &root * 2u8, n - &root, root]);
    }
    scalars.extend((0..6).flat_map(|_| [random.below(n), random.carry_prone(n)]));
    scalars
}

fn group_laws(name: &str) {
    let (curve, mut random) = (curve(name), Seeded(1));
    let model = Model::of(&curve);
    let numbers = scalars(&model, &mut random);
    let scalars = column(numbers.iter().map(|k| model.scalar(k)));
    let logs: Vec<_> = numbers.iter().map(|_| random.below(&model.n)).collect();
    let by_generator = |logs: Vec<BigUint>| {
        cells(
            &engines::CPU
                .mul_generator(&curve, &column(logs.iter().map(|log| model.scalar(log))))
                .unwrap(),
        )
    };
    // The model is slow, so it vouches for a few multiples of the generator, and those for the rest.
    let multiples = by_generator(numbers.clone());
    for row in [0, 1, 2, 3, 4, numbers.len() - 2] {
        assert_eq!(multiples[row], model.encode(&model.base(&numbers[row])));
    }
    let points = by_generator(logs.clone());
    let products =
        by_generator(numbers.iter().zip(&logs).map(|(k, log)| k * log % &model.n).collect());
    let sums = by_generator(numbers.iter().zip(&logs).map(|(k, log)| k + log).collect());
    let doubles = by_generator(numbers.iter().map(|k| k * 2u8).collect());
    let negatives = by_generator(numbers.iter().map(|k| k * (&model.n - 1u8)).collect());
    let in_every_form = column(points.iter().enumerate().map(|(row, point)| {
        [point.clone(), compress(point), point[1..].to_vec()][row % 3].clone()
    }));
    let (multiples_column, last) = (column(&multiples), numbers.len() - 2);
    on_every_engine(curve.name(), |engine| {
        assert_cells(&engine.mul_generator(&curve, &scalars).unwrap(), &multiples);
        assert_cells(&engine.mul(&curve, &scalars, &in_every_form).unwrap(), &products);
        let logs = column(logs.iter().map(|log| model.scalar(log)));
        assert_cells(&engine.mul(&curve, &logs, &multiples_column).unwrap(), &products);
        assert_cells(&engine.add(&curve, &multiples_column, &in_every_form).unwrap(), &sums);
        assert_cells(&engine.add(&curve, &in_every_form, &multiples_column).unwrap(), &sums);
        assert_cells(&engine.add(&curve, &multiples_column, &multiples_column).unwrap(), &doubles);
        assert_cells(
            &engine.add(&curve, &multiples_column, &column(&negatives)).unwrap(),
            vec![[0]; numbers.len()],
        );
        for row in [0, 3, 5, last] {
            let product = engine
                .mul_vartime(&curve, scalars.get(row), &column([&points[row], &vec![0]]))
                .unwrap();
            assert_cells(&product, [&products[row], &vec![0]]);
        }
    });
}
crate::for_each_weierstrass_curve!(group_laws);

fn signature_laws(name: &str) {
    let (curve, mut random) = (curve(name), Seeded(2));
    let model = Model::of(&curve);
    let secrets = column((0..9).map(|_| model.scalar(&(random.below(&(&model.n - 2u8)) + 1u8))));
    let messages = column((0..9).map(|row| random.bytes(row * 23)));
    let others = column((0..9).map(|row| random.bytes(row + 1)));
    let keys = engines::CPU.public_key(&curve, &secrets).unwrap();
    let reversed = column(cells(&keys).iter().rev().map(|key| compress(key)));
    let shared = cells(&engines::CPU.mul(&curve, &secrets, &reversed).unwrap());
    on_every_engine(curve.name(), |engine| {
        assert_cells(&engine.public_key(&curve, &secrets).unwrap(), cells(&keys));
        assert_cells(
            &engine.ecdh(&curve, &secrets, &reversed).unwrap(),
            shared.iter().map(|point| compress(point)[1..].to_vec()),
        );
        for scheme in [Scheme::Ecdsa, Scheme::Sm2] {
            let options = SignatureOptions::new().scheme(scheme).hash(Hash::Sha512);
            let sign = |options: &SignatureOptions| {
                engine.sign(&curve, options, &secrets, Message::bytes(&messages)).unwrap()
            };
            let signatures = sign(&options);
            assert!(
                engines::CPU
                    .verify(&curve, &options, &keys, &signatures, Message::bytes(&messages))
                    .unwrap()
                    .all_ok()
            );
            let verify = |messages| {
                statuses(
                    &engine
                        .verify(&curve, &options, &keys, &signatures, Message::bytes(messages))
                        .unwrap(),
                )
            };
            assert_eq!(verify(&messages), [Status::Ok; 9]);
            assert_eq!(verify(&others), [Status::Mismatch; 9]);
            let fixed = options.clone().deterministic(true);
            let expected =
                engines::CPU.sign(&curve, &fixed, &secrets, Message::bytes(&messages)).unwrap();
            assert_cells(&sign(&fixed), cells(&expected));
            assert_ne!(signatures, expected);
            if model.cofactor == 1u8.into() {
                let options = options.format(SignatureFormat::Recoverable);
                let signatures =
                    engine.sign(&curve, &options, &secrets, Message::digest(&others)).unwrap();
                assert_cells(
                    &engine
                        .recover(&curve, &options, &signatures, Message::digest(&others))
                        .unwrap()
                        .public,
                    cells(&keys),
                );
            }
        }
    });
}
crate::for_each_weierstrass_curve!(signature_laws);

/// Signatures are made to fit each factor of the key. The batches end at every place in a group of
/// rows that the CPU takes together.
fn verification_takes_awkward_factors(name: &str) {
    let (curve, mut random) = (curve(name), Seeded(4));
    let model = Model::of(&curve);
    let n = &model.n;
    let mut factors = Vec::from_iter(scalars(&model, &mut random).iter().map(|factor| factor % n));
    factors.retain(|factor| factor.bits() > 0);
    let nonce = random.below(n);
    let r = model.base(&nonce).unwrap().0 % n;
    let secrets = Vec::from_iter(factors.iter().map(|_| random.below(n)));
    let keys = column(secrets.iter().map(|secret| model.scalar(secret)));
    let keys = cells(&engines::CPU.public_key(&curve, &keys).unwrap());
    let rows = factors.iter().zip(&secrets).zip(keys).flat_map(|((factor, secret), key)| {
        let s = &r * factor.modinv(n).unwrap() % n;
        let e = (&s * &nonce + (n - secret) * &r) % n;
        let row =
            |e: BigUint, status| (key.clone(), model.signature(&r, &s), model.digest(&e), status);
        [row(e.clone(), Status::Ok), row((e + 1u8) % n, Status::Mismatch)]
    });
    let rows = Vec::from_iter(rows);
    let options = SignatureOptions::new().scheme(Scheme::Ecdsa);
    on_every_engine(curve.name(), |engine| {
        for count in (1..9).chain([rows.len()]) {
            let rows = &rows[..count];
            let keys = column(rows.iter().map(|row| &row.0));
            let signatures = column(rows.iter().map(|row| &row.1));
            let digests = column(rows.iter().map(|row| &row.2));
            let verdicts =
                engine.verify(&curve, &options, &keys, &signatures, Message::digest(&digests));
            assert_eq!(statuses(&verdicts.unwrap()), Vec::from_iter(rows.iter().map(|row| row.3)));
        }
    });
}
crate::for_each_weierstrass_curve!(verification_takes_awkward_factors: secp256k1 brainpoolP512r1 brainpoolP512t1);

/// Enough rows that a repeated point gets a table of its own.
fn repeated_points_give_what_listed_ones_do(name: &str) {
    let (curve, rows) = (curve(name), 520);
    let scheme = if name == "secp256k1" { Some(Scheme::Schnorr) } else { curve.default_scheme() };
    let options = SignatureOptions::new().scheme(scheme.unwrap());
    let (pair, mut random) = (engines::CPU.keygen(&curve, 1).unwrap(), Seeded(3));
    let [secret, key] =
        [&pair.secret, &pair.public].map(|one| Column::repeated(one.get(0).unwrap()));
    let mut messages = random.arrays::<32>(rows);
    let signatures =
        engines::CPU.sign(&curve, &options, secret, Message::bytes(&messages)).unwrap();
    messages[77][0] ^= 1;
    let products = engines::CPU.mul(&curve, &messages, &column(vec![key.get(0); rows])).unwrap();
    on_every_engine(curve.name(), |engine| {
        assert_cells(&engine.mul(&curve, &messages, key).unwrap(), cells(&products));
        let verdicts =
            engine.verify(&curve, &options, key, &signatures, Message::bytes(&messages)).unwrap();
        assert_eq!((verdicts.failures(), verdicts.status(77)), (1, Status::Mismatch));
    });
    let broken = Column::repeated(&key.get(0)[2..]);
    let verdicts = engines::CPU
        .verify(&curve, &options, broken, &signatures, Message::bytes(&messages))
        .unwrap();
    assert_eq!(statuses(&verdicts), vec![Status::PointEncoding; rows]);
}
crate::for_each_weierstrass_curve!(repeated_points_give_what_listed_ones_do: secp256k1 SM2 secp112r2 secp521r1 ed25519);
