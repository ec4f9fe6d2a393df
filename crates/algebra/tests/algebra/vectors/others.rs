//! Ethereum's ecrecover, BIP-340, and the suites of RFC 9380 and RFC 9497.

use hushgrid_algebra::{Message, Scheme, SignatureOptions};

use super::{json_bytes, read, read_json};
use crate::support::{assert_cells, bytes, column, curve, on_every_engine};

#[test]
fn ecrecover() {
    let Some(file) = read_json("ethereum-precompiles/ecRecover.json") else { return };
    let mut checked = 0;
    for case in file.as_array().unwrap() {
        let (input, expected) = (json_bytes(&case["Input"]), json_bytes(&case["Expected"]));
        // The precompile's v is a whole word, and only its last byte has a place in r‖s‖v.
        if input[32..63] != [0; 31] {
            continue;
        }
        let (signature, digest) =
            (column([[&input[64..128], &input[63..64]].concat()]), column([&input[..32]]));
        on_every_engine("secp256k1", |engine| {
            let recovered = engine.recover(
                &curve("secp256k1"),
                &SignatureOptions::new(),
                &signature,
                Message::digest(&digest),
            );
            assert_eq!(recovered.unwrap().address.unwrap().get(0), expected.get(12..));
        });
        checked += 1;
    }
    assert!(checked >= 2);
}

#[test]
fn bip340() {
    let Some(text) = read("bip340/test-vectors.csv") else { return };
    let lines: Vec<Vec<_>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(lines.len(), 19);
    let (curve, options) =
        (curve("secp256k1"), SignatureOptions::new().scheme(Scheme::Schnorr).deterministic(true));
    let [secrets, keys, messages, signatures] =
        [1, 2, 4, 5].map(|field| column(lines.iter().map(|line| bytes(line[field]))));
    on_every_engine(curve.name(), |engine| {
        let verdicts =
            engine.verify(&curve, &options, &keys, &signatures, Message::bytes(&messages)).unwrap();
        let signed = engine.sign(&curve, &options, &secrets, Message::bytes(&messages)).unwrap();
        for (row, line) in lines.iter().enumerate() {
            assert_eq!(verdicts.status(row).is_ok(), line[6] == "TRUE", "case {row}");
            if bytes(line[3]) == [0; 32] {
                assert_eq!(signed.get(row), Some(signatures.get(row)));
            }
        }
    });
}

#[test]
fn hash_to_curve() {
    for (name, hash) in [("P256", 256), ("P384", 384), ("P521", 512), ("secp256k1", 256)] {
        let Some(file) =
            read_json(&format!("rfc9380-hash-to-curve/{name}_XMD_SHA-{hash}_SSWU_RO_.json"))
        else {
            return;
        };
        let (curve, cases) = (curve(name), file["vectors"].as_array().unwrap());
        let messages = column(cases.iter().map(|case| case["msg"].as_str().unwrap()));
        let points = cases.iter().map(|case| {
            [vec![4], json_bytes(&case["P"]["x"]), json_bytes(&case["P"]["y"])].concat()
        });
        on_every_engine(curve.name(), |engine| {
            let tag = file["dst"].as_str().unwrap().as_bytes();
            assert_cells(&engine.hash_to_curve(&curve, tag, &messages).unwrap(), points.clone());
        });
    }
}

#[test]
fn oprf_blinding_and_evaluation() {
    let Some(file) = read_json("rfc9497-oprf/allVectors.json") else { return };
    let mut checked = 0;
    for suite in file
        .as_array()
        .unwrap()
        .iter()
        .filter(|suite| suite["mode"] == 0 && suite["hash"] != "SHAKE_256")
    {
        let name = suite["identifier"].as_str().unwrap().split('-').next().unwrap();
        let Ok(curve) = hushgrid_algebra::Curve::named(name) else { continue };
        for case in suite["vectors"].as_array().unwrap() {
            on_every_engine(curve.name(), |engine| {
                let (tag, input) =
                    (json_bytes(&suite["groupDST"]), column([json_bytes(&case["Input"])]));
                let blinded = engine
                    .hash_and_blind(&curve, &tag, &json_bytes(&case["Blind"]), &input)
                    .unwrap();
                assert_cells(&blinded, [json_bytes(&case["BlindedElement"])]);
                let evaluated =
                    engine.blind(&curve, &json_bytes(&suite["skSm"]), &blinded).unwrap();
                assert_cells(&evaluated, [json_bytes(&case["EvaluationElement"])]);
            });
            checked += 1;
        }
    }
    assert_eq!(checked, 8);
}
