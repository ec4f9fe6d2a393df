//! Compiling, and comparing with the system's C compiler.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hushgrid_channel::Link;
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Party, Program};
use hushgrid_compiler::{Compiled, Loops, Options, compile, explain};
use serde_json::Value;

pub const ALL_LOOPS: [Loops; 3] = [Loops::Parallel, Loops::Sequential, Loops::Unrolled];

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
    explain(Path::new("test.c"), source.as_bytes(), &Options::default()).unwrap().1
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
fn natively(source: &str, driver: &str, inputs: &[u8], rounds: usize) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [text, program, data] = ["test.c", "test", "inputs"].map(|name| folder.path().join(name));
    let whole = format!(
        "{source}\n#include <stdio.h>\n#define READ(x) fread(&x, sizeof x, 1, stdin)\n\
         #define WRITE(x) fwrite(&x, sizeof x, 1, stdout)\n\
         int main(void) {{ for (int round = 0; round < {rounds}; round++) {{ {driver} }} }}"
    );
    fs::write(&text, whole).unwrap();
    fs::write(&data, inputs).unwrap();
    let flags = ["-w", "-fwrapv", "-fsigned-char", "-fno-strict-aliasing", "-o"];
    assert!(Command::new("cc").args(flags).args([&program, &text]).status().unwrap().success());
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
fn garbled(program: &Program, inputs: &[bool]) -> [Vec<bool>; 2] {
    let (a, b) = inputs.split_at(program.input_bits(Party::A));
    let mut options = hushgrid_programs::Options::default();
    options.threads = Some(2);
    let side = |party, inputs, link| hushgrid_programs::run(program, party, inputs, link, &options);
    let (a, b) = Link::play_both(
        Duration::from_secs(60),
        |link| side(Party::A, a, link),
        |link| side(Party::B, b, link),
    )
    .unwrap();
    [a.0, b.0]
}

/// Checks each form of the program against the system's compiler, in the clear and garbled.
pub fn agrees(source: &str, driver: &str, forms: &[Loops], rounds: usize) {
    let programs = forms
        .iter()
        .map(|&loops| compiled(source, &options(|o| (o.loops, o.unwind) = (loops, Some(70)))));
    let programs =
        Vec::from_iter(programs.map(|program| Compiled::from_bytes(&program.to_bytes()).unwrap()));
    let (len, mut dice) = (programs[0].program().circuit().inputs() / 8, Dice(source.len() as u64));
    let inputs = Vec::from_iter((0..rounds).map(|round| random_bytes(&mut dice, len, round)));
    let native = natively(source, driver, &inputs.concat(), rounds);
    for (program, form) in programs.iter().zip(forms) {
        let (program, answers) = (program.program(), native.chunks(native.len() / rounds));
        for (round, (input, answer)) in inputs.iter().zip(answers).enumerate() {
            let (input, mut expected) = (bits(input), bits(answer));
            expected.extend(
                program.outputs().iter().filter(|port| port.name == "--unwind").map(|_| false),
            );
            assert!(
                program.circuit().evaluate(&input) == expected,
                "{form:?}, round {round}:\n{source}"
            );
            if round == 0 {
                let learned = garbled(program, &input);
                assert!(learned == [expected.clone(), expected], "{form:?}, garbled:\n{source}");
            }
        }
    }
}

/// A whole program around statements that read `a[16]` and `b[16]` and write `out[16]`.
pub fn around(definitions: &str, statements: &str) -> String {
    format!(
        "#include <stdint.h>\n#include <stdbool.h>\n#include <string.h>\n{definitions}\n\
         void mpc_main(uint64_t INPUT_A[16], uint64_t INPUT_B[16], uint64_t OUTPUT[16]) {{\n\
         uint64_t *a = INPUT_A, *b = INPUT_B, *out = OUTPUT;\n{statements}\n}}"
    )
}

/// [`agrees`], for a program made by [`around`].
pub fn agrees_in_all_forms(source: &str) {
    let driver =
        "uint64_t a[16], b[16], out[16] = {0}; READ(a); READ(b); mpc_main(a, b, out); WRITE(out);";
    agrees(source, driver, &ALL_LOOPS, 12);
}
