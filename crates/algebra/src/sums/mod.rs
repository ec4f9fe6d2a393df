//! Sums of many points, and of many products of scalars and points.

mod lists;
pub(crate) mod pace;
pub(crate) mod points;
mod scalars;
pub(crate) mod stages;
mod vectors;

use sha2::{Digest, Sha256};

pub(crate) use lists::Lists;
use pace::Pace;
pub use points::Points;
use stages::{Source, Sum};

use crate::curve::Form;
use crate::engine::Load;
use crate::engine::executor::Executor;
use crate::kernel::{Arithmetic, KernelId};
use crate::plan::{CombUse, Plan};
use crate::{Column, Curve, Engine, Result, Rows};

/// The products of the sum that a GPU's kernels must get right before they are trusted.
const TRIAL_PRODUCTS: usize = 64;

/// The work of so many products.
fn load(curve: &Curve, products: usize) -> Load {
    let row_cost = KernelId::Arithmetic(Arithmetic::CutScalars, curve.domain.clone()).cost();
    Load { rows: products, row_cost, kernels: stages::kernels(&curve.domain) }
}

impl Curve {
    /// The scalar 2^bits. On Curve25519 it must be below 2^256.
    fn power_of_two(&self, bits: usize) -> Vec<u8> {
        let is_reduced = matches!(self.form, Form::Sec1 | Form::Pairing(_));
        let power = crate::number::power_of_two(bits as u64);
        let mut bytes = if is_reduced { power % self.domain.order() } else { power }.to_bytes_le();
        bytes.resize(self.secret_bytes(), 0);
        if is_reduced {
            bytes.reverse();
        }
        bytes
    }
}

impl Points {
    /// The sums by whole vectors of scalars of one width, each in one piece and with no shifts.
    pub(crate) fn plain_plan<'a>(&self, pace: &Pace, scalars: Column<'a>) -> Result<Plan<'a>> {
        let (curve, products, width) = (self.curve(), self.len(), scalars.get(0).len());
        let windows = pace.windows(products, scalars::magnitude_bits(curve, width), false);
        let vectors = Column::fixed(scalars.bytes(), products * width)?;
        let mut plan = Plan::over(&[vectors])?;
        let sum = Sum {
            domain: &curve.domain,
            products,
            scalars: Some((plan.input(vectors), width)),
            refuses_unreduced: false,
            points: Source::Table(self.slab(0..products, windows), 0),
            windows,
        };
        let weighed = plan.sum(pace, &sum);
        plan.write_sums(&weighed, curve);
        Ok(plan)
    }
}

impl Engine {
    /// Checks a GPU's kernels for sums against the CPU, on sums that the CPU can repeat at once.
    pub(crate) fn prove_sums(&self, executor: &Executor, curve: &Curve) -> Result<()> {
        let kernels = stages::kernels(&curve.domain);
        if std::ptr::eq(executor, &self.cpu) || executor.has_proven(&kernels) {
            return Ok(());
        }
        executor.load(&kernels)?;
        let scalars = Vec::from_iter((0..TRIAL_PRODUCTS).flat_map(|i| Sha256::digest([i as u8])));
        let mut plan = Plan::new(TRIAL_PRODUCTS);
        let plain = curve.uncompressed();
        let cells = [plan.output(plain.point_bytes()), plan.input(Column::fixed(&scalars, 32)?)];
        plan.compute(Arithmetic::MultiplyFixed, &curve.domain, &cells, plain.mode()).combs =
            vec![curve.generator_comb(CombUse::SecretScalars)];
        let points = Points::of_valid(curve, self.cpu.run(&plan, plan.rows)?.swap_remove(0));
        for affine_from in [usize::MAX, 0] {
            let pace = Pace { affine_from, window: None, ..executor.pace(&curve.domain) };
            self.prove(executor, &points.plain_plan(&pace, Column::fixed(&scalars, 32)?)?, 1)?;
        }
        executor.mark_proven(kernels);
        Ok(())
    }

    /// Runs a plan whose rows are each a sum of so many products. GPUs share out the rows.
    fn run_sums(
        &self,
        executor: &Executor,
        plan: &Plan,
        curve: &Curve,
        products: usize,
    ) -> Result<Rows> {
        let load = load(curve, plan.rows * products);
        for card in self.cards_for(executor, &load)? {
            self.prove_sums(card, curve)?;
        }
        Ok(self.run_on(executor, plan, &load)?.swap_remove(0))
    }
}
