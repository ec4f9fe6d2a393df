//! Hashes against RustCrypto's, and hashing to curves against RFC 9380's definitions.

use curve25519_dalek::RistrettoPoint;
use hushgrid_algebra::Hash;
use num_bigint::BigUint;
use sha2::digest::core_api::BlockSizeUser;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use crate::support::engines::CPU;
use crate::support::model::{Model, Point, compress};
use crate::support::{Seeded, assert_cells, cells, column, curve, on_every_engine};

fn check<D: Digest>(hash: Hash) {
    let mut random = Seeded(15);
    let messages: Vec<_> = (0..300).chain([5000]).map(|length| random.bytes(length)).collect();
    on_every_engine("any", |engine| {
        assert_cells(
            &engine.digest(hash, &column(&messages)).unwrap(),
            messages.iter().map(D::digest),
        )
    });
}

#[test]
fn every_length_across_two_blocks() {
    check::<Sha224>(Hash::Sha224);
    check::<Sha256>(Hash::Sha256);
    check::<Sha384>(Hash::Sha384);
    check::<Sha512>(Hash::Sha512);
    check::<sm3::Sm3>(Hash::Sm3);
    check::<sha3::Keccak256>(Hash::Keccak256);
}

fn expand<D: Digest + BlockSizeUser>(message: &[u8], tag: &[u8], length: usize) -> Vec<u8> {
    let tag = if tag.len() > 255 {
        D::digest([b"H2C-OVERSIZE-DST-", tag].concat()).to_vec()
    } else {
        tag.to_vec()
    };
    let tag = [&tag[..], &[tag.len() as u8]].concat();
    let seed = D::digest(
        [&vec![0; D::block_size()], message, &(length as u16).to_be_bytes(), &[0], &tag].concat(),
    );
    let (mut output, mut last) = (vec![], vec![0; seed.len()]);
    for counter in 1..=length.div_ceil(seed.len()) as u8 {
        let mixed: Vec<_> = seed.iter().zip(&last).map(|(a, b)| a ^ b).collect();
        last = D::digest([&mixed[..], &[counter], &tag].concat()).to_vec();
        output.extend(&last);
    }
    output[..length].to_vec()
}

fn simplified_swu(model: &Model, minus_z: u8, u: BigUint) -> Point {
    let p = &model.p;
    let zuu = (p - minus_z) * &u * &u % p;
    let x = (p - &model.b)
        * model.a.modinv(p).unwrap()
        * ((&zuu * &zuu + &zuu).modinv(p).unwrap() + 1u8)
        % p;
    let point = model.with_x(&x).or_else(|| model.with_x(&(zuu * x % p)));
    if point.as_ref().unwrap().1.bit(0) == u.bit(0) { point } else { model.negate(&point) }
}

fn check_suite(name: &str, expected: impl Fn(&[u8], &[u8]) -> Vec<u8>) {
    let (curve, mut random) = (curve(name), Seeded(16));
    let messages: Vec<_> = (0..12).map(|row| random.bytes(row * 17)).collect();
    let secret = CPU.keygen(&curve, 1).unwrap().secret;
    let secret = secret.get(0).unwrap();
    for tag in [random.bytes(20), random.bytes(256)] {
        let points = column(messages.iter().map(|message| expected(message, &tag)));
        let blinded = cells(&CPU.mul_vartime(&curve, secret, &points).unwrap());
        on_every_engine(curve.name(), |engine| {
            assert_cells(
                &engine.hash_to_curve(&curve, &tag, &column(&messages)).unwrap(),
                (0..12).map(|row| points.get(row)),
            );
            let compressed = blinded
                .iter()
                .map(|point| if point.len() == 32 { point.clone() } else { compress(point) });
            assert_cells(
                &engine.hash_and_blind(&curve, &tag, secret, &column(&messages)).unwrap(),
                compressed,
            );
        });
    }
}

fn check_swu_suite<D: Digest + BlockSizeUser>(name: &str, length: usize, minus_z: u8) {
    let model = Model::of(&curve(name));
    check_suite(name, |message, tag| {
        let uniform = expand::<D>(message, tag, 2 * length);
        let map = |half| simplified_swu(&model, minus_z, BigUint::from_bytes_be(half) % &model.p);
        model.encode(&model.add(&map(&uniform[..length]), &map(&uniform[length..])))
    });
}

#[test]
fn hashing_to_curves_follows_the_definition() {
    check_swu_suite::<Sha256>("p256", 48, 10);
    check_swu_suite::<Sha384>("p384", 72, 12);
    check_swu_suite::<Sha512>("p521", 98, 4);
    check_swu_suite::<sm3::Sm3>("sm2", 48, 9);
    check_suite("ristretto255", |message, tag| {
        RistrettoPoint::from_uniform_bytes(&expand::<Sha512>(message, tag, 64).try_into().unwrap())
            .compress()
            .0
            .to_vec()
    });
}

/// The isogeny has no second implementation here, so its images are checked against the curve.
#[test]
fn hashing_to_secp256k1_gives_the_same_points_on_the_curve_everywhere() {
    let curve = curve("secp256k1");
    check_suite("secp256k1", |message, tag| {
        let point = CPU.hash_to_curve(&curve, tag, &column([message])).unwrap();
        cells(&CPU.normalize(&curve, &point).unwrap()).remove(0)
    });
    assert!(CPU.hash_to_curve(&curve, b"", &column([b"m"])).is_err());
}
