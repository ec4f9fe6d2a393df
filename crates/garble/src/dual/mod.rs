//! Dual execution (Mohassel and Franklin, 2006; Huang, Katz and Evans, 2012). A peer that cheats
//! cannot change the answer, and learns at most one bit beyond it.
//!
//! 1. Each party garbles the whole circuit for the other. The OTs must hold against a cheater.
//! 2. An output that only one party may learn is first masked by a random input of that party's.
//! 3. Each garbler sends the low bits of its output labels, so each party has the values that it
//!    evaluated. It does not act on them yet.
//! 4. Each hashes the labels that stand for those values in both circuits. The hashes go into a
//!    test of [`equality`], which a cheater can pass only with the labels of the honest circuit.
//!
//! The bit that a cheater learns is whether the test passed, and it can choose the question.

mod equality;
#[cfg(test)]
mod tests;

use hushgrid_channel::random;
use hushgrid_channel::threads::{FirstFailure, both};
use hushgrid_circuit::{Audience, Circuit, Input, Party, Program, Shares};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::direction::Direction;
use crate::executor::{Executor, Frame, Place, Team};
use crate::labels::{self, Labels};
use crate::{Result, Setup, violation};

/// Gives all of the program's outputs, of which those that only the peer may learn are noise.
/// Nothing is swapped, whatever the schedule.
pub fn execute_twice(setup: Setup<'_>, program: &Program, bits: &[bool]) -> Result<Shares> {
    let (party, circuit, stream) = (setup.party, program.circuit(), setup.channel.stream(0));
    let audiences =
        || program.outputs().iter().flat_map(|port| (0..port.width).map(|_| port.owner));
    let places_of = |owner| audiences().enumerate().filter(move |it| it.1 == Audience::Only(owner));
    let mut bytes = Zeroizing::new(vec![0u8; places_of(party).count()]);
    random::fill(&mut bytes)?;
    let own_mask = Shares::new(bytes.iter().map(|byte| byte & 1 == 1).collect());
    let mut inputs = program.inputs_of(party, bits);
    inputs.extend([Party::A, Party::B].map(|owner| match owner == party {
        true => Input::Own(&own_mask),
        false => Input::Peers(places_of(owner).count()),
    }));

    let failure = &FirstFailure::new(setup.channel);
    let open = |garbler| Direction::open(setup, failure, party == garbler);
    let mut directions = [open(Party::A)?, open(Party::B)?];
    let [first, second] = directions.each_mut().map(|it| Labelled::new(it, circuit, &inputs));
    let (first, second) = (first?, second?);
    let executors = directions.each_ref().map(|direction| &direction.executor);
    let outcome =
        failure.at_once(|| first.run(executors[0], circuit), || second.run(executors[1], circuit));
    let mut outputs = <[_; 2]>::from(outcome?).map(|(mut outputs, masks)| {
        let places = places_of(Party::A).chain(places_of(Party::B));
        places.zip(masks.iter()).for_each(|((place, _), mask)| outputs[place] ^= mask);
        outputs
    });

    let (garbled, evaluated) = (party as usize, 1 - party as usize);
    let mut values = labels::shares(&outputs[evaluated]);
    let ours = labels::shares(&outputs[garbled]);
    let (theirs, ()) = both(|| stream.receive_bits(ours.len()), || stream.send_bits(&ours))?;
    values.iter_mut().zip(theirs).for_each(|(value, bit)| *value ^= bit);
    labels::flip(&mut outputs[garbled], &values, *directions[garbled].role.keys.delta);
    let mut hash = Sha256::new();
    for (direction, outputs) in directions.iter().zip(&outputs) {
        hash.update(direction.role.keys.salt.to_le_bytes());
        hash.update(bytemuck::cast_slice(outputs));
    }
    if !equality::holds(stream, party, &Zeroizing::new(hash.finalize().into()))? {
        return Err(violation("the two garbled circuits gave different answers"));
    }
    places_of(party).zip(own_mask.iter()).for_each(|((place, _), mask)| values[place] ^= mask);
    Ok(values)
}

/// The labels of one direction's inputs, and of the masks.
struct Labelled {
    frame: Frame,
    masks: Labels,
}

impl Labelled {
    /// The last two `inputs` are the masks.
    fn new(direction: &mut Direction, circuit: &Circuit, inputs: &[Input]) -> Result<Self> {
        let mut frame = Frame::new(circuit.wires(), 1, direction.executor.one(), &[]);
        let (mut masks, mut left) = (Vec::new(), inputs.len());
        direction.take_inputs(inputs, |labels| {
            left -= 1;
            if left < 2 { masks.push(labels::concat(&[labels])) } else { frame.append(labels) }
        })?;
        Ok(Self { frame, masks: labels::concat(&masks) })
    }

    /// The labels of the outputs, and of the masks.
    fn run(mut self, executor: &Executor, circuit: &Circuit) -> Result<(Labels, Labels)> {
        let mut place = Place::top(0);
        for step in circuit.steps() {
            let place = place.advance(step.and_gates());
            let outputs = executor.step(place, step, &self.frame.operands(step))?;
            executor.flush(Team::All)?;
            self.frame.append(&outputs);
        }
        Ok((self.frame.read(circuit.outputs()), self.masks))
    }
}
