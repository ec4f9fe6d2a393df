//! `msm`, and `verify --keys`. Sums are of known multiples, so their logarithms can be added up.

use crate::support::{Folder, G, G2, G3, pipe};

/// The multiples of the generator by 0, 1, 2 and so on.
fn multiples(curve: &str, count: u64) -> Vec<String> {
    let logs = String::from_iter((0..count).map(|log| format!("{log}\n")));
    let run = pipe(&format!("mul --curve {curve} --as scalar=decimal"), format!("scalar\n{logs}"));
    run.exits(0).column("result").into_iter().map(String::from).collect()
}

fn multiple(curve: &str, log: u64) -> String {
    pipe(&format!("mul --curve {curve} --as scalar=decimal"), format!("scalar\n{log}\n"))
        .cell("result")
        + "\n"
}

#[test]
fn each_kind_of_group_sums_with_zeros_and_infinity() {
    for curve in ["p256", "ed25519", "ristretto255", "bn128", "bls12-381 --group g2"] {
        let points = multiples(curve, 9);
        let rows = (0..9).map(|n| format!("{},{}\n", 100 * (n % 4), points[n as usize]));
        let table = format!("scalar,point\n{}", String::from_iter(rows));
        let sum = pipe(&format!("msm --curve {curve} --as scalar=decimal"), table).exits(0);
        assert_eq!(sum.stdout, multiple(curve, (0..9).map(|n| n * 100 * (n % 4)).sum()), "{curve}");
    }
    assert_eq!(pipe("msm --curve secp256k1", "scalar,point\n").exits(0).stdout, "00\n");
    pipe("msm --curve x25519", "scalar,point\n").is_refused("x25519 has no");
}

#[test]
fn two_long_tables_are_read_in_step() {
    const ROWS: u64 = 40_000;
    let (folder, few) = (Folder::new(), multiples("secp256k1", 11));
    // The long rows put the ends of this table's batches elsewhere than the other's.
    let point = |n: u64| format!("{},{}\n", few[(n % 11) as usize], "x".repeat(200));
    let points = Vec::from_iter((0..ROWS).map(point));
    folder.write("points.csv", format!("base,note\n{}", points.concat()));
    let scalars =
        |rows| format!("scalar\n{}", String::from_iter((0..rows).map(|n| format!("{n:x}\n"))));
    let command = "msm --curve secp256k1 --threads 1 --points points.csv --column point=base -";
    let sum = folder.pipe(command, scalars(ROWS)).exits(0);
    assert_eq!(sum.stdout, multiple("secp256k1", (0..ROWS).map(|n| n * (n % 11)).sum()));
    folder.pipe(command, scalars(ROWS + 1)).is_refused("row 40001: no point is left");
    folder.pipe(command, scalars(ROWS - 1)).is_refused("points.csv: row 40000: no scalar is left");
    folder.write("points.csv", format!("base,note\n{}0400,\n", points[1..].concat()));
    folder.pipe(command, scalars(ROWS)).is_refused("points.csv: row 40000: malformed point");
}

#[test]
fn the_first_bad_row_stops_a_sum() {
    let off = format!("{}00", &G[..128]);
    for (rows, cause) in [
        (format!("1,{G}\n1,{off}\nzz,{G}\n"), "row 2: point not on the curve"),
        (format!("1,{G}\nzz,{G}\n1,{off}\n"), "row 2: scalar: not hex"),
        (format!("1,{G}\n1,{G}\n1,\n"), "row 3: point: empty"),
        (format!("1,{G}\n{},{G}\n", "ff".repeat(257)), "row 2: scalar empty or too long"),
    ] {
        pipe("msm --curve secp256k1", format!("scalar,point\n{rows}")).is_refused(cause);
    }
}

#[test]
fn each_gives_a_sum_and_a_status_for_every_row() {
    let table = format!("n,scalar,point\n1,{0:064x}{0:064x},{G}{G2}\n2,{0:064x},{G}{G}\n3,,\n", 1);
    let sums = pipe("msm --curve secp256k1 --each", table).exits(1);
    assert_eq!(sums.column("result"), [G3, "", "00"]);
    assert_eq!(sums.column("status"), ["ok", "malformed point", "ok"]);
}

#[test]
fn signers_are_numbers_into_a_table_of_keys() {
    for curve in ["bls12-381", "bls12-381 --group g2"] {
        let (folder, keys) = (Folder::new(), multiples(curve, 14));
        folder.write("keys.csv", format!("public\n{}\n", keys.join("\n")));
        // Key n has the secret n, so the sum of some signatures is that by the sum of their numbers.
        let signature =
            pipe(&format!("sign --curve {curve}"), "secret,message\n0d,m\n").cell("signature");
        let (signers, expected): (Vec<_>, Vec<_>) = [
            (r#""1 12""#, "ok"),
            (r#"" 10  2 1 ""#, "ok"),
            ("13", "ok"),
            ("[6, 7]", "ok"),
            (r#"["4", "4", "5"]"#, "ok"),
            (r#""1 11""#, "signature does not match"),
            (r#""0 13""#, "point at infinity"),
            (r#""13 14""#, "unknown signer"),
            (r#""1,12""#, "signers: not whole numbers with spaces between"),
            ("[14, -1]", "signers: not whole numbers with spaces between"),
            ("[]", "signers: empty"),
        ]
        .into_iter()
        .unzip();
        let row =
            |list| format!(r#"{{"signers": {list}, "signature": "{signature}", "message": "m"}}"#);
        let table = Vec::from_iter(signers.into_iter().map(row)).join("\n");
        let command = format!("verify --curve {curve} --keys keys.csv -");
        assert_eq!(folder.pipe(&command, &table).exits(1).column("status"), expected);
        folder.pipe(&format!("{command} --suite basic"), &table).is_refused("use pop");
        folder.write("keys.csv", format!("public\n{}\n00\n", keys[1]));
        folder.pipe(&command, &table).is_refused("keys.csv: row 2: malformed point");
    }
}
