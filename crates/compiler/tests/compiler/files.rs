//! The compiled file.

use hushgrid_circuit::testing::Dice;
use hushgrid_compiler::Compiled;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::evaluate;

/// Made from `version-1.c` by the first release. Never make it again.
const VERSION_1: &[u8] = include_bytes!("../../../hushgrid/tests/release/version-1/version-1.hgc");

#[test]
fn a_version_1_file_still_opens() {
    let program = Compiled::from_bytes(VERSION_1).unwrap();
    let inputs = json!({"INPUT_A": {"text": "abcde", "skip": false}, "INPUT_B": "axcye"});
    assert_eq!(
        evaluate(&program, inputs),
        Ok(json!({"OUTPUT_A_common": 3, "OUTPUT_B_same": 3, "return": -3}))
    );
}

#[test]
fn damage_and_later_versions_are_named() {
    let message = |bytes: &[u8]| Compiled::from_bytes(bytes).unwrap_err().to_string();
    (0..VERSION_1.len())
        .step_by(7)
        .for_each(|len| assert!(message(&VERSION_1[..len]).contains("damaged")));
    let mut later = VERSION_1.to_vec();
    later[13] = 3;
    assert!(message(&later).contains("version 3"));
}

#[test]
fn wrong_content_under_a_right_checksum_never_panics() {
    let (mut dice, mut refused) = (Dice(1), 0);
    for _ in 0..3000 {
        let mut bytes = VERSION_1[..VERSION_1.len() - 32].to_vec();
        let place = dice.below(bytes.len());
        bytes[place] = dice.roll() as u8;
        bytes.extend(Sha256::digest(&bytes));
        refused += usize::from(Compiled::from_bytes(&bytes).is_err());
    }
    assert!(refused > 500, "{refused}");
}
