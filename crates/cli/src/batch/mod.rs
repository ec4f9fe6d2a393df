//! The batch commands: a table in, one row of results for each row out.
//!
//! Their flags, help and columns come from the declarations in `hushgrid_operations`.

mod cells;
mod decode;
mod flags;
mod format;
mod input;
mod notation;
mod pipeline;
mod request;
mod source;
mod spelling;
mod sums;
mod whole;

pub use flags::BatchCommand;

use crate::context::Context;
use crate::outcome::{Answer, Result};
use cells::Batch;
use hushgrid::Operation;
use hushgrid_operations::declaration::Shape;
use hushgrid_operations::declared;
use input::Table;
use pipeline::Job;
use request::Request;

impl BatchCommand {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let mut request = Request::new(&self, context)?;
        match self.declared.shape {
            Shape::Counted => counted(&request, context),
            Shape::ByRow => {
                request.points = sums::read_points(&request, context)?;
                let (operation, table) = request.open()?;
                by_row(&operation, operation.outputs(), table, context)
            }
            Shape::Sum if self.given.get_flag("each") => {
                let (operation, table) = request.open()?;
                by_row(&operation, operation.inputs(), table, context)
            }
            Shape::Sum => whole::sum(&request, context),
            Shape::Total if self.given.get_flag("each") => {
                let declared = declared(&format!("{}-each", self.declared.name))?;
                Self { declared, ..self }.run(context)
            }
            Shape::Total => sums::total(&request, context),
            Shape::Verdict => whole::verdict(&request, context),
        }
    }
}

/// Without a file, flags give every input, for one row.
fn by_row(
    operation: &Operation,
    results: &[&str],
    table: Table,
    context: &Context,
) -> Result<Answer> {
    let job = Job { context, results, secret: operation.gives_secrets() };
    let compute = |batch: &Batch| {
        let columns = batch.columns(operation);
        operation.warning(&columns).into_iter().for_each(|warning| context.warn(warning));
        Ok(operation.run(&context.engine, &columns)?)
    };
    match table.reader {
        Some(reader) => {
            job.run(source::TableBatches::start(context, reader, table.layout)?, compute)
        }
        None => job.run([Ok(Batch::of_flags(&table.layout))].into_iter(), compute),
    }
}

fn counted(request: &Request, context: &Context) -> Result<Answer> {
    let count = request.text("count").and_then(|count| count.parse().ok()).unwrap_or(1);
    let of_rows = |rows: usize| request.prepare(&[("count", &rows.to_string())]);
    let operation = of_rows(0)?;
    let job = Job { context, results: operation.outputs(), secret: operation.gives_secrets() };
    job.run(source::counted_batches(&context.engine, count), |batch: &Batch| {
        Ok(of_rows(batch.rows())?.run(&context.engine, &[])?)
    })
}
