//! Sharing a large batch among all the GPUs.

use std::sync::atomic::Ordering::Relaxed;

use hushgrid_runtime::{Worker, spread, survey};

use super::choice::cards_worth_using;
use super::executor::{Backend, Executor};
use super::{Device, Engine, KNOWN_ANSWER_ROWS, open};
use crate::plan::Plan;
use crate::{Result, Rows};

impl Engine {
    /// The GPUs after the first that this batch keeps busy. They start when one first does.
    pub(super) fn helpers(&self, plan: &Plan) -> Result<&[Executor]> {
        let wanted = cards_worth_using(plan.rows, plan.cost()).saturating_sub(1);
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
        self.gpus_used.fetch_max(cards.len(), Relaxed);
        Ok(plan.results(outcome))
    }
}
