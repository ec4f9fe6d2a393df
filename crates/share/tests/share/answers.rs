use crate::support::{play, processors};
use hushgrid_circuit::align::{Alphabet, Comparison};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Builder, Circuit, Profile, Wires, samples};
use hushgrid_share::{Processor, Spent};
use std::sync::Arc;

fn check(circuits: &[Arc<Circuit>], processors: [&Processor; 2], dice: &mut Dice) -> Spent {
    let jobs =
        circuits.iter().map(|circuit| (&**circuit, [(); 2].map(|()| dice.bits(circuit.inputs()))));
    play(&Vec::from_iter(jobs), processors, |_, _, _| {}).unwrap()
}

#[test]
fn random_circuits_are_right_on_every_pairing_of_devices() {
    let (processors, mut dice) = (processors(), Dice(1));
    for pairing in 0..4 {
        let small = (0..60).map(|round| dice.circuit(round % 7, round % 9, round % 4, 4));
        let mut circuits = Vec::from_iter(small);
        circuits.extend((0..4).map(|_| dice.busy_circuit(5_000..60_000)));
        let spent =
            check(&circuits, [&processors[pairing / 2], &processors[pairing % 2]], &mut dice);
        assert_eq!(
            spent.rounds,
            circuits.iter().map(|circuit| Profile::of(circuit).depth()).sum::<u64>()
        );
    }
}

#[test]
fn lanes_of_every_number_round_a_word_are_right() {
    let (processors, mut dice) = (processors(), Dice(2));
    let counts = [1, 2, 63, 64, 65, 127, 128, 129, 1023, 1025];
    let body = dice.circuit(5, 3, 0, 0);
    let circuits = counts.map(|count| {
        let (mut builder, [shared, each]) = Builder::new([2, 3 * count]);
        let outputs = builder.lanes(&body, count, shared, each);
        builder.finish(outputs).unwrap()
    });
    assert!(body.and_gates() > 2);
    check(&circuits, processors.each_ref(), &mut dice);
}

#[test]
fn grids_of_any_shape_are_right_alone_and_in_lanes() {
    let (processors, mut dice) = (processors(), Dice(3));
    let mut circuits = Vec::new();
    for lengths in [[1, 1], [1, 70], [70, 1], [64, 65], [130, 67]] {
        let grid = Arc::clone(Comparison::edit(Alphabet::Acgt).program(lengths).unwrap().circuit());
        let (mut builder, [each]) = Builder::new([3 * grid.inputs()]);
        let outputs = builder.lanes(&grid, 3, Wires::default(), each);
        circuits.extend([builder.finish(outputs).unwrap(), grid]);
    }
    check(&circuits, [&processors[1], &processors[0]], &mut dice);
}

/// Enough lanes for four groups, and enough ANDs for several batches of silent OT.
#[test]
fn groups_of_lanes_share_their_round_trips() {
    let (cpu, mut dice) = (Processor::cpu(2).unwrap(), Dice(4));
    let circuit = Arc::clone(samples::lanes_program(12_001).unwrap().circuit());
    let shares = [(); 2].map(|()| dice.bits(circuit.inputs()));
    let messages = Arc::new(parking_lot::Mutex::new(0));
    let counter = Arc::clone(&messages);
    let tap = move |_, stream, _: &mut [u8]| *counter.lock() += usize::from(stream == 0);
    let spent = play(&[(&circuit, shares)], [&cpu; 2], tap).unwrap();
    assert_eq!((spent.rounds, *messages.lock()), (32, 2 * 4 * 32));
}

#[test]
fn nvrtc_compiles_the_kernel() {
    if let Err(error) = hushgrid_runtime::survey().nvrtc {
        return hushgrid_testkit::skip(&format!("NVRTC ({error})"), "HUSHGRID_REQUIRE_NVRTC");
    }
    for capability in [(7, 5), (8, 6), (9, 0), (12, 0)] {
        let cubin = hushgrid_runtime::compile_cubin(&Processor::gpu_source(), capability).unwrap();
        assert!(cubin.starts_with(b"\x7fELF"));
    }
}
