//! Faults that would leak the inputs while every answer stays right.

use crate::support::{play, processors};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Builder, Circuit, Gate, Netlist, Op, Repeat, Wire, Wires};
use hushgrid_share::Processor;
use parking_lot::Mutex;
use std::collections::HashSet;
use std::sync::Arc;

const TURNS: usize = 3;

/// Each side's messages on each stream, in order.
type Transcript = Vec<(usize, usize, Vec<u8>)>;

fn transcript(jobs: &[(&Circuit, [Vec<bool>; 2])], processors: [&Processor; 2]) -> Transcript {
    let frames = Arc::new(Mutex::new(Transcript::new()));
    let log = Arc::clone(&frames);
    let tap = move |side, stream, frame: &mut [u8]| {
        log.lock().push((side as usize, stream, frame.into()))
    };
    play(jobs, processors, tap).unwrap();
    let mut frames = std::mem::take(&mut *frames.lock());
    frames.sort_by_key(|&(side, stream, _)| (side, stream));
    frames
}

/// Every AND reads the constant 0, so what is opened is the triples' a and b themselves.
fn ands_of_zeros(gates: usize, lanes: usize) -> Arc<Circuit> {
    let gates = vec![Gate { op: Op::And, inputs: [Wire::ZERO; 2] }; gates];
    let level = Circuit::of_netlist(Netlist::new(1, gates, vec![Wire::at(2)]).unwrap()).unwrap();
    let (mut builder, [state]) = Builder::new([1]);
    let (shared, each) = Default::default();
    let last = builder.repeat(Repeat { body: level, count: TURNS, shared, each, state });
    let body = builder.finish(last).unwrap();
    let (mut builder, [each]) = Builder::new([lanes]);
    let outputs = builder.lanes(&body, lanes, Wires::default(), each);
    builder.finish(outputs).unwrap()
}

/// Party a's d and e, and then party b's, for levels of these `widths`.
fn opened(transcript: &Transcript, widths: &[usize]) -> [Vec<bool>; 4] {
    std::array::from_fn(|plane| {
        let own = transcript.iter().filter(|frame| (frame.0, frame.1) == (plane / 2, 0));
        let bytes = Vec::from_iter(own.flat_map(|frame| &frame.2).copied());
        let mut bits = (0..8 * bytes.len()).map(|at| bytes[at / 8] >> (at % 8) & 1 == 1);
        let mut kept = Vec::new();
        for (width, half) in widths.iter().flat_map(|&width| [(width, 0), (width, 1)]) {
            let mut words = Vec::from_iter(bits.by_ref().take(width.next_multiple_of(64)));
            assert!(!words.split_off(width).contains(&true), "padding could hold stale shares");
            kept.extend(words.into_iter().filter(|_| half == plane % 2));
        }
        assert_eq!(bits.next(), None);
        kept
    })
}

#[test]
fn opened_bits_are_balanced_uncorrelated_and_never_used_twice() {
    let processors = processors();
    // By SoftSpoken alone, twice over; then by silent OT; then in four groups.
    for (shapes, groups) in
        [(&[(7, 1), (9, 1001), (9, 1001)][..], 1), (&[(3, 30_001)], 1), (&[(900, 1200)], 4)]
    {
        let circuits =
            Vec::from_iter(shapes.iter().map(|&(gates, lanes)| ands_of_zeros(gates, lanes)));
        let zeros = |circuit: &Circuit| [(); 2].map(|()| vec![false; circuit.inputs()]);
        let jobs = Vec::from_iter(circuits.iter().map(|circuit| (&**circuit, zeros(circuit))));
        let widths =
            shapes.iter().flat_map(|&(gates, lanes)| vec![gates * lanes / groups; TURNS * groups]);
        let sides = [&processors[usize::from(groups == 1)], &processors[0]];
        let planes = opened(&transcript(&jobs, sides), &Vec::from_iter(widths));

        let count = planes[0].len();
        for subset in 1..16 {
            let parity = |at: &usize| {
                (0..4).filter(|p| subset >> p & 1 == 1 && planes[*p][*at]).count() % 2 == 1
            };
            let excess = (0..count).filter(parity).count() as f64 - count as f64 / 2.0;
            assert!(
                excess.abs() < 3.0 * (count as f64).sqrt(),
                "planes {subset:04b} are off by {excess}"
            );
        }
        // A stretch of triples that came round again would show at some shift of some window.
        let windows = |plane: &Vec<bool>| {
            let windows = plane.iter().scan(0u128, |window, &bit| {
                *window = *window << 1 | u128::from(bit);
                Some(*window)
            });
            Vec::from_iter(windows.skip(128).filter(|window| window & 15 == 0))
        };
        let all = planes.iter().flat_map(windows).collect::<Vec<_>>();
        assert_eq!(all.iter().collect::<HashSet<_>>().len(), all.len());
    }
}

#[test]
fn the_sizes_and_order_of_messages_follow_neither_the_inputs_nor_the_device() {
    let (processors, mut dice) = (processors(), Dice(5));
    let circuit = dice.busy_circuit(200_000..400_000);
    let inputs = [vec![false; 24], vec![true; 24], dice.bits(24)];
    let sizes = Vec::from_iter(inputs.into_iter().enumerate().map(|(run, bits)| {
        let sides = [&processors[run % 2], &processors[run / 2]];
        let frames = transcript(&[(&circuit, [bits, vec![false; 24]])], sides);
        Vec::from_iter(frames.into_iter().map(|(side, stream, bytes)| (side, stream, bytes.len())))
    }));
    assert!(sizes[0].len() > 10 && sizes.iter().all(|each| *each == sizes[0]));
}
