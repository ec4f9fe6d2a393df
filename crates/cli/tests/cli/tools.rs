//! `demo`, `devices`, `warmup` and `bench`.

use crate::support::{Folder, HUSHGRID, Run, run};
use serde_json::Value;

fn objects(run: Run) -> Vec<Value> {
    run.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_demo_passes_its_checks_away_from_the_repository() {
    let folder = Folder::new();
    std::fs::remove_file(folder.path("examples")).unwrap();
    let shown = folder.run("demo").exits(0).stdout;
    let checks = shown.matches("    ok: ").count();
    assert!(checks >= 11 && shown.contains(&format!("{checks} of {checks} checks passed")));
}

#[test]
fn devices_says_what_was_found() {
    let folder = Folder::new();
    let mut command = folder.command(HUSHGRID, "devices");
    let shown = Run::of(command.env("HUSHGRID_NVRTC", folder.path("none")), b"").exits(0).stdout;
    assert!(shown.starts_with("cpu ") && shown.contains("HUSHGRID_NVRTC"), "{shown}");
}

#[test]
fn warmup_has_nothing_to_do_on_the_cpu() {
    for flags in ["", "--all", "--curve p256,secp160r1 --insecure"] {
        let shown = run(&format!("warmup --device cpu {flags}")).exits(0).stdout;
        assert!(shown.contains("nothing to compile"));
    }
    run("warmup --curve p257").is_refused("p257");
}

#[test]
fn bench_runs_every_listed_benchmark() {
    let listed = run("bench --list").exits(0).stdout;
    let usual = ["field-mul", "verify", "sign", "ecdh", "mul", "add"];
    let found = objects(run(&format!("bench --device cpu --json --rows 8 {}", usual.join(" "))));
    let expected = listed.lines().filter(|name| usual.contains(&name.split('/').next().unwrap()));
    assert!(expected.clone().count() >= 15);
    for name in expected {
        let object = found.iter().find(|object| object["name"] == name).expect(name);
        assert_eq!((&object["device"], &object["scope"]), (&"cpu".into(), &"host".into()));
        assert!(object["value"].as_f64().unwrap() > 0.0 && object["unit"].is_string());
    }
}

#[test]
fn bench_times_the_whole_command() {
    let found = objects(run("bench --device cpu --json --rows 200 verify-csv verify-parquet"));
    assert_eq!(found.len(), 2);
    assert!(
        found.iter().all(|it| it["scope"] == "file" && it["rows"] == 200 && it["device"] == "cpu")
    );
}

#[test]
fn bench_prints_a_line_for_people() {
    let shown = run("bench --device cpu --rows 8 sign/p384").exits(0).stdout;
    assert!(shown.starts_with("sign/p384 ") && shown.contains(" 8 rows in "), "{shown}");
}

#[test]
fn a_sweep_goes_by_powers_of_four_and_is_drawn() {
    let folder = Folder::new();
    let sweep = "bench --device cpu --sweep --rows 20 --json --plot sweep.svg add/p256";
    let rows = Vec::from_iter(objects(folder.run(sweep)).iter().map(|found| found["rows"].clone()));
    assert_eq!(rows, [1, 4, 16]);
    let svg = folder.read("sweep.svg");
    assert!(svg.starts_with("<svg ") && svg.contains("add/p256") && !svg.contains("NaN"));
    assert_eq!(svg.matches("<circle").count(), 2 * rows.len());
}

#[test]
fn bench_refuses_what_it_cannot_run() {
    run("bench sorting").is_refused("bench --list");
    run("bench sort/p256").is_refused("sort");
    run("bench verify/p257").is_refused("p257");
    run("bench --rows 0").is_refused("--rows");
    run("bench --plot sweep.svg").is_refused("--sweep");
    run("bench --sweep --plot sweep.svg verify").is_refused("one benchmark");
}
