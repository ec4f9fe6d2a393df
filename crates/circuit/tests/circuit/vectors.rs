//! Published circuits and sequences, where they are at hand.

use crate::alignment::{blosum62, by_circuit};
use crate::support::{bits, number};
use hushgrid_circuit::align::Matrix;
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Program, format};
use hushgrid_testkit::vectors as file;

fn program(name: &str) -> Option<Program> {
    Some(format::read(&file(name)?, None).unwrap())
}

#[test]
fn arithmetic_circuits_agree_with_the_processor() {
    type Model = fn(u64, u64) -> u64;
    let cases: [(&str, usize, Model); 8] = [
        ("bristol-fashion/adder64.txt", 64, u64::wrapping_add),
        ("bristol-fashion/sub64.txt", 64, u64::wrapping_sub),
        ("bristol-fashion/mult64.txt", 64, u64::wrapping_mul),
        ("bristol-fashion-swanky/udivide64.txt", 64, |a, b| a / b),
        ("bristol-fashion/zero_equal.txt", 64, |a, _| (a == 0).into()),
        ("bristol-fashion/FP-add.txt", 64, |a, b| {
            (f64::from_bits(a) + f64::from_bits(b)).to_bits()
        }),
        ("bristol-fashion/FP-mul.txt.gz", 64, |a, b| {
            (f64::from_bits(a) * f64::from_bits(b)).to_bits()
        }),
        ("bristol-old/adder_32bit.txt", 32, |a, b| (a & 0xffff_ffff) + (b & 0xffff_ffff)),
    ];
    let mut dice = Dice(8);
    for (name, width, model) in cases {
        let Some(program) = program(name) else { return };
        for case in 0..20 {
            let [a, b] =
                [case, 1].map(|scale| (f64::from(scale) * (dice.roll() as f64).sqrt()).to_bits());
            let inputs = [bits(a.into(), width), bits(b.into(), width)].concat();
            let found = program.circuit().evaluate(&inputs[..program.circuit().inputs()]);
            assert_eq!(number(&found), model(a, b).into(), "{name}");
        }
    }
}

#[test]
fn aes_and_sha256_give_their_standards_examples() {
    let Some(aes) = program("bristol-fashion/aes_128.txt.gz") else { return };
    let key = bits(0x000102030405060708090a0b0c0d0e0f, 128);
    let block = bits(0x00112233445566778899aabbccddeeff, 128);
    let cipher = bits(0x69c4e0d86a7b0430d8cdb78070b4c55a, 128);
    let mut inputs = [key, block].concat();
    assert_eq!(aes.circuit().evaluate(&inputs), cipher);
    assert_eq!(aes.circuit().and_gates(), 6400);
    inputs.reverse();
    let old = program("bristol-old/AES-non-expanded.txt.gz").unwrap().circuit().evaluate(&inputs);
    assert!(old.iter().rev().eq(&cipher));

    let state = [0x510e527f9b05688c1f83d9ab5be0cd19, 0x6a09e667bb67ae853c6ef372a54ff53a];
    let inputs =
        [24, 0, 0, 0x61626380 << 96, state[0], state[1]].map(|part| bits(part, 128)).concat();
    let digest = program("bristol-fashion/sha256.txt.gz").unwrap().circuit().evaluate(&inputs);
    assert_eq!(number(&digest[128..]), 0xba7816bf8f01cfea414140de5dae2223);
    assert_eq!(number(&digest[..128]), 0xb00361a396177a9cb410ff61f20015ad);
}

#[test]
fn a_fairplay_program_compares_interests_within_a_tolerance() {
    let name = "fairplay-mobile/InterestPlus4for.txt.Opt";
    let Some(names) = file(&format!("{name}.fmt")) else { return };
    let program = format::read(&file(&format!("{name}.circuit")).unwrap(), Some(&names)).unwrap();
    let mut dice = Dice(9);
    for _ in 0..200 {
        let [alice, bob] = [4, 5].map(|count| dice.picks(&Vec::from_iter(0..60u128), count));
        let [a, b] =
            [&alice, &bob].map(|all| Vec::from_iter(all.iter().rev().flat_map(|&v| bits(v, 8))));
        let close = Vec::from_iter((0..4).map(|i| alice[i].abs_diff(bob[i]) <= bob[4]));
        assert_eq!(program.circuit().evaluate(&program.merge(&a, &b)), close.repeat(2));
    }
}

#[test]
fn shdl_without_names_follows_its_truth_tables() {
    let mut dice = Dice(10);
    for name in ["fairplay-uc/CreditChecking.circuit", "fairplay-uc/MobileCode.circuit"] {
        let Some(program) = program(name) else { return };
        let text = String::from_utf8(file(name).unwrap()).unwrap();
        for _ in 0..300 {
            let inputs = dice.bits(program.circuit().inputs());
            let (mut wires, mut outputs) = (inputs.clone(), Vec::new());
            for line in text.lines().filter(|line| line.contains("gate")) {
                let n =
                    Vec::from_iter(line.split(' ').filter_map(|word| word.parse::<usize>().ok()));
                wires.push(n[2 + usize::from(wires[n[6]]) + 2 * usize::from(wires[n[7]])] == 1);
                outputs.extend(line.contains("output").then_some(wires[n[0]]));
            }
            assert_eq!(program.circuit().evaluate(&inputs), outputs);
        }
    }
}

#[test]
fn the_haemoglobins_score_as_in_biopython() {
    let Some(published) = file("blosum/BLOSUM62") else { return };
    assert_eq!(Matrix::parse(&published).unwrap(), Matrix::blosum62());
    for (open, extend, score) in [(12, 7, 235), (11, 1, 285)] {
        let local = blosum62(open, extend);
        let [a, b] = ["protein-fasta36/HBA_HUMAN.fa", "protein-hmmer/HBB_HUMAN.fa"]
            .map(|name| local.read(&file(name).unwrap(), None).unwrap());
        assert_eq!(by_circuit(&local, a.codes(), b.codes()), score);
    }
}
