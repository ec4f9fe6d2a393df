//! Signatures that are checked in groups get the verdicts that they get one by one.

use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::{EdwardsPoint, Scalar};
use hushgrid_algebra::card::{Input, Signing, Work};
use hushgrid_algebra::testing::{self, Pace};
use hushgrid_algebra::{
    BlsSuite, Column, ColumnBuf, Curve, Device, Ed25519Rules, Engine, Group, Message, Scheme,
    SignatureOptions, Status,
};
use num_bigint::BigUint;
use sha2::{Digest, Sha512};

use crate::support::model::Model;
use crate::support::{CPU, GPU, Seeded, cells, column, curve, on_every_engine, statuses};

const GROUP: usize = 32;

#[derive(Clone)]
struct Batch {
    curve: Curve,
    options: SignatureOptions,
    keys: Vec<Vec<u8>>,
    signatures: Vec<Vec<u8>>,
    messages: Vec<[u8; 32]>,
}

impl Batch {
    fn new(curve: Curve, options: SignatureOptions, rows: usize) -> Self {
        let (pairs, messages) = (CPU.keygen(&curve, rows).unwrap(), Seeded(30).arrays(rows));
        let signatures = CPU.sign(&curve, &options, &pairs.secret, Message::bytes(&messages));
        let mut keys = cells(&pairs.public);
        if curve.name() == "secp256k1" {
            keys.iter_mut().for_each(|key| *key = key[1..33].into());
        }
        Self { curve, options, keys, signatures: cells(&signatures.unwrap()), messages }
    }

    fn of_each_scheme(rows: usize) -> [Self; 3] {
        let (usual, schnorr) =
            (SignatureOptions::new(), SignatureOptions::new().scheme(Scheme::Schnorr));
        [("ed25519", usual.clone()), ("secp256k1", schnorr), ("bls12-381", usual)]
            .map(|(name, options)| Self::new(curve(name), options, rows))
    }

    fn columns(&self) -> [ColumnBuf; 2] {
        [column(&self.keys), column(&self.signatures)]
    }

    /// The rows that a screen leaves in doubt.
    fn doubted(&self, engine: &Engine) -> Vec<usize> {
        let ([keys, signatures], message) = (self.columns(), Message::bytes(&self.messages));
        let columns = [keys.column(), signatures.column()];
        let found =
            testing::screen(engine, &self.curve, &self.options, columns, message, GROUP).unwrap();
        (0..found.len()).filter(|&row| !found.status(row).is_ok()).collect()
    }

    fn verify(&self, engine: &Engine) -> Vec<Status> {
        let ([keys, signatures], message) = (self.columns(), Message::bytes(&self.messages));
        statuses(&engine.verify(&self.curve, &self.options, &keys, &signatures, message).unwrap())
    }

    /// So few rows at a time are never screened.
    fn verify_singly(&self) -> Vec<Status> {
        let part = |start: usize| {
            let rows = start..self.keys.len().min(start + 16);
            let [keys, signatures] =
                [&self.keys, &self.signatures].map(|all| column(&all[rows.clone()]));
            let message = Message::bytes(&self.messages[rows]);
            statuses(&CPU.verify(&self.curve, &self.options, &keys, &signatures, message).unwrap())
        };
        (0..self.keys.len()).step_by(16).flat_map(part).collect()
    }

    /// Adds something to one row's signature, and takes it from the next row's.
    fn with_errors_that_cancel(&self, row: usize) -> Self {
        let mut spoiled = self.clone();
        if self.curve.name() == "bls12-381" {
            spoiled.signatures.swap(row, row + 1);
            return spoiled;
        }
        for (signature, is_first) in spoiled.signatures[row..].iter_mut().zip([true, false]) {
            let s: Vec<u8> = if self.curve.name() == "ed25519" {
                let s = Scalar::from_bytes_mod_order(signature[32..].try_into().unwrap());
                (if is_first { s + Scalar::ONE } else { s - Scalar::ONE }).to_bytes().into()
            } else {
                let s = BigUint::from_bytes_be(&signature[32..]);
                Model::of(&self.curve).scalar(&if is_first { s + 1u8 } else { s - 1u8 })
            };
            signature[32..].copy_from_slice(&s);
        }
        spoiled
    }
}

#[test]
fn a_screen_accepts_valid_groups_and_no_others() {
    let mut batches = Vec::from(Batch::of_each_scheme(2 * GROUP + 5));
    let keys_in_g2 = curve("bls12-381").group(Group::G2).unwrap();
    batches.push(Batch::new(
        keys_in_g2,
        SignatureOptions::new().suite(BlsSuite::Augmented),
        2 * GROUP + 5,
    ));
    for batch in batches {
        let mut spoiled = batch.with_errors_that_cancel(3);
        spoiled.messages[2 * GROUP + 4][0] ^= 1;
        on_every_engine(batch.curve.name(), |engine| {
            assert_eq!(batch.doubted(engine), [0; 0]);
            let groups = (0..GROUP).chain(2 * GROUP..2 * GROUP + 5);
            assert_eq!(spoiled.doubted(engine), Vec::from_iter(groups));
        });
    }
}

/// A screen must doubt each row that fails alone, however it was damaged.
#[test]
fn no_damage_passes_a_screen() {
    for batch in Batch::of_each_scheme(GROUP) {
        let mut random = Seeded(31);
        for case in 0..24 {
            let (mut damaged, row) = (batch.clone(), random.next() as usize % GROUP);
            let cell =
                &mut if case % 2 == 0 { &mut damaged.keys } else { &mut damaged.signatures }[row];
            let (at, last) = (random.next() as usize % cell.len(), cell.len() - 1);
            match case / 2 {
                0 => cell.fill(0),
                1 => cell.fill(0xff),
                2 => cell.truncate(last),
                3 => *cell = [&[0xc0][..], &vec![0; last]].concat(),
                4 => cell[last] ^= 0x80,
                5 => cell[0] ^= 0x20,
                _ => cell[at] ^= 1 << (case % 8),
            }
            assert_ne!(damaged.verify_singly()[row], Status::Ok);
            assert!(damaged.doubted(&CPU).contains(&row), "{:?}, case {case}", batch.curve);
        }
    }
}

/// Both cofactored rules take points with a part of small order, and the strict rule mostly does not.
#[test]
fn ed25519_keeps_each_rule_in_a_large_batch() {
    let (mut batch, mut random) =
        (Batch::new(curve("ed25519"), SignatureOptions::new(), 3000), Seeded(32));
    for (case, row) in (0..batch.keys.len()).step_by(41).enumerate() {
        let [secret, nonce] = [(); 2].map(|()| Scalar::from_bytes_mod_order(random.arrays(1)[0]));
        // The last rows have keys of small order, which only ZIP-215 takes.
        let secret = if row > 2900 { Scalar::ZERO } else { secret };
        let point = |k, torsion: usize| {
            (EdwardsPoint::mul_base(k) + EIGHT_TORSION[torsion % 8]).compress().0
        };
        let (key, r) = (point(&secret, case / 8), point(&nonce, case));
        let challenge = Sha512::digest([r, key, batch.messages[row]].concat());
        let s = nonce + Scalar::from_bytes_mod_order_wide(&challenge.into()) * secret;
        (batch.keys[row], batch.signatures[row]) = (key.into(), [r, s.to_bytes()].concat());
    }
    assert_eq!(batch.doubted(&CPU), [2911, 2952, 2993]);
    let mut failures = vec![];
    for rules in [Ed25519Rules::Zip215, Ed25519Rules::Rfc8032, Ed25519Rules::Strict] {
        batch.options = SignatureOptions::new().rules(rules);
        let expected = batch.verify_singly();
        assert_eq!(batch.verify(&Engine::with_threads(Device::Cpu, Some(1)).unwrap()), expected);
        failures.push(expected.iter().filter(|status| !status.is_ok()).count());
    }
    assert!(failures[..2] == [0, 3] && failures[2] > 50, "{failures:?}");
}

#[test]
fn a_large_batch_has_the_verdicts_of_its_rows_wherever_it_lies() {
    let mut card = match *GPU {
        Some(_) => Engine::new(Device::Cuda(0)),
        None => testing::engine_with_emulated_gpu(Device::Cuda(0), 64),
    }
    .unwrap();
    testing::repace(&mut card, |pace| Pace { workers: 64, ..pace });
    for batch in Batch::of_each_scheme(1100) {
        let mut spoiled = batch.with_errors_that_cancel(1090);
        spoiled.keys[1000].fill(0xff);
        let expected = spoiled.verify_singly();
        assert_eq!(expected.iter().filter(|status| !status.is_ok()).count(), 3);
        assert_eq!(spoiled.verify(&Engine::with_threads(Device::Cpu, Some(1)).unwrap()), expected);
        if batch.curve.name() == "bls12-381" && GPU.is_none() {
            continue;
        }
        assert_eq!(spoiled.verify(&card), expected);
        let [keys, signatures] =
            [&spoiled.keys, &spoiled.signatures].map(|all| (all.concat(), all[0].len()));
        let [keys, signatures] =
            [&keys, &signatures].map(|(all, width)| Column::fixed(all, *width).unwrap());
        let kept = [keys, signatures, (&spoiled.messages).into()].map(|all| card.put(all).unwrap());
        let work = Work::Verify(Signing(batch.curve.clone(), batch.options.clone(), false));
        // SAFETY: the engine has just put the matrices on its GPU.
        let found =
            unsafe { card.run_on_card(&work, &kept.each_ref().map(|all| Input::Card(all.matrix))) };
        assert_eq!(statuses(&found.unwrap().unwrap().0), expected);
    }
}

#[test]
fn known_keys_verify_what_blst_aggregates() {
    use blst::min_pk::{AggregateSignature, SecretKey};
    const TAG: &[u8] = b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";
    let (curve, options) = (curve("bls12-381"), SignatureOptions::new());
    let secrets =
        Seeded(33).arrays::<32>(40).into_iter().map(|seed| SecretKey::key_gen(&seed, &[]).unwrap());
    let secrets = Vec::from_iter(secrets);
    let mut keys = Vec::from_iter(secrets.iter().map(|secret| secret.sk_to_pk().compress()));
    let (mut opposite, mut infinity) = (keys[0], [0; 48]);
    (opposite[0], infinity[0]) = (opposite[0] ^ 0x20, 0xc0);
    keys.extend([opposite, infinity]);
    let signed = |signers: &[u32]| {
        let each =
            Vec::from_iter(signers.iter().map(|&i| secrets[i as usize].sign(b"block", TAG, &[])));
        AggregateSignature::aggregate(&Vec::from_iter(&each), false)
            .unwrap()
            .to_signature()
            .compress()
    };
    let all = Vec::from_iter(0..40);
    let rows: [(&[u32], _, _); 8] = [
        (&all, signed(&all), Status::Ok),
        (&[7], signed(&[7]), Status::Ok),
        (&[3, 9, 3], signed(&[3, 3, 9]), Status::Ok),
        (&all[1..], signed(&all), Status::Mismatch),
        (&[], signed(&[7]), Status::NoSigners),
        (&[7, 42], signed(&[7]), Status::UnknownSigner),
        (&[7, 41], signed(&[7]), Status::Infinity),
        (&[0, 40], signed(&[7]), Status::Infinity),
    ];
    let signers =
        column(rows.iter().map(|row| Vec::from_iter(row.0.iter().flat_map(|i| i.to_le_bytes()))));
    let (signatures, message) =
        (column(rows.iter().map(|row| row.1)), Message::bytes(Column::repeated(b"block")));
    on_every_engine("bls12-381", |engine| {
        let keys = engine.points(&curve, &keys).unwrap();
        let verify =
            |options| engine.verify_signers(&curve, options, &keys, &signers, &signatures, message);
        assert_eq!(statuses(&verify(&options).unwrap()), rows.map(|row| row.2));
        assert!(verify(&options.clone().suite(BlsSuite::Basic)).is_err());
    });
}
