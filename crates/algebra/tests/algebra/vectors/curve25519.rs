//! The vectors of RFC 7748, RFC 9496 and Ed25519's authors.

use hushgrid_algebra::{Message, SignatureOptions};

use super::{json_bytes, read, read_json};
use crate::support::engines::CPU;
use crate::support::{assert_cells, bytes, cells, column, curve, on_every_engine};

#[test]
fn ed25519() {
    let Some(text) = read("circl/ed25519_sign.input.txt.gz") else { return };
    let lines: Vec<Vec<_>> =
        text.lines().map(|line| line.split(':').map(bytes).collect()).collect();
    assert_eq!(lines.len(), 1024);
    let (curve, options) = (curve("ed25519"), SignatureOptions::new().deterministic(true));
    let (seeds, messages) = (
        column(lines.iter().map(|line| &line[0][..32])),
        column(lines.iter().map(|line| &line[2])),
    );
    on_every_engine("native", |engine| {
        let (keys, message) =
            (engine.public_key(&curve, &seeds).unwrap(), Message::bytes(&messages));
        let signatures = engine.sign(&curve, &options, &seeds, message).unwrap();
        assert_cells(&keys, lines.iter().map(|line| &line[1]));
        assert_cells(&signatures, lines.iter().map(|line| &line[3][..64]));
        assert!(engine.verify(&curve, &options, &keys, &signatures, message).unwrap().all_ok());
    });
}

#[test]
fn x25519() {
    let (Some(known), Some(iterated)) = (
        read_json("circl/x25519_rfc7748_kat.json"),
        read_json("circl/x25519_rfc7748_iterated.json"),
    ) else {
        return;
    };
    let (curve, known) = (curve("x25519"), known.as_array().unwrap());
    let [secrets, peers] =
        ["scalar", "input"].map(|key| column(known.iter().map(|case| json_bytes(&case[key]))));
    on_every_engine(curve.name(), |engine| {
        assert_cells(
            &engine.ecdh(&curve, &secrets, &peers).unwrap(),
            known.iter().map(|case| json_bytes(&case["output"])),
        );
    });
    let nine = [vec![9], vec![0; 31]].concat();
    let step = |(k, u): (Vec<u8>, Vec<u8>), _| {
        (cells(&CPU.ecdh(&curve, &column([&k]), &column([u])).unwrap()).remove(0), k)
    };
    let (k, _) = (0..iterated[1]["times"].as_u64().unwrap()).fold((nine.clone(), nine), step);
    assert_eq!(k, json_bytes(&iterated[1]["key"]));
}

#[test]
fn ristretto255() {
    let Some(file) = read_json("rfc9496-ristretto255/ristretto255.json") else { return };
    let curve = curve("ristretto255");
    let multiples = file["generator_multiples"].as_array().unwrap();
    let invalid = column(
        file["invalid_encodings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| json_bytes(&case["encoding"])),
    );
    on_every_engine(curve.name(), |engine| {
        assert_cells(
            &engine.mul_generator(&curve, &column((0..16).map(|k| [k]))).unwrap(),
            multiples.iter().map(json_bytes),
        );
        assert_eq!(engine.normalize(&curve, &invalid).unwrap().failures(), 29);
    });
}
