//! Operations that are planned once and run many times, so that their kernels can be timed alone.
//! Internal to hushgrid: no stable interface.
#![expect(missing_docs, reason = "each constructor is the engine's method of that name")]

use std::time::Duration;

use num_bigint::BigUint;

use crate::card::{Input, Kept, Work};
use crate::engine::executor::Executor;
use crate::foreign::Call;
pub use crate::kernel::Arithmetic;
use crate::kernel::{Domain, KernelId};
use crate::ops::{field, pairing, points};
use crate::plan::Plan;
use crate::{Column, Curve, Engine, Field, Points, Result, Rows, Status};

/// An operation on its columns, for the engine's GPU if it has one.
pub struct Prepared<'a> {
    executor: &'a Executor,
    plan: Plan<'a>,
}

impl<'a> Prepared<'a> {
    fn of(engine: &'a Engine, plan: Result<Plan<'a>>) -> Result<Self> {
        let (executor, plan) = (engine.usable_gpu().unwrap_or(&engine.cpu), plan?);
        executor.load(&plan.kernels()).map(|()| Self { executor, plan })
    }

    pub fn new(engine: &'a Engine, work: &Work, columns: &[Column<'a>]) -> Result<Self> {
        let on_host = || crate::error::invalid("the host has a part in every row");
        Self::of(engine, work.plan(engine, columns)?.map_or_else(on_host, Ok))
    }

    pub fn foreign(engine: &'a Engine, call: &Call<'a>) -> Result<Self> {
        Self::of(engine, call.plan())
    }

    pub fn mul_vartime(on: &'a Engine, curve: &Curve, k: &'a [u8], p: Column<'a>) -> Result<Self> {
        Self::of(on, points::plan_mul_vartime(curve, k, p))
    }

    pub fn hash_and_blind(
        engine: &'a Engine,
        curve: &Curve,
        [tag, secret]: [&'a [u8]; 2],
        message: Column<'a>,
    ) -> Result<Self> {
        Self::of(engine, engine.plan_hash_and_blind(curve, tag, Column::repeated(secret), message))
    }

    pub fn pairing(engine: &'a Engine, curve: &Curve, [p, q]: [Column<'a>; 2]) -> Result<Self> {
        Self::of(engine, engine.plan_pairing_product(curve, &[(p, q)]))
    }

    pub fn target_pow(engine: &'a Engine, curve: &Curve, [x, k]: [Column<'a>; 2]) -> Result<Self> {
        Self::of(engine, pairing::plan_target_pow(curve, x, k))
    }

    /// A chain of 256 × `length` products in each row, each of the two before it.
    pub fn chain(on: &'a Engine, field: &Field, length: u8, ab: [Column<'a>; 2]) -> Result<Self> {
        let operands = ab.map(|column| (column, Status::Unreduced));
        Self::of(on, field::plan(field, Arithmetic::FieldChain, length, &operands))
    }

    /// The number of its GPU.
    pub fn gpu(&self) -> Option<usize> {
        self.executor.gpu().map(|gpu| gpu.ordinal())
    }

    /// Builds the tables of multiples that it needs, which the engine then keeps.
    pub fn build_tables(&self) -> Result<()> {
        self.executor.job(&self.plan, self.plan.rows).map(drop)
    }

    /// Runs it from host memory to host memory.
    pub fn run(&self) -> Result<Vec<Rows>> {
        self.executor.run(&self.plan, self.plan.rows)
    }

    /// Runs it so many `times` in GPU memory, and times each. Without a GPU it gives `None`.
    pub fn run_resident(&self, times: usize) -> Result<Option<(Vec<Rows>, Vec<Duration>)>> {
        let Some(gpu) = self.executor.gpu() else { return Ok(None) };
        let resident = gpu.upload(&self.executor.job(&self.plan, self.plan.rows)?)?;
        let times = (0..times).map(|_| Ok(resident.launch()?)).collect::<Result<_>>()?;
        Ok(Some((self.plan.results(resident.download()?), times)))
    }
}

/// The number of the engine's GPU.
pub fn gpu_of(engine: &Engine) -> Option<usize> {
    Some(engine.usable_gpu()?.gpu()?.ordinal())
}

/// [`Engine::msm`], of scalars that this engine has put on its GPU.
pub fn msm(engine: &Engine, points: &Points, scalars: &Kept) -> Result<Rows> {
    // SAFETY: the matrix is whole on a GPU while `scalars` lives.
    unsafe { engine.msm_on_card(points, scalars.matrix) }
}

/// The verdicts of some work on columns that this engine has put on its GPU.
pub fn verdicts(engine: &Engine, work: &Work, columns: &[Kept]) -> Result<Rows> {
    let inputs = Vec::from_iter(columns.iter().map(|kept| Input::Card(kept.matrix)));
    // SAFETY: the matrices are whole on a GPU while `columns` lives.
    let found = unsafe { engine.run_on_card(work, &inputs) }?;
    found.map_or_else(|| crate::error::invalid("the host has a part in every row"), |all| Ok(all.0))
}

/// The work of a kernel's row, in 256-bit field products.
pub fn cost(kernel: Arithmetic, curve: &Curve) -> f64 {
    KernelId::Arithmetic(kernel, curve.domain.clone()).cost()
}

/// The modulus of a curve's coordinates, and that of its scalars.
pub fn moduli(curve: &Curve) -> [&BigUint; 2] {
    [curve.domain.prime(), curve.domain.order()]
}

/// The field of a curve's scalars, whatever its size.
pub fn scalar_field(curve: &Curve) -> Field {
    Field { domain: Domain::Field(curve.domain.order().clone()).into() }
}

/// Whether a curve's points are written as SEC 1 has them.
pub fn is_sec1(curve: &Curve) -> bool {
    curve.weierstrass().is_some()
}

/// Random scalars, as for secret keys.
pub fn random_secrets(engine: &Engine, curve: &Curve, count: usize) -> Result<Rows> {
    engine.random_secrets(curve, count)
}
