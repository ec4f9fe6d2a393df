//! BLS signatures against blst.

use blst::{min_pk, min_sig};
use hushgrid_algebra::{BlsSuite, Column, Curve, Group, Message, SignatureOptions, Status};

use crate::support::engines::CPU;
use crate::support::{
    Seeded, assert_cells, assert_verdicts, cells, column, curve, on_every_engine, statuses,
};

const ETHEREUM: &[u8] = b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";

fn infinity(width: usize) -> Vec<u8> {
    [vec![0xc0], vec![0; width - 1]].concat()
}

/// The negative of a compressed point.
fn negated(point: &[u8]) -> Vec<u8> {
    [&[point[0] ^ 0x20], &point[1..]].concat()
}

/// Secret keys, public keys, messages and signatures, all from blst.
fn signed(rows: usize) -> [Vec<Vec<u8>>; 4] {
    let mut seeded = Seeded(75);
    let mut columns: [Vec<Vec<u8>>; 4] = Default::default();
    for row in 0..rows {
        let key = min_pk::SecretKey::key_gen(&seeded.bytes(32), &[]).unwrap();
        let message = seeded.bytes(13 * row);
        let signature = key.sign(&message, ETHEREUM, &[]).compress().into();
        let cells = [key.to_bytes().into(), key.sk_to_pk().compress().into(), message, signature];
        columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
    }
    columns
}

#[test]
fn keys_and_signatures_equal_blsts() {
    let (curve, [secrets, keys, messages, signatures]) = (curve("bls12-381"), signed(12));
    let (secrets, messages) = (column(secrets), column(messages));
    on_every_engine(curve.name(), |engine| {
        assert_cells(&engine.public_key(&curve, &secrets).unwrap(), &keys);
        for deterministic in [false, true] {
            let options = SignatureOptions::new().deterministic(deterministic);
            let found = engine.sign(&curve, &options, &secrets, Message::bytes(&messages));
            assert_cells(&found.unwrap(), &signatures);
        }
    });
}

#[test]
fn augmented_signatures_in_g1_equal_blsts() {
    let curve = curve("bls12-381").group(Group::G2).unwrap();
    let [secrets, _, messages, _] = signed(5);
    let sign = |(secret, message): (&Vec<u8>, &Vec<u8>)| {
        let key = min_sig::SecretKey::from_bytes(secret).unwrap();
        let tag = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_AUG_";
        (key.sk_to_pk().serialize(), key.sign(message, tag, &key.sk_to_pk().compress()).compress())
    };
    let (keys, mut signatures): (Vec<_>, Vec<_>) = secrets.iter().zip(&messages).map(sign).unzip();
    let expected = signatures.clone();
    signatures.swap(3, 4);
    let (options, messages) =
        (SignatureOptions::new().suite(BlsSuite::Augmented), column(messages));
    on_every_engine(curve.name(), |engine| {
        let message = Message::bytes(&messages);
        assert_cells(
            &engine.sign(&curve, &options, &column(&secrets), message).unwrap(),
            &expected,
        );
        let verdicts = engine.verify(&curve, &options, &keys, &signatures, message).unwrap();
        assert_eq!(statuses(&verdicts), [&[Status::Ok; 3][..], &[Status::Mismatch; 2]].concat());
    });
}

#[test]
fn each_row_gets_its_own_verdict() {
    let (curve, [_, mut keys, mut messages, mut signatures]) = (curve("bls12-381"), signed(10));
    let outside = |width: usize, x| [&[0x80][..], &vec![0; width - 2], &[x]].concat();
    messages[1].push(0);
    signatures[2] = negated(&signatures[2]);
    (keys[3], signatures[3]) = (infinity(48), infinity(96));
    signatures[4] = infinity(96);
    keys[5] = outside(48, 4);
    signatures[6] = outside(96, 2);
    signatures[7].pop();
    (keys[8], signatures[8]) = (negated(&keys[8]), negated(&signatures[8]));
    use Status::{Infinity, Mismatch, NotInSubgroup, Ok, PointEncoding};
    let expected = [
        Ok,
        Mismatch,
        Mismatch,
        Infinity,
        Mismatch,
        NotInSubgroup,
        NotInSubgroup,
        PointEncoding,
        Ok,
        Ok,
    ];
    let [keys, messages, signatures] = [keys, messages, signatures].map(column);
    on_every_engine(curve.name(), |engine| {
        let (options, message) = (SignatureOptions::new(), Message::bytes(&messages));
        let verdicts = engine.verify(&curve, &options, &keys, &signatures, message).unwrap();
        assert_eq!(statuses(&verdicts), expected);
        let other = options.domain_tag(b"another protocol");
        assert_eq!(
            engine.verify(&curve, &other, &keys, &signatures, message).unwrap().status(0),
            Mismatch
        );
    });
}

#[test]
fn aggregates_equal_blsts() {
    let (curve, [_, keys, _, signatures]) = (curve("bls12-381"), signed(13));
    fn slices(cells: &[Vec<u8>]) -> Vec<&[u8]> {
        cells.iter().map(Vec::as_slice).collect()
    }
    let key_sum = |count| {
        let sum = min_pk::AggregatePublicKey::aggregate_serialized(&slices(&keys[..count]), true);
        Ok(sum.unwrap().to_public_key().compress().into())
    };
    let signature_sum = |count| {
        let sum =
            min_pk::AggregateSignature::aggregate_serialized(&slices(&signatures[..count]), true);
        Ok(sum.unwrap().to_signature().compress().into())
    };
    let lists = |cells: &[Vec<u8>]| {
        let first = &cells[0][..];
        let cancelling = [first, &negated(first)].concat();
        let with_infinity = [first, &infinity(first.len())].concat();
        column([
            cells.concat(),
            first.into(),
            vec![],
            cancelling,
            with_infinity,
            cells[..6].concat(),
        ])
    };
    on_every_engine(curve.name(), |engine| {
        let (empty, infinite) = (Err(Status::PointEncoding), Err(Status::Infinity));
        assert_verdicts(
            &engine.aggregate_keys(&curve, &lists(&keys)).unwrap(),
            [key_sum(13), key_sum(1), empty.clone(), infinite.clone(), infinite, key_sum(6)],
        );
        assert_verdicts(
            &engine.aggregate_signatures(&curve, &lists(&signatures)).unwrap(),
            [
                signature_sum(13),
                signature_sum(1),
                empty,
                Ok(infinity(96)),
                signature_sum(1),
                signature_sum(6),
            ],
        );
    });
}

#[test]
fn an_aggregate_verifies_only_with_all_its_rows() {
    let (curve, [_, keys, messages, signatures]) = (curve("bls12-381"), signed(7));
    let sum = cells(&CPU.aggregate_signatures(&curve, &column([signatures.concat()])).unwrap());
    let (keys, messages, options) = (column(keys), column(messages), SignatureOptions::new());
    on_every_engine(curve.name(), |engine| {
        let verdict = |options, keys: Column, messages: Column| {
            engine
                .verify_aggregate(&curve, options, keys, &sum[0], Message::bytes(messages))
                .unwrap()
        };
        let (keys, messages) = (keys.column(), messages.column());
        assert_eq!(verdict(&options, keys, messages), Status::Ok);
        assert_eq!(verdict(&options, keys.slice(0..6), messages.slice(0..6)), Status::Mismatch);
        assert_eq!(verdict(&options, Column::repeated(&infinity(48)), messages), Status::Infinity);
        let basic = options.clone().suite(BlsSuite::Basic);
        assert_eq!(verdict(&basic, keys, Column::repeated(b"same")), Status::RepeatedMessage);
    });
}

/// More keys than the engine combines at a time.
#[test]
fn a_long_aggregate_crosses_slices() {
    let curve = curve("bls12-381");
    let key = |log: u32| cells(&CPU.mul_generator(&curve, &column([log.to_be_bytes()])).unwrap());
    let lists = column([key(1)[0].repeat(5), key(3)[0].repeat(33_000), key(7)[0].repeat(2)]);
    let sums = CPU.aggregate_keys(&curve, &lists).unwrap();
    assert_cells(&sums, [5, 99_000, 14].map(key).concat());
}

#[test]
fn a_proof_of_possession_is_of_the_key_and_nothing_else() {
    const TAG: &[u8] = b"BLS_POP_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";
    let (curve, [secrets, keys, ..]) = (curve("bls12-381"), signed(3));
    let by_blst = |row: usize, message: &[u8]| {
        let secret = min_pk::SecretKey::from_bytes(&secrets[row]).unwrap();
        secret.sign(message, TAG, &[]).compress().to_vec()
    };
    let proofs = Vec::from_iter((0..3).map(|row| by_blst(row, &keys[row])));
    let plain = min_pk::PublicKey::from_bytes(&keys[1]).unwrap().serialize().to_vec();
    let messages = column([keys[0].clone(), plain, b"rogue".into()]);
    let over_messages = column([proofs[0].clone(), proofs[1].clone(), by_blst(2, b"rogue")]);
    let sum = cells(&CPU.aggregate_signatures(&curve, &column([proofs.concat()])).unwrap());
    let (secrets, keys) = (column(secrets.clone()), column(keys));
    let (options, given) =
        (SignatureOptions::new().suite(BlsSuite::Proof), Message::bytes(&messages));
    on_every_engine(curve.name(), |engine| {
        let sign = |message| engine.sign(&curve, &options, &secrets, message).unwrap();
        assert_cells(&sign(Message::OwnKey), &proofs);
        let expected = [Ok(proofs[0].clone()), Ok(proofs[1].clone()), Err(Status::NotTheKey)];
        assert_verdicts(&sign(given), expected);
        let verify = |signatures: Column, message| {
            statuses(&engine.verify(&curve, &options, keys.column(), signatures, message).unwrap())
        };
        for message in [Message::OwnKey, given, Message::digest(&messages)] {
            assert_eq!(
                verify(over_messages.column(), message),
                [Status::Ok, Status::Ok, Status::Mismatch]
            );
        }
    });
    let verdicts = CPU.verify(&curve, &options, &keys, &column(proofs), given).unwrap();
    assert_eq!(statuses(&verdicts), [Status::Ok, Status::Ok, Status::NotTheKey]);
    let together =
        |message| CPU.verify_aggregate(&curve, &options, &keys, &sum[0], message).unwrap();
    assert_eq!([Message::OwnKey, given].map(together), [Status::Ok, Status::NotTheKey]);
    assert!(CPU.sign(&curve, &SignatureOptions::new(), &secrets, Message::OwnKey).is_err());
}

#[test]
fn points_add_up_and_pair_in_any_of_their_forms() {
    for (name, forms) in [("bls12-381", 3), ("bn254-nogami", 2)] {
        let (g1, g2) = (curve(name), curve(name).group(Group::G2).unwrap());
        let spell = |group: &Curve, log: u8, form| {
            let point = |group: &Curve| {
                cells(&CPU.mul_generator(group, &column([[log]])).unwrap()).remove(0)
            };
            let plain = point(&group.uncompressed());
            match (name, form) {
                ("bls12-381", 0) => point(group),
                ("bls12-381", 2) => {
                    let padded = |&at: &usize| [&[0; 16], &plain[48 * at..][..48]].concat();
                    let order: &[usize] = if group == &g1 { &[0, 1] } else { &[1, 0, 3, 2] };
                    order.iter().flat_map(padded).collect()
                }
                (_, 0) if group == &g1 => [&[2 + plain[64] % 2], &plain[1..33]].concat(),
                _ => plain,
            }
        };
        let minus = |log| {
            let point = spell(&g1, log, 0);
            if name == "bls12-381" {
                negated(&point)
            } else {
                [&[point[0] ^ 1], &point[1..]].concat()
            }
        };
        for form in 0..forms {
            let check = |log| {
                [spell(&g1, 2, form), spell(&g2, 3, form), minus(log), spell(&g2, 1, 0)].concat()
            };
            let input = column([check(6), check(7), check(6)[1..].to_vec()]);
            let found = statuses(&CPU.pairing_check(&g1, &input).unwrap());
            assert_eq!(found[..2], [Status::Ok, Status::NotOne], "{name} {form}");
            assert!(![Status::Ok, Status::NotOne].contains(&found[2]));
            // As long as three pairs of EIP-2537, when compressed.
            let eight = column([check(6).repeat(4)]);
            assert!(CPU.pairing_check(&g1, &eight).unwrap().all_ok());
            if name == "bls12-381" {
                let list = |group| column([[spell(group, 2, form), spell(group, 3, 1)].concat()]);
                assert_cells(&CPU.aggregate_keys(&g1, &list(&g1)).unwrap(), [spell(&g1, 5, 0)]);
                assert_cells(
                    &CPU.aggregate_signatures(&g1, &list(&g2)).unwrap(),
                    [spell(&g2, 5, 0)],
                );
            }
        }
    }
}
