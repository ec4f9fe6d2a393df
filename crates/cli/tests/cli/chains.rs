//! Each chain's own rule, and tokens. The operations' own tests have the hard cases.

use crate::support::{Folder, pipe, run};

const ADDRESS: &str = "9d8a62f656a8d1615c1294fd71e9cfb3e4855a4f";

#[test]
fn the_rules_decide_on_the_identity() {
    let identity = format!("01{}", "00".repeat(31));
    let table = format!("public,signature,message\n{identity},{identity}{},m\n", "00".repeat(32));
    pipe("verify --curve ed25519 --rules zip215", &table).exits(0);
    for flags in ["--curve ed25519", "--curve ed25519 --rules strict", "--profile solana"] {
        let verdicts = pipe(&format!("verify {flags}"), &table).exits(1);
        assert_eq!(verdicts.column("status"), ["point of small order"]);
    }
    pipe("verify --curve p256 --rules strict", &table).is_refused("belong to the ed25519 scheme");
    pipe("verify --curve ed25519 --rules lax", &table).is_refused("rfc8032, strict, zip215");
}

#[test]
fn a_wallets_messages_need_their_profile() {
    let file = "examples/wallet-messages.csv";
    let right = run(&format!("recover --profile ethereum-message {file}")).exits(0);
    assert_eq!((right.column("address"), &*right.stderr), (vec![ADDRESS; 3], ""));
    run(&format!("verify --profile ethereum-message {file}")).exits(0);

    let folder = Folder::new();
    let flags = "--curve secp256k1 --profile ethereum --quiet --report report.json";
    let wrong = folder.run(&format!("recover {flags} {file}")).exits(0);
    assert!(!wrong.stdout.contains(ADDRESS) && wrong.stderr.matches("warning: ").count() == 1);
    assert!(folder.read("report.json").contains("ethereum-message"));
}

#[test]
fn transactions_give_their_senders() {
    let (folder, flags) =
        (Folder::new(), "--profile ethereum-transaction examples/transactions.csv");
    assert_eq!(folder.run(&format!("recover {flags}")).exits(0).column("address"), [ADDRESS; 7]);
    for (byte, code) in [("46", 0), ("47", 1)] {
        folder.write("key.der", hex::decode(format!("30250201010420{}", byte.repeat(32))).unwrap());
        folder.run(&format!("verify --curve secp256k1 --key key.der {flags}")).exits(code);
    }
    folder.run(&format!("recover --curve p256 {flags}")).is_refused("on secp256k1");
    folder.run(&format!("recover --hash sha256 {flags}")).is_refused("leave out hash");
    folder.run(&format!("sign --curve secp256k1 {flags}")).is_refused("only recover and verify");
}

#[test]
fn tokens_are_checked_against_a_set() {
    let folder = Folder::new();
    let flags = "verify --profile jwt examples/tokens.csv";
    let verdicts = folder.run(&format!("{flags} --key examples/token-keys.json")).exits(1);
    let table = folder.read("examples/tokens.csv");
    assert_eq!(verdicts.column("status"), crate::support::column(&table, "expected"));
    let narrowed = folder.run(&format!("{flags} --key examples/token-keys.json --curve p384"));
    assert_eq!(narrowed.column("status").iter().filter(|status| **status == "ok").count(), 1);
    let by_pem = folder.run(&format!("{flags} --key examples/signer-p256.pem")).exits(1);
    assert_eq!(by_pem.column("status")[0], "signature does not match");
    folder.run(flags).is_refused("key is missing");
    folder.run(&format!("{flags} --key examples/tokens.csv")).is_refused("tokens.csv: ");
    folder.run(&format!("{flags} --key examples/token-keys.json --hash sha256")).is_refused("hash");
}
