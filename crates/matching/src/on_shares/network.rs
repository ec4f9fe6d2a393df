//! Moving shared rows by a permutation that only the leader knows (Mohassel and Sadeghian, 2013).
//!
//! The rows pass through a Beneš network of any size (Chang and Melhem, 1997), in place. The layer of
//! level l has a switch between each row whose bit l is clear and the row 2^l after it, if there is
//! one. The levels rise, and then fall again. A switch is one product: the other side's share of the
//! two rows' difference, times the leader's setting. So n rows cost about n·log2(n) products.

use super::products::TASK_ROWS;
use super::{Computer, Word};
use crate::Result;
use rayon::prelude::*;

/// Smaller networks are routed on one thread.
const SERIAL_ROWS: usize = 1 << 12;

/// Some networks of one size, side by side. If there are several, that size is a power of two.
#[derive(Clone, Copy)]
pub(crate) struct Network {
    pub size: usize,
    pub copies: usize,
}

/// The settings of a network's switches.
pub(crate) struct Routes {
    /// Each level cuts the rows into subnetworks, which lie here one after another. Bit l of a
    /// subnetwork's entries 2s and 2s + 1 sets its switch s on the way up, and on the way down.
    settings: Vec<u32>,
    /// Where the subnetwork starts whose rows have these low bits.
    starts: Vec<u32>,
}

impl Network {
    fn levels(self) -> usize {
        self.size.next_power_of_two().ilog2() as usize
    }

    /// Each layer's level, and whether it is on the way down.
    fn layers(self) -> impl Iterator<Item = (usize, bool)> {
        let falling = (0..self.levels().saturating_sub(1)).rev().map(|level| (level, true));
        (0..self.levels()).map(|level| (level, false)).chain(falling)
    }

    pub fn switches(self) -> usize {
        self.layers().map(|(level, _)| switches(self.size * self.copies, 1 << level)).sum()
    }

    /// Finds the settings that take each row to its entry of `targets`, within its own copy.
    pub fn route(self, mut targets: Vec<u32>) -> Routes {
        let (mut spare, mut settings) = (vec![0; targets.len()], vec![0; targets.len()]);
        let copies = targets.par_chunks_mut(self.size).zip(spare.par_chunks_mut(self.size));
        copies
            .zip(settings.par_chunks_mut(self.size))
            .for_each(|((targets, spare), settings)| route(targets, spare, settings, 0));
        let mut starts = vec![0];
        for level in 0..self.levels().saturating_sub(1) {
            for low in 0..1 << level {
                let evens = (self.size - low).div_ceil(2 << level);
                starts.push(starts[low] + evens as u32);
            }
        }
        Routes { settings, starts }
    }
}

/// The looping algorithm: the two rows of a switch go through different halves, on both ends.
fn route(targets: &mut [u32], sources: &mut [u32], settings: &mut [u32], level: usize) {
    const DONE: u32 = u32::MAX;
    let size = targets.len();
    if size <= 2 {
        settings[0] |= targets[0] << level;
        return;
    }
    (0..).zip(&*targets).for_each(|(source, &target)| sources[target as usize] = source);
    // An odd row out has no switch, and goes through the even half. So its path comes first.
    for start in (0..size.div_ceil(2)).rev() {
        let mut through_even = 2 * start;
        while sources[through_even] != DONE {
            let source = std::mem::replace(&mut sources[through_even], DONE) as usize;
            let Some(&through_odd) = targets.get(source ^ 1) else { break };
            settings[source & !1] |= (source as u32 & 1) << level;
            settings[through_odd as usize | 1] |= (!through_odd & 1) << level;
            sources[through_odd as usize] = DONE;
            through_even = through_odd as usize ^ 1;
        }
    }
    let half = size.div_ceil(2);
    let (even, odd) = sources.split_at_mut(half);
    even[half - 1] = targets[size - 1] / 2;
    for switch in 0..size / 2 {
        let crossed = (settings[2 * switch] >> level & 1) as usize;
        even[switch] = targets[2 * switch + crossed] / 2;
        odd[switch] = targets[2 * switch + 1 - crossed] / 2;
    }
    let (spares, settings) = (targets.split_at_mut(half), settings.split_at_mut(half));
    let mut even = || route(even, spares.0, settings.0, level + 1);
    let mut odd = || route(odd, spares.1, settings.1, level + 1);
    if size > SERIAL_ROWS {
        rayon::join(even, odd);
    } else {
        even();
        odd();
    }
}

fn switches(rows: usize, stride: usize) -> usize {
    rows / (2 * stride) * stride + (rows % (2 * stride)).saturating_sub(stride)
}

/// The number of the switch that a row meets in a layer.
pub(super) fn switch_of(row: usize, level: usize) -> usize {
    row >> level >> 1 << level | row & ((1 << level) - 1)
}

/// Shows `visit` each switch's number, its two rows, and its row of `products`.
fn each_switch<W: Word>(
    (cells, stride): (usize, usize),
    rows: &mut [W],
    products: &mut [W],
    visit: impl Fn(usize, &mut [W], &mut [W], &mut [W]) + Sync,
) {
    let run = |first: usize, low: &mut [W], high: &mut [W], products: &mut [W]| {
        let pairs = low.chunks_exact_mut(cells).zip(high.chunks_exact_mut(cells));
        for (switch, ((low, high), product)) in
            (first..).zip(pairs.zip(products.chunks_exact_mut(cells)))
        {
            visit(switch, low, high, product);
        }
    };
    let (span, task) = (stride.max(TASK_ROWS), TASK_ROWS * cells);
    let spans = rows.par_chunks_mut(2 * span * cells).zip(products.par_chunks_mut(span * cells));
    spans.enumerate().for_each(|(index, (rows, products))| {
        let blocks = rows.chunks_mut(2 * stride * cells).zip(products.chunks_mut(stride * cells));
        for (first, (rows, products)) in (index * span..).step_by(stride).zip(blocks) {
            let (low, high) = rows.split_at_mut(stride * cells);
            if stride <= TASK_ROWS {
                run(first, low, high, products);
                continue;
            }
            let tasks = low.par_chunks_mut(task).zip(high.par_chunks_mut(task));
            tasks.zip(products.par_chunks_mut(task)).enumerate().for_each(
                |(index, ((low, high), products))| {
                    run(first + index * TASK_ROWS, low, high, products);
                },
            );
        }
    });
}

impl Computer<'_> {
    /// One layer. The leader gives a setting for each switch. `products` is working space.
    pub(super) fn switch<W: Word>(
        &mut self,
        widths: &[usize],
        (rows, products): (&mut [W], &mut Vec<W>),
        level: usize,
        crossed: Option<&[bool]>,
    ) -> Result<()> {
        let (engine, shape) = (self.engine, (widths.len(), 1 << level));
        products.resize(switches(rows.len() / shape.0, shape.1) * shape.0, W::default());
        if let Some(crossed) = crossed {
            self.choose(widths, crossed, products)?;
        } else {
            let subtract = |_, low: &mut [W], high: &mut [W], products: &mut [W]| {
                for ((low, high), product) in low.iter().zip(high).zip(products) {
                    *product = high.minus(*low);
                }
            };
            engine.install(|| each_switch(shape, rows, products, subtract));
            self.offer(widths, products)?;
        }
        let apply = |switch: usize, low: &mut [W], high: &mut [W], products: &mut [W]| {
            let is_crossed = crossed.is_some_and(|crossed| crossed[switch]);
            for ((low, high), product) in low.iter_mut().zip(high).zip(products) {
                let moved = product.plus(high.minus(*low).times(is_crossed));
                (*low, *high) = (low.plus(moved), high.minus(moved));
            }
        };
        engine.install(|| each_switch(shape, rows, products, apply));
        Ok(())
    }

    /// Passes the rows through the network. The leader alone gives its `routes`.
    pub fn permute<W: Word>(
        &mut self,
        network: Network,
        routes: Option<&Routes>,
        widths: &[usize],
        rows: &mut [W],
    ) -> Result<()> {
        self.foresee_products(self.leads, network.switches());
        let (mut products, mut crossed) = (Vec::new(), Vec::new());
        let within_copy = network.size.next_power_of_two() - 1;
        for (level, is_falling) in network.layers() {
            if let Some(Routes { settings, starts }) = routes {
                let setting = |switch: usize| {
                    let low = switch & ((1 << level) - 1);
                    let row = (switch - low) << 1;
                    let start = (row & !within_copy) + starts[low] as usize;
                    let entry = start + ((row & within_copy) >> level) + usize::from(is_falling);
                    settings[entry] >> level & 1 == 1
                };
                let all = (0..switches(settings.len(), 1 << level)).into_par_iter();
                let all = all.with_min_len(TASK_ROWS).map(setting);
                self.engine.install(|| all.collect_into_vec(&mut crossed));
            }
            self.switch(widths, (rows, &mut products), level, routes.map(|_| &crossed[..]))?;
        }
        Ok(())
    }
}
