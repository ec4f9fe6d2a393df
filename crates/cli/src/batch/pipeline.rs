//! Decoding, computing, formatting and writing, each on its own batch at once.
//!
//! A stage hands its batch straight to the next, so few are ever in memory. A stage that fails
//! drops its channels, which ends the others.

use super::cells::Batch;
use super::format::{Computed, Formatter};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use crate::progress::Progress;
use hushgrid::{Engine, Rows};
use hushgrid_tables::Writer;
use std::io::{self, Write};
use std::sync::mpsc::{IntoIter, sync_channel};
use std::thread::{self, Scope};
use zeroize::Zeroize;

/// One engine call. It gives a [`Rows`] for each result column; the first also gives the status.
pub trait Compute: Fn(&Batch) -> Result<Vec<Rows>> + Sync {}

impl<F: Fn(&Batch) -> Result<Vec<Rows>> + Sync> Compute for F {}

pub struct Job<'a> {
    pub context: &'a Context,
    /// The columns between `row` and `status`.
    pub results: &'a [&'a str],
    /// Whether the results are to be kept in a private file, and wiped from buffers.
    pub secret: bool,
}

#[derive(Default)]
struct Tally {
    rows: u64,
    failures: u64,
}

/// A batch's lines, with what they add to the tally.
struct Text {
    slabs: Vec<Vec<u8>>,
    tally: Tally,
    total_rows: Option<u64>,
}

impl Job<'_> {
    pub fn run(
        &self,
        batches: impl Iterator<Item = Result<Batch>> + Send,
        compute: impl Compute,
    ) -> Result<Answer> {
        let context = self.context;
        let engine = &context.engine;
        let mut output = context.table_output(self.secret)?;
        let formatter = Formatter { csv: context.args.csv_format(), results: self.results };

        let Tally { rows, failures } = thread::scope(|scope| {
            let decoded = stage(scope, batches)?;
            let computed = stage(scope, decoded.map(|batch| call(engine, batch?, &compute)))?;
            let texts = stage(scope, computed.map(|batch| Ok(spell(engine, &formatter, &batch?))))?;
            write(self, texts, &mut output)
        })?;
        output.commit()?;

        context.record("rows", rows);
        context.record("failed_rows", failures);
        if failures > 0 {
            context.note(format_args!("not ok: {failures} of {rows} rows"));
        }
        Ok(Answer::yes_if(failures == 0))
    }
}

/// Runs `items` on a thread of its own, one item ahead of its consumer, up to the first failure.
fn stage<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    items: impl Iterator<Item = Result<T>> + Send + 'scope,
) -> Result<IntoIter<Result<T>>> {
    let (sender, receiver) = sync_channel(0);
    let forward = move || {
        for item in items {
            let failed = item.is_err();
            if sender.send(item).is_err() || failed {
                break;
            }
        }
    };
    thread::Builder::new().spawn_scoped(scope, forward).map_err(no_thread)?;
    Ok(receiver.into_iter())
}

pub fn no_thread(error: io::Error) -> Failure {
    Failure::Device(format!("cannot start a thread: {error}"))
}

fn call(engine: &Engine, batch: Batch, compute: &impl Compute) -> Result<Computed> {
    // A pipe that has lasted this long is likely to last as long again.
    let rows_so_far = batch.extent.first_row + batch.extent.rows as u64;
    engine.expect_rows(batch.extent.total_rows.unwrap_or(2 * rows_so_far));
    Ok(Computed { results: compute(&batch)?, extent: batch.extent })
}

fn spell(engine: &Engine, formatter: &Formatter, batch: &Computed) -> Text {
    let mut slabs = engine.install(|| formatter.lines(batch));
    // The header waits for the first results, so that a job that cannot start prints nothing.
    if batch.extent.first_row == 0 {
        slabs.insert(0, formatter.header());
    }
    let tally = Tally { rows: batch.extent.rows as u64, failures: batch.failures() as u64 };
    Text { slabs, tally, total_rows: batch.extent.total_rows }
}

fn write(
    job: &Job,
    texts: impl Iterator<Item = Result<Text>>,
    output: &mut Writer,
) -> Result<Tally> {
    let progress = Progress::new(job.context);
    let mut tally = Tally::default();
    for text in texts {
        let text = text?;
        progress.erase_while(|| {
            for mut slab in text.slabs {
                let written = output.write_all(&slab);
                if job.secret {
                    slab.as_mut_slice().zeroize();
                }
                written?;
            }
            output.flush()
        })?;
        tally.rows += text.tally.rows;
        tally.failures += text.tally.failures;
        progress.update(tally.rows, text.total_rows);
    }
    Ok(tally)
}
