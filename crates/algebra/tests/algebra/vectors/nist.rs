//! NIST's CAVP files, on the five prime curves.

use hushgrid_algebra::{ColumnBuf, Curve, Hash, Message, SignatureOptions};
use num_bigint::BigUint;

use super::{Record, hash_or_digest, read, records};
use crate::support::{assert_cells, column, curve, on_every_engine, padded};

/// Runs `check` on each section of a prime curve, and makes sure of their number.
fn for_each_section(
    file: &str,
    last_key: &str,
    sections: usize,
    check: impl Fn(&Curve, &str, &[Record]),
) {
    let Some(text) = read(&format!("nist-cavp/{file}")) else { return };
    let mut records = records(&text, last_key);
    records.retain(|record| record.text("section").starts_with("P-"));
    let groups: Vec<_> = records.chunk_by(|a, b| a.text("section") == b.text("section")).collect();
    assert_eq!(groups.len(), sections);
    for group in groups {
        let section = group[0].text("section");
        let (name, hash) = section.split_once(',').unwrap_or((section, ""));
        check(&curve(name), hash, group);
    }
}

/// Each record's numbers end to end, after `prefix`.
fn joined(records: &[Record], prefix: &[u8], keys: &[&str], width: usize) -> ColumnBuf {
    let number = |record: &Record, key| padded(&BigUint::from_bytes_be(&record.bytes(key)), width);
    column(records.iter().map(|record| {
        prefix
            .iter()
            .copied()
            .chain(keys.iter().flat_map(|key| number(record, key)))
            .collect::<Vec<_>>()
    }))
}

fn passes(record: &Record) -> bool {
    record.0.get("Result").is_none_or(|result| result.starts_with('P'))
}

fn check_signatures(curve: &Curve, hash: &str, records: &[Record]) {
    let keys = joined(records, &[4], &["Qx", "Qy"], curve.field_bytes());
    let signatures = joined(records, &[], &["R", "S"], curve.secret_bytes());
    let messages = column(records.iter().map(|record| hash_or_digest(hash, record.bytes("Msg")).1));
    let hash = hash_or_digest(hash, vec![]).0;
    let message =
        if hash.is_some() { Message::bytes(&messages) } else { Message::digest(&messages) };
    let options = SignatureOptions::new().hash(hash.unwrap_or(Hash::Sha256));
    on_every_engine(curve.name(), |engine| {
        let verdicts = engine.verify(curve, &options, &keys, &signatures, message).unwrap();
        assert!(
            records
                .iter()
                .enumerate()
                .all(|(row, record)| verdicts.status(row).is_ok() == passes(record))
        );
    });
}

#[test]
fn signature_verification() {
    for_each_section("SigVer.rsp.gz", "Result", 25, check_signatures);
}

#[test]
fn generated_signatures() {
    for_each_section("SigGen.txt.gz", "S", 25, check_signatures);
}

#[test]
fn key_pairs() {
    for_each_section("KeyPair.rsp", "Qy", 5, |curve, _, records| {
        let keys = joined(records, &[4], &["Qx", "Qy"], curve.field_bytes());
        on_every_engine(curve.name(), |engine| {
            let found = engine
                .public_key(curve, &column(records.iter().map(|record| record.bytes("d"))))
                .unwrap();
            assert_cells(&found, (0..keys.len()).map(|row| keys.get(row)));
        });
    });
}

#[test]
fn public_key_validation() {
    for_each_section("PKV.rsp", "Result", 5, |curve, _, records| {
        on_every_engine(curve.name(), |engine| {
            let verdicts = engine
                .normalize(curve, &joined(records, &[4], &["Qx", "Qy"], curve.field_bytes()))
                .unwrap();
            assert!(
                records
                    .iter()
                    .enumerate()
                    .all(|(row, record)| verdicts.status(row).is_ok() == passes(record))
            );
        });
    });
}

#[test]
fn key_agreement() {
    for_each_section("KAS_ECC_CDH_PrimitiveTest.txt", "ZIUT", 5, |curve, _, records| {
        let secrets = column(records.iter().map(|record| record.bytes("dIUT")));
        let peers = joined(records, &[4], &["QCAVSx", "QCAVSy"], curve.field_bytes());
        on_every_engine(curve.name(), |engine| {
            assert_cells(
                &engine.ecdh(curve, &secrets, &peers).unwrap(),
                records.iter().map(|record| record.bytes("ZIUT")),
            );
        });
    });
}
