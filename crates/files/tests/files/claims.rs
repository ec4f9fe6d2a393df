//! No output replaces a file that is in use.

use hushgrid_files::{Claim, Output};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

#[test]
fn an_input_is_safe_under_every_name_until_it_is_let_go() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("input"), "rows").unwrap();
    fs::hard_link(path("input"), path("hard")).unwrap();
    symlink("input", path("soft")).unwrap();
    symlink(".", path("here")).unwrap();
    for name in ["input", "hard", "soft", "here/./input"] {
        let claim = Claim::reading(&path("input")).unwrap();
        let refusal = Output::create(Some(&path(name))).unwrap_err();
        assert!(refusal.cause.contains("would replace an input"), "{refusal}");
        drop(claim);
        let _output = Output::create(Some(&path(name))).unwrap();
        assert_eq!(Claim::reading(&path("input")).unwrap_err().to_string(), refusal.to_string());
    }
}

#[test]
fn two_outputs_cannot_be_one_file_that_is_yet_to_be_made() {
    let folder = tempfile::tempdir().unwrap();
    let create = |name| Output::create(Some(&folder.path().join(name)));
    symlink("new", folder.path().join("link")).unwrap();
    let _first = create("new").unwrap();
    assert!(create("link").unwrap_err().cause.contains("would replace another output"));
    assert!(create("other").is_ok());
}

#[test]
fn a_device_may_be_used_twice() {
    let null = Path::new("/dev/null");
    let held = (Claim::reading(null), Output::create(Some(null)), Output::create(Some(null)));
    assert!(matches!(held, (Ok(_), Ok(_), Ok(_))));
}
