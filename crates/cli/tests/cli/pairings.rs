//! Pairings and BLS signatures. The library's tests compare the values with other implementations.

use crate::support::{Folder, pipe, run};

fn multiple(curve: &str, group: &str, scalar: &str) -> String {
    run(&format!("mul --curve {curve} --group {group} --scalar {scalar}")).cell("result")
}

#[test]
fn pairings_are_bilinear_and_products_and_powers_agree() {
    for curve in ["bls12-381", "alt-bn128", "bn254-nogami"] {
        let [p1, p2, p6] = ["1", "2", "6"].map(|scalar| multiple(curve, "g1", scalar));
        let [q1, q3, q4] = ["1", "3", "4"].map(|scalar| multiple(curve, "g2", scalar));
        let table = format!("g1,g2\n{p6},{q1}\n{p2},{q3}\n{q1},{p1}\n{p1},{q1}\n");
        let values = pipe(&format!("pairing --curve {curve}"), table).exits(1);
        let [six, same, "", one] = values.column("result")[..] else { panic!("{values:?}") };
        assert!(six == same && six != one);

        assert_eq!(
            run(&format!("pairing --curve {curve} --g1 {p2} --g2 {q3}")).cell("result"),
            six
        );
        let sum = format!("g1,g2,g1_2,g2_2\n{p2},{q1},{p1},{q4}\n");
        assert_eq!(pipe(&format!("pairing --curve {curve} --pairs 2"), sum).cell("result"), six);
        let power = format!("value,scalar\n{one},6\n");
        assert_eq!(pipe(&format!("target-pow --curve {curve}"), power).cell("result"), six);
    }
}

#[test]
fn the_check_tells_false_from_malformed() {
    let minus_one = "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000000";
    let [p, minus_p] = ["1", minus_one].map(|scalar| multiple("alt-bn128", "g1", scalar));
    let q = multiple("alt-bn128", "g2", "5");
    let table = format!("input\n0x{p}{q}{minus_p}{q}\n{p}{q}\n0x\n{p}\n");
    let verdicts = pipe("pairing-check --curve alt-bn128", table).exits(1);
    let [holds, fails, empty, short] = verdicts.column("status")[..] else { panic!() };
    assert_eq!([holds, empty], ["ok"; 2]);
    assert!(fails.contains("not one") && short.contains("malformed"), "{verdicts:?}");
}

#[test]
fn bls_signatures_verify_alone_and_as_a_sum() {
    for flags in ["--curve bls12-381", "--curve bls12-381 --group g2"] {
        let folder = Folder::new();
        let keys = folder.run(&format!("keygen {flags} --count 3")).exits(0);
        let (secret, public) = (keys.column("secret"), keys.column("public"));
        let rows = |last: &dyn Fn(usize) -> String| {
            String::from_iter(
                (0..3).map(|at| format!("{},{},{}\n", secret[at], public[at], last(at))),
            )
        };
        folder.write("same.csv", format!("secret,public,message\n{}", rows(&|_| "block".into())));
        let signed = folder.run(&format!("sign {flags} same.csv")).exits(0);
        let signature = signed.column("signature");
        let swapped = rows(&|at| format!("block,{}", signature[at.min(1)]));
        let table = format!("secret,public,message,signature\n{swapped}");
        let verdicts = pipe(&format!("verify {flags}"), &table).exits(1);
        assert_eq!(
            Vec::from_iter(verdicts.column("status").iter().map(|s| *s == "ok")),
            [true, true, false]
        );
        let other_suite = pipe(&format!("verify {flags} --suite basic"), &table).exits(1);
        assert!(!other_suite.column("status").contains(&"ok"));

        let sum = pipe(&format!("aggregate signatures {flags}"), &signed.stdout).exits(0).stdout;
        let key = folder.run(&format!("aggregate keys {flags} same.csv")).exits(0).stdout;
        let (sum, key) = (sum.trim(), key.trim());
        let each = format!("public\n{}\n", public.concat());
        assert_eq!(pipe(&format!("aggregate keys {flags} --each"), each).cell("public"), key);
        pipe(&format!("verify {flags}"), format!("public,signature,message\n{key},{sum},block\n"))
            .exits(0);
        let verify =
            |sum| folder.run(&format!("aggregate verify {flags} same.csv --signature {sum}"));
        assert_eq!(verify(sum).exits(0).stdout, "ok\n");
        assert_ne!(verify(signature[0]).exits(1).stdout, "ok\n");
    }
}

#[test]
fn sums_read_uncompressed_output() {
    for group in ["g1", "g2"] {
        let flags = format!("--curve bls12-381 --group {group}");
        let keys = pipe(&format!("public {flags} --uncompressed"), "secret\n02\n03\n").exits(0);
        let sum = pipe(&format!("aggregate keys {flags}"), keys.stdout).exits(0).stdout;
        assert_eq!(sum.trim(), multiple("bls12-381", group, "5"));
    }
}

#[test]
fn a_proof_of_possession_needs_no_message_and_takes_no_other() {
    let (flags, key) = ("--curve bls12-381 --suite proof", multiple("bls12-381", "g1", "7"));
    let proof = pipe(&format!("sign {flags}"), "secret\n07\n").cell("signature");
    pipe(&format!("verify {flags}"), format!("public,signature\n{key},{proof}\n")).exits(0);
    let table = format!("public,signature,message_hex\n{key},{proof},{key}\n{key},{proof},00\n");
    let verdicts = pipe(&format!("verify {flags}"), table).exits(1);
    assert_eq!(verdicts.column("status"), ["ok", "message is not the key"]);
    // What a rogue signer would bring: a signature under the proofs' tag, over something else.
    let rogue = "sign --curve bls12-381 --dst BLS_POP_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";
    let rogue = pipe(rogue, "secret,message\n07,m\n").cell("signature");
    pipe(&format!("verify {flags}"), format!("public,signature,message\n{key},{rogue},m\n"))
        .exits(1);
}

#[test]
fn a_sum_names_the_row_that_spoils_it() {
    let key = multiple("bls12-381", "g1", "7");
    let sum = |cells: String| pipe("aggregate keys --curve bls12-381", format!("public\n{cells}"));
    sum(format!("{key}\nc0{}\n", "00".repeat(47))).is_refused("row 2");
    sum(format!("{key}\n{}\n{}\n", &key[..48], &key[48..])).is_refused("row 2");
    sum(format!("{key}\n{key}\nkey\n")).is_refused("row 3: public: not hex");
    sum(String::new()).is_refused("no rows");
}

#[test]
fn curves_that_cannot_do_the_job_are_refused_by_name() {
    pipe("pairing --curve p256", "g1,g2\n00,00\n").is_refused("has no pairing");
    run("mul --curve p256 --group g2 --scalar 1").is_refused("has no pairing");
    let ambiguous = run("mul --curve bn254 --scalar 1");
    ["alt-bn128", "bn254-nogami"].iter().for_each(|choice| ambiguous.is_refused(choice));
    let plain = run("mul --curve bls12-381 --uncompressed --scalar 1").cell("result");
    assert!(plain.starts_with("17f1d3a7") && plain.len() == 192);
}
