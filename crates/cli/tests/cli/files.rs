//! What every command does with files: which it refuses to replace, and what it reads and writes.

use crate::support::{Folder, HUSHGRID, Run};
use crate::two_parties::{Side, parties};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::time::Duration;

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let (folder, [identity, _]) = parties();
    folder.run("keygen --curve p256 --count 2 -o keys").exits(0);
    folder.write("signer", fs::read(folder.path("examples/signer-p256.pem")).unwrap());
    folder.write("t", "id,message\n1,hello\n");
    folder.write("u", "id\n1\n");
    folder.write("s.fa", "ACGT\n");
    folder.write("in.json", r#"{"INPUT_A": 1}"#);
    folder.write("two.h", "#define TWO 2\n");
    folder.write("p.c", "#include \"two.h\"\nint mpc_main(int INPUT_A) { return INPUT_A + TWO; }");
    let meet = format!("psi t --key id --listen 127.0.0.1:0 --timeout 5 {identity}");
    for (command, input) in [
        ("public --curve p256 keys", "keys"),
        ("sign --key signer t", "signer"),
        ("psi t --key id --with u", "t"),
        ("psi t --key id --with u", "u"),
        (&meet, "a"),
        ("identity a", "a"),
        ("align edit s.fa --with examples/genome-a.fa", "s.fa"),
        ("eval p.c --input in.json", "in.json"),
        ("eval p.c --input in.json", "two.h"),
    ] {
        let before = folder.read(input);
        symlink(input, folder.path("soft")).unwrap();
        fs::hard_link(folder.path(input), folder.path("hard")).unwrap();
        for output in [&format!("-o {input}"), "--report soft", "-o hard"] {
            folder.run(&format!("{command} {output}")).is_refused("would replace an input");
        }
        assert_eq!(folder.read(input), before);
        ["soft", "hard"].into_iter().for_each(|name| fs::remove_file(folder.path(name)).unwrap());
    }
}

#[test]
fn outputs_and_redirections_are_kept_apart_too() {
    let folder = Folder::new();
    folder.run("keygen --curve p256 -o keys --report ./keys").is_refused("another output");
    folder.run("keygen --curve p256 -o keys").exits(0);
    let before = folder.read("keys");
    for (line, cause) in [
        ("- -o keys < keys", "an input, standard input"),
        ("keys >> keys", "an input, keys"),
        ("keys --report out > out", "another output"),
    ] {
        let mut shell = folder.command("sh", "-c");
        shell.arg(format!("\"$0\" public --curve p256 {line}")).arg(HUSHGRID);
        Run::of(&mut shell, b"").is_refused(cause);
    }
    assert_eq!(folder.read("keys"), before);
    folder.run("public --curve p256 keys -o /dev/null --report /dev/null").exits(0);
}

#[test]
fn a_table_is_written_in_the_format_of_its_name() {
    let folder = Folder::new();
    folder.run("keygen --curve p256 --count 3 -o keys.parquet").exits(0);
    assert!(fs::read(folder.path("keys.parquet")).unwrap().starts_with(b"PAR1"));
    assert_eq!(folder.mode("keys.parquet"), 0o600);
    folder.run("public --curve p256 keys.parquet -o public.tsv.zst").exits(0);
    let shared = folder.run("psi public.tsv.zst --key public --with keys.parquet").exits(0);
    assert_eq!(shared.column("row"), ["1", "2", "3"]);

    folder.write("t", "@a,1\n");
    for (output, written) in [
        ("o.jsonl", "{\"1\":\"@a\",\"2\":\"1\"}\n"),
        ("o.tsv", "1\t2\n'@a\t1\n"),
        ("o.jsonl --count", "{\"count\":\"1\"}\n"),
    ] {
        folder.run(&format!("psi t --no-header --key 1 --with t -o {output}")).exits(0);
        assert_eq!(folder.read(output.split(' ').next().unwrap()), written);
    }
}

#[test]
fn a_guessed_encoding_is_announced_under_quiet_and_in_the_report() {
    let folder = Folder::new();
    folder.write("t", b"message,secret\ncaf\xe9,0000000000000000000000000000000000000000000000000000000000000001\n");
    for command in [
        "sign --curve ed25519 t",
        "psi t --key message --with t",
        "records seal t --key message -k 1 --provider key -o store",
    ] {
        let run = |flags| {
            let said = folder.run(&format!("{command} -q --report r {flags}")).exits(0).stderr;
            (said, folder.read("r").parse::<serde_json::Value>().unwrap()["warnings"].to_string())
        };
        let warning =
            "t: it is not UTF-8, and is read as windows-1252; if that is wrong, give --encoding";
        assert_eq!(run(""), (format!("warning: {warning}\n"), format!("[{warning:?}]")));
        assert_eq!(run("--encoding windows-1252"), (String::new(), "[]".to_owned()));
    }
}

#[test]
fn a_slow_pipe_does_not_keep_psi_from_its_peer() {
    let (folder, [a, b]) = parties();
    folder.write("theirs", "id\nb\nc\n");
    assert!(folder.command("mkfifo", "pipe").status().unwrap().success());
    let mut pipe = File::options().read(true).write(true).open(folder.path("pipe")).unwrap();
    let mut command = folder.command(HUSHGRID, &format!("psi - --key id --listen 127.0.0.1:0 {a}"));
    command.stdin(File::open(folder.path("pipe")).unwrap());
    // It listens before it has seen one byte.
    let (ours, address) = Side::of(&mut command).listening();
    let connect = format!("psi theirs --key id --timeout 3 --connect {address} {b}");
    let theirs = Side::of(&mut folder.command(HUSHGRID, &connect));
    std::thread::sleep(Duration::from_secs(4));
    pipe.write_all(b"id\na\nb\n").unwrap();
    drop(pipe);
    [ours, theirs].into_iter().for_each(|side| assert_eq!(side.end().exits(0).stdout, "id\nb\n"));
}
