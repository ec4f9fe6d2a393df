//! Ordinary inputs with their right results, from `HUSHGRID_CASES` or `shared/cases` beside the
//! checkout. Its `cases.toml` says what each field means.

use crate::support::{Folder, HUSHGRID, Run};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn is_right(case: &toml::Table, run: &Run) -> bool {
    let holds = |field: &str, flags: &str, text: &str| {
        let pattern = case.get(field)?.as_str().unwrap();
        Some(Regex::new(&format!("(?{flags}){pattern}")).unwrap().is_match(text))
    };
    if run.code == Some(2) {
        return holds("refused", "i", &run.stderr) == Some(true);
    }
    let rows = case.get("rows").map(|rows| {
        let expected = rows.as_array().unwrap().iter().map(|row| row.as_integer());
        run.stdout.lines().skip(1).map(|line| line.split(',').next()?.parse().ok()).eq(expected)
    });
    let checks = [rows, holds("prints", "m", &run.stdout), holds("says", "i", &run.stderr)];
    run.code == Some(0) && checks.contains(&Some(true)) && !checks.contains(&Some(false))
}

#[test]
fn every_case_has_its_right_result() {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/cases");
    let folder = env::var_os("HUSHGRID_CASES").map_or_else(beside, PathBuf::from);
    let Ok(list) = fs::read_to_string(folder.join("cases.toml")) else {
        return hushgrid_testkit::skip("cases.toml", "HUSHGRID_CASES");
    };
    let (cases, scratch) = (list.parse::<toml::Table>().unwrap(), Folder::new());
    assert!(!cases.is_empty());
    let wrong = cases.iter().filter_map(|(name, case)| {
        let mut command = scratch.command(HUSHGRID, "");
        command.args(shlex::split(case["args"].as_str().unwrap()).unwrap());
        let run = Run::of(command.current_dir(folder.join(name)), b"");
        (!is_right(case.as_table().unwrap(), &run)).then(|| format!("{name}: {run:?}"))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
