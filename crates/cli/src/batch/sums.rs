//! The commands that stop at a bad row: a sum over a whole table, and reading a table of points.

use super::cells::Batch;
use super::input::Table;
use super::request::Request;
use super::source::TableBatches;
use super::spelling::to_hex;
use super::whole::print;
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use crate::progress::Progress;
use hushgrid::{Column, ColumnBuf, Error, Points, Status};
use hushgrid_operations::Role;

/// A table whose rows are taken in order, in runs of the caller's length.
struct Stream<'a> {
    name: String,
    batches: TableBatches<'a>,
    batch: Batch,
    /// The rows of the batch that were taken.
    taken: usize,
}

impl<'a> Stream<'a> {
    fn start(Table { reader, layout }: Table, context: &'a Context) -> Result<Self> {
        let reader = reader.ok_or_else(|| Failure::input("give a FILE"))?;
        let (name, batches) =
            (reader.name().to_owned(), TableBatches::start(context, reader, layout)?);
        Ok(Self { name, batches, batch: Batch::default(), taken: 0 })
    }

    /// How many good rows are at hand: none only at the end.
    fn fill(&mut self) -> Result<usize> {
        loop {
            let extent = &self.batch.extent;
            let bad = extent.rejected.first();
            let good = bad.map_or(extent.rows, |bad| (bad.row - extent.first_row) as usize);
            if self.taken < good {
                return Ok(good - self.taken);
            } else if let Some(bad) = bad {
                return Err(self.refuse(format!(
                    "row {}: {}: {}",
                    bad.row + 1,
                    bad.column,
                    bad.cause
                )));
            }
            let Some(batch) = self.batches.next() else { return Ok(0) };
            (self.batch, self.taken) = (batch?.into(), 0);
        }
    }

    /// The next rows of a column.
    fn column(&self, role: Role, rows: usize) -> Column<'_> {
        self.batch.column(role).slice(self.taken..self.taken + rows)
    }

    fn refuse(&self, cause: String) -> Failure {
        Failure::input(cause).about(&self.name)
    }
}

/// The validated points of the second table, if a flag names one.
pub fn read_points(request: &Request, context: &Context) -> Result<Option<Points>> {
    let (Some((role, table)), Some(curve)) = (request.open_points()?, &request.curve) else {
        return Ok(None);
    };
    let (mut stream, mut cells) = (Stream::start(table, context)?, ColumnBuf::new());
    while let rows @ 1.. = stream.fill()? {
        let column = stream.column(role, rows);
        (0..rows).for_each(|row| cells.push(column.get(row)));
        stream.taken += rows;
    }
    match context.engine.points(curve, &cells) {
        Ok(points) if points.is_empty() => Err(stream.refuse("there are no rows".into())),
        Err(bad @ Error::BadRow { .. }) => Err(stream.refuse(bad.to_string())),
        points => Ok(Some(points?)),
    }
}

/// Sums a table a batch at a time, so memory does not grow with its length.
pub fn total(request: &Request, context: &Context) -> Result<Answer> {
    let (engine, progress) = (&context.engine, Progress::new(context));
    let (operation, table) = request.open()?;
    let (Some(curve), &[scalar, point]) = (&request.curve, operation.roles()) else {
        unreachable!("a total is of scalars and points");
    };
    // The scalars are in the first table, and the points in the last.
    let tables = [table].into_iter().chain(request.open_points()?.map(|(_, table)| table));
    let mut streams =
        tables.map(|table| Stream::start(table, context)).collect::<Result<Vec<_>>>()?;
    let last = streams.len() - 1;
    let mut total = operation.run(engine, &[ColumnBuf::new().column(); 2])?.remove(0);
    let mut done = 0;
    loop {
        let rows = match [streams[0].fill()?, streams[last].fill()?] {
            [0, 0] => break,
            [0, _] => {
                return Err(
                    streams[last].refuse(format!("row {}: no scalar is left for it", done + 1))
                );
            }
            [_, 0] => {
                return Err(streams[0].refuse(format!("row {}: no point is left for it", done + 1)));
            }
            [scalars, points] => scalars.min(points),
        };
        let in_all = streams[0].batch.extent.total_rows;
        engine.expect_rows(in_all.unwrap_or(2 * (done + rows) as u64));
        let columns = [streams[0].column(scalar, rows), streams[last].column(point, rows)];
        let part = match operation.run(engine, &columns) {
            Err(Error::BadRow { row, status }) => {
                let stream = &streams[if status == Status::ScalarRange { 0 } else { last }];
                return Err(stream.refuse(format!("row {}: {status}", done + row + 1)));
            }
            part => part?.remove(0),
        };
        total = engine.add(curve, &total, &part)?;
        if let Some(failed) = [&part, &total].into_iter().find(|sum| !sum.all_ok()) {
            return Err(Error::WrongResult(format!("a sum: {}", failed.status(0))).into());
        }
        streams.iter_mut().for_each(|stream| stream.taken += rows);
        done += rows;
        progress.update(done as u64, in_all);
    }
    drop(progress);
    context.record("rows", done);
    print(context, &to_hex(total.column().get(0)), Answer::Yes)
}
