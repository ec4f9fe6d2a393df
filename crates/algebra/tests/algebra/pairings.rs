//! Pairings against blst, arkworks and MIRACL, and by their laws.

use hushgrid_algebra::testing::{self, Tuning};
use hushgrid_algebra::{Column, Curve, Engine, Group, Rows, Status};
use num_bigint::BigUint;

use crate::support::pairing_peers::{Peer, peer};
use crate::support::{
    CPU, GPU, Seeded, assert_cells, assert_verdicts, cells, column, curve, on_every_engine, padded,
    statuses,
};

pub const CURVES: [&str; 3] = ["alt-bn128", "bn254-nogami", "bls12-381"];

pub fn on_every_curve(test: impl Fn(&Engine, [&Curve; 2], &Peer)) {
    for name in CURVES {
        let groups = [&curve(name), &curve(name).group(Group::G2).unwrap()];
        on_every_engine(name, |engine| test(engine, groups, &peer(name)));
    }
}

pub fn multiples(engine: &Engine, group: &Curve, scalars: &[BigUint]) -> Rows {
    engine.mul_generator(group, &column(scalars.iter().map(BigUint::to_bytes_be))).unwrap()
}

fn one(curve: &Curve) -> Vec<u8> {
    [padded(&1u8.into(), curve.field_bytes()), vec![0; 11 * curve.field_bytes()]].concat()
}

#[test]
fn multiples_and_pairings_equal_the_peers() {
    on_every_curve(|engine, [g1, g2], peer| {
        let mut seeded = Seeded(70);
        let mut a = vec![1u8.into(), &peer.order - 1u8, 2u8.into()];
        a.extend((0..30).map(|_| seeded.below(&peer.order)));
        let b: Vec<_> = a.iter().rev().cloned().collect();
        let expected: Vec<_> = a.iter().zip(&b).map(|(a, b)| (peer.pair)(a, b)).collect();
        let [p, q, values] = [0, 1, 2].map(|i| expected.iter().map(move |cells| &cells[i]));
        assert_cells(&multiples(engine, g1, &a), p.clone());
        assert_cells(&multiples(engine, g2, &b), q.clone());
        assert_cells(&engine.pairing(g1, &column(p), &column(q)).unwrap(), values);
    });
}

#[test]
fn one_two_or_eight_threads_to_a_pairing_give_the_same_answers() {
    let (g1, peer) = (curve("alt-bn128"), peer("alt-bn128"));
    let expected = [1u8, 2, 77].map(|a| (peer.pair)(&a.into(), &(&peer.order - a)));
    let [p, q, values] = [0, 1, 2].map(|i| expected.iter().map(move |cells| &cells[i]));
    let (p, q) = (column(p), column(q));
    for threads_per_row in [1, 2, 8] {
        let retune = move |kernel: &str, usual: Tuning| match kernel {
            "miller_loop" | "final_exponentiation" => Tuning { threads_per_row, ..usual },
            _ => usual,
        };
        let engine = testing::retuned(GPU.as_ref().unwrap_or(&CPU), retune).unwrap();
        assert_cells(&engine.pairing(&g1, &p, &q).unwrap(), values.clone());
    }
}

#[test]
fn the_pairing_is_bilinear_non_degenerate_and_of_prime_order() {
    on_every_curve(|engine, [g1, g2], peer| {
        let mut seeded = Seeded(71);
        let mut a = vec![0u8.into(), 1u8.into(), 0u8.into(), 1u8.into(), &peer.order - 1u8];
        let mut b = vec![1u8.into(), 0u8.into(), 0u8.into(), 2u8.into(), 1u8.into()];
        a.extend((0..8).map(|_| seeded.carry_prone(&peer.order)));
        b.extend((0..8).map(|_| seeded.below(&peer.order)));
        let values = engine.pairing(g1, &multiples(engine, g1, &a), &multiples(engine, g2, &b));
        let base = &(peer.pair)(&1u8.into(), &1u8.into())[2];
        assert_ne!(*base, one(g1));
        let products = column(a.iter().zip(&b).map(|(a, b)| (a * b).to_bytes_be()));
        let powers = cells(&engine.target_pow(g1, Column::repeated(base), &products).unwrap());
        assert_cells(&values.unwrap(), &powers);
        assert_eq!(powers[..3], [one(g1), one(g1), one(g1)]);
        assert_eq!(powers[4], (peer.pair)(&a[4], &b[4])[2]);
    });
}

#[test]
fn products_take_any_mix_of_shared_and_distinct_points() {
    on_every_curve(|engine, [g1, g2], peer| {
        let mut seeded = Seeded(72);
        let mut draw = || Vec::from_iter((0..5).map(|_| seeded.below(&peer.order)));
        let mut logs: Vec<_> = (0..8).map(|_| [draw(), draw()]).collect();
        // Pairs 0, 3 and 6 share their second point. Pair 6 shares infinity.
        logs[6][1][0] = 0u8.into();
        logs[3][0][2] = 0u8.into();
        let points = logs.iter().map(|[a, b]| [multiples(engine, g1, a), multiples(engine, g2, b)]);
        let points: Vec<_> = points.collect();
        let pairs = points.iter().enumerate().map(|(pair, [p, q])| {
            (
                p.column(),
                if pair % 3 == 0 { Column::repeated(q.column().get(0)) } else { q.column() },
            )
        });
        let pairs: Vec<_> = pairs.collect();
        for count in [1, 2, 8] {
            let expected = (0..5).map(|row| {
                let terms = logs[..count].iter().enumerate();
                let term = |(pair, [a, b]): (usize, &[Vec<BigUint>; 2])| {
                    &a[row] * &b[if pair % 3 == 0 { 0 } else { row }]
                };
                (peer.pair)(&(terms.map(term).sum::<BigUint>() % &peer.order), &1u8.into())[2]
                    .clone()
            });
            assert_cells(&engine.pairing_product(g1, &pairs[..count]).unwrap(), expected);
        }
        let refusal = engine.pairing_product(g1, &pairs.repeat(2)).unwrap_err();
        assert!(refusal.to_string().contains("1 to 8 pairs, not 16"));
    });
}

/// A point as Ethereum's precompiles take it.
fn for_ethereum(point: &[u8], group: Group, number: usize) -> Vec<u8> {
    let count = if group == Group::G1 { 2 } else { 4 };
    let mut plain = point[point.len().saturating_sub(count * number)..].to_vec();
    if point == [0] || (number == 48 && point[0] == 0x40) {
        plain = vec![0; count * number];
    }
    let mut numbers: Vec<_> = plain.chunks(number).collect();
    if number == 48 && group == Group::G2 {
        numbers.chunks_mut(2).for_each(<[_]>::reverse);
    }
    numbers
        .iter()
        .flat_map(|n| [&vec![0; number.next_power_of_two() - number], *n].concat())
        .collect()
}

#[test]
fn the_check_takes_any_number_of_pairs() {
    on_every_curve(|engine, [g1, g2], peer| {
        let mut seeded = Seeded(73);
        let mut input = |pairs: usize, excess: u8| {
            let mut draw = || Vec::from_iter((1..pairs).map(|_| seeded.below(&peer.order)));
            let (mut a, mut b) = (draw(), draw());
            let sum: BigUint = a.iter().zip(&b).map(|(a, b)| a * b).sum();
            a.push(&peer.order - sum % &peer.order + excess);
            b.push(1u8.into());
            let [p, q] = [(g1, a), (g2, b)]
                .map(|(group, logs)| cells(&multiples(engine, &group.uncompressed(), &logs)));
            let pair = |(p, q): (&Vec<u8>, &Vec<u8>)| {
                [(p, Group::G1), (q, Group::G2)]
                    .map(|(x, group)| for_ethereum(x, group, g1.field_bytes()))
            };
            p.iter().zip(&q).flat_map(pair).flatten().collect::<Vec<_>>()
        };
        let [yes, no] = [Status::Ok, Status::NotOne];
        let even = column([input(3, 0), input(3, 1)]);
        assert_eq!(statuses(&engine.pairing_check(g1, &even).unwrap()), [yes, no]);

        let (mut off_curve, mut short) = (input(5, 0), input(2, 0));
        *off_curve.last_mut().unwrap() ^= 1;
        short.pop();
        let ragged =
            [input(1, 0), input(1, 1), off_curve, input(11, 0), short, vec![], input(7, 1)];
        let empty = if g1.name() == "bls12-381" { Status::PointEncoding } else { yes };
        assert_eq!(
            statuses(&engine.pairing_check(g1, &column(ragged)).unwrap()),
            [yes, no, Status::NotOnCurve, yes, Status::PointEncoding, empty, no]
        );
    });
}

#[test]
fn powers_refuse_what_is_outside_the_target_group() {
    on_every_curve(|engine, [g1, _], peer| {
        let (width, valid) = (g1.field_bytes(), &(peer.pair)(&5u8.into(), &7u8.into())[2]);
        let mut changed = valid.clone();
        changed[width - 1] ^= 1;
        let minus_one = [&padded(&(&peer.prime - 1u8), width), &one(g1)[width..]].concat();
        let unreduced = [&padded(&(&peer.prime + 1u8), width), &one(g1)[width..]].concat();
        let bad = [vec![0; 12 * width], changed, minus_one, unreduced, valid[1..].into()];
        let values = column(bad.iter().chain([valid]));
        let refusals = bad.iter().map(|_| Err(Status::NotInTarget));
        let powers = engine.target_pow(g1, &values, Column::repeated(&[1])).unwrap();
        assert_verdicts(&powers, refusals.chain([Ok(valid.clone())]));
    });
}

/// Such an element passes the first half of the test, so only the second half can refuse it.
#[test]
fn a_cyclotomic_element_of_another_order_is_refused() {
    use ark_ff::Field;
    let parts = (1..=12).map(ark_bn254::Fq::from);
    let element = ark_bn254::Fq12::from_base_prime_field_elems(parts).unwrap();
    let unitary = element.frobenius_map(6) / element;
    let cyclotomic = unitary.frobenius_map(2) * unitary;
    let cell =
        crate::support::pairing_peers::arkworks_bytes(cyclotomic.to_base_prime_field_elements());
    on_every_engine("alt-bn128", |engine| {
        let power = engine.target_pow(&curve("alt-bn128"), &column([&cell]), &column([[1]]));
        assert_eq!(statuses(&power.unwrap()), [Status::NotInTarget]);
    });
}
