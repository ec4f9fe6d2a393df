//! Botan's files: RFC 6979, ECDH, SM2 and SM3.

use hushgrid_algebra::{Column, Curve, Hash, Message, Scheme, SignatureOptions, Strength};

use super::{read, records};
use crate::support::engines::CPU;
use crate::support::{assert_cells, column, curve, on_every_engine};

/// FRP256v1 has no name here.
fn named(group: &str) -> Option<Curve> {
    (group != "frp256v1").then(|| curve(&group.replace("brainpool", "brainpoolP")))
}

#[test]
fn deterministic_ecdsa() {
    let Some(text) = read("botan/ecdsa_rfc6979.vec") else { return };
    let mut checked = 0;
    for record in records(&text, "Signature") {
        let hash = record.text("Hash");
        let inner = hash.strip_prefix("Raw(").map(|inner| inner.trim_end_matches(')'));
        // Nonces from SHA-1 are not offered.
        let (Some(curve), Ok(hash)) =
            (named(record.text("Group")), inner.unwrap_or(hash).parse::<Hash>())
        else {
            continue;
        };
        let (options, message) =
            (SignatureOptions::new().hash(hash).deterministic(true), record.bytes("Msg"));
        let message = Column::repeated(&message);
        let message =
            if inner.is_some() { Message::Digest(message) } else { Message::Bytes(message) };
        on_every_engine(if hash == Hash::Sha256 { curve.name() } else { "native" }, |engine| {
            assert_cells(
                &engine.sign(&curve, &options, &column([record.bytes("X")]), message).unwrap(),
                [record.bytes("Signature")],
            );
        });
        checked += 1;
    }
    assert!(checked >= 70, "{checked}");
}

#[test]
fn key_agreement() {
    let Some(text) = read("botan/ecdh.vec") else { return };
    let records = records(&text, "K");
    assert!(records.len() > 100);
    for group in records.chunk_by(|a, b| a.text("section") == b.text("section")) {
        let Some(curve) = named(group[0].text("section")) else { continue };
        let [secrets, peers] = ["Secret", "CounterKey"]
            .map(|key| column(group.iter().map(|record| record.bytes(key))));
        on_every_engine(curve.name(), |engine| {
            assert_cells(
                &engine.ecdh(&curve, &secrets, &peers).unwrap(),
                group.iter().map(|record| record.bytes("K")),
            );
        });
    }
}

#[test]
fn sm2_signatures() {
    let Some(text) = read("botan/sm2_sig.vec") else { return };
    let records = records(&text, "Signature");
    assert!(records.len() >= 7);
    for record in records {
        let keys = [("p", "P"), ("a", "A"), ("b", "B"), ("gx", "xG"), ("gy", "yG"), ("n", "Order")];
        let description =
            keys.map(|(ours, theirs)| format!("{ours} = '{}'\n", record.text(theirs))).concat();
        let curve = Curve::from_toml(&description, Strength::Secure).unwrap();
        let hash = record.text("Hash").parse::<Hash>().ok();
        let options =
            SignatureOptions::new().scheme(Scheme::Sm2).id(record.text("Ident").as_bytes());
        let options = options.hash(hash.unwrap_or(Hash::Sm3));
        let messages = column([record.bytes("Msg"), b"another".to_vec()]);
        let message =
            if hash.is_some() { Message::bytes(&messages) } else { Message::digest(&messages) };
        let key = CPU.public_key(&curve, &column(vec![record.bytes("x"); 2])).unwrap();
        on_every_engine("native", |engine| {
            let verdicts = engine
                .verify(
                    &curve,
                    &options,
                    &key,
                    Column::repeated(&record.bytes("Signature")),
                    message,
                )
                .unwrap();
            assert!(verdicts.status(0).is_ok() && !verdicts.status(1).is_ok());
        });
    }
}

#[test]
fn sm3() {
    let Some(text) = read("botan/sm3.vec") else { return };
    let records = records(&text, "Out");
    assert!(records.len() > 100);
    let messages = column(records.iter().map(|record| record.bytes("In")));
    on_every_engine("any", |engine| {
        assert_cells(
            &engine.digest(Hash::Sm3, &messages).unwrap(),
            records.iter().map(|record| record.bytes("Out")),
        );
    });
}
