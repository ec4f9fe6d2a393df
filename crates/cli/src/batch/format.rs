//! Results to CSV text, on all threads.

use super::cells::Extent;
use hushgrid::Rows;
use hushgrid_tables::CsvFormat;
use rayon::prelude::*;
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
    pub csv: CsvFormat,
    pub results: &'a [&'a str],
}

impl Formatter<'_> {
    pub fn header(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.csv.row(&mut text, [&["row"], self.results, &["status"]].concat());
        text
    }

    /// The batch's lines, as slabs of text in order.
    pub fn lines(&self, batch: &Computed) -> Vec<Vec<u8>> {
        let rows = batch.extent.rows;
        let starts = (0..rows).into_par_iter().step_by(SLAB_ROWS);
        starts.map(|start| self.slab(batch, start..rows.min(start + SLAB_ROWS))).collect()
    }

    fn slab(&self, batch: &Computed, rows: Range<usize>) -> Vec<u8> {
        let Computed { extent, results } = batch;
        let shown = &results[..self.results.len()];
        let width: usize = shown.iter().filter_map(|rows| rows.column().width()).sum();
        let mut text = Vec::with_capacity(rows.len() * (2 * width + ROW_MARGIN_BYTES));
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
