//! `kzg` and `groth16`. The operations' own tests have the oracles.

use crate::support::{Folder, pipe};

#[test]
fn kzg_commits_proves_and_verifies_in_both_forms() {
    // With τ = 1, which is the first root, a blob's commitment is its first number times G.
    let folder = Folder::new();
    let multiple = |k, group| {
        folder.run(&format!("mul --curve bls12-381 --group {group} --scalar {k}")).cell("result")
    };
    let (infinity, h) = (multiple(0, "g1"), multiple(1, "g2"));
    let zeros = format!("{infinity}\r\n").repeat(4095);
    folder.write(
        "setup.txt",
        format!("\u{feff}4096\r\n2\r\n{}\r\n{zeros}{h}\r\n{h}", multiple(1, "g1")),
    );
    let kzg = |command: &str, table: String| {
        folder.pipe(&format!("kzg {command} --setup setup.txt -"), table)
    };

    let blob = String::from_iter((5..4101).map(|number| format!("{number:064x}")));
    let commitments = kzg("commit", format!("blob\n0x{blob}\n00\n")).exits(1);
    assert_eq!(commitments.column("status"), ["ok", "blob is not 131072 bytes"]);
    let commitment = commitments.column("commitment")[0];
    assert_eq!(commitment, multiple(5, "g1"));
    let proof = kzg("prove", format!("blob,commitment\n{blob},{commitment}\n")).cell("proof");

    let [z, y] = [9, 5].map(|number| format!("{number:064x}"));
    let rows =
        [&proof, &infinity].map(|proof| format!("{blob},{commitment},{z},{y},{proof}\n")).concat();
    let verify =
        |header: &str, flags: &str| kzg(&format!("verify {flags}"), format!("{header}\n{rows}"));
    let (by_blob, by_point) = (["ok", "proof does not match"], ["proof does not match", "ok"]);
    let all = "blob,commitment,z,y,proof";
    assert_eq!(verify("blob,commitment,a,b,proof", "").column("status"), by_blob);
    assert_eq!(verify("a,commitment,z,y,proof", "").column("status"), by_point);
    assert_eq!(verify(all, "--column blob").column("status"), by_blob);
    assert_eq!(verify(all, "--column z").column("status"), by_point);
    verify(all, "").is_refused("are alternatives");
    verify("a,commitment,z,b,proof", "").is_refused("no column \"y\"");
    pipe("kzg commit --setup absent.txt", "blob\n").is_refused("absent.txt: ");
    pipe("kzg commit", "blob\n").is_refused("--setup");
}

#[test]
fn groth16_reads_json_lines() {
    let folder = Folder::new();
    for curve in ["bn128", "bls12381"] {
        let proofs = folder.read(&format!("examples/groth16/proofs-{curve}.jsonl"));
        let table = format!("{proofs}{}{{\"public\": []}}\n", proofs.replace("[\"33\"", "[\"34\""));
        let command = format!("groth16 verify --key examples/groth16/key-{curve}.json -");
        assert_eq!(
            folder.pipe(&command, table).exits(1).column("status"),
            ["ok", "ok", "proof does not match", "ok", "proof: missing"]
        );
    }
    pipe("groth16 verify --key examples/tokens.csv", "")
        .is_refused("tokens.csv: this is not snarkjs's");
}
