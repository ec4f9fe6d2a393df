//! Garbling behind the seam: from a circuit and its inputs to shares of its outputs.

use hushgrid_channel::Channel;
use hushgrid_channel::threads::FirstFailure;
use hushgrid_circuit::{Backend, Circuit, Input, Party, Shares};
use hushgrid_ot::Source;

use crate::executor::{Frame, Place};
use crate::swap::{Direction, Swapper};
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
    setup: Setup<'a>,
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
        Ok(Self { setup, failure, forward, swapper, place: Place::top(0) })
    }

    /// Parallel regions of which each party has garbled half.
    pub fn swapped_regions(&self) -> usize {
        self.swapper.regions
    }

    fn input_frame(&mut self, circuit: &Circuit, inputs: &[Input]) -> Result<Frame> {
        assert_eq!(inputs.iter().map(Input::width).sum::<usize>(), circuit.inputs());
        let is_garblers = |input: &Input| {
            matches!(
                (input, self.setup.party),
                (Input::Own(_), Party::A) | (Input::Peers(_), Party::B)
            )
        };
        let [garblers, others] = [true, false].map(|wanted| {
            let chosen = || inputs.iter().filter(|input| is_garblers(input) == wanted);
            let mut shares = Shares::new(Vec::with_capacity(chosen().map(Input::width).sum()));
            chosen().for_each(|input| shares.extend(input.shares()));
            shares
        });
        let labels = [self.forward.role.garblers_inputs(&garblers)?, self.forward.import(&others)?];
        let mut unused = labels.each_ref().map(|labels| &labels[..]);
        let mut frame = Frame::new(circuit.wires(), 1, self.forward.executor.one(), &[]);
        for input in inputs {
            let own = unused[usize::from(!is_garblers(input))].split_off(..input.width());
            frame.append(own.expect("a label for each input"));
        }
        Ok(frame)
    }
}

impl Backend for Garbling<'_> {
    type Error = Error;

    fn compute(&mut self, circuit: &Circuit, inputs: &[Input]) -> Result<Shares> {
        let mut frame = self.input_frame(circuit, inputs)?;
        for step in circuit.steps() {
            let place = self.place.advance(step.and_gates());
            let outputs = self.swapper.step(&mut self.forward, place, step, &frame.operands(step));
            frame.append(&outputs.map_err(|echo| self.failure.cause(echo))?);
        }
        Ok(labels::shares(&frame.read(circuit.outputs())))
    }
}
