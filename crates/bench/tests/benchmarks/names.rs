//! Every benchmark runs, and passes its own check.

use hushgrid_algebra::{Device, Engine};
use hushgrid_bench::{Measurement, select};
use hushgrid_channel::Result;
use std::sync::LazyLock;

static CPU: LazyLock<Engine> =
    LazyLock::new(|| Engine::with_threads(Device::Cpu, Some(2)).unwrap());
static GPU: LazyLock<Option<Engine>> =
    LazyLock::new(|| hushgrid_testkit::gpu(Engine::new(Device::Cuda(0))));

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    select(&[name.into()])?[0].run(engine, rows)
}

#[test]
fn each_batch_benchmark_reports_its_scopes() {
    let families = ["field-mul", "verify", "sign", "ecdh", "mul", "add", "pairing"];
    let usual = select(&families.map(String::from)).unwrap().into_iter().map(|usual| usual.name);
    let on_k1 =
        "verify-compressed verify-one-key mul-one-point mul-one-scalar mul-vartime hash-and-blind";
    let on_bls = "mul-g2 pairing-one-g2 target-pow sign verify";
    let names = usual
        .filter(|name| name != "pairing/eta509")
        .chain(on_k1.split(' ').map(|operation| format!("{operation}/secp256k1")))
        .chain(on_bls.split(' ').map(|operation| format!("{operation}/bls12-381")));
    for name in names {
        for engine in [Some(&*CPU), GPU.as_ref()].into_iter().flatten() {
            let figures = run(engine, &name, Some(130)).unwrap();
            assert_eq!(figures[0].scope, if engine.has_gpu() { "resident" } else { "host" });
            assert!(figures.iter().all(|it| it.name == name && it.rows == 130 && it.value > 0.0));
        }
    }
    if let Some(gpu) = &*GPU {
        assert_eq!(run(gpu, "layouts/eta97", Some(37)).unwrap().len(), 3);
    }
}

#[test]
fn sums_and_groups_of_signatures_check_themselves() {
    let sums = "msm-7/alt-bn128 msm-7-g2-sparse/bls12-381 msm-7-equal/ed25519";
    let signatures = "verify-tampered/ed25519 verify-singly/ed25519 verify-schnorr/secp256k1";
    for (names, unit) in [(sums, "s"), (signatures, "ops/s")] {
        for name in names.split(' ') {
            let figures = run(GPU.as_ref().unwrap_or(&CPU), name, Some(128)).unwrap();
            let figure = figures.last().unwrap();
            assert_eq!((&*figure.name, &*figure.scope, figure.unit), (name, "host", unit));
        }
    }
}

#[test]
fn a_small_batch_is_given_in_seconds() {
    for name in ["verify-64/secp256k1", "pairing-64/bls12-381"] {
        let figure = &run(GPU.as_ref().unwrap_or(&CPU), name, None).unwrap()[0];
        assert_eq!((&*figure.name, &*figure.scope, figure.rows), (name, "host", 64));
        assert_eq!((figure.value, figure.unit), (figure.seconds, "s"));
    }
}

#[test]
fn a_figure_says_what_it_leaves_out() {
    let note = |name| run(&CPU, name, Some(600)).unwrap()[0].note.clone().unwrap_or_default();
    assert!(note("verify-one-key/p256").contains("building tables"));
    assert!(note("mul-one-point/p256").contains("building tables"));
    assert!(note("verify-compressed/ed25519").contains("the same as verify"));
    assert_eq!(note("verify-compressed/p256"), "");
}

#[test]
fn two_party_benchmarks_run_and_check_themselves() {
    for (name, scopes) in [
        ("garble/and", &["host", "online"][..]),
        ("share/and", &["online"; 2]),
        ("ot/silent", &["host"]),
        ("edit/dna-40-share", &["online"; 2]),
        ("local/9", &["online"; 2]),
        ("search/3", &["online"; 2]),
    ] {
        let figures = run(&CPU, name, Some(130)).unwrap();
        assert_eq!(Vec::from_iter(figures.iter().map(|figure| &figure.scope)), scopes);
    }
    for name in ["measure/300", "measure-groups/300", "linkage/300"] {
        let figures = run(&CPU, name, None).unwrap();
        assert!(figures.iter().any(|it| it.name == format!("{name}:sent") && it.value > 0.0));
    }
    let figure = &run(&CPU, "psi-ot/3k", None).unwrap()[0];
    assert_eq!((figure.rows, figure.unit), (3000, "s"));
}

#[test]
fn an_index_is_built_and_queried_within_its_bytes() {
    let figures = run(&CPU, "index-build/2k", None).unwrap();
    let value = |suffix| figures.iter().find(|it| it.name.ends_with(suffix)).unwrap().value;
    assert_eq!((&*figures[0].scope, figures[0].rows), ("file", 2000));
    assert!(value(":size") <= 8.0 && value(":query-size") <= 66.0);
}

#[test]
fn blobs_are_committed_to_and_checked() {
    for engine in [Some(&*CPU), GPU.as_ref()].into_iter().flatten() {
        let figure = &run(engine, "kzg-commit", Some(2)).unwrap()[0];
        assert_eq!(
            (&*figure.name, &*figure.scope, figure.rows),
            ("kzg-commit/bls12-381", "host", 2)
        );
    }
}

#[test]
fn the_queue_keeps_to_its_load() {
    let [median, p99] = &run(&CPU, "queue", Some(200)).unwrap()[..] else { panic!("one load") };
    assert_eq!((&*median.name, median.rows), ("queue/secp256k1@1000", 200));
    assert!(median.value <= 1000.1 && median.seconds <= p99.seconds);
}

#[test]
fn unknown_names_are_bad_input() {
    let names = "garble/or share/or ot/loud edit/5 edit/dna-999999999 local/x search/0 schedule/fast psi/0 psi/1T psi/5G \
        psi-x/1 index-build/0 index-build/x sign/1k layouts/eta97 pairing/eta98 pairing/eta97-wide field-mul/onb163 mul/x25519 \
        msm-31/p256 msm-7-dense/p256 msm-7/x25519";
    for name in names.split_whitespace() {
        assert!(!run(&CPU, name, None).unwrap_err().is_peer_or_device_failure(), "{name}");
    }
    assert!(run(&CPU, "fly/p256", None).unwrap_err().to_string().contains("choose from verify"));
}
