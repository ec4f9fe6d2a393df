//! The header, and C programs that are linked with the shared library.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn output_of(command: &mut Command) -> String {
    let ended = command.output().unwrap();
    assert!(ended.status.success(), "{command:?}: {}", String::from_utf8_lossy(&ended.stderr));
    String::from_utf8(ended.stdout).unwrap()
}

fn build_and_run(source: &str) -> String {
    let (source, this_test) = (in_crate(source), env::current_exe().unwrap());
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(source.file_stem().unwrap());
    let libraries = this_test.parent().unwrap();
    output_of(
        Command::new("cc")
            .args(["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I"])
            .args([&in_crate("include"), &source])
            .args([Path::new("-o"), &program, Path::new("-L"), libraries])
            .arg("-lhushgrid_c"),
    );
    output_of(Command::new(program).env("LD_LIBRARY_PATH", libraries))
}

#[test]
fn the_header_is_what_the_source_gives() {
    let config = cbindgen::Config::from_file(in_crate("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(in_crate("src/lib.rs"));
    let (mut generated, header) = (Vec::new(), in_crate("include/hushgrid.h"));
    builder.generate().unwrap().write(&mut generated);
    if env::var_os("HUSHGRID_WRITE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read(&header).unwrap() == generated, "renew it with HUSHGRID_WRITE_HEADER=1");
    output_of(Command::new("c++").args(["-xc++", "-Wall", "-Werror", "-fsyntax-only"]).arg(header));
}

#[test]
fn the_example_finds_the_altered_message() {
    let verdicts =
        |kind| format!("{kind} 1: ok\n{kind} 2: signature does not match\n{kind} 3: ok\n");
    assert_eq!(build_and_run("../../examples/c/verify.c"), verdicts("row") + &verdicts("request"));
}

#[test]
fn edge_cases_hold() {
    assert_eq!(build_and_run("tests/edges.c"), "");
}
