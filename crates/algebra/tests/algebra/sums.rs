//! Multi-scalar multiplication, against the model, blst, arkworks and curve25519-dalek.

use ark_ec::{AffineRepr, CurveGroup, VariableBaseMSM};
use ark_ff::PrimeField;
use blst::MultiPoint;
use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT, EIGHT_TORSION};
use curve25519_dalek::traits::VartimeMultiscalarMul;
use curve25519_dalek::{EdwardsPoint, RistrettoPoint, Scalar};
use hushgrid_algebra::testing::{self, Card, Pace};
use hushgrid_algebra::{Column, Curve, Engine, Error, Group, Rows, Status};
use num_bigint::BigUint;

use crate::support::engines::on_every_engine_paced;
use crate::support::model::Model;
use crate::support::pairing_peers::{arkworks_bytes, peer};
use crate::support::{
    CPU, GPU, Seeded, assert_cells, assert_verdicts, cells, column, curve, on_every_engine, padded,
};

/// Between them they take every path: both kinds of addition, both passes of the sort, every level of
/// carries, and pieces of several slabs.
const PACES: [fn(Pace) -> Pace; 4] = [
    |pace| Pace { affine_from: usize::MAX, ..pace },
    |pace| Pace { affine_from: 0, ..pace },
    |pace| Pace { affine_from: 0, window: Some(13), workers: 1 << 12, span_bits: 3, ..pace },
    |pace| Pace { slab: 100, piece: 37, ..pace },
];

fn msm(engine: &Engine, curve: &Curve, points: &[Vec<u8>], scalars: &[Vec<u8>]) -> Rows {
    engine.msm(&engine.points(curve, &column(points)).unwrap(), &column(scalars)).unwrap()
}

/// Vectors of scalars: random, mostly 0 and 1, all equal, all zero, and at the edges of digits.
fn vectors(random: &mut Seeded, order: &BigUint, length: usize) -> Vec<BigUint> {
    let one = random.below(order);
    let edges = [order - 1u8, order >> 1, (order >> 1) + 1u8, order.clone()];
    let scalar = |index: usize| match index / length {
        0 => random.below(order),
        1 if index.is_multiple_of(17) => random.below(order),
        1 => (random.next() & 1).into(),
        2 => one.clone(),
        3 => BigUint::ZERO,
        _ => edges.get(index % 8).cloned().unwrap_or_else(|| random.carry_prone(order)),
    };
    (0..5 * length).map(scalar).collect()
}

/// Logarithms of points among which some are infinity, equal or opposite.
fn logarithms(random: &mut Seeded, order: &BigUint, length: usize) -> Vec<BigUint> {
    let mut logs: Vec<BigUint> = vec![];
    for index in 0..length {
        logs.push(match index % 11 {
            0 => BigUint::ZERO,
            4 | 5 => logs[index - 1].clone(),
            7 => (order - &logs[index - 1]) % order,
            _ => random.below(order),
        });
    }
    logs
}

fn dot(scalars: &[BigUint], logs: &[BigUint], order: &BigUint) -> BigUint {
    scalars.iter().zip(logs).map(|(k, log)| k * log).sum::<BigUint>() % order
}

/// Checks each vector alone and all as one batch, at every pace. `base` gives a multiple of the generator.
fn check_sums(curve: &Curve, subject: &str, order: &BigUint, base: impl Fn(&BigUint) -> Vec<u8>) {
    const LENGTH: usize = 150;
    let mut random = Seeded(20);
    let (logs, scalars) =
        (logarithms(&mut random, order, LENGTH), vectors(&mut random, order, LENGTH));
    let expected = Vec::from_iter(scalars.chunks(LENGTH).map(|k| base(&dot(k, &logs, order))));
    let spelt =
        |numbers: &[BigUint]| column(numbers.iter().map(|k| padded(k, curve.secret_bytes())));
    let points = CPU.mul_generator(curve, &spelt(&logs)).unwrap();
    for pace in PACES {
        on_every_engine_paced(subject, pace, |engine| {
            let points = engine.points(curve, &points).unwrap();
            assert_cells(&engine.msm(&points, &spelt(&scalars)).unwrap(), &expected);
            assert_cells(&engine.msm(&points, &spelt(&scalars[..LENGTH])).unwrap(), &expected[..1]);
        });
    }
}

fn sums_match_the_model(name: &str) {
    let (curve, model) = (curve(name), Model::of(&curve(name)));
    let subject = if name == "secp256k1" { name } else { "not emulated" };
    check_sums(&curve, subject, &model.n, |k| model.encode(&model.base(k)));
}
crate::for_each_weierstrass_curve!(sums_match_the_model:
    secp112r2 secp160k1 secp224k1 secp224r1 secp256k1 prime256v1 SM2 brainpoolP320r1 secp384r1
    brainpoolP512t1 secp521r1);

#[test]
fn sums_in_both_groups_of_each_pairing_curve() {
    for name in ["bls12-381", "alt-bn128", "bn254-nogami"] {
        let peer = peer(name);
        for (index, group) in [Group::G1, Group::G2].into_iter().enumerate() {
            let group = curve(name).group(group).unwrap();
            let infinity = cells(&CPU.mul_generator(&group, &[[0]][..]).unwrap()).remove(0);
            let base = |k: &BigUint| match *k == BigUint::ZERO {
                true => infinity.clone(),
                false => (peer.pair)(k, k)[index].clone(),
            };
            check_sums(
                &group,
                if name == "bls12-381" { name } else { "not emulated" },
                &peer.order,
                base,
            );
        }
    }
}

/// With 251 points in all, a bucket meets its own sum and its opposite all the time.
#[test]
fn sums_on_a_tiny_curve_meet_every_rare_case() {
    let numbers = crate::tiny::find(263, 260, 1);
    let (curve, model) =
        (testing::tiny_curve(numbers), Model::from_numbers(numbers.map(Into::into)));
    let multiples = Vec::from_iter((0..numbers[5]).map(|k| model.encode(&model.base(&k.into()))));
    let (mut random, n) = (Seeded(21), multiples.len());
    for length in [1, 2, 9, 20_000] {
        let logs = Vec::from_iter((0..length).map(|_| random.next() as usize % n));
        let scalars = Vec::from_iter((0..6 * length).map(|_| (random.next() as u16).to_be_bytes()));
        let dot = |scalars: &[[u8; 2]]| -> usize {
            scalars
                .iter()
                .zip(&logs)
                .map(|(k, log)| usize::from(u16::from_be_bytes(*k)) * log)
                .sum()
        };
        let expected = Vec::from_iter(scalars.chunks(length).map(|k| &multiples[dot(k) % n]));
        for pace in &PACES[..3] {
            on_every_engine_paced("tiny", *pace, |engine| {
                let points =
                    engine.points(&curve, &column(logs.iter().map(|&log| &multiples[log])));
                assert_cells(&engine.msm(&points.unwrap(), &scalars).unwrap(), &expected);
            });
        }
    }
}

#[test]
fn large_sums_match_blst_and_arkworks() {
    const LENGTH: usize = 3000;
    let (logs, mut scalars) = (Seeded(22).arrays::<32>(LENGTH), Seeded(23).arrays::<32>(LENGTH));
    scalars.iter_mut().for_each(|k| k[0] &= 0x7f);
    let bls = CPU.mul_generator(&curve("bls12-381"), &logs).unwrap();
    let keys =
        cells(&bls).into_iter().map(|key| blst::min_pk::PublicKey::from_bytes(&key).unwrap());
    let reversed = Vec::from_iter(scalars.iter().flat_map(|k| k.iter().rev().copied()));
    let by_blst = Vec::from_iter(keys).mult(&reversed, 255).to_public_key().compress();

    let number = |k: &[u8; 32]| ark_bn254::Fr::from_be_bytes_mod_order(k);
    let bases = logs.iter().map(|k| (ark_bn254::G1Affine::generator() * number(k)).into_affine());
    let (bases, factors) = (Vec::from_iter(bases), Vec::from_iter(scalars.iter().map(number)));
    let by_arkworks = ark_bn254::G1Projective::msm(&bases, &factors).unwrap().into_affine();
    let bn = Vec::from_iter(bases.iter().map(|point| arkworks_bytes([point.x, point.y])));

    let scalars = Vec::from_iter(scalars.into_iter().map(Vec::from));
    on_every_engine("not emulated", |engine| {
        assert_cells(&msm(engine, &curve("bls12-381"), &cells(&bls), &scalars), [by_blst]);
        let expected = arkworks_bytes([by_arkworks.x, by_arkworks.y]);
        assert_cells(&msm(engine, &curve("alt-bn128"), &bn, &scalars), [expected]);
    });
}

/// Ed25519's points may lie outside the subgroup, so its scalars are not reduced.
#[test]
fn sums_on_curve25519_match_dalek() {
    let mut random = Seeded(24);
    let logs =
        Vec::from_iter(random.arrays::<32>(150).into_iter().map(Scalar::from_bytes_mod_order));
    let mut scalars = random.arrays::<32>(logs.len());
    (scalars[0], scalars[1]) = ([0xff; 32], [0; 32]);
    let reduced = || scalars.iter().map(|k| Scalar::from_bytes_mod_order(*k));
    let torsion = |index: usize, times: u8| EIGHT_TORSION[index * usize::from(times) % 8];
    let in_subgroup = Vec::from_iter(logs.iter().map(|log| ED25519_BASEPOINT_POINT * log));
    let edwards = (0..logs.len()).map(|i| (in_subgroup[i] + torsion(i, 1)).compress().0.to_vec());
    let edwards_sum = EdwardsPoint::vartime_multiscalar_mul(reduced(), &in_subgroup)
        + (0..logs.len()).map(|i| torsion(i, scalars[i][0])).sum::<EdwardsPoint>();
    let ristretto = Vec::from_iter(logs.iter().map(RistrettoPoint::mul_base));
    let ristretto_sum = RistrettoPoint::vartime_multiscalar_mul(reduced(), &ristretto);
    let cases = [
        ("ed25519", Vec::from_iter(edwards), edwards_sum.compress().0),
        (
            "ristretto255",
            ristretto.iter().map(|p| p.compress().0.into()).collect(),
            ristretto_sum.compress().0,
        ),
    ];
    let scalars = Vec::from_iter(scalars.iter().map(Vec::from));
    for (name, points, expected) in cases {
        for pace in [PACES[0], PACES[3], |pace| Pace { window: Some(8), piece: 99, ..pace }] {
            on_every_engine_paced(name, pace, |engine| {
                assert_cells(&msm(engine, &curve(name), &points, &scalars), [expected]);
            });
        }
    }
}

#[test]
fn many_vectors_go_on_to_shifted_multiples_with_the_same_sums() {
    let (curve, model) = (curve("secp256k1"), Model::of(&curve("secp256k1")));
    let mut random = Seeded(25);
    let logs = logarithms(&mut random, &model.n, 5);
    let scalars = Vec::from_iter((0..300 * logs.len()).map(|_| random.carry_prone(&model.n)));
    let spelt = |numbers: &[BigUint]| column(numbers.iter().map(|k| model.scalar(k)));
    let totals = Vec::from_iter(scalars.chunks(logs.len()).map(|k| dot(k, &logs, &model.n)));
    let [points, expected] =
        [logs, totals].map(|logs| CPU.mul_generator(&curve, &spelt(&logs)).unwrap());
    on_every_engine("secp256k1", |engine| {
        let points = engine.points(&curve, &points).unwrap();
        assert_eq!(cells(&engine.msm(&points, &spelt(&scalars)).unwrap()), cells(&expected));
    });
}

#[test]
fn bad_points_and_scalars_are_named() {
    let (curve, model) = (curve("secp256k1"), Model::of(&curve("secp256k1")));
    let point = |k: u8| model.encode(&model.base(&k.into()));
    let error = CPU.points(&curve, &column([point(1), vec![0], vec![4; 65], vec![]])).unwrap_err();
    assert!(matches!(error, Error::BadRow { row: 2, status: Status::NotOnCurve }), "{error}");
    assert!(CPU.points(&crate::support::curve("x25519"), &[[9; 32]][..]).is_err());

    let over = model.scalar(&(&model.n + 3u8));
    let long = [vec![0; 40], vec![2]].concat();
    let scalars = column([vec![1], over, vec![1], vec![], long, vec![1], vec![1; 257], vec![1]]);
    on_every_engine("secp256k1", |engine| {
        let points = engine.points(&curve, &column([point(1), point(10)])).unwrap();
        let rest = [Err(Status::ScalarRange), Ok(point(12)), Err(Status::ScalarRange)];
        let with_first = |first| [first].into_iter().chain(rest.clone());
        assert_verdicts(&engine.msm(&points, &scalars).unwrap(), with_first(Ok(point(31))));
        let strictly = engine.msm_of_reduced(&points, &scalars).unwrap();
        assert_verdicts(&strictly, with_first(Err(Status::Unreduced)));
        assert_cells(&engine.msm(&points, Column::repeated(&[2])).unwrap(), [point(22)]);
        let error = engine.msm(&points, &[[1]; 3][..]).unwrap_err();
        assert!(error.to_string().contains("3 scalars do not make whole vectors for 2 points"));
        let none = engine.points(&curve, &column([[0; 0]; 0])).unwrap();
        assert_cells(&engine.msm(&none, &column([[0; 0]; 0])).unwrap(), [[0]]);
    });
}

#[test]
fn each_row_has_a_sum_of_its_own() {
    let (curve, model) = (curve("secp256k1"), Model::of(&curve("secp256k1")));
    let (mut random, mut rows) = (Seeded(26), vec![]);
    for length in [3, 0, 1, 40, 2, 2, 33, 1, 7] {
        let logs = Vec::from_iter((0..length).map(|_| random.below(&7u8.into()) + 1u8));
        let scalars = Vec::from_iter((0..length).map(|_| random.below(&model.n)));
        let sum = model.encode(&model.base(&dot(&scalars, &logs, &model.n)));
        let points = Vec::from_iter(logs.iter().flat_map(|k| model.encode(&model.base(k))));
        rows.push((Vec::from_iter(scalars.iter().flat_map(|k| model.scalar(k))), points, Ok(sum)));
    }
    let good = model.encode(&model.generator);
    rows.push((vec![1; 64], [good.clone(), vec![4; 65]].concat(), Err(Status::NotOnCurve)));
    rows.push((vec![1; 33], good.clone(), Err(Status::ScalarLength)));
    rows.push((vec![1; 64], good.clone(), Err(Status::PointEncoding)));
    rows.push((vec![], good, Err(Status::PointEncoding)));
    let (scalars, points) =
        (column(rows.iter().map(|row| &row.0)), column(rows.iter().map(|row| &row.1)));
    on_every_engine("secp256k1", |engine| {
        let sums = engine.msm_each(&curve, &scalars, &points).unwrap();
        assert_verdicts(&sums, rows.iter().map(|row| row.2.clone()));
    });
}

#[test]
fn cards_share_a_sum_and_read_scalars_where_they_lie() {
    let curve = curve("secp256k1");
    let (logs, scalars) = (Seeded(27).arrays::<32>(400), Seeded(28).arrays::<32>(800));
    let points = CPU.points(&curve, &CPU.mul_generator(&curve, &logs).unwrap()).unwrap();
    let expected = CPU.msm(&points, &scalars).unwrap();
    let card = if GPU.is_some() { Card::Real(0) } else { Card::Emulated(64) };
    let mut engine = testing::engine_with_cards(&[card; 3]).unwrap();
    testing::repace(&mut engine, PACES[3]);
    let kept = engine.put((&scalars).into()).unwrap();
    // SAFETY: the engine has just put the matrix on its GPU.
    assert_eq!(unsafe { engine.msm_on_card(&points, kept.matrix) }.unwrap(), expected);
    assert_eq!(engine.device_used(), "cuda:0");
    assert_eq!(engine.msm(&points, &scalars).unwrap(), expected);
    assert_eq!(engine.device_used(), "cuda:0+cuda:1+cuda:2");
}

/// A second card that sums wrongly would fail the call, if it had any part in it.
#[test]
fn many_vectors_on_one_card_stay_there() {
    let curve = curve("secp256k1");
    let logs = Seeded(27).arrays::<32>(512);
    // Enough for two cards, and nearly all zero, which keeps emulation quick.
    let scalars = Vec::from_iter((0..256 * 512).map(|index| [u8::from(index % 101 == 0); 32]));
    let points = CPU.points(&curve, &CPU.mul_generator(&curve, &logs).unwrap()).unwrap();
    let engine = testing::engine_with_cards(&[Card::Emulated(64), Card::Emulated(48)]).unwrap();
    let kept = engine.put((&scalars).into()).unwrap();
    // SAFETY: the engine has just put the matrix on its GPU.
    let sums = unsafe { engine.msm_on_card(&points, kept.matrix) }.unwrap();
    assert_eq!(sums, CPU.msm(&points, &scalars).unwrap());
    assert!(engine.msm(&points, &scalars).is_err());
}

/// Blocks of a warp and a half leave some threads out of the shared inversion.
#[test]
fn a_gpu_that_sums_wrongly_is_caught() {
    let (curve, logs) = (curve("secp256k1"), Seeded(29).arrays::<32>(9));
    let points = CPU.points(&curve, &CPU.mul_generator(&curve, &logs).unwrap()).unwrap();
    let engine = testing::engine_with_emulated_gpu(hushgrid_algebra::Device::Cuda(0), 48).unwrap();
    assert!(engine.msm(&points, &logs).unwrap_err().to_string().contains("disagrees with the CPU"));
}
