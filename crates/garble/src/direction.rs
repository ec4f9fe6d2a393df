//! One direction of garbling, and the labels of its inputs.

use hushgrid_channel::threads::FirstFailure;
use hushgrid_circuit::{Input, Shares};

use crate::clock::timed;
use crate::executor::Executor;
use crate::labels::{self, Label, Labels};
use crate::role::Role;
use crate::{Result, Setup};

/// Its keys, its transfers and its threads.
pub(crate) struct Direction<'a> {
    pub role: Role<'a>,
    pub executor: Executor<'a>,
}

impl<'a> Direction<'a> {
    pub fn open(setup: Setup<'a>, failure: &FirstFailure<'a>, is_garbler: bool) -> Result<Self> {
        let role = timed(&setup.clock.on_ots, || {
            Role::agree(setup.channel.stream(0), setup.ots, is_garbler)
        })?;
        Ok(Self { executor: Executor::new(setup, failure, role.keys.clone())?, role })
    }

    /// Labels for the wires whose values are the XOR of the two sides' `shares`.
    pub fn import(&mut self, shares: &[bool]) -> Result<Labels> {
        timed(&self.executor.setup.clock.on_ots, || {
            self.executor.install(|| self.role.import(shares))
        })
    }

    /// Shows `take` the labels of each of the `inputs` in turn.
    pub fn take_inputs(&mut self, inputs: &[Input], mut take: impl FnMut(&[Label])) -> Result<()> {
        let is_garbler = self.role.keys.is_garbler;
        let is_garblers = |input: &Input| match input {
            Input::Own(_) => is_garbler,
            Input::Peers(_) => !is_garbler,
            Input::Shared(_) => false,
        };
        let [garblers, others] = [true, false].map(|wanted| {
            let chosen = || inputs.iter().filter(|input| is_garblers(input) == wanted);
            let mut shares = Shares::new(Vec::with_capacity(chosen().map(Input::width).sum()));
            chosen().for_each(|input| shares.extend(input.shares()));
            shares
        });
        // The OTs go first, so that the evaluator's choices travel with its last message.
        let imported = self.import(&others)?;
        let labels = [self.role.garblers_inputs(&garblers)?, imported];
        let mut unused = labels.each_ref().map(|labels| &labels[..]);
        for input in inputs {
            let own = unused[usize::from(!is_garblers(input))].split_off(..input.width());
            take(own.expect("a label for each input"));
        }
        Ok(())
    }

    /// The same wires in this direction.
    pub fn adopt(&mut self, labels: &[Label]) -> Result<Labels> {
        self.import(&labels::shares(labels))
    }
}
