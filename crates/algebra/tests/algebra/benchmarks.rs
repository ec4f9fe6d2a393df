//! Every benchmark runs, and passes its own check.

use hushgrid_algebra::bench;

use crate::support::engines::{CPU, GPU};

#[test]
fn each_benchmark_reports_its_scopes() {
    let others = [
        "verify-compressed",
        "verify-one-key",
        "mul-one-point",
        "mul-one-scalar",
        "mul-vartime",
        "hash-and-blind",
    ];
    let others = others.map(|operation| format!("{operation}/secp256k1"));
    let pairings = ["mul-g2", "pairing-one-g2", "target-pow", "sign", "verify"];
    let others =
        [&others[..], &pairings.map(|operation| format!("{operation}/bls12-381"))].concat();
    for engine in [Some(&*CPU), GPU.as_ref()].into_iter().flatten() {
        for name in bench::names().into_iter().chain(others.iter().map(String::as_str)) {
            let figures = bench::run(engine, name, Some(130)).unwrap();
            assert_eq!(figures[0].scope, if engine.has_gpu() { "resident" } else { "host" });
            assert!(
                figures
                    .iter()
                    .all(|figure| figure.name == name && figure.rows == 130 && figure.value > 0.0)
            );
        }
    }
    assert!(
        bench::run(&CPU, "fly/p256", None).unwrap_err().to_string().contains("choose from verify")
    );
}
