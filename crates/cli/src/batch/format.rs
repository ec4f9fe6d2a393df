//! Results to CSV text, on all threads.

use super::cells::Extent;
use hushgrid::{Engine, Rows};
use hushgrid_tables::{CsvFormat, Encoder, Format};
use rayon::prelude::*;
use std::io;
use std::ops::Range;

const SLAB_ROWS: usize = 2048;
/// Room for a row's number, its separators and a usual status.
const ROW_MARGIN_BYTES: usize = 48;

/// What the engine made of a batch.
pub struct Computed {
    pub extent: Extent,
    pub results: Vec<Rows>,
}

impl Computed {
    pub fn failures(&self) -> usize {
        self.extent.rejected.len() + self.results[0].failures()
    }
}

pub struct Formatter<'a> {
    csv: CsvFormat,
    results: &'a [&'a str],
    /// For a file that is not CSV.
    pub encoder: Option<Encoder>,
}

fn names(results: &[&str]) -> Vec<String> {
    [&["row"], results, &["status"]].concat().into_iter().map(Into::into).collect()
}

impl<'a> Formatter<'a> {
    pub fn new(csv: CsvFormat, format: Format, results: &'a [&'a str]) -> io::Result<Self> {
        Ok(Self { csv, results, encoder: Encoder::new(format, &names(results))? })
    }

    pub fn header(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.csv.row(&mut text, names(self.results));
        text
    }

    /// The batch's lines, as slabs of text in order.
    pub fn lines(&self, engine: &Engine, batch: &Computed) -> Vec<Vec<u8>> {
        let rows = batch.extent.rows;
        // Bare verdicts take less time than waking other threads does.
        if self.results.is_empty() {
            return vec![self.slab(batch, 0..rows)];
        }
        let starts = (0..rows).into_par_iter().step_by(SLAB_ROWS);
        engine.install(|| {
            starts.map(|start| self.slab(batch, start..rows.min(start + SLAB_ROWS))).collect()
        })
    }

    /// Room for the line of a row that is ok.
    pub fn line_bytes(&self, batch: &Computed) -> usize {
        let width =
            |rows: &Rows| rows.width().unwrap_or(rows.raw_parts().1.len() / rows.len().max(1));
        2 * batch.results[..self.results.len()].iter().map(width).sum::<usize>() + ROW_MARGIN_BYTES
    }

    fn slab(&self, batch: &Computed, rows: Range<usize>) -> Vec<u8> {
        let Computed { extent, results } = batch;
        let shown = &results[..self.results.len()];
        let mut text = Vec::with_capacity(rows.len() * self.line_bytes(batch));
        let first_row = extent.first_row + rows.start as u64;
        let mut skipped = extent.rejected.partition_point(|rejected| rejected.row < first_row);
        for (index, row) in rows.zip(first_row..) {
            let line = self.csv.start_row(&mut text).number(row + 1);
            if let Some(rejected) = extent.rejected.get(skipped).filter(|next| next.row == row) {
                skipped += 1;
                let line = shown.iter().fold(line, |line, _| line.hex(&[]));
                line.text(&format!("{}: {}", rejected.column, rejected.cause)).end();
                continue;
            }
            let at = index - skipped;
            let line = shown.iter().fold(line, |line, rows| line.hex(rows.get(at).unwrap_or(&[])));
            line.text(results[0].status(at).as_str()).end();
        }
        text
    }
}
