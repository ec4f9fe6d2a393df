use crate::support::{bits, number};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Builder, Wire, Word, constant};

type Gadget = fn(&mut Builder, &[Wire], &[Wire]) -> Word;
/// The operands, and their width.
type Model = fn(u128, u128, usize) -> u128;

fn signed(value: u128, width: usize) -> i128 {
    (value as i128) << (128 - width) >> (128 - width)
}

/// With the ANDs at 32 bits.
const CASES: [(&str, Gadget, Model, u64); 11] = [
    ("add", |c, a, b| c.add(a, b), |a, b, _| a + b, 31),
    ("subtract", |c, a, b| c.subtract(a, b), |a, b, _| a.wrapping_sub(b), 31),
    ("less", |c, a, b| vec![c.less(a, b)], |a, b, _| (a < b).into(), 32),
    (
        "signed",
        |c, a, b| vec![c.less_signed(a, b)],
        |a, b, n| (signed(a, n) < signed(b, n)).into(),
        32,
    ),
    ("differ", |c, a, b| vec![c.differ(a, b)], |a, b, _| (a != b).into(), 31),
    ("max", |c, a, b| c.max(a, b), |a, b, _| a.max(b), 64),
    ("multiply", |c, a, b| c.multiply(a, b), |a, b, _| a * b, 993),
    ("quotient", |c, a, b| c.divide(a, b).0, |a, b, _| a.checked_div(b).unwrap_or(u128::MAX), 1085),
    ("remainder", |c, a, b| c.divide(a, b).1, |a, b, _| a.checked_rem(b).unwrap_or(a), 1117),
    (
        "ones",
        |c, a, b| c.count_ones(&[a, b].concat()),
        |a, b, _| (a.count_ones() + b.count_ones()).into(),
        63,
    ),
    (
        "choose",
        |c, a, b| c.choose(&b[..b.len().min(5)], &Vec::from_iter(a.iter().map(|&bit| vec![bit]))),
        |a, b, _| a >> (b % 32),
        31,
    ),
];

#[test]
fn gadgets_agree_with_integers_in_the_known_number_of_ands() {
    let mut dice = Dice(1);
    for (name, gadget, model, ands) in CASES {
        for width in [1, 2, 3, 4, 32] {
            let (mut builder, [a, b]) = Builder::with_words([width, width]);
            let result = gadget(&mut builder, &a, &b);
            let circuit = builder.finish(result).unwrap();
            assert!(width < 32 || circuit.and_gates() <= ands, "{name}: {}", circuit.and_gates());
            for case in 0..256 {
                let mut random = || u128::from(dice.roll() >> (32 + dice.below(32)));
                let (a, b) = if width < 32 { (case % 16, case / 16) } else { (random(), random()) };
                let (a, b) = (a % (1 << width), b % (1 << width));
                let found = circuit.evaluate(&[bits(a, width), bits(b, width)].concat());
                assert_eq!(found, bits(model(a, b, width), found.len()), "{name} {a} {b}");
            }
        }
    }
}

#[test]
fn constants_fold_through_every_gadget() {
    for (name, gadget, model, _) in CASES {
        let (mut builder, []) = Builder::new([]);
        let result = gadget(&mut builder, &constant(201, 8), &constant(3, 8));
        let circuit = builder.finish(result).unwrap();
        assert!(circuit.steps().is_empty(), "{name}");
        let found = circuit.evaluate(&[]);
        assert_eq!(number(&found), model(201, 3, 8) % (1 << found.len()), "{name}");
    }
}
