//! Random programs, the examples and each part of the language agree with the system's compiler.

use crate::generator;
use crate::support::{ALL_FORMS, agrees, agrees_in_all_forms, around, example, report};

#[test]
fn random_programs() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |number| number.parse().unwrap());
    let (first, count) = (setting("HUSHGRID_SEED", 0), setting("HUSHGRID_PROGRAMS", 24));
    let mut reports = String::new();
    for source in (first..first + count).map(generator::program) {
        agrees_in_all_forms(&source);
        reports += &report(&source);
    }
    for form in ["lanes\n", "a tree", "rolled, because", "wavefront", "unrolled"] {
        assert!(reports.contains(form), "no program has a loop that becomes {form}");
    }
}

#[test]
fn examples() {
    let returning = |a: &str, b: &str| {
        format!("{a}; {b}; READ(a); READ(b); __auto_type r = mpc_main(a, b); WRITE(r);")
    };
    let drivers = [
        ("millionaires", returning("int64_t a", "int64_t b"), 12),
        ("dot", returning("int16_t a[N]", "int16_t b[N]"), 12),
        ("auction", returning("struct bid a[N]", "struct bid b[N]"), 12),
        ("edit", returning("char a[N]", "char b[N]"), 12),
        ("biomatch", returning("uint64_t a[N][D]", "uint64_t b[D]"), 2),
        ("mexp", "uint32_t a[N], b[N], m, r[N]; READ(a); READ(b); READ(m); mpc_main(a, b, m, r); WRITE(r);".into(), 1),
        ("mvmul", "uint64_t a[N][N], b[N], r[N]; READ(a); READ(b); mpc_main(a, b, r); WRITE(r);".into(), 2),
    ];
    for (name, driver, rounds) in drivers {
        agrees(&example(name), &driver, &ALL_FORMS[..3], rounds);
    }
}

fn check_cases(cases: &str) {
    for case in cases.split("\n\n") {
        let (definitions, statements) = case.split_once("// main\n").unwrap_or(("", case));
        agrees_in_all_forms(&around(definitions, statements));
    }
}

#[test]
fn language() {
    check_cases(include_str!("cases/language.txt"));
}

#[test]
fn library() {
    check_cases(include_str!("cases/library.txt"));
}

#[test]
fn networks_and_tables() {
    check_cases(include_str!("cases/networks.txt"));
}

#[test]
fn calls_and_loops_that_are_traced_once() {
    check_cases(include_str!("cases/traced-once.txt"));
}
