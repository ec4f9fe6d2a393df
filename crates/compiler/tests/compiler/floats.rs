//! The gates of floats, against this machine's own arithmetic and the system's math library.

use hushgrid_circuit::testing::Dice;
use hushgrid_compiler::Options;

use crate::support::{ands, compiled, natively};

/// A C type, and the bits of its exponent and of its fraction.
type Format = (&'static str, u32, u32);
const FORMATS: [Format; 2] = [("float", 8, 23), ("double", 11, 52)];

/// Every pair of edge cases, and then random pairs. Those have fractions with long runs, and exponents
/// that are ordinary, extreme or close together, so that ties, cancellation and underflow are common.
fn pairs((_, exponent_bits, fraction_bits): Format, random: usize) -> Vec<[u64; 2]> {
    let (top, ones) = ((1u64 << exponent_bits) - 1, (1u64 << fraction_bits) - 1);
    let (bias, reach) = (top / 2, u64::from(fraction_bits));
    let make = |sign: u64, exponent: u64, fraction: u64| {
        ((sign & 1) << exponent_bits | exponent & top) << fraction_bits | fraction & ones
    };
    let exponents = [
        0,
        1,
        2,
        reach + 1,
        bias - 2,
        bias - 1,
        bias,
        bias + 1,
        bias + reach,
        bias + 31,
        bias + 63,
        top - 1,
        top,
    ];
    let edges = exponents.into_iter().flat_map(|exponent| {
        [0, 1, ones / 2 + 1, ones]
            .into_iter()
            .flat_map(move |x| [0, 1].map(|sign| make(sign, exponent, x)))
    });
    let (edges, mut dice) = (Vec::from_iter(edges), Dice(reach));
    let mut pairs = Vec::from_iter(edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b])));
    pairs.extend((0..random).map(|_| {
        let near = |dice: &mut Dice, centre: u64, width: u64| {
            (centre + dice.roll() % (2 * width + 1)).wrapping_sub(width)
        };
        let first = [
            dice.roll(),
            near(&mut dice, bias, 12),
            near(&mut dice, 0, 3),
            near(&mut dice, bias, reach + 12),
        ][dice.below(4)]
            & top;
        let second = [
            dice.roll(),
            near(&mut dice, first, 2),
            near(&mut dice, first, reach + 4),
            near(&mut dice, bias, 7),
            near(&mut dice, (bias + top + 1 - first) & top, reach),
        ][dice.below(5)];
        [first, second].map(|exponent| {
            let (bits, cut) = (dice.roll(), dice.below(fraction_bits as usize));
            make(
                dice.roll(),
                exponent,
                [bits, bits << cut, !(bits << cut), (bits & ones) >> cut][dice.below(4)],
            )
        })
    }));
    pairs
}

/// Calls `check` with each pair, the gates' result and the system's.
fn compare(
    format: Format,
    (result, body): (&str, &str),
    random: usize,
    mut check: impl FnMut([u64; 2], u64, u64),
) {
    let (ty, width, pairs) = (format.0, (1 + format.1 + format.2) as usize, pairs(format, random));
    let source = format!(
        "#include <math.h>\n#include <string.h>\n{result} f({ty} INPUT_A, {ty} INPUT_B) {{ {ty} a = INPUT_A, b = INPUT_B;\n\
         long n = 0; memcpy(&n, &a, sizeof a); return {body}; }}"
    );
    let bytes = Vec::from_iter(
        pairs.iter().flatten().flat_map(|x| x.to_le_bytes().into_iter().take(width / 8)),
    );
    let driver = format!(
        "{ty} x[2]; READ(x); {result} r = f(x[0], x[1]); long all = 0; memcpy(&all, &r, sizeof r); WRITE(all);"
    );
    let native = natively(&source, &driver, &bytes, pairs.len());
    let program = compiled(&source, &Options::default());
    for (pairs, native) in pairs.chunks(64).zip(native.chunks(8 * 64)) {
        let wire = |bit: usize| {
            pairs
                .iter()
                .rev()
                .fold(0, |word, pair| word << 1 | pair[bit / width] >> (bit % width) & 1)
        };
        let words =
            program.program().circuit().evaluate_words(&Vec::from_iter((0..2 * width).map(wire)));
        for (lane, (&pair, native)) in pairs.iter().zip(native.chunks(8)).enumerate() {
            let ours = words.iter().rev().fold(0, |number, word| number << 1 | word >> lane & 1);
            check(pair, ours, u64::from_le_bytes(native.try_into().unwrap()));
        }
    }
}

fn is_nan((_, exponent_bits, fraction_bits): Format, bits: u64) -> bool {
    bits & ((1 << (exponent_bits + fraction_bits)) - 1)
        > ((1 << exponent_bits) - 1) << fraction_bits
}

/// `HUSHGRID_PAIRS` multiplies the random pairs.
fn scaled(pairs: usize) -> usize {
    pairs * std::env::var("HUSHGRID_PAIRS").map_or(1, |times| times.parse().unwrap())
}

#[test]
fn arithmetic_is_bit_for_bit_the_machines() {
    for (format, random) in FORMATS.into_iter().zip([500_000, 125_000]) {
        for body in ["a + b", "a - b", "a * b", "a / b"] {
            compare(format, (format.0, body), scaled(random), |pair, ours, native| {
                // Which of two NaNs comes out is the C compiler's choice.
                let either = pair.iter().all(|&x| is_nan(format, x)) && is_nan(format, ours);
                assert!(ours == native || either, "{body} of {pair:x?}: {ours:x}, not {native:x}");
            });
        }
    }
}

#[test]
fn conversions_comparisons_and_exact_functions_are_too() {
    for (format, suffix) in FORMATS.into_iter().zip(["f", ""]) {
        let functions = ["sqrt", "floor", "ceil", "round", "trunc", "fabs"]
            .map(|name| format!("{name}{suffix}(a)"));
        let own = functions.iter().map(String::as_str).chain([
            "a * a",
            "a * 3",
            "a / -8",
            "a / 0x1p127f",
            "-a",
            "n",
            "(unsigned long)-n",
            "(int)n",
        ]);
        let others = [
            (if format.0 == "float" { "double" } else { "float" }, "a"),
            (
                "int",
                "(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a >= b) + 16 * (a != b) + 32 * !a",
            ),
            ("int", "a"),
            ("long", "a"),
            (
                "unsigned long",
                "a > -1 && a < 0x1p64 ? (unsigned long)a + (unsigned)(a / 0x1p33) : 0",
            ),
            ("int", "a != a || b != b ? 0 : (fmin(a, b) == a) + 2 * (fmax(a, b) == a)"),
        ];
        for case in own.map(|body| (format.0, body)).chain(others) {
            compare(format, case, scaled(20_000), |pair, ours, native| {
                assert!(ours == native, "{case:?} of {pair:x?}: {ours:x}, not {native:x}");
            });
        }
    }
}

/// The reference has more bits, and is rounded once.
#[test]
fn elementary_functions_are_within_the_last_place() {
    for (format, suffix) in FORMATS.into_iter().zip(["f", ""]) {
        for (name, arguments) in ["exp", "log", "log2", "log10", "tanh"]
            .map(|x| (x, "a"))
            .into_iter()
            .chain([("pow", "a, b")])
        {
            let body = format!(
                "\n#ifdef __HUSHGRID__\n{name}{suffix}({arguments})\n#else\nisinf(a) || !a ? {name}({arguments}) : {name}l({arguments})\n#endif\n"
            );
            let (mut all, mut inexact) = (0, 0);
            compare(format, (format.0, &body), scaled(20_000), |pair, ours, native| {
                let (nans, distance) =
                    ([ours, native].map(|x| is_nan(format, x)), ours.abs_diff(native));
                assert!(
                    nans == [true; 2] || nans == [false; 2] && distance <= 1,
                    "{name} of {pair:x?}: {ours:x}, not {native:x}"
                );
                (all, inexact) = (all + 1, inexact + usize::from(!nans[0] && distance > 0));
            });
            assert!(
                100 * inexact < all,
                "{name}{suffix} is not the nearest for {inexact} of {all}"
            );
        }
    }
}

#[test]
fn floats_cost_what_the_manual_says() {
    let bodies = [
        "a + b",
        "a * b",
        "a / b",
        "a < b",
        "sqrt@(a)",
        "exp@(a)",
        "log@(a)",
        "tanh@(a)",
        "pow@(a, b)",
    ];
    let manual = include_str!("../../../../docs/costs.md").replace(',', "");
    let rows = [("float", "f"), ("double", "")].map(|(ty, suffix)| {
        let cost = |body: &str| {
            let body = body.replace('@', suffix);
            ands(&format!("{ty} f({ty} INPUT_A, {ty} INPUT_B) {{ {ty} a = INPUT_A, b = INPUT_B; return {body}; }}")).to_string()
        };
        format!("| `{ty}` | {} |\n", bodies.map(cost).join(" | "))
    });
    assert!(manual.contains(&rows.concat()), "{}", rows.concat());
}
