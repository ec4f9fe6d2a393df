//! The shape of every batch command: a table in, one row of results for each row out.
//!
//! A command describes its columns as a [`Job`], and gives a function from a [`Batch`] to results.

mod cells;
mod decode;
mod format;
mod input;
mod pipeline;
mod role;
mod source;
mod whole;

pub use cells::Batch;
pub use input::{Input, InputArgs};
pub use role::Role;

use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid_algebra::Rows;

/// One engine call. It gives a [`Rows`] for each result column; the first also gives the status.
pub trait Compute: Fn(&Batch) -> hushgrid_algebra::Result<Vec<Rows>> + Sync {}

impl<F: Fn(&Batch) -> hushgrid_algebra::Result<Vec<Rows>> + Sync> Compute for F {}

pub struct Job<'a> {
    context: &'a Context,
    results: &'a [&'a str],
    secret: bool,
}

impl<'a> Job<'a> {
    /// A job that writes these columns between `row` and `status`.
    pub fn writing(context: &'a Context, results: &'a [&'a str]) -> Self {
        Self { context, results, secret: false }
    }

    /// Says that the results are secrets, to be kept in a private file and wiped from buffers.
    pub fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    /// Runs on each row of the table. Without a table, flags must give every input, for one row.
    pub fn on_table(
        &self,
        args: &InputArgs,
        inputs: Vec<Input>,
        compute: impl Compute,
    ) -> Result<Answer> {
        match args.open(inputs)? {
            (Some(reader), layout) => {
                let batches = source::TableBatches::start(&self.context.engine, reader, layout)?;
                pipeline::run(self, batches, compute)
            }
            (None, layout) => {
                pipeline::run(self, [Ok(Batch::of_flags(&layout))].into_iter(), compute)
            }
        }
    }

    /// Runs on `count` rows that have no inputs.
    pub fn on_count(&self, count: u64, compute: impl Compute) -> Result<Answer> {
        pipeline::run(self, source::counted_batches(&self.context.engine, count), compute)
    }
}
