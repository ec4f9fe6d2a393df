//! Inputs, outputs, bounds, and what C leaves undefined.

use hushgrid_circuit::Party;
use hushgrid_compiler::Options;
use serde_json::json;

use crate::support::{compiled, evaluate, options};

#[test]
fn locals_mark_inputs_and_outputs_and_their_owners() {
    let source = "#include <inttypes.h>\nint twice(int x) { return 2 * x; }\n\
        void compare() { int16_t INPUT_A_x; int16_t INPUT_B_y; int OUTPUT_A_sum = twice(INPUT_A_x) + INPUT_B_y;\n\
        _Bool OUTPUT_B_less = INPUT_A_x < INPUT_B_y; char OUTPUT_both = 5; }";
    let program = compiled(source, &Options::default());
    let inputs = json!({"INPUT_A_x": -7, "INPUT_B_y": 3});
    let bits = program.encode(None, inputs.as_object().unwrap()).unwrap();
    let outputs = program.program().circuit().evaluate(&bits);
    let seen = |party| {
        json!(program.decode(Some(party), &program.program().revealed(party, &outputs)).unwrap())
    };
    assert_eq!(seen(Party::A), json!({"OUTPUT_A_sum": -11, "OUTPUT_both": 5}));
    assert_eq!(seen(Party::B), json!({"OUTPUT_B_less": 1, "OUTPUT_both": 5}));
}

#[test]
fn the_entry_is_chosen_in_order() {
    let source = "int main(int argc, char *argv[]) { return 1; } int mpc_main() { return 2; } int other() { return K; }";
    for (entry, answer) in [(None, 2), (Some("main".into()), 1), (Some("other".into()), 3)] {
        let program =
            compiled(source, &options(|o| (o.entry, o.defines) = (entry, vec!["K=3".into()])));
        assert_eq!(evaluate(&program, json!({})), Ok(json!({"return": answer})));
    }
}

#[test]
fn undefined_behaviour_is_as_documented() {
    let source = "void f(int INPUT_A, int INPUT_B, long OUTPUT[8]) { int t[2] = {5, 6}, unset, x = INPUT_A, y = INPUT_B;\n\
        t[x] = 9; long r[8] = {x / y, x % y, (unsigned)x / y, (unsigned long)x / (unsigned char)y, 1 << x, t[x], t[0] + t[1], unset};\n\
        for (int i = 0; i < 8; i++) OUTPUT[i] = r[i]; }";
    let program = compiled(source, &Options::default());
    let run = |a: i32, b: i32| {
        evaluate(&program, json!({"INPUT_A": a, "INPUT_B": b})).unwrap()["OUTPUT"].take()
    };
    assert_eq!(run(34, 0), json!([-1, 34, u32::MAX, -1, 4, 0, 11, 0]));
    assert_eq!(run(-31, 0), json!([1, -31, u32::MAX, -1, 2, 0, 11, 0]));
    assert_eq!(run(i32::MIN, -1).as_array().unwrap()[..2], [i32::MIN, 0]);
}

#[test]
fn going_beyond_unwind_is_reported() {
    let sources = [
        "int f(int INPUT_A) { int n = 0; for (int i = 0; i < INPUT_A; i++) n += 2; return n; }",
        "int g(int n) { return n > 0 ? 2 + g(n - 1) : 0; } int f(int INPUT_A) { return g(INPUT_A); }",
    ];
    for source in sources {
        let program = compiled(source, &options(|o| o.unwind = Some(5)));
        assert_eq!(evaluate(&program, json!({"INPUT_A": 5})), Ok(json!({"return": 10})));
        assert!(evaluate(&program, json!({"INPUT_A": 6})).unwrap_err().contains("--unwind"));
    }
}

#[test]
fn an_input_that_does_not_fit_is_refused_by_name() {
    let source =
        "struct s { unsigned char v[2]; }; int f(struct s INPUT_A) { return INPUT_A.v[1]; }";
    let program = compiled(source, &Options::default());
    assert_eq!(
        evaluate(&program, json!({"INPUT_A": {"v": [true, "0xff"]}})),
        Ok(json!({"return": 255}))
    );
    let refusals = [
        (json!({"INPUT_A": {"v": [0, 256]}}), "INPUT_A.v[1]: its type, uint8_t, takes"),
        (json!({"INPUT_A": {"v": [-1, 0]}}), "INPUT_A.v[0]: its type"),
        (json!({"INPUT_A": {"v": [1.5, 0]}}), "INPUT_A.v[0]: its type"),
        (json!({"INPUT_A": {"v": [1]}}), "INPUT_A.v: it needs 2 elements, not 1"),
        (json!({"INPUT_A": {"w": 1}}), "INPUT_A: it has no member \"w\""),
        (json!({"INPUT_A": {}}), "member v is missing"),
        (json!({"INPUT_B": 1}), "\"INPUT_B\" is not an input"),
        (json!({}), "INPUT_A is missing"),
    ];
    for (inputs, wanted) in refusals {
        let message = evaluate(&program, inputs).unwrap_err();
        assert!(message.contains(wanted), "{message}");
    }
}
