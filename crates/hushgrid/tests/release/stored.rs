//! The files in `version-1`.

use crate::engine;
use crate::members::look_up;
use hushgrid::handshake::{Authority, Member};
use hushgrid::peer::Identity;
use hushgrid::program::Program;
use hushgrid::records::{Provider, Token};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/version-1").join(name)
}

#[test]
fn an_identity_keeps_its_fingerprint() {
    assert_eq!(
        Identity::load(sample("identity")).unwrap().fingerprint().to_string(),
        "24310d492649c497db6c78ae5c4ad50979247f47a446fbf641a444fa13a769e6"
    );
}

#[test]
fn a_compiled_circuit_runs() {
    let program = Program::from_bytes(&fs::read(sample("version-1.hgc")).unwrap()).unwrap();
    let inputs = json!({"INPUT_A": {"text": "abcde", "skip": false}, "INPUT_B": "axcye"});
    let outputs = json!({"OUTPUT_A_common": 3, "OUTPUT_B_same": 3, "return": -3});
    assert_eq!(program.evaluate(&inputs).unwrap(), outputs);
}

#[test]
fn a_group_serves_its_store() {
    // Credentials are spent, and counts are kept beside a store, so these are copies.
    let (folder, engine) = (tempfile::tempdir().unwrap(), engine());
    let path = |name| folder.path().join(name);
    fs::create_dir(path("g")).unwrap();
    for name in ["g/authority", "router", "a", "b", "store"] {
        fs::write(path(name), fs::read(sample(name)).unwrap()).unwrap();
    }
    let authority = Authority::open(path("g")).unwrap();
    let revoked = Vec::from_iter(authority.members().unwrap().iter().map(|one| one.is_revoked));
    assert_eq!(revoked, [false, false, true]);
    authority.issue(&engine, None, 1, path("newcomer")).unwrap();
    let member = |name| Member::open(path(name)).unwrap();
    assert_eq!(member("router").apply(sample("g/revoked")).unwrap(), 1);

    let listed = fs::read_to_string(sample("first")).unwrap();
    let token: Token = listed.lines().nth(1).unwrap().split(',').nth(1).unwrap().parse().unwrap();
    let provider = Provider::load(sample("key")).unwrap();
    let (made, is_there) = provider.token(&engine, path("store"), "r-001").unwrap();
    assert_eq!((made.to_string(), is_there), (token.to_string(), true));
    let fetch = |name| look_up(&path("store"), member("router"), &member(name), &token).0;
    for name in ["a", "newcomer"] {
        assert_eq!(fetch(name).unwrap().record.unwrap().cells, ["r-001", "sodium", "136 mmol/L"]);
    }
    assert!(fetch("b").is_err());
}
