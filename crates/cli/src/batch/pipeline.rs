//! Computing, formatting and writing a stream of batches.
//!
//! Several threads each take a batch through all three, so that one's copies and text overlap
//! another's kernels. They write in the batches' order.

use super::cells::Batch;
use super::format::{Computed, Formatter};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use crate::progress::Progress;
use hushgrid::{Engine, Rows};
use hushgrid_runtime::{keep_freed_buffers, map_in_order, wipe};
use hushgrid_tables::{Encoded, Writer};
use std::io::{self, Write};
use std::mem;

/// Batches in hand at once: enough to keep a GPU busy, if they fit in so much memory.
const MOST_AT_ONCE: usize = 10;
const BYTES_AT_ONCE: usize = 300 << 20;
/// One batch keeps every core busy, and the next is prepared meanwhile.
const FEWEST_AT_ONCE: usize = 2;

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
    /// The same rows, for a file that is not CSV.
    encoded: Option<Encoded>,
    tally: Tally,
    total_rows: Option<u64>,
    /// About the most memory that the batch took.
    footprint: usize,
}

impl Job<'_> {
    pub fn run(
        &self,
        mut batches: impl Iterator<Item = Result<impl Into<Batch>>> + Send,
        compute: impl Compute,
    ) -> Result<Answer> {
        let context = self.context;
        let engine = &context.engine;
        let mut output = context.table_output(self.secret)?;
        let format = Writer::format_of(context.args.output.as_deref());
        let formatter = Formatter::new(context.args.csv_format(), format, self.results)?;

        let (progress, mut tally) = (Progress::new(context), Tally::default());
        // The header waits for the first results, so that a job that cannot start prints nothing.
        let mut header = formatter.header();
        let mut write = |mut text: Text| {
            progress.erase_while(|| self.write(&mem::take(&mut header), &mut text, &mut output))?;
            tally.rows += text.tally.rows;
            tally.failures += text.tally.failures;
            progress.update(tally.rows, text.total_rows);
            Ok::<_, Failure>(())
        };
        let work = |batch: Result<_>| process(engine, Into::into(batch?), &compute, &formatter);
        keep_freed_buffers();
        // The first goes alone. It loads the kernels and builds the tables that the others share.
        if let Some(first) = batches.next().map(work).transpose()? {
            let is_all = first.total_rows == Some(first.tally.rows);
            let most =
                if is_all || engine.device_used() == "cpu" { FEWEST_AT_ONCE } else { MOST_AT_ONCE };
            let at_once = (BYTES_AT_ONCE / first.footprint.max(1)).clamp(FEWEST_AT_ONCE, most);
            write(first)?;
            map_in_order(at_once, batches, work, write)?;
        }
        drop(progress);
        let Tally { rows, failures } = tally;
        output.commit()?;

        context.record("rows", rows);
        context.record("failed_rows", failures);
        if failures > 0 {
            context.note(format_args!("not ok: {failures} of {rows} rows"));
        }
        Ok(Answer::yes_if(failures == 0))
    }

    fn write(&self, header: &[u8], text: &mut Text, output: &mut Writer) -> io::Result<()> {
        let written = output.write_all(header).and_then(|()| match text.encoded.take() {
            Some(rows) => output.append(rows),
            None => text.slabs.iter().try_for_each(|slab| output.write_all(slab)),
        });
        if self.secret {
            text.slabs.iter_mut().for_each(|slab| wipe(slab));
        }
        written.and_then(|()| output.flush())
    }
}

pub fn no_thread(error: io::Error) -> Failure {
    Failure::Device(format!("cannot start a thread: {error}"))
}

fn process(
    engine: &Engine,
    batch: Batch,
    compute: &impl Compute,
    formatter: &Formatter,
) -> Result<Text> {
    // A pipe that has lasted this long is likely to last as long again.
    let rows_so_far = batch.extent.first_row + batch.extent.rows as u64;
    engine.expect_rows(batch.extent.total_rows.unwrap_or(2 * rows_so_far));
    let (results, input_bytes) = (compute(&batch)?, batch.bytes());
    let batch = Computed { results, extent: { batch }.extent };
    let slabs = formatter.lines(engine, &batch);
    let encoded = formatter.encoder.as_ref().map(|encoder| encoder.encode(&slabs)).transpose()?;
    // Inputs are held in pieces and whole, and results as bytes, as hex and perhaps in another format.
    let text_bytes = batch.extent.rows * formatter.line_bytes(&batch);
    let footprint = 2 * input_bytes + text_bytes * if encoded.is_some() { 7 } else { 3 } / 2;
    let tally = Tally { rows: batch.extent.rows as u64, failures: batch.failures() as u64 };
    Ok(Text { slabs, encoded, tally, total_rows: batch.extent.total_rows, footprint })
}
