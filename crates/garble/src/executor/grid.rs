//! Recurrences, and the wavefront schedule.
//!
//! Small cells are merged into square tiles, so that threads meet seldom. The tiles of one
//! anti-diagonal are independent, and run as lanes.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use hushgrid_circuit::{Axis, Builder, Circuit, Grid, Step};

use super::repeat::task_lanes;
use super::{Executor, Operand, Place};
use crate::labels::{self, Label, Labels, cut, part};
use crate::{Error, Result, Schedule};

/// The most ANDs, and the most gates and inputs, in a tile.
const TILE_ANDS: u64 = 1 << 11;
const TILE_SIZE: u64 = 1 << 15;
/// Tiles for each thread on the longest anti-diagonal, at least.
const TILES_PER_THREAD: usize = 4;

/// By the cell's digest, and the rows and columns with their widths.
pub(super) type Tiles = Mutex<HashMap<([u8; 32], [Side; 2]), Arc<Circuit>>>;

/// A number of rows or columns, and the wires of data and of state that each has.
type Side = [usize; 3];

/// The labels of a grid's operands. Each pair is for the rows and for the columns.
#[derive(Clone, Copy)]
pub(crate) struct GridInputs<'a> {
    pub counts: [usize; 2],
    pub shared: &'a [Label],
    pub data: [&'a [Label]; 2],
    pub states: [&'a [Label]; 2],
}

impl<'a> GridInputs<'a> {
    pub fn new(grid: &Grid, operands: &'a [Operand]) -> Self {
        Self {
            counts: [grid.rows.count, grid.columns.count],
            shared: &operands[0],
            data: [&operands[1], &operands[2]],
            states: [&operands[3], &operands[4]],
        }
    }
}

/// One tile in one lane.
struct Site {
    lane: usize,
    spans: [Range<usize>; 2],
}

impl Site {
    fn shape(&self) -> [usize; 2] {
        self.spans.each_ref().map(Range::len)
    }
}

impl Executor<'_> {
    pub fn grid(
        &self,
        mut place: Place,
        cell: &Arc<Circuit>,
        inputs: GridInputs,
    ) -> Result<Labels> {
        let (GridInputs { counts, shared, data, states }, lanes) = (inputs, place.lanes);
        let width = self.width(place.team, Schedule::Wavefront);
        let side = tile_side(cell, counts[0].min(counts[1]) * lanes / (width * TILES_PER_THREAD));
        let [down, across] = counts.map(|count| count.div_ceil(side));
        let widths =
            |axis: usize| [data, states].map(|pair| pair[axis].len() / (lanes * counts[axis]));
        let (widths, mut states) =
            ([0, 1].map(widths), states.map(|state| labels::concat(&[state])));
        let among_all = |site: &Site, axis: usize| {
            let earlier = site.lane * counts[axis];
            earlier + site.spans[axis].start..earlier + site.spans[axis].end
        };

        for diagonal in 0..down + across - 1 {
            let rows = diagonal.saturating_sub(across - 1)..down.min(diagonal + 1);
            let span = |tile: usize, count: usize| tile * side..count.min((tile + 1) * side);
            let site = |row, lane| Site {
                lane,
                spans: [span(row, counts[0]), span(diagonal - row, counts[1])],
            };
            let sites =
                Vec::from_iter(rows.flat_map(|row| (0..lanes).map(move |lane| site(row, lane))));
            let mut tasks = Vec::new();
            for alike in sites.chunk_by(|a, b| a.shape() == b.shape()) {
                let sides =
                    [0, 1].map(|axis| [alike[0].shape()[axis], widths[axis][0], widths[axis][1]]);
                let tile = self.tile(cell, sides)?;
                for sites in alike.chunks(task_lanes(&tile, alike.len(), width)) {
                    place.lanes = sites.len();
                    tasks.push((place.advance(tile.and_gates()), Arc::clone(&tile), sites));
                }
            }
            let results = self.fork(place.team, width, tasks.len(), |task, team| {
                let (place, tile, sites) = &tasks[task];
                let mut inputs = labels::with_capacity(sites.len() * tile.inputs());
                for site in *sites {
                    inputs.extend_from_slice(part(shared, lanes, site.lane));
                    for (all, axis) in
                        [(data[0], 0), (data[1], 1), (&states[0], 0), (&states[1], 1)]
                    {
                        inputs.extend_from_slice(cut(
                            all,
                            lanes * counts[axis],
                            among_all(site, axis),
                        ));
                    }
                }
                self.circuit(Place { team, ..*place }, tile, &inputs)
            })?;
            for ((_, _, sites), outputs) in tasks.iter().zip(&results) {
                let mut outputs = &outputs[..];
                for (site, axis) in sites.iter().flat_map(|site| [(site, 0), (site, 1)]) {
                    let (own, wires) = (among_all(site, axis), widths[axis][1]);
                    let state;
                    (state, outputs) = outputs.split_at(own.len() * wires);
                    states[axis][own.start * wires..own.end * wires].copy_from_slice(state);
                }
            }
        }
        let edges =
            (0..lanes).flat_map(|lane| states.each_ref().map(|state| part(state, lanes, lane)));
        Ok(labels::concat(&Vec::from_iter(edges)))
    }

    fn tile(&self, cell: &Arc<Circuit>, sides: [Side; 2]) -> Result<Arc<Circuit>> {
        if sides[0][0] * sides[1][0] == 1 {
            return Ok(Arc::clone(cell));
        }
        let (mut tiles, key) = (self.tiles.lock(), (*cell.digest(), sides));
        if let Some(tile) = tiles.get(&key) {
            return Ok(Arc::clone(tile));
        }
        let tile = flat_tile(cell, sides).map_err(|error| Error::Input(error.to_string()))?;
        Ok(Arc::clone(tiles.entry(key).or_insert(tile)))
    }
}

fn tile_side(cell: &Circuit, most: usize) -> usize {
    let size = cell.and_gates() + cell.free_gates() + cell.inputs() as u64;
    let cells = (TILE_ANDS / cell.and_gates().max(1)).min(TILE_SIZE / size.max(1));
    (cells.isqrt() as usize).min(most).max(1)
}

/// Gate for gate the same as its cells, so that it takes the same number of ordinals.
fn flat_tile(cell: &Arc<Circuit>, sides: [Side; 2]) -> hushgrid_circuit::Result<Arc<Circuit>> {
    let [[rows, row_data, row_state], [columns, column_data, column_state]] = sides;
    let shared = cell.inputs() - row_data - row_state - column_data - column_state;
    let widths =
        [shared, rows * row_data, columns * column_data, rows * row_state, columns * column_state];
    let (_, [shared, row_data, column_data, row_state, column_state]) = Builder::new(widths);
    let rows = Axis { count: rows, data: row_data, state: row_state };
    let columns = Axis { count: columns, data: column_data, state: column_state };
    let grid = Step::Grid(Grid { cell: Arc::clone(cell), shared, rows, columns });
    Circuit::of_netlist(Circuit::of_step(widths.iter().sum(), grid)?.flatten()?)
}
