//! `psi --send`.

use crate::support::Folder;
use crate::two_parties::meet;

const CLINIC: &str = "id,ward\nb,north\nq,east\na,south\nB,west\n";
const LAB: &str = "id,result,private\na,=1+1,p\nb,\"two,\nlines\",p\nz,unshared,p\nb,007,p\nb,,p\n";

#[test]
fn each_pair_of_rows_comes_out_and_text_stays_text() {
    let (_, clinic, lab) =
        meet("psi", [CLINIC, LAB], ["--key id --send ward", "--key id --send result"]);
    let of_b = |own| format!("{own},\"two,\nlines\"\n{own},007\n{own},\"\"\n");
    let expected =
        format!("id,ward,peer.result\n{}a,south,'=1+1\n{}", of_b("b,north"), of_b("B,west"));
    assert_eq!(clinic.exits(0).stdout, expected);
    let lab = lab.exits(0).stdout;
    assert!(lab.starts_with("id,result,private,peer.ward\na,'=1+1,p,south\n"), "{lab}");
    assert!(lab.ends_with("b,007,p,north\nb,007,p,west\nb,,p,north\nb,,p,west\n"), "{lab}");
}

#[test]
fn one_side_may_send_alone_and_only_if_both_learn_the_matches() {
    let folder = Folder::new();
    folder.write("a.csv", CLINIC);
    folder.write("b.csv", LAB);
    let run = |flags| folder.run(&format!("psi a.csv --with b.csv --key id {flags}"));
    assert_eq!(run("--send private").column("peer.private"), ["p"; 7]);
    assert_eq!(run("--send ward").exits(0).stdout, run("").stdout);
    run("--send nothing").is_refused("no column \"nothing\"");
    run("--send result --reveal listener").is_refused("--send needs --reveal both");
    run("--send ward --reveal connector").is_refused("--send needs --reveal both");
    run("--send result --count").is_refused("cannot be used with");
}

#[test]
fn too_much_for_one_key_is_refused_on_both_sides() {
    let lab = format!("id,result\n{}", format!("a,{}\n", "x".repeat(100_000)).repeat(40));
    let (_, clinic, lab) =
        meet("psi", [CLINIC, &lab], ["--key id --memory 64M", "--key id --send result"]);
    clinic.is_refused("the sent rows of one key");
    lab.is_refused("the sent rows of one key");
}
