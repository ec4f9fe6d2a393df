//! `--peer-keys`, `--min-shared` and `--audit`.

use crate::support::Folder;
use crate::two_parties::meet;
use serde_json::{Value, json};

/// Two keys are shared. The first has four keys, and the second three.
const TABLES: [&str; 2] = ["id\nann\nbob\ncy\ndee\n", "id\nbob\ncy\nzed\n"];
const COMMANDS: [(&str, &str); 4] = [
    ("psi", "--key id"),
    ("psi", "--key id --count"),
    ("measure", "--key id"),
    ("linkage", "--rule id"),
];

fn lines(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn either_sides_guard_stops_both_and_nothing_is_written() {
    for (command, keys) in COMMANDS {
        for (ours, theirs, code, reason) in [
            ("--peer-keys 3:3 --min-shared 2", "--peer-keys 4:", 0, ""),
            ("--peer-keys 4:", "", 4, "3 "),
            ("", "--peer-keys :3", 4, "--peer-keys :3"),
            ("--min-shared 1", "--min-shared 3", 4, "fewer than 3"),
        ] {
            let flags = [("a", ours), ("b", theirs)]
                .map(|(side, guards)| format!("{keys} {guards} -o {side}.out --audit {side}.log"));
            let (folder, listener, connector) = meet(command, TABLES, [&flags[0], &flags[1]]);
            for (side, run) in [("a", listener), ("b", connector)] {
                assert!(run.exits(code).stderr.contains(reason), "{command} {ours} {theirs}");
                assert_eq!(folder.path(&format!("{side}.out")).exists(), code == 0);
                let [line] = &lines(&folder, &format!("{side}.log"))[..] else {
                    panic!("one line")
                };
                assert_eq!(
                    (&line["exit"], line["revealed"] == json!([])),
                    (&json!(code), code == 4)
                );
                assert_eq!(line["peer"].as_str().map(str::len), Some(64));
            }
        }
    }
}

#[test]
fn the_log_has_a_line_for_every_run_of_every_command_and_no_private_data() {
    let folder = Folder::new();
    folder.write("a.csv", "abc");
    folder.write("b.csv", "abc\nsecret\n");
    folder.run("group new club").exits(0);
    for name in ["x", "y"] {
        folder.run(&format!("group issue club --count 2 -o {name}")).exits(0);
    }
    let runs = [
        ("psi", "--key abc a.csv --with b.csv --null secret", 0),
        ("measure", "b.csv --key abc --sum abc --with a.csv", 2),
        ("linkage", "missing.csv --rule abc --with b.csv", 2),
        ("align edit", "a.csv --alphabet bytes --with b.csv", 0),
        (
            "run",
            "examples/less-8.txt --party a --input examples/less-a.json --with examples/less-b.json",
            0,
        ),
        ("handshake", "x --with y", 0),
        (
            "records fetch",
            "b.csv --credentials x --connect 127.0.0.1:0 --proxy http://u:secret@127.0.0.1:0",
            2,
        ),
    ];
    for (command, rest, code) in runs {
        folder.run(&format!("{command} {rest} --audit log")).exits(code);
    }
    let lines = lines(&folder, "log");
    assert_eq!((lines.len(), folder.mode("log")), (runs.len(), 0o600));
    for (line, (command, _, code)) in lines.iter().zip(runs) {
        assert_eq!((&line["command"], &line["exit"]), (&json!(command), &json!(code)));
        assert_eq!(line["revealed"] == json!([]), code != 0);
        assert!(line["time"].as_str().unwrap().ends_with('Z') && line["settings"].is_object());
    }
    let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!([&lines[0]["input_sha256"], &lines[2]["input_sha256"]], [&json!(abc), &Value::Null]);
    assert!(!folder.read("log").contains("secret"));

    for clash in ["--audit a.csv", "--audit b.csv", "--audit log -o log"] {
        folder
            .run(&format!("psi a.csv --key abc --with b.csv {clash}"))
            .is_refused("name another file");
    }
    assert_eq!([folder.read("a.csv"), folder.read("b.csv")], ["abc", "abc\nsecret\n"]);
}
