//! `msm` by its name. The engine's own tests have the hard cases.

use hushgrid_algebra::{Column, ColumnBuf, Curve, Error, Status};
use hushgrid_operations::Operation;
use serde_json::Value;

use crate::{ENGINE, column, run};

#[test]
fn one_value_stands_for_every_row_and_a_bad_row_is_named() {
    let (curve, msm) =
        (Curve::named("p256").unwrap(), Operation::new("msm", &[("curve", "p256")]).unwrap());
    let multiples = ENGINE.mul_generator(&curve, &column([[2], [3], [10]])).unwrap();
    let (points, ten) = (multiples.column().slice(0..2), multiples.get(2));
    let sum = |scalars, points| msm.run(&ENGINE, &[scalars, points]).map(|mut sums| sums.remove(0));
    assert_eq!(sum(Column::repeated(&[2]), points).unwrap().get(0), ten);
    let scalars = column([[4], [1]]);
    assert_eq!(sum(scalars.column(), Column::repeated(points.get(0))).unwrap().get(0), ten);
    let (four, bad) = (column([[1]; 4]), column([&[1; 40][..], &[1; 257]]));
    assert!(sum(four.column(), points).is_err());
    let error = sum(bad.column(), points).unwrap_err();
    assert!(matches!(error, Error::BadRow { row: 1, status: Status::ScalarRange }), "{error}");

    let points = ENGINE.points(&curve, points).unwrap();
    let error = Operation::with_points("msm", &points, &[("curve", "p384")]).unwrap_err();
    assert!(error.to_string().contains("another curve"), "{error}");
}

#[test]
fn the_sums_of_eip_2537_hold() {
    for (group, width) in [("G1", 128), ("G2", 256)] {
        let read = |name| hushgrid_testkit::vectors(&format!("ethereum-precompiles/{name}"));
        let Some(good) = read(format!("bls{group}MultiExp.json.gz")) else { return };
        let files = [good, read(format!("fail-bls{group}MultiExp.json")).unwrap()];
        let cases = files.map(|file| serde_json::from_slice::<Vec<Value>>(&file).unwrap()).concat();
        let bytes = |value: &Value| value.as_str().map(|digits| hex::decode(digits).unwrap());
        // The precompile itself refuses an input that is empty or ends within a term.
        let is_whole = |input: &[u8]| !input.is_empty() && input.len().is_multiple_of(width + 32);
        let cases =
            Vec::from_iter(cases.iter().filter(|case| is_whole(&bytes(&case["Input"]).unwrap())));
        let (mut scalars, mut points) = (ColumnBuf::new(), ColumnBuf::new());
        for input in cases.iter().map(|case| bytes(&case["Input"]).unwrap()) {
            let terms = || input.chunks(width + 32);
            points.push(&Vec::from_iter(terms().map(|term| &term[..width])).concat());
            scalars.push(&Vec::from_iter(terms().map(|term| &term[width..])).concat());
        }
        let settings = [("curve", "bls12-381"), ("group", group)];
        let sums =
            run(&Operation::new("msm-each", &settings).unwrap(), &[&scalars, &points]).remove(0);
        let expected =
            column(cases.iter().map(|case| bytes(&case["Expected"]).unwrap_or_default()));
        let expected = ENGINE
            .normalize(&hushgrid_operations::curve_of(&settings).unwrap(), &expected)
            .unwrap();
        assert!(cases.len() > 100 && expected.failures() >= 2);
        for (row, case) in cases.iter().enumerate() {
            assert_eq!(sums.get(row), expected.get(row), "{}", case["Name"]);
        }
    }
}
