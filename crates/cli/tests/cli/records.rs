//! `records`, with provider, router and clinic each in a process of its own.

use crate::handshakes::{group, left};
use crate::support::{Folder, HUSHGRID, Run, column, run};
use crate::two_parties::Side;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

const SEAL: &str = "records seal examples/records.csv --key id -k 4 --provider key";
const FIRST: &str = "id,test,result\nr-001,sodium,136 mmol/L\n";

/// A group, and the sample table sealed into `store`, with the token `first`.
fn network(count: u32) -> Folder {
    let folder = group(&["router", "a", "b"], count);
    folder.run(&format!("{SEAL} -o store --tokens tokens.csv")).exits(0);
    folder.run("records token store r-001 --provider key -o first").exits(0);
    folder
}

fn serve(folder: &Folder, flags: &str) -> (Side, String) {
    Side::listen(folder, &format!("records serve store --credentials router {flags}"))
}

fn fetch(folder: &Folder, address: &str, member: &str, token: &str) -> Run {
    folder.run(&format!("records fetch {token} --credentials {member} --connect {address}"))
}

#[track_caller]
fn fails(run: Run, reason: &str) {
    let run = run.exits(3);
    assert!(run.stdout.is_empty() && run.stderr.contains(reason), "wanted {reason:?}: {run:?}");
}

#[test]
fn every_record_comes_back_to_clinics_that_ask_at_once() {
    let folder = network(40);
    let (router, address) = serve(&folder, "--report report");
    let (table, tokens) = (folder.read("examples/records.csv"), folder.read("tokens.csv"));
    let command = &format!("records fetch - --credentials a --connect {address}");
    thread::scope(|scope| {
        for (row, token) in table.lines().skip(1).zip(column(&tokens, "token")) {
            let expected = format!("id,test,result\n{row}\n");
            let folder = &folder;
            scope.spawn(move || assert_eq!(folder.pipe(command, token).exits(0).stdout, expected));
        }
    });
    router.signal("TERM");
    assert!(router.end().exits(0).stderr.contains("look-ups: 24; failed calls: 0"));
    assert!(folder.read("report").contains("\"lookups\":24"));
    assert_eq!((left(&folder, "a"), left(&folder, "router")), (16, 16));
    assert_eq!(["store", "key", "tokens.csv", "first"].map(|name| folder.mode(name)), [0o600; 4]);
    assert!(
        !fs::read(folder.path("store")).unwrap().windows(5).any(|w| w == b"r-001" || w == b"mmol/")
    );
}

#[test]
fn a_missing_record_is_exit_1_and_the_same_traffic() {
    let folder = network(20);
    let (_router, address) = serve(&folder, "");
    folder.run("records token store r-999 --provider key -o missing").exits(1);
    let found = fetch(&folder, &address, "a", "first --report found").exits(0);
    fetch(&folder, &address, "a", "missing --report absent -o out").exits(1);
    assert_eq!((&found.stdout[..], folder.path("out").exists()), (FIRST, false));
    let traffic = |name| {
        let report: serde_json::Value = serde_json::from_str(&folder.read(name)).unwrap();
        ["bytes_sent", "bytes_received"].map(|key| report[key].as_u64().unwrap())
    };
    assert_eq!(traffic("found"), traffic("absent"));
}

#[test]
fn cells_stay_as_they_were_written() {
    let folder = group(&["router", "a"], 9);
    let table = "Export\r\n\r\nNote;ID;Blank\r\n\"=1+1, \"\"é\"\"\nnext\"; 007 ;\r\nother;7;\r\n";
    folder.pipe("records seal - --key id --provider key -o store", table).exits(0);
    folder.run("records token store 007 --provider key -o token").exits(0);
    let (_router, address) = serve(&folder, "");
    let expected = "Note,ID,Blank\n\"'=1+1, \"\"é\"\"\nnext\", 007 ,\n";
    assert_eq!(fetch(&folder, &address, "a", "token").exits(0).stdout, expected);
}

#[test]
fn the_rate_limit_follows_a_member_across_pseudonyms_and_files() {
    let folder = network(20);
    folder.run("group issue g --member a --count 9 -o more-a").exits(0);
    let (_router, address) = serve(&folder, "--rate-limit 2");
    fetch(&folder, &address, "a", "first").exits(0);
    fetch(&folder, &address, "more-a", "first").exits(0);
    fails(fetch(&folder, &address, "a", "first"), "rate limit");
    fails(fetch(&folder, &address, "more-a", "first"), "rate limit");
    fetch(&folder, &address, "b", "first").exits(0);
}

#[test]
fn both_limits_outlast_a_router_that_is_killed() {
    let folder = network(20);
    folder.run("group new h").exits(0);
    folder.run("group issue h --count 9 -o stranger").exits(0);
    let limits = "--rate-limit 1 --failure-limit 3";
    let (router, address) = serve(&folder, limits);
    fetch(&folder, &address, "a", "first").exits(0);
    router.signal("KILL");
    assert_eq!((router.end().code, folder.mode("store.counts")), (None, 0o600));

    let (router, address) = serve(&folder, limits);
    fails(fetch(&folder, &address, "a", "first"), "rate limit");
    fetch(&folder, &address, "b", "first").exits(0);
    for _ in 0..2 {
        fails(fetch(&folder, &address, "stranger", "first"), "the handshake failed");
    }
    // The router counts a failure just after it has sent its last message.
    let start = Instant::now();
    while fs::metadata(folder.path("store.counts")).unwrap().len() < 6 * 64 {
        assert!(start.elapsed() < Duration::from_secs(20), "five uses were not counted");
        thread::sleep(Duration::from_millis(10));
    }
    drop(router);
    let (_router, address) = serve(&folder, limits);
    fails(fetch(&folder, &address, "stranger", "first"), "too many calls");
    let (_other, address) = serve(&folder, &format!("{limits} --counts elsewhere"));
    fetch(&folder, &address, "a", "first").exits(0);
    let over_a_key = "records serve store --credentials router --listen 127.0.0.1:0 --counts key";
    folder.run(over_a_key).is_refused("not a file of counts");
}

#[test]
fn strangers_and_revoked_members_can_waste_few_pseudonyms() {
    let folder = network(20);
    folder.run("group new h").exits(0);
    folder.run("group issue h --count 9 -o stranger").exits(0);
    folder.run(&format!("{SEAL} -o other-store")).exits(0);
    folder.run("records token other-store r-001 --provider key -o other").exits(0);
    let (_router, address) = serve(&folder, "--failure-limit 2");
    fails(fetch(&folder, &address, "stranger", "other"), "another store");
    assert_eq!((left(&folder, "router"), left(&folder, "stranger")), (20, 9));

    fetch(&folder, &address, "b", "first").exits(0);
    folder.run("group revoke g b").exits(0);
    folder.run("group apply g/revoked router").exits(0);
    fails(fetch(&folder, &address, "b", "first"), "the handshake failed");
    fails(fetch(&folder, &address, "stranger", "first"), "the handshake failed");
    // The router counts a failure just after it has sent its last message.
    thread::sleep(Duration::from_millis(200));
    fails(fetch(&folder, &address, "stranger", "first"), "too many calls");
    assert_eq!(left(&folder, "router"), 17);
}

#[test]
fn a_router_that_runs_out_says_so_and_takes_more_without_a_restart() {
    let folder = network(9);
    folder.run("group issue g --member router --count 1 -o router").exits(0);
    let (router, address) = serve(&folder, "");
    fetch(&folder, &address, "a", "first").exits(0);
    fails(fetch(&folder, &address, "a", "first"), "no pseudonym");
    folder.run("group issue g --member router --count 9 -o router").exits(0);
    fetch(&folder, &address, "a", "first").exits(0);
    router.signal("INT");
    assert!(router.end().exits(0).stderr.contains("warning: 0 of 1 pseudonyms left"));
    assert_eq!(left(&folder, "a"), 7);
}

#[test]
fn the_router_outlives_bad_slow_and_silent_callers() {
    let folder = network(9);
    let (router, address) = serve(&folder, "--timeout 3");
    let call = || TcpStream::connect(&address).unwrap();
    let mut silent = Vec::from_iter((0..50).map(|_| call()));
    call().write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    fails(folder.run(&format!("handshake a --connect {address}")), "another command");
    assert_eq!(fetch(&folder, &address, "a", "first").exits(0).stdout, FIRST);

    let (mut slow, start) = (call(), Instant::now());
    slow.write_all(&[22, 3, 1, 0x30, 0]).unwrap();
    while slow.write_all(&[0]).is_ok() {
        assert!(start.elapsed() < Duration::from_secs(9), "a trickle kept its connection");
        thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(silent[0].read(&mut [0]).unwrap(), 0);
    assert_eq!(fetch(&folder, &address, "a", "first").exits(0).stdout, FIRST);
    silent.push(call());
    router.signal("INT");
    router.end().exits(0);
    assert_eq!(left(&folder, "router"), 7);
}

#[test]
fn silent_callers_cannot_use_up_the_routers_files() {
    let folder = network(9);
    let serve = "records serve store --credentials router --listen 127.0.0.1:0";
    let mut command = folder.command("sh", "-c");
    command.args([&format!("ulimit -n 64 && exec \"$0\" {serve}"), HUSHGRID]);
    let (_router, address) = Side::of(&mut command).listening();
    let _silent = Vec::from_iter((0..100).map(|_| TcpStream::connect(&address).unwrap()));
    assert_eq!(fetch(&folder, &address, "a", "first --timeout 8").exits(0).stdout, FIRST);
}

#[test]
fn mistakes_are_named_and_leave_the_store_as_it_was() {
    let folder = network(9);
    let (store, token) = (fs::read(folder.path("store")).unwrap(), folder.read("first"));
    let wide = format!("id,x\n1,{}\n{}", "x".repeat(2 << 20), "2,\n".repeat(70));
    for (table, reason) in [
        ("id,x\na,1\nb,2\n a,3\n", "lines 2 and 4 have the same key"),
        ("id,x\na,1\n ,2\n", "line 3: the key is empty"),
        ("id,x\n", "no rows"),
        ("name\na\n", "id"),
        (&wide, "as line 2 needs"),
    ] {
        folder.pipe("records seal - --key id --provider key -o store", table).is_refused(reason);
    }
    folder.write("cut", &store[..store.len() - 1]);
    folder.write("typo", &column(&token, "token")[0][..139]);
    folder.run("records seal examples/records.csv --key id --provider other-key -o other").exits(0);
    let clinic = "--credentials a --connect 127.0.0.1:1";
    for (arguments, reason) in [
        (SEAL, "-o FILE"),
        (&format!("{SEAL} -o key"), "would replace"),
        (&format!("{SEAL} -o a"), "not replaced"),
        (&format!("{SEAL} -o store --tokens store"), "would replace"),
        ("records token store r-001 --provider other-key", "another provider"),
        ("records serve cut --credentials router --listen 127.0.0.1:0", "cut short"),
        ("records serve a --credentials router --listen 127.0.0.1:0", "not a store"),
        (&format!("records fetch typo {clinic}"), "mistyped"),
        (&format!("records fetch tokens.csv {clinic}"), "exactly one token"),
        (&format!("records fetch {} {clinic}", column(&token, "token")[0]), "in a file"),
    ] {
        folder.run(arguments).is_refused(reason);
    }
    assert_eq!(fs::read(folder.path("store")).unwrap(), store);
}

/// The samples' secrets are public, and good for nothing else.
#[test]
fn files_of_version_1_still_work() {
    let folder = Folder::new();
    fs::create_dir(folder.path("g")).unwrap();
    for name in ["g/authority", "g/revoked", "router", "a", "b", "key", "store", "first"] {
        let samples =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../hushgrid/tests/release/version-1");
        folder.write(name, fs::read(samples.join(name)).unwrap());
    }
    assert_eq!(
        folder.run("group show g").exits(0).column("status"),
        ["active", "active", "revoked"]
    );
    folder.run("group apply g/revoked router").exits(0);
    folder.run("group issue g --count 1 -o newcomer").exits(0);
    let token = folder.run("records token store r-001 --provider key").exits(0).stdout;
    assert_eq!(token, folder.read("first"));
    let (_router, address) = serve(&folder, "");
    for member in ["a", "newcomer"] {
        assert_eq!(fetch(&folder, &address, member, "first").exits(0).stdout, FIRST);
    }
    fails(fetch(&folder, &address, "b", "first"), "the handshake failed");
}

#[test]
fn the_benchmarks_check_their_answers_and_a_burst_is_batched() {
    let shown = run("bench handshake records --device cpu --json --rows 40").exits(0).stdout;
    let value = |name: &str| {
        let mut lines = shown.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
        lines.find(|line| line["name"] == name).expect(name)["value"].as_f64().unwrap()
    };
    assert_eq!(value("records/lookup:checked"), 40.0);
    assert!(value("handshake/burst:batches") < 40.0);
}

#[test]
fn a_token_is_read_from_any_format_that_it_is_written_in() {
    let folder = network(9);
    let (_router, address) = serve(&folder, "");
    for file in ["token.parquet", "token.jsonl.gz"] {
        folder.run(&format!("records token store r-001 --provider key -o {file}")).exits(0);
        assert_eq!(fetch(&folder, &address, "a", file).exits(0).stdout, FIRST);
    }
}
