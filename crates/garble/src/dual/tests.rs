use std::sync::Arc;

use hushgrid_channel::memory::{play, play_tapped};
use hushgrid_channel::{Channel, Side};
use hushgrid_circuit::Port;
use hushgrid_circuit::testing::{Dice, program};
use hushgrid_ot::{Checked, Ideal, Source};
use parking_lot::Mutex;

use super::*;
use crate::{Clock, Error, Processor, Schedule};

fn side(
    channel: &Channel,
    ots: &dyn Source,
    party: Party,
    program: &Program,
    bits: &[bool],
) -> Result<Shares> {
    let (processor, clock) = (&Processor::on_cpu().swap_remove(0), &Clock::default());
    let (schedule, link_is_slow, streams, threads, count) = (Schedule::Auto, false, 2, 2, &|_| {});
    let setup = Setup {
        channel,
        party,
        ots,
        schedule,
        link_is_slow,
        streams,
        threads,
        processor,
        clock,
        count,
    };
    execute_twice(setup, program, bits)
}

/// A program, each side's inputs, and the clear outputs.
fn sample(dice: &mut Dice, circuit: &Arc<Circuit>) -> (Program, [Vec<bool>; 2], Vec<bool>) {
    let program = program(circuit);
    let inputs = [Party::A, Party::B].map(|party| dice.bits(program.input_bits(party)));
    let clear = circuit.evaluate(&program.merge(&inputs[0], &inputs[1]));
    (program, inputs, clear)
}

#[test]
fn random_circuits_give_each_side_its_clear_outputs() {
    let mut dice = Dice(71);
    for round in 0..30 {
        let circuit = dice.circuit(round % 7, round % 5, round % 4, 4);
        let ((program, inputs, clear), ots) = (sample(&mut dice, &circuit), Ideal::default());
        let run = |channel: &Channel, party: Party| {
            let outputs = side(channel, &ots, party, &program, &inputs[party as usize])?;
            assert_eq!(program.revealed(party, &outputs), program.revealed(party, &clear));
            Ok(())
        };
        play(|a| run(a, Party::A), |b| run(b, Party::B)).unwrap();
    }
}

#[test]
fn what_a_side_evaluates_of_the_peers_outputs_is_noise() {
    let (circuit, ots) = (Dice(72).circuit(4, 400, 0, 4), Ideal::default());
    let port =
        |name: &str, owner| Port { name: name.into(), width: 200, owner: Audience::Only(owner) };
    let ports = vec![port("a", Party::A), port("b", Party::B)];
    let inputs = vec![Port { name: "x".into(), width: 4, owner: Party::A }];
    let (clear, program) =
        (circuit.evaluate(&[false; 4]), Program::new(circuit, inputs, ports).unwrap());
    let run = |channel: &Channel, party, bits| side(channel, &ots, party, &program, bits);
    let (a, b) = play(|a| run(a, Party::A, &[false; 4]), |b| run(b, Party::B, &[])).unwrap();
    let agreeing = |seen: &[bool], half: usize| {
        (200 * half..200 * half + 200).filter(|&i| seen[i] == clear[i]).count()
    };
    assert_eq!([agreeing(&a, 0), agreeing(&b, 1)], [200; 2]);
    assert!([agreeing(&a, 1), agreeing(&b, 0)].iter().all(|count| (55..145).contains(count)));
}

#[test]
fn no_change_to_any_message_changes_the_honest_sides_answer() {
    let mut dice = Dice(73);
    let circuit = dice.busy_circuit(100..400);
    let (program, inputs, clear) = sample(&mut dice, &circuit);
    let (mut caught, mut frames) = (0, [usize::MAX; 2]);
    for (cheater, honest) in [(Side::Listener, Party::B), (Side::Connector, Party::A)] {
        for (frame, spoil) in (0..).flat_map(|frame| [(frame, 1), (frame, 0x80)]) {
            if frame >= frames[cheater as usize] {
                break;
            }
            let (sent, verdict) = (Arc::new(Mutex::new(0)), Mutex::new(None));
            let count = Arc::clone(&sent);
            let tap = move |side, _, bytes: &mut [u8]| {
                let mut count = count.lock();
                *count += usize::from(side == cheater);
                if side == cheater && *count == frame + 1 {
                    bytes.iter_mut().step_by(16).for_each(|byte| *byte ^= spoil);
                }
            };
            let run = |channel: &Channel, party: Party| {
                let outcome = side(channel, &Checked, party, &program, &inputs[party as usize]);
                let ended = outcome.as_ref().map(drop).map_err(|_| Error::Peer(String::new()));
                if party == honest {
                    *verdict.lock() = Some(outcome);
                }
                ended
            };
            _ = play_tapped(tap, |a| run(a, Party::A), |b| run(b, Party::B));
            match verdict.into_inner().unwrap() {
                Ok(outputs) => {
                    assert_eq!(program.revealed(honest, &outputs), program.revealed(honest, &clear))
                }
                Err(Error::Peer(cause)) => {
                    caught += usize::from(cause.contains("different answers"))
                }
                Err(error) => panic!("frame {frame}: {error}"),
            }
            if *sent.lock() <= frame {
                frames[cheater as usize] = frame;
            }
        }
    }
    assert!(caught >= 8 && frames.iter().all(|&count| count >= 10), "{caught} of {frames:?}");
}

#[test]
fn the_test_of_equality_tells_equal_from_unequal_and_a_mirror_fails_it() {
    for (theirs, expected) in [([1; 32], true), ([2; 32], false)] {
        let verdicts = play(
            |a| equality::holds(a.stream(0), Party::A, &[1; 32]),
            |b| equality::holds(b.stream(0), Party::B, &theirs),
        );
        assert_eq!(verdicts.unwrap(), (expected, expected));
    }
    let mirror = |b: &Channel| {
        [32, 16]
            .into_iter()
            .try_for_each(|bytes| b.stream(0).send(&b.stream(0).receive::<u8>(bytes)?))
    };
    assert!(!play(|a| equality::holds(a.stream(0), Party::A, &[1; 32]), mirror).unwrap().0);
}
