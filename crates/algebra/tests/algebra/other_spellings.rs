//! Signatures and secrets as other libraries write them.

use hushgrid_algebra::{Column, Message, Profile, SignatureFormat, SignatureOptions, Status};
use ring::signature::{Ed25519KeyPair, KeyPair};
use secp256k1::{Secp256k1, SecretKey};

use crate::support::engines::CPU;
use crate::support::{Seeded, assert_verdicts, column, curve, statuses};

#[test]
fn eip_155_and_eip_2098_name_the_signer() {
    let (curve, peer) = (curve("secp256k1"), Secp256k1::new());
    let options = SignatureOptions::new().profile(Profile::Ethereum);
    let mut parities = [false; 2];
    for digest in Seeded(155).arrays::<32>(8) {
        let secret = SecretKey::from_byte_array(digest).unwrap();
        let key = secret.public_key(&peer).serialize_uncompressed();
        let signed = peer.sign_ecdsa_recoverable(secp256k1::Message::from_digest(digest), &secret);
        let (id, raw) = signed.serialize_compact();
        let parity = i32::from(id) as u64;
        parities[parity as usize] = true;
        let with_v = |v: u64, width: usize| {
            [&raw[..], &[&[0; 24][..], &v.to_be_bytes()].concat()[32 - width..]].concat()
        };
        let forms = |parity: u64| {
            let mut compact = raw;
            compact[32] |= (parity as u8) << 7;
            let on_chain = |chain: u64, width| with_v(35 + 2 * chain + parity, width);
            let chains = [on_chain(1, 1), on_chain(137, 2), on_chain(1 << 53, 7), on_chain(1, 32)];
            [&chains[..], &[with_v(27 + parity, 1), with_v(27 + parity, 32), compact.into()]]
                .concat()
        };
        let message = Message::digest(Column::repeated(&digest));
        let recover = |options, cells: &[Vec<u8>]| {
            CPU.recover(&curve, options, &column(cells.to_vec()), message).unwrap().public
        };
        let verify = |cells: &[Vec<u8>]| {
            statuses(
                &CPU.verify(
                    &curve,
                    &options,
                    Column::repeated(&key),
                    &column(cells.to_vec()),
                    message,
                )
                .unwrap(),
            )
        };
        let (right, wrong) = (forms(parity), forms(1 - parity));
        assert_verdicts(&recover(&options, &right), vec![Ok(key.to_vec()); 7]);
        assert_verdicts(&recover(&options, &right[..1]), [Ok(key.to_vec())]);
        assert_eq!(verify(&right), [Status::Ok; 7]);
        assert_eq!(verify(&wrong[..6]), [Status::Mismatch; 6]);
        assert_ne!(recover(&options, &wrong[6..]).get(0), Some(&key[..]));

        // What is not one of those forms gives no key at all.
        let der = signed.to_standard().serialize_der().to_vec();
        let others = [der, with_v(31, 1), [&raw[..], &[1; 9]].concat(), raw[1..].into()];
        assert_eq!(recover(&options, &others).failures(), 4);
        let elsewhere = SignatureOptions::new().format(SignatureFormat::Recoverable);
        assert_eq!(recover(&elsewhere, &[raw.into()]).status(0), Status::SignatureEncoding);
    }
    assert_eq!(parities, [true; 2]);
}

#[test]
fn libsodiums_secret_is_a_seed_and_its_key() {
    let (curve, options) = (curve("ed25519"), SignatureOptions::new().deterministic(true));
    let (seed, pair) = ([9; 32], Ed25519KeyPair::from_seed_unchecked(&[9; 32]).unwrap());
    let (key, signature) = (pair.public_key().as_ref(), pair.sign(b"m").as_ref().to_vec());
    let (long, other) = ([&seed, key].concat(), [seed, seed].concat());
    let secrets = column([long.clone(), seed.into(), other.clone(), long[1..].into()]);
    let expected = |value: Vec<u8>| {
        [Ok(value.clone()), Ok(value), Err(Status::SecretHalves), Err(Status::SecretRange)]
    };
    assert_verdicts(&CPU.public_key(&curve, &secrets).unwrap(), expected(key.into()));
    let messages = [*b"m"; 4];
    let sign =
        |secrets| CPU.sign(&curve, &options, secrets, Message::bytes(&messages[..])).unwrap();
    assert_verdicts(&sign(secrets.column()), expected(signature.clone()));
    assert_verdicts(&sign(Column::repeated(&long)), vec![Ok(signature); 4]);
    assert_eq!(statuses(&sign(Column::repeated(&other))), [Status::SecretHalves; 4]);
}
