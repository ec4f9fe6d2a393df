//! `keygen`, `public`, `mul`, `add`, `field` and `hash-to-curve`, and choosing a curve.

use crate::support::{Folder, G, G2, G3, MODULUS, pipe, run};
use std::collections::HashSet;

#[test]
fn keygen_and_public_agree_on_every_named_curve() {
    let curves = run("curves").exits(0).stdout;
    for line in curves.lines().skip(1).filter(|line| !line.contains("only for")) {
        let fields: Vec<_> = line.split_whitespace().collect();
        let insecure = if line.ends_with("needs --insecure") { "--insecure" } else { "" };
        let curve = format!("--curve {} {insecure}", fields[0]);
        let keys = run(&format!("keygen --count 3 {curve}")).exits(0);
        assert!(keys.stdout.starts_with("row,secret,public,status\n1,"));
        assert_eq!(HashSet::<_>::from_iter(keys.column("secret")).len(), 3, "{line}");
        assert_eq!((keys.column("secret")[0].len() / 2).to_string(), fields[1]);
        let derived = pipe(&format!("public {curve}"), &keys.stdout).exits(0);
        assert_eq!(derived.column("public"), keys.column("public"), "{line}");
    }
    assert!(curves.lines().count() > 32, "{curves}");
}

#[test]
fn keygen_makes_one_key_by_default_and_none_if_asked() {
    assert_eq!(run("keygen --curve p256").cell("row"), "1");
    assert_eq!(run("keygen --curve p256 --count 0").exits(0).stdout, "row,secret,public,status\n");
}

#[test]
fn mul_takes_scalars_and_points_from_columns_or_flags() {
    let mul = |flags: &str, table: &str| pipe(&format!("mul --curve secp256k1 {flags}"), table);
    assert_eq!(mul("", "scalar\n01\n0x2\n3\n0\n").exits(0).column("result"), [G, G2, G3, "00"]);
    assert_eq!(mul("", &format!("scalar,point\n3,{G}\n1,{G2}\n")).column("result"), [G3, G2]);
    assert_eq!(mul("", &format!("scalar,point\n2,{G}\n2,{G}\n")).column("result"), [G2, G2]);
    assert_eq!(mul(&format!("--point {G}"), "scalar\n2\n3\n").column("result"), [G2, G3]);
    // Compressed, bare and infinite points.
    let points = format!("point\n02{}\n{}\n00\n", &G[2..66], &G[2..]);
    for flags in ["--scalar 3", "--scalar 3 --vartime"] {
        assert_eq!(mul(flags, &points).exits(0).column("result"), [G3, G3, "00"]);
    }
}

#[test]
fn flags_alone_make_one_row() {
    assert_eq!(run("mul --curve secp256k1 --scalar 2").cell("result"), G2);
    let flags = format!("mul --curve secp256k1 --scalar 3 --point {G}");
    assert_eq!(run(&flags).cell("result"), G3);
    assert_eq!(run(&format!("{flags} --vartime")).cell("result"), G3);
    pipe(&flags, "scalar\n1\n").is_refused("leave the file out");
    pipe("mul --curve secp256k1 --scalar 2", "points\n00\n").is_refused("no column \"point\"");
    pipe("mul --curve secp256k1 --vartime", "scalar\n1\n").is_refused("--scalar");
}

#[test]
fn little_endian_scalars_must_be_whole_bytes() {
    let found = pipe("mul --curve ristretto255", "scalar\n123\n").exits(1);
    assert_eq!(found.column("status"), ["scalar: odd number of hex digits"]);
}

#[test]
fn add_doubles_and_reaches_infinity() {
    let (minus_g, off_curve) = (format!("03{}", &G[2..66]), G.replace("d4b8", "d4b9"));
    let table = format!("p,q\n{G},{G2}\n{G},{G}\n{G},{minus_g}\n{off_curve},{G}\n00,{G}\n");
    let sums = pipe("add --curve secp256k1", table).exits(1);
    assert_eq!(sums.column("result"), [G3, G2, "00", "", G]);
    assert_eq!(sums.column("status")[3], "point not on the curve");
}

#[test]
fn field_operations_give_the_known_answers() {
    let prime = u128::from_str_radix(MODULUS, 16).unwrap();
    for (operation, expected) in [
        ("add", 0x15),
        ("sub", 0xb),
        ("mul", 0x50),
        ("pow", 1 << 20),
        ("sqr", 0x100),
        ("inv", 1 << 123),
        ("mul --constant 3", 0x30),
        ("sub --constant 0x11", prime - 1),
    ] {
        let found = pipe(&format!("field {operation} --modulus {MODULUS}"), "a,b\n10,5\n");
        assert_eq!(found.cell("result"), format!("{expected:032x}"), "{operation}");
    }
    let root = pipe(&format!("field sqrt --modulus 0x{MODULUS}"), "a\n10\n").cell("result");
    assert!([4, prime - 4].contains(&u128::from_str_radix(&root, 16).unwrap()));
}

#[test]
fn field_names_what_it_cannot_do() {
    let inverses = pipe(&format!("field inv --modulus {MODULUS}"), format!("a\n0\n{MODULUS}\n1\n"));
    let statuses = ["zero has no inverse", "value not below the modulus", "ok"];
    assert_eq!(inverses.exits(1).column("status"), statuses);
    pipe(&format!("field inv --modulus {MODULUS}f"), "a\n1\n").is_refused("modulus");
    pipe("field inv --modulus prime", "a\n1\n").is_refused("--modulus: not hex");
    pipe(&format!("field sqr --modulus {MODULUS} --constant 2"), "a\n1\n").is_refused("--constant");
    pipe(&format!("field add --modulus {MODULUS}"), "a\n1\n").is_refused("no column \"b\"");
}

#[test]
fn hash_to_curve_gives_the_point_of_rfc_9380() {
    let command = "hash-to-curve --curve p256 --dst QUUX-V01-CS02-with-P256_XMD:SHA-256_SSWU_RO_";
    let expected = "040bb8b87485551aa43ed54f009230450b492fead5f1cc91658775dac4a3388a0f\
        5c41b3d0731a27a7b14bc0bf0ccded2d8751f83493404c84a88e71ffd424212e";
    assert_eq!(pipe(command, "message\nabc\n").cell("result"), expected);
    assert_eq!(pipe(command, "message_hex\n616263\n").cell("result"), expected);
    pipe("hash-to-curve --curve p256", "message\nabc\n").is_refused("--dst");
    pipe("hash-to-curve --curve brainpoolP256r1 --dst x", "message\nabc\n").is_refused("brainpool");
}

#[test]
fn a_curve_comes_from_a_toml_file() {
    let (folder, (gx, gy)) = (Folder::new(), G[2..].split_at(64));
    let toml = format!(
        "p = 'fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f'\n\
         n = 'fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141'\n\
         a = 0\nb = 7\ngx = '{gx}'\ngy = '{gy}'\n"
    );
    folder.write("mine.toml", format!("\u{feff}{}", toml.replace('\n', "\r\n")));
    assert_eq!(folder.run("mul --curve mine.toml --scalar 3").cell("result"), G3);
    folder.write("wrong.toml", toml.replace("b = 7", "b = 5"));
    folder.run("keygen --curve wrong.toml").is_refused("wrong.toml: invalid curve");
    folder.run("keygen --curve absent.toml").is_refused("absent.toml");
}

#[test]
fn unknown_and_weak_curves_are_refused() {
    run("keygen").is_refused("--curve");
    run("keygen --curve p257").is_refused("p257");
    run("keygen --curve secp160r1").is_refused("--insecure");
}
