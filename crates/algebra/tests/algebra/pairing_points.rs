//! The groups of the pairing curves: their laws, encodings and subgroups.

use ark_ec::{AffineRepr, CurveGroup};
use hushgrid_algebra::{Column, Group, Status};
use num_bigint::BigUint;

use crate::pairings::{multiples, on_every_curve};
use crate::support::engines::CPU;
use crate::support::pairing_peers::{arkworks_bytes, peer};
use crate::support::{
    Seeded, assert_cells, assert_verdicts, cells, column, curve, on_every_engine, padded, statuses,
};

#[test]
fn sums_and_products_follow_their_logarithms() {
    on_every_curve(|engine, groups, peer| {
        let mut seeded = Seeded(74);
        let mut a: Vec<BigUint> = [0u8, 0, 5, 5, 1].map(Into::into).into();
        let mut b = vec![0u8.into(), 9u8.into(), 0u8.into(), 5u8.into(), &peer.order - 1u8];
        a.extend((0..10).map(|_| seeded.below(&peer.order)));
        b.extend((0..10).map(|_| seeded.carry_prone(&peer.order)));
        let [sums, products]: [Vec<_>; 2] = [|a, b| a + b, |a: &BigUint, b: &BigUint| a * b]
            .map(|combine| a.iter().zip(&b).map(|(a, b)| combine(a, b)).collect());
        for group in groups {
            let [p, q] = [&a, &b].map(|logs| multiples(&CPU, group, logs));
            assert_cells(
                &engine.add(group, &p, &q).unwrap(),
                cells(&multiples(&CPU, group, &sums)),
            );
            let scalars = column(b.iter().map(BigUint::to_bytes_be));
            let expected = cells(&multiples(&CPU, group, &products));
            assert_cells(&engine.mul(group, &scalars, &p).unwrap(), expected);
            let plain = engine.normalize(&group.uncompressed(), &p).unwrap();
            assert_cells(&engine.normalize(group, &plain).unwrap(), cells(&p));
        }
    });
}

#[test]
fn zcash_flags_are_strict() {
    let (peer, g1) = (peer("bls12-381"), curve("bls12-381"));
    for group in [g1.clone(), g1.group(Group::G2).unwrap()] {
        let [short, long] = [&group, &group.uncompressed()]
            .map(|group| cells(&multiples(&CPU, group, &[3u8.into()])).remove(0));
        let flipped = |cell: &[u8], flags: u8| [&[cell[0] ^ flags], &cell[1..]].concat();
        let zeros = |like: &[u8], flags| flipped(&vec![0; like.len()], flags);
        let unreduced =
            flipped(&[padded(&peer.prime, 48), vec![0; short.len() - 48]].concat(), 0x80);
        let negative = cells(&multiples(&CPU, &group, &[&peer.order - 3u8])).remove(0);
        let malformed = Err(Status::PointEncoding);
        let cases = [
            (flipped(&short, 0x20), Ok(negative)),
            (zeros(&short, 0xc0), Ok(zeros(&short, 0xc0))),
            (zeros(&long, 0x40), Ok(zeros(&short, 0xc0))),
            (flipped(&short, 0x80), malformed.clone()),
            (flipped(&short, 0x40), malformed.clone()),
            (flipped(&long, 0x80), malformed.clone()),
            (flipped(&long, 0x40), malformed.clone()),
            (flipped(&long, 0x20), malformed.clone()),
            (zeros(&short, 0xe0), malformed.clone()),
            (zeros(&long, 0x60), malformed.clone()),
            (flipped(&unreduced, 0x40), malformed.clone()),
            (short[1..].into(), malformed.clone()),
            (vec![], malformed),
            (zeros(&long, 0), Err(Status::NotOnCurve)),
            (unreduced, Err(Status::NotOnCurve)),
        ];
        on_every_engine(g1.name(), |engine| {
            let found = engine.normalize(&group, &column(cases.iter().map(|case| &case.0)));
            assert_verdicts(&found.unwrap(), cases.iter().map(|case| case.1.clone()));
        });
    }
}

#[test]
fn bn_points_are_read_in_every_form() {
    for name in ["alt-bn128", "bn254-nogami"] {
        let (g1, prime) = (curve(name), peer(name).prime);
        let [zero, point] =
            cells(&multiples(&CPU, &g1, &[0u8.into(), 3u8.into()])).try_into().unwrap();
        let bare = &point[point.len() - 64..];
        let x_plus_p = padded(&(BigUint::from_bytes_be(&bare[..32]) + prime), 32);
        let cases = [
            (bare.into(), Ok(point.clone())),
            ([&[4], bare].concat(), Ok(point.clone())),
            ([&[2 | bare[63] & 1], &bare[..32]].concat(), Ok(point.clone())),
            (vec![0], Ok(zero.clone())),
            (vec![0; 64], Ok(zero)),
            ([&[4][..], &[0; 64]].concat(), Err(Status::NotOnCurve)),
            ([&x_plus_p, &bare[32..]].concat(), Err(Status::NotOnCurve)),
            ([&[6], bare].concat(), Err(Status::PointEncoding)),
        ];
        on_every_engine(name, |engine| {
            let found = engine.normalize(&g1, &column(cases.iter().map(|case| &case.0)));
            assert_verdicts(&found.unwrap(), cases.iter().map(|case| case.1.clone()));
        });
    }
}

/// Small x give points of the curve, all but never in the subgroup. x = 0 has order three.
#[test]
fn bls_points_outside_the_subgroup_are_refused_as_blst_refuses_them() {
    let (g1, g2) = (curve("bls12-381"), curve("bls12-381").group(Group::G2).unwrap());
    let small =
        |width: usize| column((0..24u8).map(|x| [&[0x80][..], &vec![0; width - 2], &[x]].concat()));
    let (p, q) = (small(48), small(96));
    let verdict = |error| match error {
        blst::BLST_ERROR::BLST_POINT_NOT_IN_GROUP => Status::NotInSubgroup,
        _ => Status::NotOnCurve,
    };
    let by_g1 = |row| verdict(blst::min_pk::PublicKey::key_validate(p.get(row)).unwrap_err());
    let by_g2 = |row| verdict(blst::min_sig::PublicKey::key_validate(q.get(row)).unwrap_err());
    let expected = [Vec::from_iter((0..24).map(by_g1)), Vec::from_iter((0..24).map(by_g2))];
    assert!(expected.iter().all(|statuses| statuses.contains(&Status::NotInSubgroup)));
    let [good_p, good_q] = [&g1, &g2].map(|group| multiples(&CPU, group, &vec![1u8.into(); 24]));
    on_every_engine(g1.name(), |engine| {
        assert_eq!(statuses(&engine.normalize(&g1, &p).unwrap()), expected[0]);
        assert_eq!(statuses(&engine.normalize(&g2, &q).unwrap()), expected[1]);
        assert_eq!(statuses(&engine.pairing(&g1, &p, &good_q).unwrap()), expected[0]);
        assert_eq!(statuses(&engine.pairing(&g1, &good_p, &q).unwrap()), expected[1]);
    });
}

/// alt-bn128's twist has a point of order 10069, which can also hide beside a point of G2.
#[test]
fn bn_twist_points_outside_the_subgroup_are_refused_and_spoil_no_neighbour() {
    use ark_bn254::{Fq2, G2Affine};
    let peer = peer("alt-bn128");
    let stray =
        (1..).find_map(|x| G2Affine::get_point_from_x_unchecked(Fq2::from(x), true)).unwrap();
    let twist_order = &peer.order * (&peer.prime * 2u8 - &peer.order);
    let small = stray.mul_bigint((twist_order / 10069u32).to_u64_digits());
    assert!(!small.into_affine().is_zero());
    let points = [stray.into(), small, small + G2Affine::generator(), G2Affine::generator().into()];
    let q = column(
        points
            .map(CurveGroup::into_affine)
            .map(|q| arkworks_bytes([q.x.c1, q.x.c0, q.y.c1, q.y.c0])),
    );
    let [p, _, value] = (peer.pair)(&1u8.into(), &1u8.into());
    let refused = [Status::NotInSubgroup; 3];
    let g1 = curve("alt-bn128");
    on_every_engine(g1.name(), |engine| {
        let expected = refused.map(Err).into_iter().chain([Ok(value.clone())]);
        assert_verdicts(&engine.pairing(&g1, Column::repeated(&p), &q).unwrap(), expected);
        assert_eq!(
            statuses(&engine.pairing(&g1, Column::repeated(&[0]), &q).unwrap())[..3],
            refused
        );
        let shared = engine.pairing(&g1, &column([&p; 9]), Column::repeated(q.get(2))).unwrap();
        assert_eq!(statuses(&shared), refused.repeat(3));
        let products = engine.mul(&g1.group(Group::G2).unwrap(), Column::repeated(&[2]), &q);
        assert_eq!(statuses(&products.unwrap())[..3], refused);
    });
}

#[test]
fn operations_that_a_curve_lacks_are_refused_by_name() {
    let (p256, bn, cells) = (curve("p256"), curve("alt-bn128"), column([[1]]));
    let errors = [
        (p256.group(Group::G2).unwrap_err(), "prime256v1 has no pairing"),
        (CPU.pairing(&p256, &cells, &cells).unwrap_err(), "prime256v1 has no pairing"),
        (CPU.ecdh(&bn, &cells, &cells).unwrap_err(), "agree keys with x25519"),
        (CPU.mul_vartime(&bn, &[1], &cells).unwrap_err(), "only the constant-time"),
        (CPU.hash_to_curve(&bn, b"tag", &cells).unwrap_err(), "no hash-to-curve suite"),
        (CPU.aggregate_keys(&bn, &cells).unwrap_err(), "use bls12-381"),
    ];
    for (error, expected) in errors {
        assert!(error.to_string().contains(expected), "{error}");
    }
}
