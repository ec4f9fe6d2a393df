//! What loops become, and what programs cost.

use hushgrid_circuit::Step;
use hushgrid_compiler::Options;

use crate::support::{agrees_in_all_forms, ands, around, compiled, example, options, report};

/// Each case starts with what `--explain` must say. Many of them only look independent.
#[test]
fn each_loop_gets_its_form_and_stays_right() {
    for case in include_str!("cases/loops.txt").split("\n\n") {
        let (source, wanted) = (around("", case), &case.lines().next().unwrap()[3..]);
        agrees_in_all_forms(&source);
        assert!(report(&source).contains(wanted), "{case}\n{}", report(&source));
    }
}

#[test]
fn edit_distance_is_a_wavefront() {
    let program = compiled(&example("edit"), &Options::default());
    let is_grid = |step: &Step| matches!(step, Step::Grid(grid) if grid.rows.count >= 14 && grid.columns.count >= 14);
    assert!(
        program.program().circuit().steps().iter().any(is_grid),
        "{}",
        report(&example("edit"))
    );
}

#[test]
fn ands_are_given_by_function() {
    let source = "int product(int a, int b) { return a * b; }\n\
                  int main(int INPUT_A, int INPUT_B) { return product(INPUT_A, INPUT_B) + INPUT_A; }";
    let report = report(source);
    assert!(report.contains(" 993  product\n") && report.contains(" 31  main\n"), "{report}");
}

#[test]
fn operators_cost_what_the_manual_says() {
    let costs = [
        ("+", 31, 31),
        ("-", 31, 31),
        ("<", 32, 32),
        ("==", 31, 31),
        ("*", 993, 993),
        ("/", 1024, 1117),
        ("%", 1087, 1180),
    ];
    for (operator, unsigned, signed) in costs {
        let cost = |ty: &str| {
            ands(&format!(
                "{ty} f({ty} INPUT_A, {ty} INPUT_B) {{ return INPUT_A {operator} INPUT_B; }}"
            ))
        };
        assert_eq!((cost("unsigned"), cost("int")), (unsigned, signed), "{operator}");
    }
}

#[test]
fn a_plain_hamming_distance_is_small() {
    let loops = [
        ("_Bool", 1600, "d += INPUT_A[i] ^ INPUT_B[i];"),
        ("_Bool", 1600, "if (INPUT_A[i] != INPUT_B[i]) d++;"),
        ("unsigned", 50, "d += (INPUT_A[i / 32] ^ INPUT_B[i / 32]) >> i % 32 & 1;"),
        (
            "unsigned",
            50,
            "if (i < 50) for (int k = 0; k < 32; k++) d += (INPUT_A[i] ^ INPUT_B[i]) >> k & 1;",
        ),
        (
            "char",
            200,
            "if (i < 200) { unsigned char x = INPUT_A[i] ^ INPUT_B[i]; for (int k = 0; k < 8; k++) { d += x & 1; x >>= 1; } }",
        ),
        (
            "unsigned",
            50,
            "if (i < 50) for (int k = 0; k < 32; k++) if ((INPUT_A[i] ^ INPUT_B[i]) & 1u << k) d++;",
        ),
    ];
    for (ty, len, body) in loops {
        let source = format!(
            "int f({ty} INPUT_A[{len}], {ty} INPUT_B[{len}]) {{ int d = 0; for (int i = 0; i < 1600; i++) {body} return d; }}"
        );
        assert!(ands(&source) < 3300, "{} for {body}\n{}", ands(&source), report(&source));
    }
}

#[test]
fn a_large_product_makes_a_small_file() {
    let program = compiled(&example("mvmul"), &options(|o| o.defines.push("N=1000".into())));
    assert_eq!(program.program().circuit().and_gates(), 1000 * (1000 * 4033 + 999 * 63));
    assert!(program.to_bytes().len() < 200_000, "{}", program.to_bytes().len());
}
