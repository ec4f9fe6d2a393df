//! `align`, `run`, `eval` and `circuit`.

use crate::support::{Folder, run};
use crate::two_parties::{Side, parties};
use serde_json::Value;

const MILLIONAIRES: &str = "examples/less-8.txt";

#[test]
fn align_prints_the_number_alone_and_reports_its_cost() {
    let folder = Folder::new();
    folder.write("a.fa", ">one\r\nHEAGAWGHEE\r\n>two\r\nkitten\r\n");
    folder.write("b.txt", "PAWHEAE\n");
    folder.write("c.txt", "sitting");
    folder.write("empty", "");
    folder.write("matrix", "# identity\n  A E G H P W\nA 1 0 0 0 0 0\nE 0 1 0 0 0 0\nG 0 0 1 0 0 0\nH 0 0 0 1 0 0\nP 0 0 0 0 1 0\nW 0 0 0 0 0 1\n");
    for (arguments, answer) in [
        ("edit a.fa --record two --with c.txt --alphabet bytes", "3\n"),
        ("edit empty --with a.fa --with-record one --alphabet protein", "10\n"),
        // H-E-A against H-E-A: 8 + 5 + 4.
        ("local a.fa --record one --with b.txt --schedule swap", "17\n"),
        // With free gaps, this is the longest common subsequence.
        ("local a.fa --record one --with b.txt --matrix matrix --gap-open 0 --gap-extend 0", "5\n"),
    ] {
        assert_eq!(
            folder.run(&format!("align {arguments}")).exits(0).stdout,
            answer,
            "{arguments}"
        );
    }
    let long = folder
        .run("align edit examples/genome-a.fa --with examples/genome-b.fa --protocol garble --report r")
        .exits(0);
    assert!(long.stderr.contains("MB will cross the link"), "{}", long.stderr);
    let report: Value = serde_json::from_str(&folder.read("r")).unwrap();
    let [gates, sent, received] =
        ["and_gates", "bytes_sent", "bytes_received"].map(|key| report[key].as_u64().unwrap());
    assert!((32 * gates..33 * gates).contains(&(sent + received)), "{report}");
}

#[test]
fn align_takes_a_bound_and_scores_and_searches_a_collection() {
    let folder = Folder::new();
    folder.write("q.fa", ">q\nGATTACAGATTACA\n");
    folder.write("r.fa", ">r\nGATACAGATTTCA\n");
    folder.write(
        "all.fa",
        ">far\nCCCC\n>near\nGATACAGATTTCA\n>same\nGATTACAGATTACA\n>tie\nGATTACAGATTA\n",
    );
    for (arguments, code, answer) in [
        ("edit q.fa --with r.fa --max-distance 2", 0, "2\n"),
        ("edit q.fa --with r.fa --max-distance 1", 1, ">1\n"),
        ("local q.fa --with r.fa --match 1 --mismatch -9", 0, "8\n"),
        ("local q.fa --with r.fa --match 5 --mismatch 4 --gap-open 0 --gap-extend 1", 0, "57\n"),
        ("local q.fa --with q.fa --matrix PAM30 --quiet", 0, "96\n"),
        ("search q.fa --party a --with all.fa", 0, "rank,record,distance\n1,3,0\n"),
        (
            "search q.fa --party a --with all.fa --top 3",
            0,
            "rank,record,distance\n1,3,0\n2,2,2\n3,4,2\n",
        ),
        ("search all.fa --party b --with q.fa", 0, ""),
    ] {
        assert_eq!(
            folder.run(&format!("align {arguments}")).exits(code).stdout,
            answer,
            "{arguments}"
        );
    }
    folder.run("align search all.fa --party a --with q.fa").is_refused("--record");
    folder.run("align search all.fa --party b --with q.fa -o hits.csv").is_refused("only party a");
    folder.run("align local q.fa --with r.fa --matrix BLOSUM63").is_refused("BLOSUM62, BLOSUM80");
}

#[test]
fn bad_sequences_are_refused_before_connecting() {
    let (folder, [a, _]) = parties();
    folder.write("n.fa", ">x\nACG\nTN\n");
    let listen =
        |arguments: &str| folder.run(&format!("align {arguments} {a} --listen 127.0.0.1:0"));
    listen("edit n.fa --alphabet acgt").is_refused("n.fa: 'N' at position 5 (line 3, column 2)");
    listen("edit none.fa").is_refused("none.fa");
    listen("local n.fa --matrix n.fa").is_refused("--matrix: n.fa: line 1");
    listen("local n.fa --gap-open 99999").is_refused("at most 10000");
    run("align edit - --with -").is_refused("standard input");
}

#[test]
fn two_processes_align_or_name_their_difference() {
    let (folder, [a, b]) = parties();
    folder.write("a.txt", "GATTACA");
    folder.write("b.txt", "GCATGCT");
    for (flag, code, stdout, stderr) in
        [("--threads 1", 0, "4\n", ""), ("--alphabet acgt", 2, "", "alphabet is")]
    {
        let (listener, address) = Side::listen(&folder, &format!("align edit a.txt {a}"));
        let connector = folder.run(&format!("align edit b.txt {b} --connect {address} {flag}"));
        for side in [connector.exits(code), listener.end().exits(code)] {
            assert!(side.stdout == stdout && side.stderr.contains(stderr), "{side:?}");
        }
    }
}

#[test]
fn run_shows_each_party_only_its_own_outputs() {
    let (folder, [a, b]) = parties();
    folder.write("a.json", r#"{"input0": 100}"#);
    folder.write("b.json", r#"{"input1": "0xC8"}"#);
    let common = format!("run {MILLIONAIRES} --reveal a");
    let (listener, address) =
        Side::listen(&folder, &format!("{common} --party b --input b.json {b}"));
    let connector =
        folder.run(&format!("{common} --party a --input a.json {a} --connect {address}"));
    assert_eq!(connector.exits(0).stdout, "{\"output0\":1}\n");
    assert_eq!(listener.end().exits(0).stdout, "{}\n");
    let wrong_party = folder.run(&format!("{common} --party b --input a.json --with b.json"));
    wrong_party.is_refused("\"input0\" is party a's input");
}

#[test]
fn eval_reads_values_in_every_form_and_refuses_the_rest_by_name() {
    let eval = |flags: &str, json: &str| {
        Folder::new().pipe(&format!("eval {MILLIONAIRES} {flags} --input -"), json)
    };
    for (flags, json, less) in [
        ("", r#"{"input0": 1, "input1": 2}"#, 1),
        ("--msb-first", r#"{"input0": 1, "input1": 2}"#, 0),
        ("", "\u{feff}{\"input0\": -128, \"input1\": \"007f\"}", 0),
        ("", r#"{"input0": false, "input1": 1.0}"#, 1),
        ("--split 16", r#"{"input0": "0x0201"}"#, 1),
    ] {
        assert_eq!(
            eval(flags, json).exits(0).stdout,
            format!("{{\"output0\":{less}}}\n"),
            "{json}"
        );
    }
    for (json, reason) in [
        (r#"{"input0": 256, "input1": 0}"#, "8-bit input \"input0\" does not fit"),
        (r#"{"input0": 0, "input1": -129}"#, "\"input1\" does not fit"),
        (r#"{"input0": 0.5}"#, "not a whole number"),
        (r#"{"input0": "10"}"#, "decimal or hex"),
        (r#"{"input0": "ten"}"#, "not of hex"),
        (r#"{"input0": 0}"#, "\"input1\" is missing"),
        (r#"{"input0": 0, "input0": 1}"#, "given twice"),
        (r#"{"input0": 0, "input1": 1, "x": [2]}"#, "no input \"x[0]\""),
        ("[1]", "line 1"),
    ] {
        eval("", json).is_refused(reason);
    }
    eval("--split 17", "{}").is_refused("only 16 input wires");
}

#[test]
fn shdl_is_run_by_its_names_and_converted() {
    let folder = Folder::new();
    folder.write(
        "p.circuit",
        "0 input\n1 input\n2 output gate arity 2 table [ 0 1 1 1 ] inputs [ 0 1 ]\n",
    );
    let wide = "2 ".repeat(68);
    let names = format!(
        "Alice input integer \"in.x[0]\" [ 0 ]\nBob input integer \"y\" [ 1 ]\nBob output integer \"or\" [ {wide}]\n"
    );
    folder.write("p.fmt", names);
    folder.write("a.json", r#"{"in": {"x": [1]}}"#);
    folder.write("b.json", r#"{"y": 0}"#);
    let shown = folder.run("run p.circuit --party b --input b.json --with a.json").exits(0).stdout;
    assert_eq!(shown, "{\"or\":\"0fffffffffffffffff\"}\n");
    assert!(
        folder.run("circuit p.circuit").exits(0).stdout.contains("output \"or\": width 68, to b")
    );
    folder.run("circuit p.circuit --bristol -o p.txt").exits(0);
    assert!(folder.run("circuit p.txt").exits(0).stdout.contains("AND gates: 1\n"));
    folder.write("p.circuit", "0 input\n1 output gate\n");
    folder.run("eval p.circuit").is_refused("p.circuit: line 2");
}
