//! Shallow gadgets, and the profile that shows their depth.

use hushgrid_circuit::align::{Alphabet, Comparison, Gaps, Matrix};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Builder, Circuit, Profile, Shallower, Wire, Word};
use std::sync::Arc;

/// Checks that it is the same function, on inputs that make carries run far too.
fn shallow(circuit: &Circuit, dice: &mut Dice) -> Arc<Circuit> {
    let shallow = Shallower::default().circuit(circuit).unwrap();
    for round in 0..24 {
        let sparse =
            |dice: &mut Dice| (0..round % 6).fold(dice.roll(), |word, _| word & dice.roll());
        let mut inputs = Vec::from_iter((0..circuit.inputs()).map(|_| sparse(dice)));
        let (first, second) = inputs.split_at_mut(circuit.inputs() / 2);
        for (a, b) in first.iter_mut().zip(second) {
            *a = if round < 6 { *a } else { dice.roll() };
            *b ^= [0, *a, !*a, !0][round / 6];
        }
        assert_eq!(shallow.evaluate_words(&inputs), circuit.evaluate_words(&inputs));
    }
    shallow
}

#[test]
fn chains_of_carries_become_logarithmic() {
    type Gadget = fn(&mut Builder, &[Wire], &[Wire]) -> Word;
    let running_or: Gadget =
        |builder, a, _| vec![a.iter().fold(Wire::ZERO, |or, &x| builder.or(or, x))];
    let sum_of_three: Gadget = |builder, a, b| {
        let sum = builder.add(a, b);
        builder.subtract(&sum, &[&b[1..], &b[..1]].concat())
    };
    // Each with its depth in adders, and its ANDs a bit at 64 bits.
    let gadgets: [(Gadget, u64, u64); 6] = [
        (Builder::add, 1, 7),
        (Builder::subtract, 1, 7),
        (|builder, a, b| vec![builder.less_signed(a, b)], 1, 3),
        (Builder::max, 1, 4),
        (running_or, 1, 3),
        (sum_of_three, 2, 14),
    ];
    let mut dice = Dice(1);
    for (index, (gadget, adders, ands)) in gadgets.into_iter().enumerate() {
        for width in [2, 3, 7, 8, 13, 32, 33, 64] {
            let (mut builder, [a, b]) = Builder::with_words([width; 2]);
            let outputs = gadget(&mut builder, &a, &b);
            let circuit = shallow(&builder.finish(outputs).unwrap(), &mut dice);
            let found = (Profile::of(&circuit).depth(), circuit.and_gates());
            let most = (adders * (u64::from(width.ilog2()) + 3), ands * width as u64);
            assert!(
                found.0 <= most.0 && found.1 <= most.1,
                "gadget {index} of {width} bits: {found:?}"
            );
        }
    }
}

#[test]
fn any_circuit_keeps_its_function_and_gets_no_deeper() {
    let mut dice = Dice(2);
    let mut circuits =
        Vec::from_iter((0..300).map(|round| dice.circuit(2 + round % 9, 5, round % 3, 4)));
    for gadget in [Builder::multiply, |builder: &mut Builder, a: &_, b: &_| builder.divide(a, b).1]
    {
        let (mut builder, [a, b]) = Builder::with_words([24; 2]);
        let outputs = gadget(&mut builder, &a, &b);
        circuits.push(builder.finish(outputs).unwrap());
    }
    let local = Comparison::local(Matrix::blosum62(), Gaps::new(12, 7)).unwrap();
    circuits.push(Arc::clone(local.program([5, 4]).unwrap().circuit()));
    for circuit in circuits {
        assert!(
            Profile::of(&shallow(&circuit, &mut dice)).depth() <= Profile::of(&circuit).depth()
        );
    }
}

#[test]
fn a_profile_counts_every_level_and_every_and() {
    let mut dice = Dice(3);
    for circuit in (0..100).map(|round| dice.circuit(5, 5, round % 4, 9)) {
        let profile = Profile::of(&circuit);
        assert_eq!(profile.widths().map(|(_, _, ands)| ands).sum::<u64>(), circuit.and_gates());
        assert!(profile.widths().all(|(widths, levels, ands)| widths.contains(&(ands / levels))));
        assert!(
            profile.depth()
                >= Profile::of(&Circuit::of_netlist(circuit.flatten().unwrap()).unwrap()).depth()
        );
    }
    // A cell compares two bits in one level, and then takes three more.
    let program = Comparison::edit(Alphabet::Acgt).program([100, 30]).unwrap();
    let grid = hushgrid_circuit::Profiler::default().step(&program.circuit().steps()[0]);
    assert_eq!(grid.depth(), 4 * 129);
}

#[test]
fn segments_compose_to_the_whole() {
    let mut dice = Dice(4);
    for circuit in Vec::from_iter((0..60).map(|_| dice.circuit(6, 7, 2, 4))) {
        let inputs = dice.bits(6);
        let mut wires = [&[false, true], &inputs[..]].concat();
        for steps in circuit.steps().chunks(1 + dice.below(3)) {
            let (segment, reads) = Circuit::segment(steps, wires.len()).unwrap();
            wires.extend(
                segment.evaluate(&Vec::from_iter(reads.iter().map(|wire| wires[wire.index()]))),
            );
        }
        let outputs = Vec::from_iter(circuit.outputs().iter().map(|wire| wires[wire.index()]));
        assert_eq!(outputs, circuit.evaluate(&inputs));
    }
}
