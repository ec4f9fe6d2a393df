//! The inter-party schedule: each party garbles half of a parallel region and evaluates the rest.
//!
//! The low bits of a wire's two labels are XOR shares of its value, so one OT moves the wire to
//! the other direction and shows it to nobody.

use std::thread;

use hushgrid_channel::threads::{FirstFailure, join};
use hushgrid_circuit::{Grid, Repeat, Step};

use crate::direction::Direction;
use crate::executor::{Executor, GridInputs, Operand, Place, Team};
use crate::labels::{self, Label, Labels, cut};
use crate::{Result, Schedule, Setup};

/// ANDs that pay for a second set of base OTs, and for each wire at the region's edges.
const LEAST_ANDS: u64 = 1 << 20;
const ANDS_PER_WIRE: u64 = 8;
/// With this many ANDs, lanes lose nothing by swapping even where the link is not the limit.
const AMPLE_ANDS: u64 = 1 << 25;
/// A grid's halves overlap in all but one of this many bands of rows.
const BANDS: usize = 16;

/// Whether each party garbles half of a top-level step. Halving few lanes, or cutting a grid into
/// bands, pays only on a slow link.
pub fn swaps(step: &Step, schedule: Schedule, link_is_slow: bool) -> bool {
    let divides = match step {
        Step::Gates { .. } => false,
        Step::Repeat(repeat) => repeat.state.is_empty() && repeat.count > 1,
        Step::Grid(grid) => grid.rows.count > 1 && grid.columns.count > 1,
    };
    let wires = step.operands().iter().map(|wires| wires.len()).sum::<usize>() + step.outputs();
    let is_cheap = step.and_gates() >= LEAST_ANDS.max(ANDS_PER_WIRE * wires as u64);
    let is_ample = matches!(step, Step::Repeat(_)) && step.and_gates() >= AMPLE_ANDS;
    divides
        && match schedule {
            Schedule::Auto => is_cheap && (is_ample || link_is_slow),
            schedule => schedule == Schedule::Swap,
        }
}

/// The round trips that a swapped step takes, for the OTs that move wires between the directions.
pub fn swap_round_trips(step: &Step) -> u64 {
    if let Step::Grid(grid) = step { 4 + BANDS.min(grid.rows.count) as u64 / 2 } else { 3 }
}

/// Runs a circuit's top-level steps, and swaps those that gain by it.
pub(crate) struct Swapper<'a> {
    setup: Setup<'a>,
    failure: FirstFailure<'a>,
    reverse: Option<Direction<'a>>,
    pub regions: usize,
}

impl<'a> Swapper<'a> {
    pub fn new(setup: Setup<'a>, failure: FirstFailure<'a>) -> Self {
        Self { setup, failure, reverse: None, regions: 0 }
    }

    /// Runs a step whose operands and outputs are in the direction `forward`.
    pub fn step(
        &mut self,
        forward: &mut Direction<'a>,
        place: Place,
        step: &Step,
        operands: &[Operand],
    ) -> Result<Labels> {
        let is_garbler = forward.role.keys.is_garbler;
        if !swaps(step, self.setup.schedule, self.setup.link_is_slow) {
            let outputs = forward.executor.step(place, step, operands)?;
            return forward.executor.flush(Team::All).map(|()| outputs);
        }
        let reverse = self
            .reverse
            .take()
            .map_or_else(|| Direction::open(self.setup, &self.failure, !is_garbler), Ok)?;
        let mut halves =
            Halves { failure: &self.failure, forward, reverse: self.reverse.insert(reverse) };
        self.regions += 1;
        match step {
            Step::Repeat(repeat) => halves.lanes(place, repeat, &operands[0], &operands[1]),
            Step::Grid(grid) => halves.grid(place, grid, GridInputs::new(grid, operands)),
            Step::Gates { .. } => unreachable!("flat gates are not swapped"),
        }
    }
}

struct Halves<'s, 'a> {
    failure: &'s FirstFailure<'a>,
    forward: &'s mut Direction<'a>,
    reverse: &'s mut Direction<'a>,
}

impl Halves<'_, '_> {
    /// Runs `half(executor, 0)` forward and `half(executor, 1)` in reverse, at once.
    fn both(
        &self,
        half: impl Fn(&Executor, usize) -> Result<Labels> + Sync,
    ) -> Result<[Labels; 2]> {
        let run = |executor: &Executor, index| {
            self.failure.guard(|| {
                half(executor, index).and_then(|labels| executor.flush(Team::All).map(|()| labels))
            })
        };
        thread::scope(|scope| {
            let second = self.failure.guard(|| {
                hushgrid_channel::threads::start(scope, || run(&self.reverse.executor, 1))
            })?;
            let first = run(&self.forward.executor, 0);
            Ok([first?, join(second)?])
        })
    }

    fn lanes(
        &mut self,
        mut place: Place,
        repeat: &Repeat,
        shared: &[Label],
        each: &[Label],
    ) -> Result<Labels> {
        let (count, body) = (repeat.count, &repeat.body);
        let counts = [count.div_ceil(2), count / 2];
        let places = counts.map(|count| place.advance(count as u64 * body.and_gates()));
        let moved =
            [self.reverse.adopt(shared)?, self.reverse.adopt(cut(each, count, counts[0]..count))?];
        let inputs = [[shared, cut(each, count, 0..counts[0])], [&moved[0], &moved[1]]];
        let [first, second] = self.both(|executor, half| {
            executor.lanes(places[half], body, counts[half], inputs[half][0], inputs[half][1])
        })?;
        Ok(labels::concat(&[first, self.forward.adopt(&second)?]))
    }

    /// The left half goes forward, and the right half follows in reverse, one band behind.
    fn grid(&mut self, mut place: Place, grid: &Grid, inputs: GridInputs) -> Result<Labels> {
        let GridInputs { counts: [rows, columns], shared, data, states } = inputs;
        let spans = [0..columns / 2, columns / 2..columns];
        let [left, right] = spans
            .clone()
            .map(|span| [data[1], states[1]].map(|all| cut(all, columns, span.clone())));
        let moved = [
            self.reverse.adopt(shared)?,
            self.reverse.adopt(data[0])?,
            self.reverse.adopt(right[0])?,
        ];
        let fixed = [[shared, data[0], left[0]], [&moved[0], &moved[1], &moved[2]]];
        let mut column_states = [labels::concat(&[left[1]]), self.reverse.adopt(right[1])?];

        let bands = BANDS.min(rows);
        let band =
            |index: usize| index.min(bands) * rows / bands..(index + 1).min(bands) * rows / bands;
        let (mut crossing, mut right_edge) = (Labels::default(), Vec::new());
        for turn in 0..=bands {
            let own = [band(turn), turn.checked_sub(1).map_or(0..0, band)];
            let counts = [0, 1].map(|half| [own[half].len(), spans[half].len()]);
            let places = counts.map(|[rows, columns]| {
                place.advance((rows * columns) as u64 * grid.cell.and_gates())
            });
            let row_states = [cut(states[0], rows, own[0].clone()), &crossing];
            let edges = self.both(|executor, half| {
                let [shared, row_data, column_data] = fixed[half];
                let data = [cut(row_data, rows, own[half].clone()), column_data];
                let states = [row_states[half], &column_states[half]];
                if own[half].is_empty() {
                    return Ok(labels::concat(&states));
                }
                executor.grid(
                    places[half],
                    &grid.cell,
                    GridInputs { counts: counts[half], shared, data, states },
                )
            })?;
            let [left, right] = [0, 1].map(|half| {
                let (across, down) =
                    edges[half].split_at(edges[half].len() - column_states[half].len());
                column_states[half].copy_from_slice(down);
                across
            });
            crossing = self.reverse.adopt(left)?;
            right_edge.push(labels::concat(&[right]));
        }
        let [left, right] = column_states;
        let right_edge = self.forward.adopt(&labels::concat(&right_edge))?;
        Ok(labels::concat(&[right_edge, left, self.forward.adopt(&right)?]))
    }
}
