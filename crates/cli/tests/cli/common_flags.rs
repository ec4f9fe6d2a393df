//! The flags of every command.

use crate::support::{Folder, HUSHGRID, Run, column, run};
use serde_json::Value;
use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::PermissionsExt;

const VERIFY: &str = "verify --curve secp256k1 examples/verify-secp256k1.csv";

#[test]
fn results_go_to_a_file_whatever_the_verdict() {
    let folder = Folder::new();
    assert_eq!(folder.run(&format!("{VERIFY} -o out.csv")).exits(1).stdout, "");
    assert_eq!(folder.read("out.csv"), folder.run(VERIFY).stdout);
    folder.run(&format!("{VERIFY} -o absent/out.csv")).is_refused("absent/out.csv");
}

#[test]
fn a_late_failure_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("out.csv", "old");
    let table = format!("p,q\n{}00\n", "00,00\n".repeat(40_000));
    folder.pipe("add --curve p256 --threads 1 - -o out.csv", table).is_refused("line 40002");
    assert_eq!(folder.read("out.csv"), "old");
}

#[test]
fn files_of_secrets_are_private_even_if_they_were_not() {
    let folder = Folder::new();
    for command in ["keygen --curve p256", "ecdh --curve x25519 examples/ecdh-x25519.csv"] {
        folder.write("out.csv", "");
        set_permissions(folder.path("out.csv"), Permissions::from_mode(0o644)).unwrap();
        folder.run(&format!("{command} -o out.csv")).exits(0);
        assert_eq!(folder.mode("out.csv"), 0o600);
        assert_eq!(column(&folder.read("out.csv"), "status")[0], "ok");
    }
}

#[test]
fn the_report_is_one_json_object() {
    let folder = Folder::new();
    folder.run(&format!("--device cpu {VERIFY} --report report.json")).exits(1);
    let report: Value = serde_json::from_str(&folder.read("report.json")).unwrap();
    assert_eq!(report["device"], "cpu");
    assert_eq!((&report["rows"], &report["failed_rows"]), (&12.into(), &2.into()));
    assert!(report["seconds"].as_f64().unwrap() > 0.0);
    folder.run(&format!("{VERIFY} --report absent/report.json")).is_refused("absent/report.json");
}

#[test]
fn quiet_silences_notes_but_not_errors() {
    assert_eq!(run(VERIFY).stderr, "not ok: 2 of 12 rows\n");
    assert_eq!(run(&format!("{VERIFY} --quiet")).exits(1).stderr, "");
    run("keygen --quiet").is_refused("--curve");
}

#[test]
fn devices_and_threads_do_not_change_the_answers() {
    let expected = run(VERIFY).stdout;
    for flags in ["--device auto", "--device cpu --threads 1", "--threads 5"] {
        assert_eq!(run(&format!("{VERIFY} {flags}")).exits(1).stdout, expected);
    }
    let on_gpu = run(&format!("{VERIFY} --device cuda"));
    if on_gpu.code != Some(3) || std::env::var_os("HUSHGRID_REQUIRE_GPU").is_some() {
        assert_eq!(on_gpu.exits(1).stdout, expected);
    }
}

#[test]
fn a_missing_gpu_exits_with_3_and_says_what_is_missing() {
    let folder = Folder::new();
    let mut command = folder.command(HUSHGRID, &format!("{VERIFY} --device cuda:0"));
    let run = Run::of(command.env("CUDA_VISIBLE_DEVICES", ""), b"").exits(3);
    assert!(run.stdout.is_empty() && run.stderr.contains("driver"), "{run:?}");
}

#[test]
fn every_command_has_help() {
    let help = run("--help").exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(names.len() > 15, "{help}");
    for name in names.into_iter().filter(|&name| name != "help") {
        assert!(run(&format!("{name} --help")).exits(0).stdout.contains("--device"), "{name}");
    }
    assert_eq!(run("--version").stdout, concat!("hushgrid ", env!("CARGO_PKG_VERSION"), "\n"));
}
