//! What is unsupported, wrong or too large is refused with its place.

use std::path::Path;

use hushgrid_compiler::{Options, compile};

use crate::support::ands;

fn refusal(statements: &str) -> String {
    let source = format!(
        "int g(int x) {{ return x ? g(x + 1) : 0; }}\nint f(int INPUT_A) {{ int x = INPUT_A;\n{statements}\nreturn x; }}"
    );
    let result = compile(Path::new("test.c"), source.as_bytes(), &Options::default());
    result.expect_err(statements).to_string()
}

#[test]
fn errors_give_file_line_and_excerpt() {
    let cases = [
        ("long double y = 1;", "long double"),
        ("x = 1.5 % x;", "does not take floats"),
        ("start: if (x) goto start;", "only jump forward"),
        ("goto inner; { inner: x++; }", "only jump forward"),
        ("int v[x];", "must be known at compile time"),
        ("int n = -1; int v[n];", "must be positive"),
        ("int n = 2; int v[n] = {0};", "initialiser"),
        ("long (*h)(long) = (long (*)(long))g; x = h(x);", "no function `g` with these parameters"),
        ("int (*h)(int) = 0; x = h(x);", "does not point to a function"),
        ("struct { char b : 9; } s;", "no wider than its type"),
        ("struct { int b : 3; } s; int *p = &s.b;", "no address"),
        ("int *p = malloc(4);", "no heap"),
        ("char v[2]; memcpy(v, &x, 4);", "outside its array"),
        ("struct { int b __attribute__((packed)); } s;", "attribute"),
        ("x = (long)&x;", "pointers and integers"),
        ("x = y;", "`y` is not declared"),
        ("x = puts(0);", "no function `puts`"),
        ("int h(int); x = h(1);", "no function `h`"),
        ("x = 1 +;", "syntax error"),
        ("int v[2]; x = v[2];", "outside its array"),
        ("int *p = 0; x = *p;", "null"),
        ("int *p; { int y; p = &y; } x = *p;", "no longer exists"),
        ("const int c = 1; c = 2;", "cannot be assigned"),
        ("{ int OUTPUT; } { int OUTPUT; }", "two inputs or outputs are named `OUTPUT`"),
        ("int INPUT_C;", "INPUT_A or INPUT_B"),
        ("while (x) x = x * 3 + 1;", "no static bound"),
        ("for (;;) {}", "no bound"),
        ("for (int i = 0; i < 9;) x++;", "never changes"),
        ("char v[1L << 40];", "MiB at most"),
        ("#include <pthread.h>", "pthread.h"),
    ];
    for (statements, wanted) in cases {
        let message = refusal(statements);
        assert!([wanted, "test.c:3:"].iter().all(|part| message.contains(part)), "{message}");
        assert!(statements.starts_with('#') || message.contains(statements), "{message}");
    }
    assert!(refusal("x = g(x);").contains("recursion needs a static bound"));
}

#[test]
fn deep_nesting_is_refused_or_compiled() {
    let nested = |open: &str, close: &str, depth| {
        format!("x = {}x{};", open.repeat(depth), close.repeat(depth))
    };
    assert!(refusal(&nested("(", ")", 100_000)).contains("brackets nest"));
    for chain in ["- ", "x + ", "x ? x : ", "(int)", "x = "] {
        assert!(refusal(&nested(chain, "", 100_000)).contains("has over 8192 parts"), "{chain}");
    }
    assert!(refusal(&"if (x) x++; else ".repeat(20_000)).contains("has over 8192 parts"));
    let deepest = [
        nested("(", ")", 62),
        nested("g(", ")", 62),
        nested("~", "", 8000),
        nested("x = ", "", 4000),
        nested("(int)(x ? ", " : x)", 62),
    ];
    for statements in deepest {
        assert_eq!(
            ands(&format!(
                "int g(int x) {{ return x; }} int f(int INPUT_A) {{ int x = INPUT_A; {statements} return x; }}"
            )),
            0
        );
    }
    let recursive = format!(
        "int g(int x) {{ return {}g(x); }} int main() {{ return g(1); }}",
        "~".repeat(8000)
    );
    let error =
        compile(Path::new("test.c"), recursive.as_bytes(), &Options::default()).unwrap_err();
    assert!(error.to_string().contains("nest too deeply"));
}
