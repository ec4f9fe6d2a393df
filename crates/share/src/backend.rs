//! Sharing behind the seam: from a circuit and its inputs to shares of its outputs.

use std::cell::RefCell;
use std::thread;
use std::time::Duration;

use hushgrid_channel::Channel;
use hushgrid_channel::threads::FirstFailure;
use hushgrid_circuit::{Backend, CONSTANTS, Circuit, Input, Party, Shares};
use hushgrid_ot::Source;

use crate::exchange::Exchange;
use crate::executor::Executor;
use crate::machine::Machine;
use crate::triples::Triples;
use crate::{Error, Processor, Result, turns};

/// The last streams of the channel, on which triples are made for as long as sharing lasts. The
/// gates use the first, and only while they are computed.
pub const TRIPLE_STREAMS: usize = 2;

/// What one side computes on shares with.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// The way to the peer.
    pub channel: &'a Channel,
    /// Which side this is.
    pub party: Party,
    /// Where the OTs that start silent OT come from.
    pub ots: &'a dyn Source,
    /// Where this side's shares lie.
    pub processor: &'a Processor,
    /// Is told the ANDs of each finished level.
    pub count: &'a (dyn Fn(u64) + Sync),
}

/// One side of a run on shares, which may compute any number of circuits.
pub struct Sharing<'a> {
    executor: Executor<'a>,
    rounds: u64,
}

/// What the circuits so far have cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    /// Exchanges that had to follow one another.
    pub rounds: u64,
    /// The time for which the gates waited for triples.
    pub on_triples: Duration,
    /// The time for which they waited for the peer.
    pub on_peer: Duration,
}

impl Sharing<'_> {
    /// Runs `work`, while triples for `ands` gates are made in the background. It must compute at
    /// least that many; triples for any more are made when they are needed.
    pub fn during<T>(
        setup: Setup,
        ands: u64,
        work: impl FnOnce(&mut Sharing) -> Result<T>,
    ) -> Result<T> {
        let failure = FirstFailure::new(setup.channel);
        let machine = Machine::new(
            setup.processor.ots.site(),
            &setup.processor.kernel,
            setup.party == Party::A,
        )?;
        let outcome = thread::scope(|scope| {
            let mut triples = Triples::start(scope, setup, &failure);
            triples.order(ands);
            let executor = Executor {
                machine: &machine,
                triples: RefCell::new(triples),
                exchange: RefCell::new(Exchange::start(
                    scope,
                    setup.channel.stream(0),
                    failure.clone(),
                )),
                count: setup.count,
                loaded: RefCell::default(),
                tapes: RefCell::default(),
            };
            let mut sharing = Sharing { executor, rounds: 0 };
            let outcome = failure.guard(|| work(&mut sharing));
            // No batch of triples may be freed while a kernel reads it.
            failure.guard(|| machine.wait()).and(outcome)
        });
        outcome.map_err(|echo| failure.cause(echo))
    }

    /// The cost so far.
    pub fn spent(&self) -> Spent {
        let Executor { triples, exchange, .. } = &self.executor;
        Spent {
            rounds: self.rounds,
            on_triples: triples.borrow().waited,
            on_peer: exchange.borrow().waited,
        }
    }
}

impl Backend for Sharing<'_> {
    type Error = Error;

    fn compute(&mut self, circuit: &Circuit, inputs: &[Input]) -> Result<Shares> {
        assert_eq!(inputs.iter().map(Input::width).sum::<usize>(), circuit.inputs());
        let (machine, triples) = (self.executor.machine, self.executor.triples.get_mut());
        triples.order(circuit.and_gates().saturating_sub(triples.coming));
        self.executor.forget_circuits();
        let mut frame = self.executor.frame(circuit, 1)?;
        machine.upload(
            &mut frame,
            CONSTANTS,
            circuit.inputs(),
            inputs.iter().flat_map(Input::shares),
        )?;
        let outputs = turns::finish(self.executor.circuit(circuit, frame, true), &mut self.rounds)?;
        self.executor.exchange.get_mut().flush()?;
        machine.download(&outputs)
    }
}
