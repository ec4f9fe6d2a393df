//! Kernels of other crates, run with an [`Engine`]'s choice of device and its checks on a GPU.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hushgrid_runtime::Kernel;

use crate::kernel::{KernelId, flags};
use crate::plan::Plan;
use crate::{Column, Engine, Result, Rows, Status};

/// One operation, as code for each kind of device. Its cells are the result, then the operands.
#[derive(Debug)]
pub struct ForeignKernel {
    /// What messages call it.
    pub name: &'static str,
    /// What sets it apart from others of that name. Each variant is checked on a GPU.
    pub variant: String,
    /// The work of a row, in 256-bit field products.
    pub cost: f64,
    /// The CPU's code.
    pub host: Arc<Kernel>,
    /// The GPU's code.
    pub device: Arc<Kernel>,
}

impl PartialEq for ForeignKernel {
    fn eq(&self, other: &Self) -> bool {
        (self.name, &self.variant) == (other.name, &other.variant)
    }
}

impl Eq for ForeignKernel {}

impl Hash for ForeignKernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name, &self.variant).hash(state);
    }
}

/// An input of a [`Call`].
#[derive(Clone, Copy, Debug)]
pub enum Operand<'a> {
    /// Cells of any length, which the kernel checks.
    Bytes(Column<'a>),
    /// Big-endian numbers, brought to a width; and the status of those that do not fit it.
    Numbers(Column<'a>, usize, Status),
}

/// A kernel and its arguments.
#[derive(Debug)]
pub struct Call<'a> {
    /// What to run.
    pub kernel: Arc<ForeignKernel>,
    /// What the kernel reads as its mode.
    pub mode: u8,
    /// The width of a result.
    pub result_bytes: usize,
    /// The inputs.
    pub operands: Vec<Operand<'a>>,
}

impl<'a> Call<'a> {
    pub(crate) fn plan(&self) -> Result<Plan<'a>> {
        let column = |&(Operand::Bytes(column) | Operand::Numbers(column, ..)): &_| column;
        let mut plan = Plan::over(&self.operands.iter().map(column).collect::<Vec<_>>())?;
        let mut cells = vec![plan.output(self.result_bytes)];
        cells.extend(self.operands.iter().map(|operand| match *operand {
            Operand::Bytes(column) => plan.input(column),
            Operand::Numbers(column, width, refusal) => plan.numbers(column, width, refusal),
        }));
        plan.step(KernelId::Foreign(self.kernel.clone()), &cells, flags::mode(self.mode));
        Ok(plan)
    }

    /// Runs the call.
    ///
    /// # Errors
    /// If the columns differ in length, or the device fails.
    pub fn run(&self, engine: &Engine) -> Result<Rows> {
        engine.run(&self.plan()?)
    }

    /// Runs a call whose results are SEC 1 points, and writes infinity as one byte.
    ///
    /// # Errors
    /// As [`Call::run`].
    pub fn run_for_points(&self, engine: &Engine) -> Result<Rows> {
        self.run(engine).map(Rows::with_short_infinity)
    }
}

/// Compiles kernels side by side into the cache, and returns how many. Without a GPU, none.
///
/// # Errors
/// If a kernel cannot be compiled or loaded.
pub fn warm_up(engine: &Engine, kernels: &[Arc<ForeignKernel>]) -> Result<usize> {
    let Some(gpu) = engine.usable_gpu() else { return Ok(0) };
    gpu.load(&kernels.iter().cloned().map(KernelId::Foreign).collect::<Vec<_>>())?;
    Ok(kernels.len())
}
