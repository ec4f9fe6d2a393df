//! Compiling, and comparing with the system's C compiler.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hushgrid_channel::Link;
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Party, Program};
use hushgrid_compiler::{Compiled, Loops, Options, compile, explain};
use hushgrid_programs::Protocol;
use serde_json::Value;

/// What loops may become, and whether calls and loops are traced once even in a small program.
pub type Form = (Loops, bool);

pub const ALL_FORMS: [Form; 5] = [
    (Loops::Parallel, false),
    (Loops::Parallel, true),
    (Loops::Sequential, false),
    (Loops::Sequential, true),
    (Loops::Unrolled, false),
];

/// The default options, after `change`.
pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub fn compiled(source: &str, options: &Options) -> Compiled {
    let result = compile(Path::new("test.c"), source.as_bytes(), options);
    result.unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// What `--explain` says.
pub fn report(source: &str) -> String {
    report_with(source, &Options::default())
}

pub fn report_with(source: &str, options: &Options) -> String {
    explain(Path::new("test.c"), source.as_bytes(), options).unwrap().1
}

pub fn ands(source: &str) -> u64 {
    compiled(source, &Options::default()).program().circuit().and_gates()
}

pub fn evaluate(program: &Compiled, inputs: Value) -> Result<Value, String> {
    let outputs = program.evaluate(inputs.as_object().unwrap());
    outputs.map(Value::Object).map_err(|error| error.to_string())
}

pub fn example(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/programs");
    fs::read_to_string(folder.join(format!("{name}.c"))).unwrap()
}

/// Runs `driver`, which may `READ` and `WRITE` variables, natively on each of `rounds` inputs.
pub fn natively(source: &str, driver: &str, inputs: &[u8], rounds: usize) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [text, program, data] = ["test.c", "test", "inputs"].map(|name| folder.path().join(name));
    let whole = format!(
        "{source}\n#include <stdio.h>\n#define READ(x) fread(&x, sizeof x, 1, stdin)\n\
         #define WRITE(x) fwrite(&x, sizeof x, 1, stdout)\n\
         int main(void) {{ for (int round = 0; round < {rounds}; round++) {{ {driver} }} }}"
    );
    fs::write(&text, whole).unwrap();
    fs::write(&data, inputs).unwrap();
    let flags =
        ["-w", "-fwrapv", "-fsigned-char", "-ffp-contract=off", "-fno-strict-aliasing", "-o"];
    assert!(
        Command::new("cc")
            .args(flags)
            .args([&program, &text])
            .arg("-lm")
            .status()
            .unwrap()
            .success()
    );
    let output = Command::new(&program).stdin(fs::File::open(&data).unwrap()).output().unwrap();
    assert!(output.status.success(), "{source}");
    output.stdout
}

fn bits(bytes: &[u8]) -> Vec<bool> {
    bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1)).collect()
}

/// Random words; in later rounds mostly small or extreme, so that comparisons go both ways.
fn random_bytes(dice: &mut Dice, len: usize, round: usize) -> Vec<u8> {
    let word = |_| match dice.below(1 + round % 4 * 3) {
        0 => dice.roll(),
        1 => dice.picks(&[u64::MAX, 1 << 63, 1 << 31, (1 << 31) - 1, 255], 1)[0],
        _ => 1 + dice.roll() % 6,
    };
    (0..len.div_ceil(8)).map(word).flat_map(u64::to_le_bytes).take(len).collect()
}

/// What each party learns. A's inputs come first in every program here.
fn between_parties(program: &Program, inputs: &[bool], protocol: Protocol) -> [Vec<bool>; 2] {
    let (a, b) = inputs.split_at(program.input_bits(Party::A));
    let mut options = hushgrid_programs::Options::default();
    (options.threads, options.protocol) = (Some(2), protocol);
    let side = |party, inputs, link| hushgrid_programs::run(program, party, inputs, link, &options);
    let (a, b) = Link::play_both(
        Duration::from_secs(60),
        |link| side(Party::A, a, link),
        |link| side(Party::B, b, link),
    )
    .unwrap();
    [a.0, b.0]
}

/// Checks each form of the program against the system's compiler, in the clear; and the first two
/// between two parties, one garbled and one on shares.
pub fn agrees(source: &str, driver: &str, forms: &[Form], rounds: usize) {
    let programs = forms.iter().map(|&form| {
        compiled(source, &options(|o| ((o.loops, o.shares_all), o.unwind) = (form, Some(70))))
    });
    let programs =
        Vec::from_iter(programs.map(|program| Compiled::from_bytes(&program.to_bytes()).unwrap()));
    let (len, mut dice) = (programs[0].program().circuit().inputs() / 8, Dice(source.len() as u64));
    let inputs = Vec::from_iter((0..rounds).map(|round| random_bytes(&mut dice, len, round)));
    let native = natively(source, driver, &inputs.concat(), rounds);
    let mut protocols = [Protocol::Garble, Protocol::Share];
    protocols.rotate_left(source.len() % 2);
    for (place, (program, form)) in programs.iter().zip(forms).enumerate() {
        let (program, answers) = (program.program(), native.chunks(native.len() / rounds));
        for (round, (input, answer)) in inputs.iter().zip(answers).enumerate() {
            let (input, mut expected) = (bits(input), bits(answer));
            expected.extend(
                program.outputs().iter().filter(|port| port.name == "--unwind").map(|_| false),
            );
            let outputs = program.circuit().evaluate(&input);
            let wrong = outputs.iter().zip(&expected).position(|(a, b)| a != b).map(|bit| bit / 64);
            assert!(outputs == expected, "{form:?}, round {round}, word {wrong:?}:\n{source}");
            if let (0, Some(&protocol)) = (round, protocols.get(place)) {
                let learned = between_parties(program, &input, protocol);
                assert!(learned == [expected.clone(), expected], "{form:?}, {protocol}:\n{source}");
            }
        }
    }
}

/// A whole program around statements that read `a[16]` and `b[16]` and write `out[16]`.
pub fn around(definitions: &str, statements: &str) -> String {
    format!(
        "#include <stdint.h>\n#include <stdbool.h>\n#include <string.h>\n#include <stdlib.h>\n#include <math.h>\n{definitions}\n\
         void mpc_main(uint64_t INPUT_A[16], uint64_t INPUT_B[16], uint64_t OUTPUT[16]) {{\n\
         uint64_t *a = INPUT_A, *b = INPUT_B, *out = OUTPUT;\n{statements}\n}}"
    )
}

/// [`agrees`], for a program made by [`around`].
pub fn agrees_in_all_forms(source: &str) {
    let driver =
        "uint64_t a[16], b[16], out[16] = {0}; READ(a); READ(b); mpc_main(a, b, out); WRITE(out);";
    agrees(source, driver, &ALL_FORMS, 12);
}
