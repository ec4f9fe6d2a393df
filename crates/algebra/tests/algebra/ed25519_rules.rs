//! Ed25519's rules against ed25519-dalek and ed25519-zebra, where a signer can make them differ.

use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT as BASE, EIGHT_TORSION};
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use hushgrid_algebra::{Column, Ed25519Rules, Message, Profile, SignatureOptions};
use sha2::{Digest, Sha512};

use crate::support::{CPU, Seeded, column, curve, on_every_engine, statuses};

#[derive(Clone)]
struct Case {
    key: [u8; 32],
    signature: [u8; 64],
    message: Vec<u8>,
}

/// A point as it is spelt, and the logarithm of its part in the subgroup.
type Spelt = ([u8; 32], Scalar);

fn challenge(r: &[u8], key: &[u8], message: &[u8]) -> Scalar {
    Scalar::from_bytes_mod_order_wide(&Sha512::digest([r, key, message].concat()).into())
}

fn signed((key, secret): Spelt, (r, nonce): Spelt, message: Vec<u8>) -> Case {
    let s = nonce + challenge(&r, &key, &message) * secret;
    Case { key, signature: [r, s.to_bytes()].concat().try_into().unwrap(), message }
}

/// A multiple of the base, plus each point of small order.
fn mixed(log: u32) -> [Spelt; 8] {
    let log = Scalar::from(log);
    EIGHT_TORSION.map(|torsion| ((BASE * log + torsion).compress().0, log))
}

/// Every y from p up with either sign, and the two points that have no sign to set.
fn non_canonical() -> Vec<[u8; 32]> {
    let near_prime = |low: u8| [&[low][..], &[0xff; 31]].concat().try_into().unwrap();
    let mut spellings: Vec<[u8; 32]> = (0xed..=0xff).map(near_prime).collect();
    spellings.extend(spellings.clone().into_iter().map(|mut y| (y[31] = 0x7f, y).1));
    spellings.extend([0, 4].map(|index| EIGHT_TORSION[index].compress().0).map(|mut y| {
        y[31] |= 0x80;
        y
    }));
    spellings
}

fn small_spellings() -> Vec<Spelt> {
    let is_small = |y: &[u8; 32]| decode(y).is_some_and(|point| point.is_small_order());
    let others = non_canonical().into_iter().filter(is_small).map(|y| (y, Scalar::ZERO));
    mixed(0).into_iter().chain(others).collect()
}

fn decode(bytes: &[u8]) -> Option<EdwardsPoint> {
    CompressedEdwardsY::from_slice(bytes).unwrap().decompress()
}

fn cases() -> Vec<Case> {
    let (small, mut random) = (small_spellings(), Seeded(20));
    assert_eq!(small.len(), 14, "as ZIP-215 counts them");
    let points = |log| [&small[..], &mixed(log)].concat();
    let mut cases = Vec::new();
    for key in points(1234) {
        cases.extend(points(5678).into_iter().map(|r| signed(key, r, random.bytes(5))));
    }
    let (key, r) = (mixed(1234)[0], mixed(5678)[0]);
    for y in non_canonical().into_iter().map(|y| (y, Scalar::ONE)) {
        cases.extend([signed(y, r, vec![]), signed(key, y, vec![])]);
    }
    let honest = signed(key, r, vec![1]);
    for bit in (0..512).step_by(7).chain(508..512) {
        cases.push(honest.clone());
        cases.last_mut().unwrap().signature[bit / 8] ^= 1 << (bit % 8);
    }
    // An S of zero is valid for the identity, and the order itself is the same S, unreduced.
    let mut order = (-Scalar::ONE).to_bytes();
    order[0] += 1;
    cases.push(signed(small[0], small[0], vec![]));
    cases.last_mut().unwrap().signature[32..].copy_from_slice(&order);
    cases
}

fn is_valid(rules: Ed25519Rules, Case { key, signature, message }: &Case) -> bool {
    let by_zebra = ed25519_zebra::VerificationKey::try_from(*key)
        .and_then(|key| key.verify(&ed25519_zebra::Signature::from_bytes(signature), message))
        .is_ok();
    match rules {
        Ed25519Rules::Zip215 => by_zebra,
        Ed25519Rules::Strict => ed25519_dalek::VerifyingKey::from_bytes(key)
            .and_then(|key| key.verify_strict(message, &signature.into()))
            .is_ok(),
        _ => {
            let is_canonical = |bytes: &[u8]| decode(bytes).unwrap().compress().0 == bytes;
            by_zebra
                && is_canonical(key)
                && is_canonical(&signature[..32])
                && !decode(key).unwrap().is_small_order()
        }
    }
}

/// How many cases are valid by each of the rules, once every engine has agreed with the oracles.
fn compare(cases: &[Case], keys: Column) -> [usize; 3] {
    let signatures = column(cases.iter().map(|case| case.signature));
    let messages = column(cases.iter().map(|case| &case.message));
    [Ed25519Rules::Strict, Ed25519Rules::Rfc8032, Ed25519Rules::Zip215].map(|rules| {
        let expected = Vec::from_iter(cases.iter().map(|case| is_valid(rules, case)));
        let (options, message) = (SignatureOptions::new().rules(rules), Message::bytes(&messages));
        on_every_engine("ed25519", |engine| {
            let found = engine.verify(&curve("ed25519"), &options, keys, &signatures, message);
            for (row, status) in statuses(&found.unwrap()).into_iter().enumerate() {
                assert_eq!(status.is_ok(), expected[row], "{rules}, row {row}: {status}");
            }
        });
        expected.into_iter().filter(|&is_valid| is_valid).count()
    })
}

#[test]
fn each_rule_is_its_oracles() {
    let cases = cases();
    let [strict, rfc8032, zip215] = compare(&cases, (&column(cases.iter().map(|c| c.key))).into());
    assert!((2..32).contains(&strict), "{strict}");
    assert_eq!((rfc8032, zip215), (8 * 16, 22 * 22));
}

#[test]
fn a_key_with_a_table_of_its_own_follows_the_same_rules() {
    let mut random = Seeded(21);
    for key in [mixed(1234)[1], small_spellings()[9]] {
        let nonces = mixed(5678).into_iter().cycle().take(512);
        let cases = Vec::from_iter(nonces.map(|r| signed(key, r, random.bytes(8))));
        let [strict, _, zip215] = compare(&cases, Column::repeated(&key.0));
        assert_eq!((strict > 30, zip215), (key.1 != Scalar::ZERO, 512));
    }
}

#[test]
fn solana_is_strict_unless_rules_are_named_too() {
    let case = signed(mixed(1234)[0], mixed(5678)[1], vec![]);
    let verdict = |name, options: SignatureOptions| {
        let [key, signature] = [&case.key[..], &case.signature].map(Column::repeated);
        let message = Message::bytes(Column::repeated(&[]));
        CPU.verify(&curve(name), &options, key, signature, message).map(|rows| rows.all_ok())
    };
    let solana = SignatureOptions::new().profile(Profile::Solana);
    assert!(verdict("ed25519", SignatureOptions::new()).unwrap());
    assert!(!verdict("ed25519", solana.clone()).unwrap());
    assert!(verdict("ed25519", solana.clone().rules(Ed25519Rules::Zip215)).unwrap());
    assert!(verdict("p256", solana).is_err());
    assert!(verdict("p256", SignatureOptions::new().rules(Ed25519Rules::Strict)).is_err());
}
