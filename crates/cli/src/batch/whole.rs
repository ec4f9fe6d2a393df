//! Reading a whole table, for commands that give one answer for all its rows.

use super::cells::{Batch, Room};
use super::decode::decode;
use super::{Input, InputArgs};
use crate::context::Context;
use crate::outcome::{Failure, Result};

const MOST_BYTES: usize = 256 << 20;

impl InputArgs {
    /// Every row, or an error if there is none or one has a bad cell.
    pub fn read_whole(&self, context: &Context, inputs: Vec<Input>) -> Result<Batch> {
        let (reader, layout) = self.open(inputs)?;
        let mut reader = reader.ok_or_else(|| Failure::input("give a FILE"))?;
        let name = reader.name().to_owned();
        let refuse = |cause: String| Err(Failure::input(cause).about(&name));
        let mut table = Batch::starting_at(0, &layout, &Room::default());
        for chunk in &mut reader {
            let chunk = chunk?;
            let pieces = context.engine.install(|| decode(&chunk, &layout.columns));
            pieces.into_iter().for_each(|piece| table.append(piece));
            if let Some(bad) = table.extent.rejected.first() {
                return refuse(format!("row {}: {}: {}", bad.row + 1, bad.column, bad.cause));
            } else if table.bytes() > MOST_BYTES {
                return refuse(format!("the cells come to more than {} MiB", MOST_BYTES >> 20));
            }
        }
        context.record("rows", table.rows());
        if table.rows() == 0 { refuse("there are no rows".into()) } else { Ok(table) }
    }
}
