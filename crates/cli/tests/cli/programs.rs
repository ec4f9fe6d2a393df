//! `compile`, and C in `eval`, `run` and `bench`.

use crate::support::{Folder, run};

#[test]
fn examples_give_one_answer_from_source_and_compiled_in_the_clear_and_garbled() {
    let folder = Folder::new();
    for (name, answer) in [
        ("millionaires", "2"),
        ("dot", "270"),
        ("edit", "3"),
        ("auction", r#"{"price":610,"winner":22}"#),
    ] {
        let (stem, expected) =
            (format!("examples/programs/{name}"), format!("{{\"return\":{answer}}}\n"));
        folder.run(&format!("compile {stem}.c -o compiled")).exits(0);
        for command in [
            format!("eval {stem}.c --loops unrolled --input {stem}-a.json --input {stem}-b.json"),
            format!("run compiled --party b --input {stem}-b.json --with {stem}-a.json"),
        ] {
            assert_eq!(folder.run(&command).exits(0).stdout, expected, "{command}");
        }
    }
}

#[test]
fn each_party_sees_its_own_outputs_and_bad_input_is_named() {
    let folder = Folder::new();
    folder.write("step.h", "#define STEP (2 * K)\n");
    folder.write("p.c", "#include \"step.h\"\nvoid f(char INPUT_A, int INPUT_B) { int OUTPUT_A = -INPUT_A, OUTPUT_B = 0;\nwhile (INPUT_B--) OUTPUT_B += STEP; }");
    for (name, content) in
        [("a", r#"{"INPUT_A": 5}"#), ("b", r#"{"INPUT_B": 3}"#), ("wide", r#"{"INPUT_A": 128}"#)]
    {
        folder.write(name, content);
    }
    let play = |arguments: &str| folder.run(&format!("run p.c -D K=2 {arguments}"));
    assert_eq!(
        play("--unwind 3 --party a --input a --with b").exits(0).stdout,
        "{\"OUTPUT_A\":-5}\n"
    );
    assert_eq!(
        play("--unwind 3 --party b --input b --with a").exits(0).stdout,
        "{\"OUTPUT_B\":12}\n"
    );
    play("--unwind 2 --party a --input a --with b").is_refused("beyond --unwind");
    play("--unwind 3 --party a --input wide --with b").is_refused("INPUT_A: its type, int8_t");
    play("--unwind 3 --party a --input b --with a").is_refused("not an input of party a");
    play("--unwind 3 --party a --input a --with b --reveal a").is_refused("--reveal");
    play("--party a --input a --with b").is_refused("p.c:3: this loop has no static bound");
    folder.run("eval p.c -D K=2 --unwind 3 --input a --input a").is_refused("given twice");
    folder.run("eval examples/less-8.txt --unwind 3").is_refused("C source");
    folder.run("compile p.c -o p.c").is_refused("would replace an input");
    folder.run("compile p.c").is_refused("-o");
}

#[test]
fn public_inputs_are_given_by_both_sides_and_compared() {
    let folder = Folder::new();
    folder.write("p.c", "float f(float INPUT_PUBLIC_rate, float INPUT_A, int INPUT_B) { return INPUT_A * INPUT_PUBLIC_rate - INPUT_B; }");
    folder.write("a", r#"{"INPUT_A": 1.5, "INPUT_PUBLIC_rate": 0.25}"#);
    folder.write("b", r#"{"INPUT_B": 2, "INPUT_PUBLIC_rate": 0.25}"#);
    folder.write("other", r#"{"INPUT_B": 2, "INPUT_PUBLIC_rate": 0.5}"#);
    folder.write("none", r#"{"INPUT_B": 2}"#);
    folder.run("compile p.c -o p").exits(0);
    for command in [
        "eval p --input a --input b",
        "run p --party a --input a --with b",
        "run p.c --party b --input b --with a --protocol share",
    ] {
        assert_eq!(folder.run(command).exits(0).stdout, "{\"return\":-1.625}\n");
    }
    folder.run("run p --party a --input a --with other").is_refused("INPUT_PUBLIC_rate");
    folder.run("run p --party a --input a --with none").is_refused("INPUT_PUBLIC_rate is missing");
    folder.run("eval p --input a --input other").is_refused("two different values");
}

#[test]
fn explain_names_each_loop() {
    let text = run("compile examples/programs/biomatch.c --explain").exits(0).stdout;
    assert!(text.contains("512 iterations: lanes, and a tree for the min of `best`"), "{text}");
}

#[test]
fn benchmarks_run_under_each_schedule() {
    let names = "program/biomatch-schedules program/mexp-schedules program/mvmul-schedules";
    let lines = run(&format!("bench {names} --rows 3 --json")).exits(0).stdout;
    assert_eq!(lines.matches("\"online\"").count(), 2 * 18, "{lines}");
}

#[test]
fn a_circuit_of_the_first_release_runs_under_every_protocol() {
    let folder = Folder::new();
    folder.write("old", include_bytes!("../../../hushgrid/tests/release/version-1/version-1.hgc"));
    folder.write("a", r#"{"INPUT_A": {"text": "abcde", "skip": false}}"#);
    folder.write("b", r#"{"INPUT_B": "axcye"}"#);
    for (flags, protocol, security) in [
        ("--protocol garble", "garble", "semi-honest"),
        ("--protocol share", "share", "semi-honest"),
        ("--security dual-execution", "garble", "dual-execution"),
    ] {
        let run = folder.run(&format!("run old --party a --input a --with b --report r {flags}"));
        let [outputs, report] = [run.exits(0).stdout, folder.read("r")]
            .map(|text| serde_json::from_str::<serde_json::Value>(&text).unwrap());
        assert_eq!(outputs, serde_json::json!({"OUTPUT_A_common": 3, "return": -3}));
        assert_eq!([&report["protocol"], &report["security"]], [protocol, security]);
    }
}
