//! The flags of `sign`, `verify` and `recover`.

use crate::support::{G, Run, pipe, run};

const ONE: &str = "0000000000000000000000000000000000000000000000000000000000000001";

/// Signs `abc` on secp256k1 with the secret 1, whose public key is the generator.
fn sign(flags: &str) -> String {
    let table = format!("secret,message\n{ONE},abc\n");
    pipe(&format!("sign --curve secp256k1 {flags}"), table).cell("signature")
}

fn verify(flags: &str, signature: &str) -> Run {
    let table = format!("public,signature,message\n{G},{signature},abc\n");
    pipe(&format!("verify --curve secp256k1 {flags}"), table)
}

#[test]
fn deterministic_signatures_are_those_of_rfc_6979_for_each_form_of_message() {
    let secret = "c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721";
    let r = "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716";
    let s = "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8";
    for (column, cell) in [
        ("message", "sample"),
        ("message_hex", "0x73616D706C65"),
        ("digest", "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf"),
    ] {
        let table = format!("secret,{column}\n{secret},{cell}\n");
        let sign = |flags| pipe(&format!("sign --curve p256 --deterministic {flags}"), &table);
        assert_eq!(sign("").cell("signature"), format!("{r}{s}"));
        assert_eq!(sign("--format der").cell("signature"), format!("3046022100{r}022100{s}"));
    }
}

#[test]
fn signatures_are_hedged_by_default() {
    assert_ne!(sign(""), sign(""));
}

#[test]
fn a_signature_verifies_only_under_its_own_flags() {
    for flags in [
        "--hash sha224",
        "--hash sha512",
        "--hash keccak256",
        "--hash sha256d",
        "--scheme sm2",
        "--profile bitcoin",
        "--profile ethereum",
    ] {
        let signature = sign(flags);
        assert_eq!(verify(flags, &signature).exits(0).stdout, "row,status\n1,ok\n", "{flags}");
        verify("", &signature).exits(1);
    }
    let signature = sign("--scheme sm2 --id abc");
    verify("--scheme sm2 --id-hex 616263", &signature).exits(0);
    verify("--scheme sm2", &signature).exits(1);
    verify("", &sign("--profile jose")).exits(0);
    verify("", &sign("--profile bitcoin --hash sha256")).exits(0);
}

#[test]
fn schnorr_verifies_under_the_x_only_key() {
    let table =
        format!("public,signature,message\n{},{},abc\n", &G[2..66], sign("--scheme schnorr"));
    pipe("verify --curve secp256k1 --scheme schnorr", &table).exits(0);
    pipe("verify --curve secp256k1 --scheme schnorr", table.replace(",abc", ",abd")).exits(1);
}

#[test]
fn low_s_is_produced_and_demanded() {
    let verify_low = |flags| {
        let table = format!("secret,message\n{}", format!("{ONE},abc\n").repeat(64));
        let signed = pipe(&format!("sign --curve secp256k1 {flags}"), table).exits(0);
        let rows = signed.column("signature").join(&format!(",{G},abc\n"));
        pipe(
            "verify --curve secp256k1 --low-s",
            format!("signature,public,message\n{rows},{G},abc"),
        )
    };
    verify_low("--low-s").exits(0);
    assert!(verify_low("").exits(1).column("status").contains(&"high s"));
}

#[test]
fn recover_gives_the_key_and_its_ethereum_address() {
    for flags in ["--profile ethereum", "--format recoverable"] {
        let signature = sign(flags);
        let table = format!("signature,message\n{signature},abc\n{}1f,abc\n", &signature[..128]);
        assert_eq!(
            pipe(&format!("recover --curve secp256k1 {flags}"), table).exits(1).stdout,
            format!(
                "row,public,address,status\n1,{G},7e5f4552091a69125d5dfcb7b8c2659029395bdf,ok\n\
                 2,,,bad recovery id\n"
            )
        );
    }
    let no_rows = pipe("recover --curve p256", "signature,digest\n").exits(0);
    assert_eq!(no_rows.stdout, "row,public,status\n");
}

#[test]
fn flags_that_do_not_fit_are_refused_even_without_rows() {
    for (flags, reason) in [
        ("--curve p256 --scheme schnorr", "does not work on"),
        ("--curve x25519", "no signatures"),
        ("--curve ed25519 --format der", "no der format"),
        ("--curve p256 --id me", "sm2"),
        ("--curve sm2 --id-hex me", "--id-hex: not hex"),
        ("--curve p256 --hash md5", "sha256"),
    ] {
        pipe(&format!("sign {flags}"), "secret,message\n").is_refused(reason);
    }
    run("sign --curve p256").is_refused("give a FILE");
}
