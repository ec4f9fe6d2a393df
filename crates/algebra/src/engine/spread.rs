//! Sharing a large batch among all the GPUs.

use hushgrid_runtime::{Worker, spread, survey};

use super::choice::cards_worth_using;
use super::executor::{Backend, Executor};
use super::{Device, Engine, KNOWN_ANSWER_ROWS, Load, open};
use crate::plan::Plan;
use crate::{Result, Rows};

impl Engine {
    /// The GPUs that a batch keeps busy, from `first` on; or none, if that is the CPU.
    pub(crate) fn cards_for<'a>(
        &'a self,
        first: &'a Executor,
        load: &Load,
    ) -> Result<Vec<&'a Executor>> {
        if std::ptr::eq(first, &self.cpu) {
            return Ok(vec![]);
        }
        let wanted = cards_worth_using(load.rows, load.row_cost).saturating_sub(1);
        Ok([first].into_iter().chain(self.other_cards(wanted)?).collect())
    }

    /// Up to so many GPUs after the first. They start when one is first wanted.
    pub(crate) fn other_cards(&self, wanted: usize) -> Result<&[Executor]> {
        if self.device != Device::EveryCuda || wanted == 0 {
            return Ok(&[]);
        }
        let opened = self.other_gpus.get_or_init(|| (1..survey().gpus.len()).map(open).collect());
        let others = opened.as_ref().map_err(Clone::clone)?;
        Ok(&others[..wanted.min(others.len())])
    }

    pub(super) fn run_spread(&self, cards: &[&Executor], plan: &Plan) -> Result<Vec<Rows>> {
        let shares = cards.iter().map(|card| {
            self.prove(card, plan, KNOWN_ANSWER_ROWS)?;
            let worker = match &card.backend {
                Backend::Native { cpu, .. } => Worker::Cpu(cpu),
                Backend::Emulated(cpu) => Worker::Cpu(cpu),
                Backend::Gpu(gpu) => Worker::Gpu(gpu),
            };
            Ok((worker, card.job(plan, plan.rows)?))
        });
        let outcome = spread(&shares.collect::<Result<Vec<_>>>()?)?;
        self.note_gpus(cards.len());
        Ok(plan.results(outcome))
    }
}
