//! Inputs that trip libraries. Each row must get its own verdict, wherever it sits.

use hushgrid_algebra::{
    Column, Curve, Hash, Message, Profile, Scheme, SignatureFormat, SignatureOptions, Status,
};
use num_bigint::BigUint;

use crate::support::engines::CPU;
use crate::support::model::{Model, Point, compress};
use crate::support::{
    Seeded, assert_cells, assert_verdicts, cells, column, curve, on_every_engine, statuses,
};

struct Case {
    key: Vec<u8>,
    signature: Vec<u8>,
    digest: Vec<u8>,
    expected: Status,
}

/// The key for which (r, s) signs `e` with this nonce point.
fn key_for(model: &Model, nonce_point: &Point, s: &BigUint, e: &BigUint) -> (Vec<u8>, BigUint) {
    let r = &nonce_point.as_ref().unwrap().0 % &model.n;
    let numerator = model.add(&model.mul(s, nonce_point), &model.negate(&model.base(e)));
    (model.encode(&model.mul(&r.modinv(&model.n).unwrap(), &numerator)), r)
}

fn der(r: &[u8], s: &[u8]) -> Vec<u8> {
    [&[0x30, (4 + r.len() + s.len()) as u8, 2, r.len() as u8], r, &[2, s.len() as u8], s].concat()
}

fn cases(curve: &Curve) -> Vec<Case> {
    let model = &Model::of(curve);
    let (n, mut random, mut cases) = (&model.n, Seeded(4), vec![]);
    let e = random.below(n);
    let first_point_from = |start: BigUint| {
        (1u32..).find_map(|step| model.with_x(&(&start + step))).map(Some).unwrap()
    };
    let mut add = |key: &[u8], signature: Vec<u8>, digest: Vec<u8>, expected| {
        cases.push(Case { key: key.into(), signature, digest, expected });
    };

    // r and s with leading zeros, in DER that is exactly as long as r‖s, and an x above the order.
    let (small_point, small_s) =
        (first_point_from(BigUint::from(1u8) << 224), BigUint::from(1u8) << 224);
    let (key, r) = key_for(model, &small_point, &small_s, &e);
    let short_der = der(&r.to_bytes_be(), &small_s.to_bytes_be());
    assert_eq!(short_der.len(), 64);
    add(&key, model.signature(&r, &small_s), model.digest(&e), Status::Ok);
    add(&key, short_der.clone(), model.digest(&e), Status::Ok);
    add(&key, short_der.clone(), vec![1], Status::Mismatch);
    add(&key, [&short_der[..], &[0]].concat(), model.digest(&e), Status::SignatureEncoding);
    add(
        &key,
        der(&model.scalar(&r), &small_s.to_bytes_be()),
        model.digest(&e),
        Status::SignatureEncoding,
    );
    add(&key, der(&[0x80], &[1]), model.digest(&e), Status::SignatureEncoding);
    add(
        &key,
        [&[0x30, 0x81], &short_der[1..]].concat(),
        model.digest(&e),
        Status::SignatureEncoding,
    );
    add(&key, model.signature(n, &small_s), model.digest(&e), Status::SignatureRange);
    let s = random.below(n);
    let (key, r) = key_for(model, &first_point_from(n.clone()), &s, &e);
    add(&key, model.signature(&r, &s), model.digest(&e), Status::Ok);
    add(&key, model.signature(&(&r + n), &s), model.digest(&e), Status::SignatureRange);

    // Either s, any form of key, and digests of any length.
    let valid = model.signature(&r, &s);
    add(&compress(&key), model.signature(&r, &(n - &s)), model.digest(&e), Status::Ok);
    add(&key[1..], valid.clone(), [model.digest(&e), random.bytes(32)].concat(), Status::Ok);
    add(&key, valid.clone(), vec![], Status::DigestLength);
    add(&key, valid.clone(), vec![1; 257], Status::DigestLength);
    add(&key, vec![], model.digest(&e), Status::SignatureEncoding);
    for (r, s) in [(&0u8.into(), &s), (&r, &0u8.into()), (&r, n)] {
        add(&key, model.signature(r, s), model.digest(&e), Status::SignatureRange);
    }
    let off_curve = [&key[..64], &[key[64] ^ 1]].concat();
    let unreduced = model.encode(&first_point_from(0u8.into()).map(|(x, y)| (x + &model.p, y)));
    let no_root = (1u8..).map(BigUint::from).find(|x| model.with_x(x).is_none()).unwrap();
    for (key, expected) in [
        (off_curve, Status::NotOnCurve),
        (unreduced, Status::NotOnCurve),
        (vec![0; 64], Status::NotOnCurve),
        ([vec![2], model.coordinate(&no_root)].concat(), Status::NotOnCurve),
        (vec![0], Status::Infinity),
        (vec![], Status::PointEncoding),
        ([&[6 | key[64] & 1], &key[1..]].concat(), Status::PointEncoding),
        (key[..33].to_vec(), Status::PointEncoding),
    ] {
        add(&key, valid.clone(), model.digest(&e), expected);
    }

    // The two products are equal, opposite, or one of them is infinity; and a bare key starts 04.
    let secrets = column((1u32..4000).map(u32::to_be_bytes));
    let keys = cells(&CPU.public_key(curve, &secrets).unwrap());
    let index = keys.iter().position(|key| key[1] == 4).unwrap();
    let (secret, key, nonce) = (BigUint::from(index + 1), &keys[index][1..], random.below(n));
    let r = model.base(&nonce).unwrap().0 % n;
    for e in [&r * &secret % n, 0u8.into(), n.clone(), 5u8.into()] {
        let s = (&e + &r * &secret) * nonce.modinv(n).unwrap() % n;
        add(key, model.signature(&r, &s), e.to_bytes_be(), Status::Ok);
    }
    add(key, model.signature(&r, &s), model.digest(&(n - &r * &secret % n)), Status::Mismatch);
    cases
}

fn verification(name: &str) {
    let curve = curve(name);
    let cases = cases(&curve);
    // Each case in several places among its neighbours, across lanes and warps.
    let order: Vec<_> = (0..3 * cases.len())
        .map(|row| &cases[(row + row / cases.len() * row) % cases.len()])
        .collect();
    let keys = column(order.iter().map(|case| &case.key));
    let signatures = column(order.iter().map(|case| &case.signature));
    let digests = column(order.iter().map(|case| &case.digest));
    on_every_engine(curve.name(), |engine| {
        let options = SignatureOptions::new().scheme(Scheme::Ecdsa);
        let verdicts =
            engine.verify(&curve, &options, &keys, &signatures, Message::digest(&digests)).unwrap();
        assert_eq!(statuses(&verdicts), order.iter().map(|case| case.expected).collect::<Vec<_>>());
    });
}
crate::for_each_weierstrass_curve!(verification: secp256k1 prime256v1 SM2);

/// A GPU writes the key's scalar in base 8, with digits a + bλ. These have each digit at each end and
/// in the middle, runs of zeros, and the largest halves. The generator's share is by turns random,
/// and equal to the key's.
#[test]
fn every_digit_of_a_split_scalar_verifies() {
    let (curve, mut random) = (curve("secp256k1"), Seeded(12));
    let model = Model::of(&curve);
    let n = &model.n;
    let lambda = BigUint::from(3u8).modpow(&(n / 3u8), n);
    assert_eq!((&lambda * &lambda + &lambda + 1u8) % n, BigUint::ZERO);
    let small = (0..121u32).map(|i| (n * 11u8 + i % 11 - 5u8 + &lambda * (n + i / 11 - 5u8)) % n);
    let placed = small.flat_map(|k| [&k << 123, (&k << 63) + (&lambda << 120) + 1u8, k]);
    let halves = (1..24u8).map(|i| (n >> 1) + (&lambda << 127) * (i / 2) + i % 2);
    let of_key = Vec::from_iter(placed.chain(halves).map(|k| k % n).filter(|k| k.bits() > 0));

    let secret = random.below(n);
    let share = |(row, k): (usize, _)| if row % 2 == 0 { random.below(n) } else { k * &secret % n };
    let of_generator = Vec::from_iter(of_key.iter().enumerate().map(share));
    let factors = || of_generator.iter().zip(&of_key);
    let nonces = column(factors().map(|(a, b)| model.scalar(&((a + b * &secret) % n))));
    let points = cells(&CPU.mul_generator(&curve, &nonces).unwrap());
    let (signatures, digests): (Vec<_>, Vec<_>) = factors()
        .zip(&points)
        .map(|((a, b), point)| {
            let r = BigUint::from_bytes_be(&point[1..33]) % n;
            let s = &r * b.modinv(n).unwrap() % n;
            (model.signature(&r, &s), model.digest(&(a * &s % n)))
        })
        .unzip();
    let keys = column(vec![model.encode(&model.base(&secret)); points.len()]);
    let (signatures, digests) = (column(signatures), column(digests));
    on_every_engine("secp256k1", |engine| {
        let message = Message::Digest(digests.column());
        let verdicts = engine.verify(&curve, &SignatureOptions::new(), &keys, &signatures, message);
        assert_eq!(statuses(&verdicts.unwrap()), vec![Status::Ok; points.len()]);
    });
}

#[test]
fn bad_secrets_and_keys_fail_alone() {
    let curve = curve("p256");
    let model = Model::of(&curve);
    let (key, range) = (model.encode(&model.base(&7u8.into())), || Err(Status::SecretRange));
    let secrets = column([
        vec![0],
        vec![7],
        model.scalar(&model.n),
        vec![],
        [vec![0; 40], vec![7]].concat(),
        vec![1; 33],
    ]);
    let shared = Ok(model.coordinate(&model.base(&49u8.into()).unwrap().0));
    on_every_engine(curve.name(), |engine| {
        let good = || Ok(key.clone());
        assert_verdicts(
            &engine.public_key(&curve, &secrets).unwrap(),
            [range(), good(), range(), range(), good(), range()],
        );
        let signatures = engine
            .sign(&curve, &SignatureOptions::new(), &secrets, Message::bytes(Column::repeated(b"")))
            .unwrap();
        assert_eq!(
            (signatures.failures(), signatures.status(2), signatures.column().get(2)),
            (4, Status::SecretRange, &[0; 64][..])
        );
        let peers = column([&key, &vec![0], &vec![4; 65], &key]);
        let secrets = engine.ecdh(&curve, Column::repeated(&[7]), &peers).unwrap();
        assert_verdicts(
            &secrets,
            [shared.clone(), Err(Status::Infinity), Err(Status::NotOnCurve), shared.clone()],
        );
        assert!(
            engine.mul(&curve, &column([[0u8; 0]; 0]), &column([[0u8; 0]; 0])).unwrap().is_empty()
        );
    });
}

#[test]
fn the_low_s_rule_and_recovery_ids() {
    let (curve, digests) = (curve("secp256k1"), Seeded(5).arrays::<32>(40));
    let (model, keys, message) =
        (Model::of(&curve), CPU.keygen(&curve, 40).unwrap(), Message::digest(&digests));
    let ethereum = SignatureOptions::new().profile(Profile::Ethereum);
    on_every_engine(curve.name(), |engine| {
        let signatures = cells(&engine.sign(&curve, &ethereum, &keys.secret, message).unwrap());
        assert!(
            signatures
                .iter()
                .all(|signature| signature[32] < 0x80 && matches!(signature[64], 27 | 28))
        );
        let changed = |change: &dyn Fn(&[u8]) -> Vec<u8>| {
            column(signatures.iter().map(|signature| change(signature)))
        };
        let verify = |options, signatures| {
            statuses(&engine.verify(&curve, options, &keys.public, &signatures, message).unwrap())
        };
        let high = |raw: &[u8]| {
            model.signature(
                &BigUint::from_bytes_be(&raw[..32]),
                &(&model.n - BigUint::from_bytes_be(&raw[32..64])),
            )
        };
        let with_v = |v: fn(u8) -> u8| changed(&|raw| [&raw[..64], &[v(raw[64])]].concat());
        assert_eq!(verify(&ethereum, with_v(|v| v - 27)), [Status::Ok; 40]);
        assert_eq!(verify(&ethereum, with_v(|v| 55 - v)), [Status::Mismatch; 40]);
        assert_eq!(verify(&ethereum, with_v(|_| 31)), [Status::RecoveryId; 40]);
        assert_eq!(verify(&ethereum, changed(&high)), [Status::HighS; 40]);
        let twins = changed(&|raw| [high(raw), vec![55 - raw[64]]].concat());
        let recover = |options| engine.recover(&curve, options, &twins, message).unwrap().public;
        assert_cells(&recover(&ethereum), cells(&keys.public));
        let strict = ethereum.clone().low_s(true);
        assert_eq!(statuses(&recover(&strict)), [Status::HighS; 40]);
        let plain = SignatureOptions::new();
        assert_eq!(verify(&plain, changed(&high)), [Status::Ok; 40]);
        assert_cells(
            &engine.recover(&curve, &plain, &with_v(|v| v), message).unwrap().public,
            cells(&keys.public),
        );
    });
}

#[test]
fn recovery_finds_an_x_above_the_order_and_refuses_infinity() {
    let curve = curve("secp256k1");
    let (model, s, e) = (Model::of(&curve), BigUint::from(12345u32), BigUint::from(99u8));
    let point = (1u8..).find_map(|step| model.with_x(&(&model.n + step)));
    let (key, r) = key_for(&model, &point, &s, &e);
    let above = [model.signature(&r, &s), vec![2 + u8::from(point.unwrap().1.bit(0))]].concat();
    let (x, y) = model.generator.clone().unwrap();
    let vanishing = [model.signature(&x, &e), vec![y.bit(0).into()]].concat();
    on_every_engine(curve.name(), |engine| {
        let signatures = column([&above, &vanishing, &above[..64].to_vec()]);
        let keys = engine
            .recover(
                &curve,
                &SignatureOptions::new(),
                &signatures,
                Message::digest(Column::repeated(&[99])),
            )
            .unwrap();
        assert_verdicts(
            &keys.public,
            [Ok(key.clone()), Err(Status::Infinity), Err(Status::SignatureEncoding)],
        );
        assert_eq!(statuses(&keys.address.unwrap()), statuses(&keys.public));
    });
}

#[test]
fn sm2_binds_the_user_id_and_the_whole_digest() {
    let curve = curve("sm2");
    let (keys, message) =
        (CPU.keygen(&curve, 3).unwrap(), Message::bytes(Column::repeated(b"order 7")));
    let with_id = |id: &[u8]| SignatureOptions::new().id(id);
    let largest = Model::of(&curve).n - 1u8;
    on_every_engine(curve.name(), |engine| {
        let signatures =
            engine.sign(&curve, &SignatureOptions::new(), &keys.secret, message).unwrap();
        let compressed = column(cells(&keys.public).iter().map(|key| compress(key)));
        for (id, expected) in [
            (&b"1234567812345678"[..], Status::Ok),
            (b"", Status::Mismatch),
            (&[7; 8191], Status::Mismatch),
        ] {
            assert_eq!(
                statuses(
                    &engine
                        .verify(&curve, &with_id(id), &compressed, &signatures, message)
                        .unwrap()
                ),
                [expected; 3]
            );
        }
        let refused =
            engine.sign(&curve, &with_id(b"a"), &column([largest.to_bytes_be()]), message).unwrap();
        assert_eq!(statuses(&refused), [Status::SecretRange]);

        // If these shared a nonce, r would differ by one as the digests do, and give the key away.
        let digests = column([[vec![1; 63], vec![1]].concat(), [vec![1; 63], vec![2]].concat()]);
        let fixed = SignatureOptions::new().deterministic(true);
        let pair = cells(
            &engine
                .sign(&curve, &fixed, Column::repeated(&[9]), Message::digest(&digests))
                .unwrap(),
        );
        assert_ne!(pair[0][..16], pair[1][..16]);
    });
}

#[test]
fn hedged_nonces_differ_between_rows_and_calls() {
    for (name, scheme) in
        [("p521", Scheme::Ecdsa), ("secp256k1", Scheme::Schnorr), ("ed25519", Scheme::Ed25519)]
    {
        let (curve, options, messages) =
            (curve(name), SignatureOptions::new().scheme(scheme), vec![[1u8]; 70]);
        on_every_engine(curve.name(), |engine| {
            let sign = || {
                cells(
                    &engine
                        .sign(
                            &curve,
                            &options,
                            Column::repeated(&[1; 32]),
                            Message::bytes(&messages),
                        )
                        .unwrap(),
                )
            };
            let nonces: std::collections::HashSet<_> =
                [sign(), sign()].concat().iter().map(|raw| raw[..32].to_vec()).collect();
            assert_eq!(nonces.len(), 140);
        });
    }
}

#[test]
fn options_that_do_not_fit_are_refused_by_name() {
    let new = SignatureOptions::new;
    for (name, options, cause) in [
        ("p256", new().scheme(Scheme::Schnorr), "does not work on prime256v1"),
        ("x25519", new(), "no signatures"),
        ("p256", new().id(b"a"), "user ID"),
        ("sm2", new().id(&[0; 8192]), "8191"),
        ("sm2", new().low_s(true), "low and a high s"),
        ("sm2", new().profile(Profile::Bitcoin), "bitcoin profile"),
        ("ed25519", new().format(SignatureFormat::Der), "no der format"),
        ("ed25519", new().hash(Hash::Sm3), "sha512"),
        ("ed25519", new(), "whole messages"),
        ("secp128r2", new().format(SignatureFormat::Recoverable), "cofactor"),
    ] {
        let cell = Column::repeated(&[1; 32]);
        let error = CPU.sign(&curve(name), &options, cell, Message::Digest(cell)).unwrap_err();
        assert!(error.to_string().contains(cause) && !error.is_device_failure(), "{error}");
    }
    assert!(Curve::named("secp192k1").unwrap_err().to_string().contains("--insecure"));
    assert!(Curve::named("bn254").unwrap_err().to_string().contains("bn254-nogami"));
    assert_eq!(Curve::named("p-256").unwrap(), Curve::named("SECP256R1").unwrap());
}
