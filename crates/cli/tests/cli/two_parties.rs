//! `identity` and `psi`, with each side in a process of its own.

use crate::support::{Folder, HUSHGRID, Run, column};
use hushgrid_testkit::Watchdog;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStderr, Command};
use std::thread;
use std::time::{Duration, Instant};

const PATIENTS: &str =
    "psi examples/patients-clinic.csv --with examples/patients-registry.csv --key name born:date";

/// A folder with the keys `a` and `b`, and each side's flags.
pub fn parties() -> (Folder, [String; 2]) {
    let folder = Folder::new();
    let [a, b] = ["a", "b"].map(|name| folder.run(&format!("identity {name}")).exits(0).stdout);
    (folder, [format!("--identity a --peer {b}"), format!("--identity b --peer {a}")])
}

/// A process that is killed if the test ends first.
pub struct Side(
    Child,
    BufReader<ChildStderr>,
    #[expect(dead_code, reason = "it is held")] Watchdog,
);

impl Side {
    fn start(folder: &Folder, arguments: &str) -> Self {
        Self::of(&mut folder.command(HUSHGRID, arguments))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let watchdog = Watchdog::over(&child);
        Self(child, stderr, watchdog)
    }

    pub fn listen(folder: &Folder, arguments: &str) -> (Self, String) {
        Self::start(folder, &format!("{arguments} --listen 127.0.0.1:0")).listening()
    }

    /// Waits for the address.
    pub fn listening(mut self) -> (Self, String) {
        let line = self.next_note();
        (self, line.strip_prefix("listening on ").expect(&line).trim().to_owned())
    }

    /// Sends a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn next_note(&mut self) -> String {
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        line
    }

    pub fn end(mut self) -> Run {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.0.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        self.1.read_to_string(&mut stderr).unwrap();
        Run { code: self.0.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for Side {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Runs a listener on `a.csv` and a connector on `b.csv`.
fn match_tables(tables: [&str; 2], flags: [&str; 2]) -> (Folder, Run, Run) {
    meet("psi", tables, flags)
}

/// The same for any command.
pub fn meet(command: &str, tables: [&str; 2], flags: [&str; 2]) -> (Folder, Run, Run) {
    let (folder, [a, b]) = parties();
    folder.write("a.csv", tables[0]);
    folder.write("b.csv", tables[1]);
    let (listener, address) = Side::listen(&folder, &format!("{command} a.csv {a} {}", flags[0]));
    let connector = folder.run(&format!("{command} b.csv {b} --connect {address} {}", flags[1]));
    (folder, listener.end(), connector)
}

#[test]
fn identity_prints_one_stable_fingerprint_and_keeps_its_key() {
    let folder = Folder::new();
    let fingerprint = folder.run("identity key").exits(0).stdout;
    assert_eq!((fingerprint.len(), folder.mode("key")), (65, 0o600));
    folder.run("identity key -o ./key").is_refused("would replace an input");
    assert_eq!(folder.run("identity key").exits(0).stdout, fingerprint);
}

#[test]
fn an_identity_of_version_1_keeps_its_fingerprint() {
    let folder = Folder::new();
    folder.write("key", include_bytes!("../../../hushgrid/tests/release/version-1/identity"));
    let fingerprint = "24310d492649c497db6c78ae5c4ad50979247f47a446fbf641a444fa13a769e6\n";
    assert_eq!(folder.run("identity key").exits(0).stdout, fingerprint);
}

#[test]
fn openssl_finds_the_same_fingerprint() {
    let Some(folder) = Folder::with_openssl() else { return };
    let fingerprint = folder.run("identity key").exits(0).stdout;
    folder.openssl("pkey -in key -pubout -outform der -out public");
    assert_eq!(folder.openssl("sha256 -r public")[..64], fingerprint.as_bytes()[..64]);
}

#[test]
fn each_side_gets_its_own_rows_and_a_report() {
    for protocol in ["dh", "ot"] {
        let tables = ["id,x\na,1\nb,2\nC,=3\n,4\nC,5\n\n", "Mail\nz\nc\n"];
        let ours = format!("--key id --report report --protocol {protocol}");
        let (folder, a, b) =
            match_tables(tables, [&ours, &format!("--key mail --protocol {protocol}")]);
        assert_eq!(a.exits(0).stdout, "id,x\nC,'=3\nC,5\n");
        assert!(b.stderr.contains("shared keys: 1; matching rows: 1"), "{}", b.stderr);
        assert_eq!(b.exits(0).stdout, "Mail\nc\n");
        let report: serde_json::Value = serde_json::from_str(&folder.read("report")).unwrap();
        let counts = ["rows", "empty_keys", "duplicates", "matching_rows"].map(|key| &report[key]);
        assert_eq!(counts, [5, 1, 1, 2]);
        assert!(report["protocol"] == protocol && report["bytes_sent"].as_u64() > Some(1000));
    }
}

#[test]
fn a_side_that_learns_nothing_writes_nothing() {
    let flags = "--key id --count --reveal connector";
    let (folder, a, b) =
        match_tables(["id\na\nb\n", "id\nb\nb\n"], [&format!("{flags} -o out"), flags]);
    assert!(!a.exits(0).stderr.contains("shared keys") && !folder.path("out").exists());
    assert_eq!(b.exits(0).stdout, "1\n");
}

#[test]
fn both_sides_name_a_mismatch() {
    let (_, a, b) = match_tables(["id\n1\n"; 2], ["--key id --count", "--key id:number"]);
    for run in [a, b] {
        run.is_refused("--key (kinds) is");
        run.is_refused("--count");
    }
}

#[test]
fn rubbish_from_a_stranger_does_not_end_the_wait() {
    let (folder, [a, b]) = parties();
    folder.write("t.csv", "id\n1\n");
    let (mut listener, address) = Side::listen(&folder, &format!("psi t.csv --key id {a}"));
    TcpStream::connect(&address).unwrap().write_all(&[0xff; 999]).unwrap();
    assert!(listener.next_note().starts_with("warning: turned away 127.0.0.1:"));
    folder.run(&format!("psi t.csv --key id {b} --connect {address}")).exits(0);
    assert_eq!(listener.end().exits(0).stdout, "id\n1\n");
}

#[test]
fn a_listener_that_babbles_or_says_nothing_is_exit_3() {
    let (folder, [a, _]) = parties();
    folder.write("t.csv", "id\n1\n");
    for reply in [&[0x17; 9999][..], &[]] {
        let port = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = port.local_addr().unwrap();
        let side = Side::start(
            &folder,
            &format!("psi t.csv --key id {a} --connect {address} --timeout 2"),
        );
        let mut socket = port.accept().unwrap().0;
        socket.write_all(reply).unwrap();
        assert_eq!(side.end().exits(3).stdout, "");
    }
}

#[test]
fn a_peer_killed_or_stalled_in_mid_run_is_exit_3_with_no_output() {
    let jobs = ["psi t.csv --key id --protocol dh", "align edit t.fa --protocol share"];
    let endings = [("KILL", "closed the connection"), ("STOP", "silent")];
    for (job, (signal, complaint)) in jobs.into_iter().flat_map(|job| endings.map(|it| (job, it))) {
        let (folder, [a, b]) = parties();
        // Far more than can be done before the signal.
        folder
            .write("t.csv", (0..400_000).fold("id\n".to_owned(), |t, row| t + &format!("{row}\n")));
        folder.write("t.fa", "GATTACA".repeat(5000));
        let job = format!("{job} --device cpu --threads 1 --timeout 3");
        let (listener, address) = Side::listen(&folder, &format!("{job} {a} -o out"));
        let connector = Side::start(&folder, &format!("{job} {b} --connect {address}"));
        // The port is given up once the job is under way on all of its connections.
        while TcpListener::bind(&address).is_err() {
            thread::sleep(Duration::from_millis(20));
        }
        thread::sleep(Duration::from_millis(500));
        connector.signal(signal);
        let start = Instant::now();
        let run = listener.end().exits(3);
        assert!(run.stderr.contains(complaint) && !folder.path("out").exists(), "{run:?}");
        assert!(start.elapsed() < Duration::from_secs(15));
    }
}

#[test]
fn with_plays_both_sides() {
    let folder = Folder::new();
    let rows = folder.run(&format!("{PATIENTS} --aligned")).exits(0).stdout;
    assert_eq!(column(&rows, "expected"), ["shared", "shared", "shared", "shared", "repeat"]);
    let piped =
        folder.pipe("psi --key name - --with examples/patients-registry.csv", "name\ntest a\n");
    assert_eq!(piped.exits(0).stdout, "name\ntest a\n");
}

#[test]
fn bad_usage_is_refused_at_once() {
    let folder = Folder::new();
    folder.write("good.csv", "born\n2003-02-01\n");
    folder.write("vague.csv", "born\n01/02/2003\n");
    let start = Instant::now();
    for (arguments, reason) in [
        ("good.csv --key born --listen 127.0.0.1:0", "must be authenticated"),
        ("good.csv --key born", "--listen"),
        ("--key born --with good.csv", "name this side's table"),
        ("good.csv --key died --with good.csv", "no column \"died\""),
        ("good.csv --key born:email --with good.csv", "no row has a valid key"),
        ("good.csv --key born:time --with good.csv", "not one of text"),
        ("good.csv --key born --with good.csv --curve secp256k1", "takes the curves"),
        ("good.csv --key born --with good.csv --memory 1M", "at least 64 MiB"),
        ("good.csv --key born:date --with vague.csv", "vague.csv, line 2: \"01/02/2003\""),
        ("vague.csv --key born:date --with good.csv", "--date-order"),
    ] {
        folder.run(&format!("psi {arguments}")).is_refused(reason);
    }
    assert!(start.elapsed() < Duration::from_secs(60));
    let settled =
        folder.run("psi vague.csv --key born:date --with good.csv --date-order dmy --count");
    assert_eq!(settled.exits(0).stdout, "1\n");
}

#[test]
fn the_benchmark_gives_time_bytes_and_memory() {
    let lines = Folder::new().run("bench psi-ot/2k --json").exits(0).stdout;
    let figures: Vec<serde_json::Value> =
        lines.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
    assert!(figures[0]["name"] == "psi-ot/2k" && figures[0]["unit"] == "s");
    assert!(
        figures.iter().any(|f| f["name"] == "psi-ot/2k:sent" && f["value"].as_f64() > Some(6e4))
    );
}
