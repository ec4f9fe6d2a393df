//! The commands that give one answer for all the rows of a table.

use super::cells::{Batch, Room};
use super::decode::decode;
use super::input::Table;
use super::request::Request;
use super::spelling::to_hex;
use crate::args::CurveArgs;
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid::{Column, Group};
use hushgrid_operations::Role;
use std::io::Write;

const MOST_BYTES: usize = 256 << 20;

pub fn sum(request: &Request, context: &Context) -> Result<Answer> {
    let (operation, table) = request.open()?;
    let sum =
        |cells: Column| operation.run(&context.engine, &[cells]).map(|mut sums| sums.remove(0));
    let table = read(table, context)?;
    let (column, rows) = (table.columns(&operation)[0], 0..table.rows());
    // Pieces of points must not pass for points once they lie end to end.
    let in_g2 = request.args::<CurveArgs>()?.in_g2() == (operation.roles() == [Role::PUBLIC]);
    let group = request
        .curve
        .as_ref()
        .and_then(|curve| curve.group(if in_g2 { Group::G2 } else { Group::G1 }).ok());
    let is_whole =
        |cell: &&[u8]| group.as_ref().is_some_and(|group| group.holds_whole_points(cell));
    let cells = Vec::from_iter(rows.clone().map(|row| column.get(row)));
    let total = sum(Column::repeated(&cells.concat()))?;
    match total.get(0).filter(|_| cells.iter().all(is_whole)) {
        Some(total) => print(context, &to_hex(total), Answer::Yes),
        None => {
            let each = sum(column)?;
            Err(Failure::input(match rows.into_iter().find(|&row| !each.status(row).is_ok()) {
                Some(row) => format!("row {}: {}", row + 1, each.status(row)),
                None => format!("the sum: {}", total.status(0)),
            }))
        }
    }
}

pub fn verdict(request: &Request, context: &Context) -> Result<Answer> {
    let (operation, table) = request.open()?;
    let table = read(table, context)?;
    let status = operation.run(&context.engine, &table.columns(&operation))?[0].status(0);
    print(context, status.as_str(), Answer::yes_if(status.is_ok()))
}

/// Every row, or an error if there is none or one has a bad cell.
fn read(Table { reader, layout }: Table, context: &Context) -> Result<Batch> {
    let mut reader = reader.ok_or_else(|| Failure::input("give a FILE"))?;
    let name = reader.name().to_owned();
    let refuse = |cause: String| Err(Failure::input(cause).about(&name));
    let mut table = Batch::starting_at(0, &layout, &Room::default());
    for chunk in &mut reader {
        let chunk = chunk?;
        let pieces = context.engine.install(|| decode(&chunk, &layout.columns))?;
        pieces.into_iter().for_each(|piece| table.append(piece));
        if let Some(bad) = table.extent.rejected.first() {
            return refuse(format!("row {}: {}: {}", bad.row + 1, bad.column, bad.cause));
        } else if table.bytes() > MOST_BYTES {
            return refuse(format!("the cells come to more than {} MiB", MOST_BYTES >> 20));
        }
    }
    reader.warnings().iter().for_each(|warning| context.warn(warning));
    context.record("rows", table.rows());
    if table.rows() == 0 { refuse("there are no rows".into()) } else { Ok(table) }
}

pub(super) fn print(context: &Context, line: &str, answer: Answer) -> Result<Answer> {
    let mut output = context.output()?;
    writeln!(output, "{line}")?;
    output.commit()?;
    Ok(answer)
}
