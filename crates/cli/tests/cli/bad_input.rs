//! A bad cell costs its row; a bad file or flag costs the run.

use crate::support::{Folder, G, G2, G3, pipe, run};

#[test]
fn a_bad_cell_is_the_status_of_its_row_alone() {
    let table = format!("p,q\n{G},{G}\nxyz,{G}\n{G},\n{G},0x\n{G},123\n{G},0102\n{G},{G2}\n");
    let sums = pipe("add --curve secp256k1", table).exits(1);
    assert_eq!(
        sums.stdout,
        format!(
            "row,result,status\n1,{G2},ok\n2,,p: not hex\n3,,q: empty\n4,,q: empty\n\
             5,,q: odd number of hex digits\n6,,malformed point\n7,{G3},ok\n"
        )
    );
    assert_eq!(sums.stderr, "not ok: 5 of 7 rows\n");
}

#[test]
fn a_null_message_is_not_an_empty_one() {
    let table = "{\"message\": \"\"}\n{\"message\": null}\n{\"other\": 1}\n";
    let points = pipe("hash-to-curve --curve p256 --dst test", table).exits(1);
    assert_eq!(points.column("status"), ["ok", "message: missing", "message: missing"]);
}

#[test]
fn every_command_takes_no_rows_and_only_bad_rows() {
    let header = "secret,public,signature,message_hex,scalar,point,p,q,a,b\n";
    let field = format!("field mul --modulus {}", crate::support::MODULUS);
    let on_curve =
        ["public", "sign", "verify", "recover", "ecdh", "mul", "add", "hash-to-curve --dst x"];
    let on_curve = on_curve.map(|command| format!("{command} --curve secp256k1"));
    let with_key = "verify --key examples/signer-p256.pem".to_owned();
    for command in on_curve.iter().chain([&field, &with_key]) {
        assert_eq!(pipe(command, header).exits(0).stdout.lines().count(), 1, "{command}");
        let bad = pipe(command, format!("{header}{}\n", ["?"; 10].join(","))).exits(1);
        assert!(bad.column("status")[0].ends_with("not hex"), "{command}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_name_line_and_cause() {
    let folder = Folder::new();
    for (table, reason) in [
        ("", "in.csv"),
        ("p,r\n00,00\n", "in.csv, line 1: there is no column \"q\""),
        ("p,q\n00,00\n00,00,00\n", "in.csv, line 3"),
        ("p,q\n00,\"00\n", "in.csv, line 2"),
    ] {
        folder.write("in.csv", table);
        folder.run("add --curve p256 in.csv").is_refused(reason);
    }
    folder.run("add --curve p256 absent.csv").is_refused("absent.csv");
    folder.run("add --curve p256 examples").is_refused("examples");
}

#[test]
fn bad_usage_exits_with_2() {
    for (arguments, reason) in [
        ("", "Usage"),
        ("verfy", "verify"),
        ("keygen --curve p256 --count many", "--count"),
        ("keygen --curve p256 --threads 0", "--threads"),
        ("keygen --curve p256 --device tpu", "tpu"),
        ("mul --curve p256 --scalar seven", "--scalar: not hex"),
        ("field div --modulus 7", "sqrt"),
    ] {
        run(arguments).is_refused(reason);
    }
}
