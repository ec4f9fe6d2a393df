//! Curves so small that every case can be tried, the rare ones included.

use hushgrid_algebra::{Message, SignatureOptions, Status, testing};
use num_bigint::BigUint;

use crate::support::model::{Model, Point, compress};
use crate::support::{assert_cells, assert_verdicts, column, engines, on_every_engine};

fn all_points(model: &Model, p: u32) -> Vec<Point> {
    let mut points: Vec<_> = (0..p)
        .map(|x| model.with_x(&x.into()))
        .filter(Option::is_some)
        .flat_map(|point| [model.negate(&point), point])
        .collect();
    points.dedup();
    points
}

/// The first curve over `p` with this `a` whose order is a prime times `cofactor`.
pub fn find(p: u32, a: u32, cofactor: u32) -> [u32; 7] {
    let found = (1..p).find_map(|b| {
        let model = Model::from_numbers([p, a, b, 0, 0, 0, 0].map(BigUint::from));
        let points = all_points(&model, p);
        let count = points.len() as u32 + 1;
        let n = count / cofactor;
        let is_smooth = (4 * u64::from(a).pow(3) + 27 * u64::from(b * b)) % u64::from(p) != 0;
        (is_smooth && n * cofactor == count && n != p && (2..n).all(|d| !n.is_multiple_of(d))).then(
            || {
                let (x, y) =
                    points.iter().find_map(|point| model.mul(&cofactor.into(), point)).unwrap();
                [p, a, b, x.try_into().unwrap(), y.try_into().unwrap(), n, cofactor]
            },
        )
    });
    found.expect("a curve of this shape")
}

fn multiples(model: &Model) -> Vec<Point> {
    let all = std::iter::successors(Some(None), |point| Some(model.add(point, &model.generator)));
    all.take((&model.n).try_into().unwrap()).collect()
}

#[test]
fn every_pair_of_points_adds() {
    let numbers = find(263, 260, 1);
    let (curve, model) =
        (testing::tiny_curve(numbers), Model::from_numbers(numbers.map(Into::into)));
    let points: Vec<_> = multiples(&model).iter().map(|point| model.encode(point)).collect();
    let n = points.len();
    let pairs = || (0..n * n).map(|index| (index / n, index % n));
    let (p, q) =
        (column(pairs().map(|pair| &points[pair.0])), column(pairs().map(|pair| &points[pair.1])));
    on_every_engine("tiny", |engine| {
        assert_cells(
            &engine.add(&curve, &p, &q).unwrap(),
            pairs().map(|(i, j)| &points[(i + j) % n]),
        );
    });
}

fn check_every_scalar(numbers: [u32; 7], subject: &str) {
    let (curve, model) =
        (testing::tiny_curve(numbers), Model::from_numbers(numbers.map(Into::into)));
    let points: Vec<_> = multiples(&model).iter().map(|point| model.encode(point)).collect();
    let n = points.len();
    let scalars = column((0..n).map(|k| model.scalar(&k.into())));
    let bases = column((0..n).map(|k| &points[(k * 7 + 3) % n]));
    on_every_engine(subject, |engine| {
        assert_cells(&engine.mul_generator(&curve, &scalars).unwrap(), &points);
        assert_cells(
            &engine.mul(&curve, &scalars, &bases).unwrap(),
            (0..n).map(|k| &points[k * (k * 7 + 3) % n]),
        );
    });
    for k in (0..n).step_by(n.div_ceil(2000)) {
        assert_cells(
            &engines::CPU.mul_vartime(&curve, scalars.get(k), &column([&points[5]])).unwrap(),
            [&points[k * 5 % n]],
        );
    }
}

#[test]
fn every_scalar_multiplies() {
    check_every_scalar(find(1019, 5, 1), "tiny");
    // Just large enough for scalars to be split, so the split's bounds are at their tightest.
    check_every_scalar([600_451, 0, 3, 1, 2, 599_143, 1], "native");
    check_every_scalar(find(2063, 2060, 4), "native");
}

#[test]
fn every_point_outside_the_subgroup_is_refused() {
    let numbers = find(2063, 2060, 4);
    let (curve, model) =
        (testing::tiny_curve(numbers), Model::from_numbers(numbers.map(Into::into)));
    let (subgroup, points) = (multiples(&model), all_points(&model, numbers[0]));
    let compressed = column(points.iter().map(|point| compress(&model.encode(point))));
    let verdict = |point| {
        if subgroup.contains(point) { Ok(model.encode(point)) } else { Err(Status::NotInSubgroup) }
    };
    on_every_engine("tiny", |engine| {
        assert_verdicts(
            &engine.normalize(&curve, &compressed).unwrap(),
            points.iter().map(verdict),
        );
    });
}

/// Every r with several s covers sums that double or vanish, and x above the order.
#[test]
fn every_signature_gets_the_textbook_verdict() {
    for numbers in [find(263, 260, 1), find(283, 0, 1), find(2063, 2060, 4)] {
        let (curve, model) =
            (testing::tiny_curve(numbers), Model::from_numbers(numbers.map(Into::into)));
        let (points, n, secret) = (multiples(&model), numbers[5] as usize, 17);
        let cases = || (1..n).flat_map(|r| (1..n).step_by(3).map(move |s| (r, s, (r * r + s) % n)));
        let expected: Vec<_> = cases()
            .map(|(r, s, e)| {
                let inverse = usize::try_from(BigUint::from(s).modinv(&model.n).unwrap()).unwrap();
                let is_valid = points[(e + r * secret) * inverse % n]
                    .as_ref()
                    .is_some_and(|(x, _)| x % n == r.into());
                if is_valid { Ok(vec![]) } else { Err(Status::Mismatch) }
            })
            .collect();
        assert!(expected.iter().flatten().count() > 20);
        let keys = column(cases().map(|_| model.encode(&points[secret])));
        let signatures = column(cases().map(|(r, s, _)| model.signature(&r.into(), &s.into())));
        let digests = column(cases().map(|(_, _, e)| model.digest(&e.into())));
        on_every_engine(if numbers[0] == 263 { "tiny" } else { "native" }, |engine| {
            let verdicts = engine.verify(
                &curve,
                &SignatureOptions::new(),
                &keys,
                &signatures,
                Message::digest(&digests),
            );
            assert_verdicts(&verdicts.unwrap(), expected.clone());
        });
    }
}
