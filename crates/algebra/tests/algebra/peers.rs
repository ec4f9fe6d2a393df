//! Agreement with OpenSSL, libsecp256k1 and ring.

use hushgrid_algebra::{Message, Profile, Scheme, SignatureFormat, SignatureOptions, Status};
use ring::signature::{self as ring_signature, EcdsaKeyPair, KeyPair, UnparsedPublicKey};
use secp256k1::{Keypair, PublicKey, Secp256k1, SecretKey};
use sha2::{Digest, Sha256};

use crate::support::engines::CPU;
use crate::support::model::compress;
use crate::support::{
    Seeded, assert_cells, cells, column, curve, on_every_engine, openssl, skip, statuses,
};

fn agrees_with_openssl(name: &str) {
    if !openssl::is_present() {
        return skip("OpenSSL 3", "HUSHGRID_REQUIRE_TOOLS");
    }
    let (curve, group, mut random) = (curve(name), openssl::Group::named(name), Seeded(6));
    let secrets: Vec<_> = (0..8).map(|_| random.bytes(curve.secret_bytes() - 1)).collect();
    let messages: Vec<_> = (0..8).map(|row| random.bytes(40 * row)).collect();
    let keys: Vec<_> = secrets.iter().map(|secret| group.mul(secret, None)).collect();
    let peers = column(keys.iter().rev());
    let products: Vec<_> =
        (0..8).map(|row| group.mul(&secrets[row], Some(peers.get(row)))).collect();
    let pairs: Vec<_> = (0..8).map(|row| group.key(&keys[row], Some(&secrets[row]))).collect();
    let theirs = column((0..8).map(|row| pairs[row].sign(&messages[row])));
    let (secrets, messages, options) =
        (column(&secrets), column(&messages), SignatureOptions::new().format(SignatureFormat::Der));
    on_every_engine(curve.name(), |engine| {
        assert_cells(&engine.public_key(&curve, &secrets).unwrap(), &keys);
        assert_cells(&engine.mul(&curve, &secrets, &peers).unwrap(), &products);
        assert!(
            engine
                .verify(&curve, &options, &column(&keys), &theirs, Message::bytes(&messages))
                .unwrap()
                .all_ok()
        );
        let ours =
            cells(&engine.sign(&curve, &options, &secrets, Message::bytes(&messages)).unwrap());
        assert!((0..8).all(|row| pairs[row].verifies(&ours[row], messages.get(row))));
        assert!(!pairs[0].verifies(&ours[1], messages.get(0)));
    });
}
crate::for_each_weierstrass_curve!(agrees_with_openssl);

#[test]
fn ecdsa_is_libsecp256k1s_to_the_byte() {
    let (curve, peer, mut random) = (curve("secp256k1"), Secp256k1::new(), Seeded(7));
    let (secrets, messages) = (random.arrays::<32>(100), random.arrays::<45>(100));
    let (mut keys, mut recoverable, mut bitcoin, mut addresses, mut shared) =
        (vec![], vec![], vec![], vec![], vec![]);
    for (secret, message) in secrets.iter().zip(&messages) {
        let secret = SecretKey::from_byte_array(*secret).unwrap();
        let key = PublicKey::from_secret_key(&peer, &secret);
        let digest = |hash: &[u8]| secp256k1::Message::from_digest(hash.try_into().unwrap());
        let (id, raw) = peer
            .sign_ecdsa_recoverable(digest(&sha3::Keccak256::digest(message)), &secret)
            .serialize_compact();
        recoverable.push([&raw[..], &[27 + i32::from(id) as u8]].concat());
        bitcoin.push(
            peer.sign_ecdsa(digest(&Sha256::digest(Sha256::digest(message))), &secret)
                .serialize_der()
                .to_vec(),
        );
        addresses.push(sha3::Keccak256::digest(&key.serialize_uncompressed()[1..])[12..].to_vec());
        shared.push(secp256k1::ecdh::shared_secret_point(&key, &secret)[..32].to_vec());
        keys.push(key.serialize_uncompressed());
    }
    let (message, compressed) =
        (Message::bytes(&messages), column(keys.iter().map(|key| compress(key))));
    on_every_engine(curve.name(), |engine| {
        for (profile, signatures) in
            [(Profile::Ethereum, &recoverable), (Profile::Bitcoin, &bitcoin)]
        {
            let options = SignatureOptions::new().profile(profile).deterministic(true);
            assert_cells(&engine.sign(&curve, &options, &secrets, message).unwrap(), signatures);
            assert!(
                engine
                    .verify(&curve, &options, &compressed, &column(signatures), message)
                    .unwrap()
                    .all_ok()
            );
        }
        let options = SignatureOptions::new().profile(Profile::Ethereum);
        let recovered = engine.recover(&curve, &options, &column(&recoverable), message).unwrap();
        assert_cells(&recovered.public, &keys);
        assert_cells(&recovered.address.unwrap(), &addresses);
        assert_cells(&engine.ecdh(&curve, &secrets, &compressed).unwrap(), &shared);
    });
}

#[test]
fn schnorr_is_libsecp256k1s_to_the_byte() {
    let (curve, peer, mut random) = (curve("secp256k1"), Secp256k1::new(), Seeded(8));
    let (secrets, messages) =
        (random.arrays::<32>(40), column((0..40).map(|row| random.bytes(row * 4))));
    let pairs: Vec<_> = secrets
        .iter()
        .map(|secret| Keypair::from_seckey_byte_array(&peer, *secret).unwrap())
        .collect();
    let keys = column(pairs.iter().map(|pair| pair.x_only_public_key().0.serialize()));
    let mut signatures: Vec<_> = (0..40)
        .map(|row| {
            peer.sign_schnorr_with_aux_rand(messages.get(row), &pairs[row], &[0; 32])
                .to_byte_array()
        })
        .collect();
    let (options, message) =
        (SignatureOptions::new().scheme(Scheme::Schnorr), Message::bytes(&messages));
    let expected = signatures.clone();
    signatures[1][40] ^= 1;
    signatures[2][32..].fill(0xff);
    signatures[3][..32].fill(0xff);
    on_every_engine(curve.name(), |engine| {
        assert_cells(
            &engine.sign(&curve, &options.clone().deterministic(true), &secrets, message).unwrap(),
            &expected,
        );
        for (row, hedged) in cells(&engine.sign(&curve, &options, &secrets, message).unwrap())
            .into_iter()
            .enumerate()
        {
            let hedged = secp256k1::schnorr::Signature::from_byte_array(hedged.try_into().unwrap());
            peer.verify_schnorr(&hedged, messages.get(row), &pairs[row].x_only_public_key().0)
                .unwrap();
        }
        for keys in [&keys, &column(cells(&CPU.public_key(&curve, &secrets).unwrap()))] {
            let verdicts = engine.verify(&curve, &options, keys, &signatures, message).unwrap();
            assert_eq!(
                statuses(&verdicts)[1..4],
                [Status::Mismatch, Status::SignatureRange, Status::SignatureRange]
            );
            assert_eq!(verdicts.failures(), 3);
        }
    });
}

#[test]
fn jose_signatures_pass_between_us_and_ring() {
    let system = ring::rand::SystemRandom::new();
    for (name, signing, verifying) in [
        (
            "p256",
            &ring_signature::ECDSA_P256_SHA256_FIXED_SIGNING,
            &ring_signature::ECDSA_P256_SHA256_FIXED,
        ),
        (
            "p384",
            &ring_signature::ECDSA_P384_SHA384_FIXED_SIGNING,
            &ring_signature::ECDSA_P384_SHA384_FIXED,
        ),
    ] {
        let (curve, options, messages) = (
            curve(name),
            SignatureOptions::new().profile(Profile::Jose),
            Seeded(9).arrays::<50>(30),
        );
        on_every_engine(curve.name(), |engine| {
            let keys = engine.keygen(&curve, 30).unwrap();
            let ours =
                engine.sign(&curve, &options, &keys.secret, Message::bytes(&messages)).unwrap();
            let theirs = column((0..30).map(|row| {
                let (secret, public) =
                    (keys.secret.get(row).unwrap(), keys.public.get(row).unwrap());
                let pair =
                    EcdsaKeyPair::from_private_key_and_public_key(signing, secret, public, &system)
                        .unwrap();
                UnparsedPublicKey::new(verifying, pair.public_key())
                    .verify(&messages[row], ours.get(row).unwrap())
                    .unwrap();
                pair.sign(&system, &messages[row]).unwrap()
            }));
            assert!(
                engine
                    .verify(&curve, &options, &keys.public, &theirs, Message::bytes(&messages))
                    .unwrap()
                    .all_ok()
            );
        });
    }
}
