//! What the usual algorithms cost at their real sizes, and that they are still right there.

use std::path::Path;

use hushgrid_circuit::Step;
use hushgrid_compiler::{Loops, Options, compile};

use crate::support::{agrees, ands, compiled, report};

const HEADERS: &str =
    "#include <stdint.h>\n#include <stdlib.h>\n#define MIN(x, y) ((x) < (y) ? (x) : (y))\n";

/// A program on `a[n]` and `b[n]`, of 32 bits each, that writes `out[n]`; and its driver.
fn sized(n: usize, definitions: &str, statements: &str) -> [String; 2] {
    let source = format!(
        "{HEADERS}#define N {n}\n{definitions}\nvoid mpc_main(uint32_t INPUT_A[N], uint32_t INPUT_B[N], uint32_t OUTPUT[N]) {{\n\
         uint32_t *a = INPUT_A, *b = INPUT_B, *out = OUTPUT;\n{statements}\n}}"
    );
    [
        source,
        "static uint32_t a[N], b[N], out[N]; READ(a); READ(b); mpc_main(a, b, out); WRITE(out);"
            .into(),
    ]
}

#[test]
fn sorts_appends_and_reads_stay_within_their_gates() {
    let order = "static int order(const void *x, const void *y) { return (*(uint32_t *)x > *(uint32_t *)y) - (*(uint32_t *)x < *(uint32_t *)y); }";
    let cases = [
        (1000, "for (int i = 0; i < N; i++) out[i] = a[i]; qsort(out, N, 4, order);", 3_200_000),
        (1000, "int n = 0; for (int i = 0; i < N; i++) if (a[i] > b[0]) out[n++] = a[i];", 500_000),
        (4096, "for (int i = 0; i < 1000; i++) out[i] = a[b[i] % N];", 4_200_000),
        (
            60,
            "for (int i = 0; i < N; i++) { int j = i - 1;\n\
             while (j >= 0 && out[j] > a[i]) { out[j + 1] = out[j]; j--; } out[j + 1] = a[i]; }",
            110 * 60 * 59 / 2,
        ),
    ];
    for (n, statements, most) in cases {
        let [source, driver] = sized(n, order, statements);
        assert!(ands(&source) <= most, "{} for {statements}", ands(&source));
        agrees(&source, &driver, &[(Loops::Parallel, false)], 1);
    }
}

#[test]
fn a_switch_grows_with_its_cases() {
    let cost = |count: usize| {
        let cases =
            String::from_iter((0..count).map(|i| format!("case {i}: out[{i}] = b[{i}]; break;\n")));
        ands(&sized(count, "", &format!("switch (a[0]) {{ {cases} }}"))[0])
    };
    assert!(cost(800) < 9 * cost(100) && cost(800) < 800 * 80, "{} {}", cost(100), cost(800));
}

#[test]
fn aes_and_sha_256_are_right_and_small() {
    let cases = [
        (include_str!("cases/aes.c"), "uint8_t a[16], b[16], out[16];", 200 * 81),
        (include_str!("cases/sha256.c"), "uint8_t a[32], b[32]; uint32_t out[8];", 22_573),
    ];
    for (source, variables, most) in cases {
        assert!(ands(source) <= most, "{}", ands(source));
        let driver = format!("{variables} READ(a); READ(b); mpc_main(a, b, out); WRITE(out);");
        agrees(source, &driver, &[(Loops::Parallel, false)], 2);
    }
}

#[test]
fn loops_of_a_billion_iterations_compile_to_their_forms() {
    let row = "static int distance(const uint32_t *x, const uint32_t *y, int n) { int p[n + 1];\n\
        for (int j = 0; j <= n; j++) p[j] = j;\n\
        for (int i = 1; i <= n; i++) { int d = p[0]; p[0] = i; for (int j = 1; j <= n; j++) {\n\
        int t = MIN(MIN(p[j], p[j - 1]) + 1, d + (x[i - 1] != y[j - 1])); d = p[j]; p[j] = t; } } return p[n]; }";
    let cases = [
        (
            1,
            "out[0] = a[0]; for (long i = 0; i < 1000000000; i++) out[0] = out[0] * b[0] + 1;",
            "rolled, because",
        ),
        (
            3000,
            "for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) if (a[i] == b[j]) out[0] += b[j];",
            "a tree for the sum",
        ),
        (3000, "out[0] = distance(a, b, N);", "the rows of a wavefront"),
        (
            600,
            "for (int i = 0; i < 500; i++) out[i] = distance(a + i, b, 100);",
            "498 iterations: lanes",
        ),
    ];
    for (n, statements, form) in cases {
        let [source, _] = sized(n, row, statements);
        let program = compiled(&source, &Options::default());
        let most = program.program().circuit().steps().iter().map(Step::and_gates).max().unwrap();
        assert!(most > 200_000_000 && program.to_bytes().len() < 1 << 20, "{statements}: {most}");
        assert!(report(&source).contains(form), "{}", report(&source));
    }
}

#[test]
fn what_is_too_large_is_refused_at_its_loop_with_a_remedy() {
    let [source, _] = sized(
        50_000,
        "",
        "for (int i = 0; i < N; i++)\n for (int j = 0; j < N - i; j++) if (a[j] == b[i]) break; else out[0]++;",
    );
    let message = compile(Path::new("test.c"), source.as_bytes(), &Options::default())
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with("test.c:8: this loop takes over")
            && message.contains("a secret can end it early"),
        "{message}"
    );
}

#[test]
fn explain_names_the_costly_line_and_a_cheaper_way() {
    let text = report(
        &sized(
            40,
            "",
            "out[0] = a[0] + b[0];\nout[a[1] % 32] = b[1];\nout[39] = a[2] * 0.5 / b[2];",
        )[0],
    );
    let lines = Vec::from_iter(text.split_once("The most costly lines:\n").unwrap().1.lines());
    assert!(lines[0].contains("test.c:10: out[39]") && lines[1].contains("on doubles"), "{text}");
    assert!(lines[2].contains("test.c:9: out[a[1]") && lines[3].contains("append with"), "{text}");
}
