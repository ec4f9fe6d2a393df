//! Key files, curve files, and the cells of keys and signatures that kernels decode.

use std::sync::LazyLock;

use hushgrid_algebra::{Column, Curve, Message, SignatureOptions, Strength};
use hushgrid_channel::Identity;
use hushgrid_operations::{Key, KeyOptions};

use crate::{ENGINE, Parser, files, in_file};

pub(crate) const PARSERS: &[Parser] = &[
    Parser {
        name: "key-file",
        feed: |bytes| {
            let options =
                KeyOptions { curve: None, strength: Strength::AllowInsecure, password: None };
            in_file(bytes, |path| Key::read(path, options))
                .is_ok_and(|key| key.public(&ENGINE).is_ok())
        },
        seeds: files![
            "examples/signer-p256.pem",
            "crates/fuzzing/seeds/sec1.der",
            "crates/fuzzing/seeds/identity.pem",
            "crates/fuzzing/seeds/certificate.der",
            "crates/fuzzing/seeds/openssh.key",
            "crates/fuzzing/seeds/openssh.pub",
        ],
        quick_rounds: 2000,
    },
    Parser {
        name: "identity",
        feed: |bytes| in_file(bytes, |path| Identity::load(path)).is_ok(),
        seeds: files!["crates/fuzzing/seeds/identity.pem"],
        quick_rounds: 500,
    },
    Parser {
        name: "curve-file",
        feed: |bytes| {
            Curve::from_toml(&String::from_utf8_lossy(bytes), Strength::AllowInsecure).is_ok()
        },
        seeds: files!["crates/fuzzing/seeds/curve.toml"],
        quick_rounds: 300,
    },
    Parser { name: "signature", feed: signature, seeds: signed, quick_rounds: 1000 },
];

static CURVES: LazyLock<[Curve; 5]> = LazyLock::new(|| {
    ["secp256k1", "sm2", "p521", "ed25519", "bls12-381"]
        .map(|name| Curve::named(name).expect("a named curve"))
});

fn message() -> Message<'static> {
    Message::bytes(Column::repeated(b"pay 10"))
}

/// A curve's number, the key's length, the key, and the signature.
fn signed() -> Vec<Vec<u8>> {
    let options = SignatureOptions::new().deterministic(true);
    let seed = |(number, curve): (usize, &Curve)| {
        let secret = vec![1; curve.secret_bytes()];
        let secret = Column::repeated(&secret);
        let public = ENGINE.public_key(curve, secret).expect("a key");
        let signature = ENGINE.sign(curve, &options, secret, message()).expect("a signature");
        let [public, signature] = [&public, &signature].map(|rows| rows.get(0).expect("a row"));
        [&[number as u8, public.len() as u8], public, signature].concat()
    };
    CURVES.iter().enumerate().map(seed).collect()
}

/// One row takes the CPU's scalar code, and four its vector code. They must agree.
fn signature(bytes: &[u8]) -> bool {
    let [curve, key_length, cells @ ..] = bytes else { return false };
    let curve = &CURVES[usize::from(*curve) % CURVES.len()];
    let (public, signature) = cells.split_at(cells.len().min(usize::from(*key_length)));
    let verdict = |rows| {
        let [public, signature] = [public, signature]
            .map(|cell| hushgrid_algebra::ColumnBuf::from_iter(std::iter::repeat_n(cell, rows)));
        let verdicts =
            ENGINE.verify(curve, &SignatureOptions::new(), &public, &signature, message());
        verdicts.expect("a bad cell fails its row alone").status(rows - 1)
    };
    let alone = verdict(1);
    assert_eq!(alone, verdict(4));
    alone.is_ok()
}
