//! The η_T curves and their pairing against the model.

use std::thread;

use hushgrid_algebra::{Column, ColumnBuf, Status, Strength};
use hushgrid_small_fields::{EtaCurve, Layout};
use num_bigint::BigUint;

use crate::model::{ETA97, ETA193, ETA509, Model, Point, plus};
use crate::support::{CPU, DEVICE, cells, engines, pairwise, results, seeded, statuses};

fn curve(model: &Model) -> EtaCurve {
    EtaCurve::lookup(&format!("eta{}", model.m), Strength::AllowInsecure).unwrap()
}

fn decode(model: &Model, point: &[u8]) -> Point {
    (point[0] == 4).then(|| model.decode::<2>(&point[1..]).into())
}

fn multiples(model: &Model, scalars: &[BigUint]) -> Vec<Vec<u8>> {
    let curve = curve(model);
    results(&curve.mul(&CPU, &cells(scalars), Column::repeated(curve.generator())).unwrap())
}

fn column(cells: &[Vec<u8>]) -> ColumnBuf {
    cells.iter().collect()
}

fn points_follow_the_group_law(model: &Model) {
    let (curve, order) = (curve(model), model.order());
    let first = (3..).find_map(|x| model.lift(x));
    let generator = model.multiple(&model.cofactor.into(), &first);
    assert_eq!(curve.generator(), model.encode_point(&generator));

    let mut scalars = [0u8, 1, 2, 3, 9].map(BigUint::from).to_vec();
    // The model is slow on long scalars, so the longest that fits is short modulo the order.
    let room = (BigUint::from(1u8) << (8 * model.bytes())) - 60_000u16;
    scalars.extend([order.clone(), room / &order * &order + 54_321u16]);
    let mut points: Vec<_> =
        scalars.iter().map(|k| model.multiple(&(k % &order), &generator)).collect();
    assert!(generator.is_some());
    scalars.push(order - 1u8);
    points.push(generator.map(|(x, y)| (x, plus(&y, 1, &y))));
    let encoded: Vec<_> = points.iter().map(|point| model.encode_point(point)).collect();

    let pairs = [(0, 0), (0, 6), (6, 0), (6, 6), (1, 7), (2, 6), (7, 4)];
    let p = column(&pairs.map(|(i, _)| encoded[i].clone()));
    let q = column(&pairs.map(|(_, j)| encoded[j].clone()));
    let sums = pairs.map(|(i, j)| model.encode_point(&model.add(&points[i], &points[j])));
    for engine in engines() {
        let products = curve.mul(engine, &cells(&scalars), Column::repeated(curve.generator()));
        assert_eq!(results(&products.unwrap()), encoded);
        assert_eq!(results(&curve.add(engine, &p, &q).unwrap()), sums);
    }
}

fn the_pairing_is_millers_function_and_has_order_r(model: &Model) {
    let points = multiples(model, &seeded(3, &model.order(), 2));
    let expected = model.pairing(&decode(model, &points[0]), &decode(model, &points[1]));
    assert_ne!(expected, model.one());
    assert_eq!(model.pow_sextic(&expected, &model.order()), model.one());
    let found = curve(model).pairing(&CPU, &column(&points[..1]), &column(&points[1..]));
    assert_eq!(results(&found.unwrap()), [model.encode(&expected)]);
}

fn the_pairing_is_bilinear(model: &Model) {
    let (curve, order) = (curve(model), model.order());
    let pair = |a: &[BigUint], b: &[BigUint]| {
        let (p, q) = (column(&multiples(model, a)), column(&multiples(model, b)));
        results(&curve.pairing(&CPU, &p, &q).unwrap())
    };
    let (mut a, mut b) = (seeded(4, &order, 8), seeded(5, &order, 8));
    (a[0], b[0], a[1], b[2]) = (1u8.into(), 1u8.into(), BigUint::ZERO, BigUint::ZERO);
    let (products, values) = (pairwise(&a, &b, |a, b| a * b % &order), pair(&a, &b));
    assert_eq!(values, pair(&products, &vec![1u8.into(); 8]));
    assert_eq!(values[1], model.encode(&model.one()));
    let power = model.pow_sextic(&model.decode(&values[0]), &products[3]);
    assert_eq!(values[3], model.encode(&power));
}

/// Every encoding of a point and every way to be wrong, with the status that each must get.
fn awkward_points(model: &Model, good: &[u8]) -> Vec<(Vec<u8>, Status)> {
    let (x, y) = good[1..].split_at(model.bytes());
    let lowest = model.decode::<1>(y)[0].iter().copied().find(|&c| c != 0).unwrap();
    let no_point = model.element(&(3u8..).find(|&x| model.lift(x).is_none()).unwrap().into());
    let unreduced = (BigUint::from_bytes_be(x) + model.size()).to_bytes_be();
    let mut points = vec![
        ([&[1 + lowest], x].concat(), Status::Ok),
        ([x, y].concat(), Status::Ok),
        ([&[4 - lowest], x].concat(), Status::Ok),
        (vec![0], Status::Ok),
        (vec![0; good.len()], Status::Ok),
        ([&[4], x, x].concat(), Status::NotOnCurve),
        ([vec![2], model.encode(&[no_point])].concat(), Status::NotOnCurve),
        ([&[4], &unreduced[unreduced.len() - x.len()..], y].concat(), Status::NotOnCurve),
        ([&[5], x, y].concat(), Status::PointEncoding),
        (good[..good.len() - 2].to_vec(), Status::PointEncoding),
        (vec![], Status::PointEncoding),
    ];
    let mut outside = decode(model, good);
    for _ in 1..model.cofactor {
        outside = model.add(&outside, &model.lift(0));
        points.push((model.encode_point(&outside), Status::NotInSubgroup));
    }
    points
}

fn points_are_read_in_every_form_and_checked(model: &Model) {
    let good = multiples(model, &seeded(6, &model.order(), 1)).remove(0);
    let (points, expected): (Vec<_>, Vec<_>) = awkward_points(model, &good).into_iter().unzip();
    let negative = decode(model, &good).map(|(x, y)| (x, plus(&y, 1, &y)));
    let read = [good.clone(), good, model.encode_point(&negative), model.encode_point(&None)];
    for engine in engines() {
        let sums = curve(model).add(engine, Column::repeated(&[0]), &column(&points)).unwrap();
        assert_eq!(statuses(&sums), expected);
        assert!((0..4).all(|row| sums.get(row) == Some(&read[row])));
    }
}

fn all_layouts_agree_with_the_cpu(model: &Model) {
    let mut p =
        multiples(model, &seeded(7, &model.order(), if DEVICE.has_gpu() { 141 } else { 31 }));
    let q: Vec<_> = p.iter().rev().cloned().collect();
    let awkward = awkward_points(model, &p[0]);
    p.splice(1..=awkward.len(), awkward.into_iter().map(|point| point.0));
    let (p, q) = (column(&p), column(&q));
    let compare = &|layout| {
        // Emulation takes a whole warp's time for each of these rows.
        let rows = if layout == Layout::Warp && !DEVICE.has_gpu() { 0..2 } else { 0..p.len() };
        let (p, q) = (p.column().slice(rows.clone()), q.column().slice(rows));
        let expected = curve(model).pairing(&CPU, p, q).unwrap();
        let found = curve(model).with_layout(layout).pairing(&DEVICE, p, q).unwrap();
        assert!(expected.status(0).is_ok() && found == expected, "{layout}");
    };
    // Side by side, as most of the time goes into compiling.
    thread::scope(|scope| {
        for layout in Layout::ALL {
            scope.spawn(move || compare(layout));
        }
    });
}

macro_rules! on_each_curve {
    ($($test:ident)*) => {$(
        mod $test {
            #[test]
            fn eta97() {
                super::$test(&super::ETA97);
            }
            #[test]
            fn eta193() {
                super::$test(&super::ETA193);
            }
            #[test]
            fn eta509() {
                super::$test(&super::ETA509);
            }
        }
    )*};
}

on_each_curve! {
    points_follow_the_group_law
    the_pairing_is_millers_function_and_has_order_r
    the_pairing_is_bilinear
    points_are_read_in_every_form_and_checked
    all_layouts_agree_with_the_cpu
}

#[test]
fn the_curves_are_refused_with_the_reason_unless_allowed() {
    for name in EtaCurve::names() {
        let refusal = EtaCurve::lookup(name, Strength::Secure).unwrap_err().to_string();
        assert!(refusal.contains("discrete logarithms") && refusal.contains("--insecure"));
    }
}
