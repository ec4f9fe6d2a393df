//! Tables of many batches, pipes and terminals.

use crate::support::{Folder, HUSHGRID, MODULUS, Run, pipe};
use hushgrid_testkit::finish;
use std::io::{BufRead, BufReader, Write};

#[test]
fn rows_keep_their_order_and_verdicts_across_batches() {
    // Scattered bad rows, and a stretch of them that covers whole batches.
    let is_bad = |row: u64| row.is_multiple_of(1023) || (30_000..70_000).contains(&row);
    let (mut table, mut expected) = ("a\n".to_owned(), vec!["row,result,status".to_owned()]);
    for row in 1..=98_304 {
        table += &if is_bad(row) { "?\n".to_owned() } else { format!("{row:x}\n") };
        let good = format!("{row},{:032x},ok", row * row);
        expected.push(if is_bad(row) { format!("{row},,a: not hex") } else { good });
    }
    let run = pipe(&format!("field sqr --modulus {MODULUS} --threads 2"), table).exits(1);
    assert_eq!(run.stdout.lines().count(), expected.len());
    assert_eq!(run.stdout.lines().zip(&expected).find(|(found, wanted)| found != wanted), None);
}

#[test]
fn a_key_that_changes_in_the_last_row_is_not_taken_for_repeated() {
    let keys = crate::support::run("keygen --curve p256 --count 2").exits(0);
    let (secrets, publics) = (keys.column("secret"), keys.column("public"));
    let signed = pipe("sign --curve p256", format!("secret,message\n{},m\n", secrets[0]));
    let signature = signed.cell("signature");
    let row = |key: usize| format!("{},{signature},m\n", publics[key]);
    let same = format!("public,signature,message\n{}", row(0).repeat(100));
    assert_eq!(pipe("verify --curve p256", &same).exits(0).column("status"), ["ok"; 100]);
    let changed = pipe("verify --curve p256", same + &row(1)).exits(1);
    assert_eq!(changed.column("status")[99..], ["ok", "signature does not match"]);
}

#[test]
fn keygen_numbers_its_rows_across_batches() {
    let keys = crate::support::run("keygen --curve p256 --count 9000 --threads 1").exits(0);
    assert_eq!(keys.column("row"), Vec::from_iter((1..=9000).map(|row| row.to_string())));
}

#[test]
fn results_flow_before_the_input_ends_and_a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    let arguments = format!("field sqr --modulus {MODULUS} -");
    let mut child = folder.command(HUSHGRID, &arguments).spawn().unwrap();
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let endless = std::thread::spawn(move || {
        stdin.write_all(b"a\n").unwrap();
        while stdin.write_all("02\n".repeat(1000).as_bytes()).is_ok() {}
    });
    let second_line = BufReader::new(stdout).lines().nth(1).unwrap().unwrap();
    assert_eq!(second_line, format!("1,{:032x},ok", 4));
    let ended = finish(child);
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(141), &b""[..]));
    endless.join().unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    crate::support::run("keygen --curve p256 -o /dev/full").is_refused("/dev/full: cannot write");
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_shows_the_rate_and_the_time_left() {
    let folder = Folder::new();
    let on_terminal = |flags: &str| {
        let keygen = format!("'{HUSHGRID}' keygen --curve p256 --count 9000 --threads 1 {flags}");
        // util-linux's `script` lends a command a terminal.
        let mut script = folder.command("script", "--quiet --return /dev/null --command");
        Run::of(script.arg(keygen).env("TERM", "xterm"), b"").exits(0).stdout
    };
    let shown = on_terminal("-o keys.csv");
    assert!(shown.contains("rows/s") && shown.contains(" left"), "{shown:?}");
    assert!(!on_terminal("-o keys.csv --quiet").contains("rows"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_in_mid_run_leaves_the_old_file_and_no_other() {
    for signal in ["INT", "TERM", "KILL"] {
        let folder = Folder::new();
        folder.write("out.csv", "old");
        // A shell has its background jobs ignore SIGINT, and their children inherit that.
        let mut command = folder.command("env", "--default-signal=INT");
        command.arg(HUSHGRID).args(["field", "sqr", "--modulus", MODULUS, "-o", "out.csv", "-"]);
        let mut child = command.spawn().unwrap();
        // Far more than a pipe holds, so the command is at work when this returns.
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(format!("a\n{}", "02\n".repeat(1 << 20)).as_bytes()).unwrap();
        let kill = format!("kill -{signal} {}", child.id());
        Run::of(folder.command("sh", "-c").arg(kill), b"").exits(0);
        assert!(!finish(child).status.success());
        assert_eq!(folder.read("out.csv"), "old");
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2, "with `examples`");
    }
}

#[test]
fn running_out_of_room_in_mid_file_leaves_no_file() {
    let folder = Folder::new();
    let keygen = format!("'{HUSHGRID}' keygen --curve p256 --count 9000 -o keys.csv");
    let limited = format!("trap '' XFSZ; ulimit -f 100; {keygen}");
    Run::of(folder.command("sh", "-c").arg(limited), b"").is_refused("keys.csv: cannot write");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1, "only `examples`");
}

#[test]
fn a_file_read_on_many_threads_is_written_in_order_in_every_format() {
    let folder = Folder::new();
    let cell =
        |row: u64| if row.is_multiple_of(9973) { "\"?\n\"".to_owned() } else { format!("{row:x}") };
    folder.write(
        "in.csv",
        String::from_iter(
            ["a\n".to_owned()].into_iter().chain((1..=70_000).map(|row| cell(row) + "\n")),
        ),
    );
    let square = format!("field sqr --modulus {MODULUS} --threads 3");
    for name in ["out.csv", "out.parquet", "out.jsonl", "out.tsv.gz"] {
        folder.run(&format!("{square} in.csv -o {name}")).exits(1);
        let again = folder.run(&format!("{square} {name} --column a=result")).exits(1);
        let fourth = |row: u128| {
            if row.is_multiple_of(9973) { String::new() } else { format!("{:032x}", row.pow(4)) }
        };
        assert!(again.column("result").into_iter().eq((1..=70_000).map(fourth)), "{name}");
    }
}
