//! Garbling behind the seam: from a circuit and its inputs to shares of its outputs.

use hushgrid_channel::Channel;
use hushgrid_channel::threads::FirstFailure;
use hushgrid_circuit::{Backend, Circuit, Input, Party, Shares};
use hushgrid_ot::Source;

use crate::direction::Direction;
use crate::executor::{Frame, Place};
use crate::swap::Swapper;
use crate::{Clock, Error, Processor, Result, Schedule, labels};

/// What one side garbles with.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// The way to the peer.
    pub channel: &'a Channel,
    /// Party a garbles, unless the roles are swapped.
    pub party: Party,
    /// Where the evaluator's labels come from.
    pub ots: &'a dyn Source,
    /// The same on both sides.
    pub schedule: Schedule,
    /// Whether `auto` swaps smaller regions too: the same on both sides.
    pub link_is_slow: bool,
    /// How many of the channel's streams to use: the same on both sides.
    pub streams: usize,
    /// This side's threads.
    pub threads: usize,
    /// What garbles or evaluates on this side.
    pub processor: &'a Processor,
    /// Where the time is added up.
    pub clock: &'a Clock,
    /// Is told the ANDs of each finished piece.
    pub count: &'a (dyn Fn(u64) + Sync),
}

/// One side of a garbled run, which may compute any number of circuits.
pub struct Garbling<'a> {
    failure: FirstFailure<'a>,
    forward: Direction<'a>,
    swapper: Swapper<'a>,
    /// Its ordinal goes on from one circuit to the next, so that no tweak repeats.
    place: Place,
}

impl<'a> Garbling<'a> {
    /// Agrees on keys, and sets up the OTs.
    pub fn open(setup: Setup<'a>) -> Result<Self> {
        let failure = FirstFailure::new(setup.channel);
        let forward = Direction::open(setup, &failure, setup.party == Party::A)?;
        let swapper = Swapper::new(setup, failure.clone());
        Ok(Self { failure, forward, swapper, place: Place::top(0) })
    }

    /// Parallel regions of which each party has garbled half.
    pub fn swapped_regions(&self) -> usize {
        self.swapper.regions
    }
}

impl Backend for Garbling<'_> {
    type Error = Error;

    fn compute(&mut self, circuit: &Circuit, inputs: &[Input]) -> Result<Shares> {
        assert_eq!(inputs.iter().map(Input::width).sum::<usize>(), circuit.inputs());
        let one = self.forward.executor.one();
        let mut frame = Frame::new(circuit.wires(), 1, one, &[]);
        self.forward.take_inputs(inputs, |labels| frame.append(labels))?;
        for step in circuit.steps() {
            let place = self.place.advance(step.and_gates());
            let outputs = self.swapper.step(&mut self.forward, place, step, &frame.operands(step));
            frame.append(&outputs.map_err(|echo| self.failure.cause(echo))?);
        }
        Ok(labels::shares(&frame.read(circuit.outputs())))
    }
}
