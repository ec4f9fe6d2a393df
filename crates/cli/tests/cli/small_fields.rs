//! Binary and ternary fields in `field`, and the eta curves.

use crate::support::{MODULUS, pipe, run};

fn field(arguments: &str, a: &str, b: &str) -> String {
    pipe(&format!("field {arguments}"), format!("a,b\n{a},{b}\n")).cell("result")
}

/// In GF(2^5), the normal basis is γ₁, γ₂, γ₄, γ₃, γ₅ from the highest bit down, the reordered one
/// is γ₁ to γ₅ from the lowest bit up, and γᵢ γⱼ = γᵢ₊ⱼ + γᵢ₋ⱼ.
#[test]
fn a_small_binary_field_follows_the_product_rule_of_its_basis() {
    for (operation, a, b, expected) in [
        ("add", "13", "06", "15"),
        ("sub", "13", "06", "15"),
        ("sqr", "11", "", "18"),
        ("mul", "10", "08", "12"),
        ("inv", "1f", "", "1f"),
        ("to-reordered", "14", "", "09"),
        ("to-normal", "09", "", "14"),
        ("mul --basis reordered", "01", "02", "05"),
        ("sqr --basis reordered", "04", "", "10"),
        ("mul --constant 1f", "0b", "", "0b"),
    ] {
        assert_eq!(field(&format!("{operation} --binary 5"), a, b), expected, "{operation}");
    }
}

#[test]
fn an_element_of_each_named_binary_field_times_its_inverse_is_all_ones() {
    for degree in [173, 233, 281, 410, 575] {
        let inverse = field(&format!("inv --binary {degree}"), "c0ffee", "");
        let one = format!("{:02x}{}", (1 << (degree % 8)) - 1, "ff".repeat(degree / 8));
        assert_eq!(field(&format!("mul --binary {degree}"), "c0ffee", &inverse), one);
    }
    let rows = pipe("field inv --binary 5", "a\n0\n20\n1\n").exits(1);
    assert_eq!(rows.column("status"), ["zero has no inverse", "value not below the modulus", "ok"]);
}

/// 5 is t + 2, and 4 is t + 1.
#[test]
fn ternary_elements_are_numbers_in_base_three() {
    let operations = [("add", 6), ("sub", 1), ("mul", 11), ("sqr", 13), ("cube", 29)];
    for (operation, expected) in operations {
        let found = field(&format!("{operation} --ternary 97"), "5", "4");
        assert_eq!(found, format!("{expected:040x}"), "{operation}");
    }
    let inverse = field("inv --ternary 193", "5", "");
    assert_eq!(field("mul --ternary 193", "5", &inverse), format!("{:078x}", 1));
}

#[test]
fn field_refuses_what_a_field_does_not_have() {
    for (arguments, reason) in [
        ("mul --binary 163", "GF(2^163) has no type-II optimal normal basis"),
        ("mul --ternary 5", "97, 193, 509"),
        ("pow --binary 233", "`field pow` is not offered with --binary"),
        ("to-normal --ternary 97", "`field to-normal` is not offered with --ternary"),
        (&format!("cube --modulus {MODULUS}"), "`field cube` is not offered with --modulus"),
        ("to-normal --binary 5 --basis normal", "leave out --basis"),
        ("mul --binary 5 --basis polynomial", "normal, reordered"),
        ("mul --ternary 97 --basis normal", "--basis"),
        ("mul --binary 5 --ternary 97", "cannot be used with"),
        ("mul", "--modulus"),
    ] {
        pipe(&format!("field {arguments}"), "a,b\n1,1\n").is_refused(reason);
    }
}

#[test]
fn eta_curves_are_listed_and_need_insecure() {
    let listed = run("curves").exits(0).stdout;
    for name in ["eta97", "eta193", "eta509"] {
        assert!(listed.lines().any(|line| line.starts_with(name) && line.ends_with("--insecure")));
        for command in ["mul", "add", "pairing"] {
            pipe(&format!("{command} --curve {name}"), "").is_refused("discrete logarithms");
        }
        pipe(&format!("pairing --curve {name} --insecure --pairs 2"), "").is_refused("--pairs");
        run(&format!("warmup --curve {name}")).is_refused("discrete logarithms");
        run(&format!("warmup --curve {name} --insecure --device cpu")).exits(0);
        run(&format!("keygen --curve {name} --insecure"))
            .is_refused("only with add, mul and pairing");
    }
}

#[test]
fn the_eta_pairing_is_bilinear_on_points_from_mul_and_add() {
    for name in ["eta97", "eta193", "eta509"] {
        let curve = format!("--curve {name} --insecure");
        let points = pipe(&format!("mul {curve}"), "scalar\n1\n2\n3\n6\n0\n").exits(0);
        let [g, g2, g3, g6, infinity] = points.column("result")[..] else { panic!("{points:?}") };
        assert_eq!(infinity, "00");
        assert_eq!(run(&format!("mul {curve} --scalar 2 --point {g3}")).cell("result"), g6);
        assert_eq!(pipe(&format!("add {curve}"), format!("p,q\n{g},{g2}\n")).cell("result"), g3);

        let table = format!("g1,g2\n{g2},{g3}\n{g6},{g}\n{g},{g}\n{g},00\n{g},0400\n");
        let paired = pipe(&format!("pairing {curve}"), table).exits(1);
        let [left, right, base, one, ""] = paired.column("result")[..] else {
            panic!("{paired:?}")
        };
        assert!(left == right && left != base && base != one);
        assert_eq!(one.trim_matches('0'), "1");
    }
}

#[test]
fn bench_times_the_small_fields_and_compares_layouts_only_on_a_gpu() {
    let names = ["pairing/eta97", "pairing/eta193", "pairing/eta509", "field-mul/onb233"];
    let listed = run("bench --list").exits(0).stdout;
    let shown = run(&format!("bench --device cpu --rows 2 {}", names.join(" "))).exits(0).stdout;
    assert!(names.iter().all(|name| listed.contains(name) && shown.contains(name)), "{shown}");
    run("bench --device cpu layouts/eta97").is_refused("no GPU is in use");
}
