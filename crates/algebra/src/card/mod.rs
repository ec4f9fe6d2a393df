//! Batches whose columns start and end in GPU memory. Internal to hushgrid: no stable interface.
//!
//! The plan is made on a copy of the first rows, which also checks new kernels against the CPU.
//! Its columns are then swapped for the whole ones. Little but the statuses comes back to the host.

mod screen;

use std::sync::{Arc, LazyLock};

use hushgrid_runtime::{Buffer, Kernel, Stage};
use zeroize::Zeroizing;

use crate::engine::executor::Executor;
use crate::error::invalid;
use crate::kernel::device;
use crate::ops::{der, field, points, signatures};
use crate::plan::Plan;
use crate::{
    Column, Curve, Engine, Field, FieldOperation, Message, Result, Rows, Scheme, SignatureFormat,
    SignatureOptions, Status, UnaryOperation,
};

/// Enough rows for a plan to give a repeated point its own table, as it would for them all.
const SAMPLE_ROWS: usize = 512;
/// Up to this many cells are fetched one by one, and more as a whole column.
const FEW_CELLS: usize = 256;
/// An Ethereum address is this part of a hash.
const ADDRESS: (usize, usize) = (12, 20);

// SAFETY: its stages give it two cells of one length, and the first is no input.
static PUBLISH: LazyLock<Arc<Kernel>> =
    LazyLock::new(|| unsafe { Kernel::new(device::publishing()) });

/// How signatures are made, and whether the messages are digests.
#[derive(Clone, Debug)]
pub struct Signing(pub Curve, pub SignatureOptions, pub bool);

/// An operation, whose columns are those of the [`Engine`]'s method, in order.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each is the method of that name")]
pub enum Work {
    PublicKey(Curve),
    Sign(Signing),
    Verify(Signing),
    Recover(Signing),
    Ecdh(Curve),
    Mul(Curve),
    MulGenerator(Curve),
    Add(Curve),
    HashToCurve(Curve, Vec<u8>),
    Field(Field, FieldOperation),
    FieldUnary(Field, UnaryOperation),
}

/// Cells of one width, end to end in GPU memory.
#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    /// Where they start.
    pub address: usize,
    /// How many there are.
    pub rows: usize,
    /// The length of each.
    pub width: usize,
}

/// A column of a batch.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// In ordinary memory.
    Host(Column<'a>),
    /// On the engine's GPU.
    Card(Matrix),
}

/// Results in GPU memory, which is freed with them. A row that failed is zeros.
#[derive(Debug)]
pub struct Kept {
    /// Where they are.
    pub matrix: Matrix,
    _memory: Memory,
}

#[derive(Debug)]
enum Memory {
    Card(Buffer),
    Emulated(Vec<u8>),
}

impl Signing {
    /// The column as messages or as digests.
    pub fn message<'a>(&self, column: Column<'a>) -> Message<'a> {
        if self.2 { Message::Digest(column) } else { Message::Bytes(column) }
    }
}

impl Work {
    /// SEC 1 writes infinity as one zero, for which a matrix has no room.
    fn may_give_a_short_point(&self) -> bool {
        matches!(self, Self::Mul(curve) | Self::MulGenerator(curve) | Self::Add(curve) if curve.has_short_infinity())
    }

    /// `None` where the host has a part in every row.
    pub(crate) fn plan<'a>(
        &self,
        engine: &Engine,
        columns: &[Column<'a>],
    ) -> Result<Option<Plan<'a>>> {
        let plan = match (self, columns) {
            (Self::PublicKey(curve), &[secret]) => Plan::of_public_keys(curve, secret),
            (Self::Sign(how @ Signing(curve, options, _)), &[secret, message]) => {
                let settings = options.settings(curve)?;
                if settings.format == SignatureFormat::Der || options.proves_possession() {
                    return Ok(None);
                }
                engine.plan_sign(&settings, secret, how.message(message))
            }
            (Self::Verify(how @ Signing(curve, options, _)), &[public, signature, message]) => {
                let settings = options.settings(curve)?;
                if settings.has_recovery_id()
                    || signature.rows().is_none()
                    || options.proves_possession()
                {
                    return Ok(None);
                }
                engine.plan_verify(&settings, [public, signature], how.message(message))
            }
            (Self::Recover(how @ Signing(curve, options, _)), &[signature, message]) => {
                let settings = options.settings_for_recovery(curve)?;
                signatures::plan_recover(&settings, signature, how.message(message))
            }
            (Self::Ecdh(curve), &[secret, public]) => engine.plan_ecdh(curve, secret, public),
            (Self::Mul(curve), &[scalar, point]) => engine.plan_mul(curve, scalar, point),
            (Self::MulGenerator(curve), &[scalar]) => points::plan_mul_generator(curve, scalar),
            (Self::Add(curve), &[p, q]) => points::plan_add(curve, p, q),
            (Self::HashToCurve(curve, tag), &[message]) => {
                engine.plan_hash_to_curve(curve, tag, message)
            }
            (Self::Field(field, operation), &[a, b]) => field::plan_binary(field, *operation, a, b),
            (Self::FieldUnary(field, operation), &[a]) => field::plan_unary(field, *operation, a),
            _ => invalid(format!("the operation does not take {} columns", columns.len())),
        };
        plan.map(Some)
    }
}

fn matrices_of(inputs: &[Input]) -> Vec<Matrix> {
    let matrix = |input: &Input| if let Input::Card(matrix) = *input { Some(matrix) } else { None };
    inputs.iter().filter_map(matrix).collect()
}

impl Engine {
    pub(crate) fn card(&self) -> Result<&Executor> {
        self.usable_gpu().map_or_else(|| invalid("this engine has no GPU"), Ok)
    }

    /// A copy on the GPU of cells of one width.
    #[doc(hidden)]
    pub fn put(&self, cells: Column) -> Result<Kept> {
        let (Some(rows), Some(width)) = (cells.rows(), cells.width()) else {
            return invalid("a matrix has cells of one width");
        };
        let memory = match self.card()?.gpu() {
            Some(gpu) => Memory::Card(gpu.buffer_of(cells.bytes())?),
            None => Memory::Emulated(cells.bytes().into()),
        };
        Ok(Kept::of(memory, rows, width))
    }

    /// A host's copy of a matrix.
    ///
    /// # Safety
    /// The matrix must lie on this engine's GPU, and its producer's work must be queued ahead of
    /// the default stream.
    #[doc(hidden)]
    pub unsafe fn fetch(&self, matrix: Matrix) -> Result<Zeroizing<Vec<u8>>> {
        let mut bytes = Zeroizing::new(vec![0; matrix.rows * matrix.width]);
        match self.card()?.gpu() {
            // SAFETY: the caller vouches for the matrix.
            Some(gpu) => unsafe { gpu.read(matrix.address, &mut bytes) }?,
            // SAFETY: as above; an emulated GPU's memory is the host's.
            None => unsafe {
                (matrix.address as *const u8).copy_to(bytes.as_mut_ptr(), bytes.len())
            },
        }
        Ok(bytes)
    }

    /// The verdicts, and the results on the GPU. It gives `None` for a batch that needs the host:
    /// one with a host's column that is not repeated, or with cells that must be rewritten.
    ///
    /// # Safety
    /// As [`Self::fetch`], for every matrix.
    #[doc(hidden)]
    pub unsafe fn run_on_card(
        &self,
        work: &Work,
        inputs: &[Input],
    ) -> Result<Option<(Rows, Vec<Kept>)>> {
        let matrices = matrices_of(inputs);
        let rows = matrices.first().map_or(0, |matrix| matrix.rows);
        let is_whole_column =
            |input: &Input| matches!(input, Input::Host(all) if all.rows().is_some());
        if rows == 0
            || inputs.iter().any(is_whole_column)
            || matrices.iter().any(|matrix| matrix.rows != rows || matrix.width == 0)
        {
            return Ok(None);
        }
        self.card()?.gpu().map(|gpu| gpu.await_default_stream()).transpose()?;
        // SAFETY: the caller vouches for the matrices.
        unsafe {
            match self.screen_on_card(work, inputs, rows)? {
                Some(verdicts) => Ok(Some((verdicts, vec![]))),
                None => self.run_planned(work, inputs, |columns| work.plan(self, columns)),
            }
        }
    }

    /// As [`Self::run_on_card`], once the matrices are known to have the same rows and to be ready.
    unsafe fn run_planned(
        &self,
        work: &Work,
        inputs: &[Input],
        plan: impl for<'c> FnOnce(&[Column<'c>]) -> Result<Option<Plan<'c>>>,
    ) -> Result<Option<(Rows, Vec<Kept>)>> {
        let (card, matrices) = (self.card()?, matrices_of(inputs));
        let rows = matrices[0].rows;
        // SAFETY: these are the first rows of the caller's matrices.
        let sample = |whole: &Matrix| unsafe {
            self.fetch(Matrix { rows: rows.min(SAMPLE_ROWS), ..*whole })
        };
        let samples = matrices.iter().map(sample).collect::<Result<Vec<_>>>()?;
        let mut unused = samples.iter();
        let columns = inputs.iter().map(|input| match *input {
            Input::Host(column) => Ok(column),
            Input::Card(matrix) => {
                Ok(Column::fixed(unused.next().expect("one for each matrix"), matrix.width)?)
            }
        });
        let Some(mut plan) = plan(&columns.collect::<Result<Vec<_>>>()?)? else {
            return Ok(None);
        };
        plan.rows_in_all = rows;
        self.prove(card, &plan, plan.rows)?;
        let Some(detached) = plan.detach(rows, &samples) else { return Ok(None) };

        let (mut job, slots) = (card.job(&plan, rows)?, plan.columns(rows).1);
        for (cell, sample) in detached.inputs {
            // SAFETY: the caller's matrix has these rows, of the width of its sample.
            unsafe { job.copy_in(cell.slot(&slots), matrices[sample].address) };
        }
        let mut results = vec![];
        for (index, (cell, width)) in detached.outputs.iter().copied().enumerate() {
            let (skip, width) =
                if matches!(work, Work::Recover(_)) && index == 1 { ADDRESS } else { (0, width) };
            let kept = Kept::new(card, rows, width, plan.secret_results)?;
            let cells = vec![job.scratch(width), cell.part(skip, width).slot(&slots)];
            // SAFETY: `kept` has room for every row, and outlives the run.
            unsafe { job.copy_out(cells[0], kept.matrix.address) };
            job.stage(Stage { kernel: PUBLISH.clone(), cells, tables: vec![], flags: 0 });
            results.push(kept);
        }
        if work.may_give_a_short_point() {
            let cells = vec![job.output(1), detached.outputs[0].0.part(0, 1).slot(&slots)];
            job.stage(Stage { kernel: PUBLISH.clone(), cells, tables: vec![], flags: 0 });
        }
        let mut outcome = card.run_job(&job)?;
        let first_bytes = outcome.outputs.pop().unwrap_or_default();
        if first_bytes.iter().zip(&outcome.status).any(|(first, status)| first | status == 0) {
            return Ok(None);
        }
        let verdicts = plan.results(outcome).swap_remove(0);
        match (work, inputs) {
            (Work::Sign(_), _) => signatures::check_own_signatures(&verdicts)?,
            // EIP-155's v may first come after the sample, and only the host rewrites it.
            (Work::Recover(Signing(curve, options, _)), _)
                if options.settings(curve)?.reads_ethereum_forms()
                    && verdicts
                        .failed_rows()
                        .any(|row| verdicts.status(row) == Status::RecoveryId) =>
            {
                return Ok(None);
            }
            (Work::Verify(Signing(curve, options, _)), &[_, Input::Card(signatures), _])
                if matches!(options.settings(curve)?.scheme, Scheme::Ecdsa | Scheme::Sm2)
                    // SAFETY: it is one of the caller's matrices.
                    && unsafe { self.any_failure_is_der(&verdicts, signatures) }? =>
            {
                return Ok(None);
            }
            _ => {}
        }
        Ok(Some((verdicts, results)))
    }

    /// DER can be as long as r‖s, and only the host reads it.
    unsafe fn any_failure_is_der(&self, verdicts: &Rows, signatures: Matrix) -> Result<bool> {
        let Matrix { address, width, .. } = signatures;
        let failures = verdicts.failures();
        // SAFETY: the caller vouches for the matrix.
        let whole =
            (failures > FEW_CELLS).then(|| unsafe { self.fetch(signatures) }).transpose()?;
        let mut raw = vec![0; width];
        for row in verdicts.failed_rows() {
            let alone;
            let cell = match &whole {
                Some(whole) => &whole[row * width..][..width],
                None => {
                    let cell = Matrix { address: address + row * width, rows: 1, width };
                    // SAFETY: it is a row of that matrix.
                    alone = unsafe { self.fetch(cell) }?;
                    &alone[..]
                }
            };
            if der::parse(cell, &mut raw).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Kept {
    fn new(card: &Executor, rows: usize, width: usize, secret: bool) -> Result<Self> {
        let memory = match card.gpu() {
            Some(gpu) => Memory::Card(gpu.buffer(rows * width, secret)?),
            None => Memory::Emulated(vec![u8::MAX; rows * width]),
        };
        Ok(Self::of(memory, rows, width))
    }

    fn of(mut memory: Memory, rows: usize, width: usize) -> Self {
        let address = match &mut memory {
            Memory::Card(buffer) => buffer.address(),
            Memory::Emulated(bytes) => bytes.as_mut_ptr() as usize,
        };
        Self { matrix: Matrix { address, rows, width }, _memory: memory }
    }
}
