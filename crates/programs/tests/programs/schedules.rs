use std::sync::Arc;

use crate::support::{check, options, processors};
use hushgrid_circuit::testing::{Dice, program};
use hushgrid_circuit::{Audience, Builder, Party, Port, Program, Wires, samples};
use hushgrid_garble::{BYTES_PER_AND, Processor, Schedule};

#[test]
fn random_circuits_are_right_under_every_schedule_and_pairing() {
    let processors = processors();
    let sweep = |seed: usize, pairing: [&Processor; 2]| {
        let mut dice = Dice(21 + seed as u64);
        for schedule in Schedule::ALL.repeat(2) {
            let [a, b] = pairing.map(|processor| {
                let mut options = options(schedule, 1 + dice.below(5));
                options.processor = Some(processor.clone());
                options
            });
            let circuit = dice.busy_circuit(5_000..40_000);
            let summary = check(&program(&circuit), [&a, &b], &mut dice);
            println!("pairing {seed}, {schedule}: {} ANDs", summary.and_gates);
        }
    };
    // Small sequential pieces leave a GPU mostly waiting, so the pairings run side by side.
    std::thread::scope(|scope| {
        for seed in 0..4 {
            let pairing = [&processors[seed / 2], &processors[seed % 2]];
            scope.spawn(move || sweep(seed, pairing));
        }
    });
}

#[test]
fn deep_small_and_empty_circuits_are_right() {
    let mut dice = Dice(22);
    for round in 0..48 {
        let options = options([Schedule::Auto, Schedule::Swap][round % 2], 16);
        let circuit = dice.circuit(round % 7, round % 9, round % 4, 4);
        check(&program(&circuit), [&options; 2], &mut dice);
    }
}

#[test]
fn wide_and_long_flat_circuits_stream_in_pieces() {
    let (mut builder, [a, b]) = Builder::with_words([256, 256]);
    let product = builder.multiply(&a, &b);
    let long = program(&builder.finish(product).unwrap());
    let (mut builder, [each]) = Builder::new([3 * 17_001]);
    let body = Arc::clone(samples::wide_program(17_001, 2).unwrap().circuit());
    let outputs = builder.lanes(&body, 3, Wires::default(), each);
    let wide_lanes = program(&builder.finish(outputs).unwrap());
    let programs = [long, wide_lanes, samples::wide_program(70_001, 2).unwrap()];
    for (program, processor) in programs.iter().flat_map(|p| [(p, None), (p, processors().pop())]) {
        for schedule in [Schedule::Serial, Schedule::Fine] {
            let (mut a, b) = (options(schedule, 3), options(schedule, 2));
            a.processor = processor.clone();
            check(program, [&a, &b], &mut Dice(23));
        }
    }
}

#[test]
fn an_output_is_sent_only_to_its_audience() {
    const BITS: usize = 1 << 20;
    let (builder, [a]) = Builder::new([BITS]);
    let circuit = builder.finish(a).unwrap();
    let traffic = |owner| {
        let ports = (vec![Port::new("a", Party::A, BITS)], vec![Port::new("copy", owner, BITS)]);
        let program = Program::new(circuit.clone(), ports.0, ports.1).unwrap();
        let summary = check(&program, [&options(Schedule::Auto, 1); 2], &mut Dice(24));
        [summary.bytes_sent, summary.bytes_received].map(|bytes| bytes > BITS as u64 / 8)
    };
    assert_eq!(traffic(Audience::Only(Party::A)), [false, true]);
    assert_eq!(traffic(Audience::Only(Party::B)), [true, false]);
    assert_eq!(traffic(Audience::Both), [true, true]);
}

#[test]
fn auto_swaps_roles_when_the_state_is_small_beside_the_gates() {
    let auto = options(Schedule::Auto, 2);
    let summary = check(&samples::lanes_program(1 << 14).unwrap(), [&auto; 2], &mut Dice(25));
    assert_eq!((summary.swapped_regions, summary.and_gates), (1, 1 << 25));
    for bytes in [summary.bytes_sent, summary.bytes_received] {
        assert!((0.5..0.51).contains(&(bytes as f64 / (summary.and_gates * BYTES_PER_AND) as f64)));
    }

    let (mut builder, [bits]) = Builder::with_words([2]);
    let both = builder.and(bits[0], bits[1]);
    let body = builder.finish([both]).unwrap();
    let (mut builder, [shared, each]) = Builder::new([1, 1 << 20]);
    let outputs = builder.lanes(&body, 1 << 20, shared, each);
    let summary = check(&program(&builder.finish(outputs).unwrap()), [&auto; 2], &mut Dice(26));
    assert_eq!(summary.swapped_regions, 0);
}
