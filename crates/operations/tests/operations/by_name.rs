use hushgrid_algebra::Column;
use hushgrid_operations::declaration::{Subject, Value};
use hushgrid_operations::{DECLARATIONS, Operation};
use secp256k1::{Message, Secp256k1, SecretKey};

use crate::ENGINE;

#[test]
fn settings_reach_the_engine() {
    let settings = [
        ("curve", "secp256k1"),
        ("digest", "true"),
        ("deterministic", "true"),
        ("low_s", "true"),
        ("format", "der"),
    ];
    let sign = Operation::new("sign", &settings).unwrap();
    assert_eq!((sign.inputs(), sign.outputs()), (&["secret", "digest"][..], &["signature"][..]));
    let digests = Vec::from_iter((0..20).map(|byte| [byte; 32]));
    let signed = sign.run(&ENGINE, &[Column::repeated(&[7; 32]), (&digests).into()]).unwrap();
    let (peer, secret) = (Secp256k1::new(), SecretKey::from_byte_array([7; 32]).unwrap());
    for (row, &digest) in digests.iter().enumerate() {
        let expected = peer.sign_ecdsa(Message::from_digest(digest), &secret).serialize_der();
        assert_eq!(signed[0].get(row), Some(&expected[..]));
    }
}

#[test]
fn mistakes_are_named() {
    let p256 = ("curve", "p256");
    for (name, settings, cause) in [
        ("prove", &[p256][..], "unknown operation \"prove\"; choose from keygen,"),
        ("verify", &[], "the setting curve is missing"),
        ("verify", &[p256, p256], "curve is given twice"),
        ("verify", &[p256, ("deterministic", "true")], "verify does not take the setting determ"),
        ("verify", &[p256, ("low-s", "yes")], "low-s: provided string was not `true` or `false`"),
        ("verify", &[p256, ("id-hex", "xy")], "id-hex is not hex"),
        ("ecdh", &[("curve", "secp160r1")], "is insecure"),
        ("field", &[("operation", "add"), ("modulus", "0x101")], "has 9 bits"),
        ("pairing", &[("curve", "bls12-381"), ("pairs", "9")], "1 to 8 pairs"),
    ] {
        let error = Operation::new(name, settings).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let error = Operation::new("add", &[p256]).unwrap().run(&ENGINE, &[]).unwrap_err();
    assert_eq!(error.to_string(), "the inputs are [p, q], but 0 came");
}

/// The command passes on every flag that is a setting, so its operation must read it.
#[test]
fn every_declared_flag_is_a_setting_or_an_input() {
    // Those that need a file have it as their one flag.
    for declared in DECLARATIONS.iter().filter(|declared| declared.subject != Subject::File) {
        for flag in declared.each_flag() {
            let mut settings = match (declared.name, flag.name) {
                ("field", "binary" | "basis") => vec![("operation", "add"), ("binary", "5")],
                ("field", "ternary") => vec![("operation", "add"), ("ternary", "97")],
                ("field", _) => {
                    vec![("operation", "add"), ("modulus", "7fffffffffffffffffffffffffffffff")]
                }
                ("keygen", _) => vec![("curve", "p256"), ("count", "1")],
                ("aggregate-verify", _) => vec![("curve", "bls12-381"), ("signature", "00")],
                _ => vec![("curve", "bls12-381")],
            };
            let operation = Operation::new(declared.name, &settings).unwrap();
            match flag.value {
                Value::Mode | Value::Points(_) => {}
                Value::Cell(input) => assert!(operation.inputs().contains(&input), "{input}"),
                _ => {
                    // Each reads the value, and may then refuse it.
                    settings.retain(|(name, _)| *name != flag.name);
                    settings.push((flag.name, "01"));
                    if let Err(error) = Operation::new(declared.name, &settings) {
                        assert!(!error.to_string().contains("does not take"), "{error}");
                    }
                }
            }
        }
    }
}
