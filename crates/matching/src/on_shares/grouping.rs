//! Totals of shared rows by group, where only the leader knows each row's group.
//!
//! 1. The rows are cut into blocks, and each block gets a marker, a row of zeros, for every group.
//! 2. A network sorts each block by group, with each marker after its group's rows.
//! 3. Each side turns its shares into running totals.
//! 4. A butterfly moves the markers to the front. It keeps their order, so no two paths meet.
//! 5. A group's total is its marker less the one before.
//!
//! A row costs about 1.5·log2(groups) + 6 products, and no group's size shows.

use super::network::switch_of;
use super::{Computer, Network, Word};
use crate::Result;
use rayon::prelude::*;

/// The cheapest blocks for some rows.
#[derive(Clone, Copy)]
pub(crate) struct Grouping {
    /// A power of two.
    groups: usize,
    network: Network,
}

impl Grouping {
    pub fn new(groups: usize, rows: usize) -> Self {
        let with_blocks = |size: usize| {
            let network = Network { size, copies: rows.div_ceil(size - groups) };
            Self { groups, network }
        };
        let candidates = (1..=6).map(|shift| with_blocks(groups << shift));
        candidates.min_by_key(|grouping| grouping.products()).expect("there are candidates")
    }

    pub fn products(self) -> usize {
        let Self { groups, network } = self;
        if groups == 1 {
            return 0;
        }
        let butterfly = network.size / 2 * groups.ilog2() as usize + network.size - groups;
        network.switches() + network.copies * butterfly
    }

    /// Each row's place in its sorted block, and each marker's.
    fn sort(self, labels: &[u32]) -> (Vec<u32>, Vec<u32>) {
        let Self { groups, network: Network { size, copies } } = self;
        let (mut targets, mut markers) = (vec![0; size * copies], vec![0; groups * copies]);
        let blocks = targets.par_chunks_mut(size).zip(markers.par_chunks_mut(groups));
        blocks.zip(labels.par_chunks(size - groups)).for_each(|((targets, next), labels)| {
            // A row that is in no group holds zeros, so any group will do.
            let group = |row: usize| labels.get(row).map_or(0, |&g| g as usize & (groups - 1));
            (0..size - groups).for_each(|row| next[group(row)] += 1);
            next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start) + 1);
            let (rows, markers) = targets.split_at_mut(size - groups);
            for (row, target) in rows.iter_mut().enumerate() {
                *target = next[group(row)];
                next[group(row)] += 1;
            }
            markers.copy_from_slice(next);
        });
        (targets, markers)
    }
}

impl Computer<'_> {
    /// Adds each row to the row of `totals` for its label. The leader alone gives the `labels`.
    pub fn add_by_group(
        &mut self,
        widths: &[usize],
        (rows, labels): (Vec<u128>, &[u32]),
        totals: &mut [u128],
    ) -> Result<()> {
        let (cells, groups) = (widths.len(), totals.len() / widths.len());
        if groups == 1 {
            rows.chunks_exact(cells).for_each(|row| add(totals, row));
            return Ok(());
        }
        let grouping @ Grouping { network, .. } = Grouping::new(groups, rows.len() / cells);
        self.foresee_products(self.leads, grouping.products());
        let mut blocks = Vec::with_capacity(network.size * network.copies * cells);
        for real in { rows }.chunks((network.size - groups) * cells) {
            blocks.extend_from_slice(real);
            blocks.resize(blocks.len().next_multiple_of(network.size * cells), 0);
        }
        let route = || {
            let (targets, markers) = grouping.sort(labels);
            (network.route(targets), markers)
        };
        let (routes, markers) = self.leads.then(|| self.engine.install(route)).unzip();
        self.permute(network, routes.as_ref(), widths, &mut blocks)?;
        self.engine.install(|| {
            blocks.par_chunks_mut(network.size * cells).for_each(|block| {
                (cells..block.len()).for_each(|at| block[at] = block[at].plus(block[at - cells]));
            });
        });
        self.gather(grouping, widths, &mut blocks, markers)?;
        let mut running = vec![0; totals.len()];
        blocks.chunks_exact(totals.len()).for_each(|markers| add(&mut running, markers));
        add(totals, &running);
        totals[cells..].iter_mut().zip(running).for_each(|(sum, before)| *sum = sum.minus(before));
        Ok(())
    }

    /// Leaves only the markers of each block. Each layer settles one more low bit of their places.
    /// Once those bits are the group's, the second half of every span is empty, and is dropped.
    fn gather(
        &mut self,
        Grouping { groups, network }: Grouping,
        widths: &[usize],
        blocks: &mut Vec<u128>,
        markers: Option<Vec<u32>>,
    ) -> Result<()> {
        let start = |(index, place)| index / groups * network.size + place as usize;
        let mut places = markers.map(|all| Vec::from_iter(all.into_iter().enumerate().map(start)));
        let (group_bits, mut products) = (groups.ilog2() as usize, Vec::new());
        for layer in 0..network.size.ilog2() as usize {
            let (level, span) = (layer.min(group_bits), groups * widths.len());
            let crossed = places.as_mut().map(|places| {
                let mut crossed = vec![false; blocks.len() / widths.len() / 2];
                for (marker, place) in places.iter_mut().enumerate() {
                    let wrong = (*place ^ (marker % groups)) & (1 << level);
                    let switch = switch_of(*place, level);
                    crossed[switch] = wrong != 0;
                    *place = if layer < group_bits { *place ^ wrong } else { switch };
                }
                crossed
            });
            self.switch(widths, (blocks, &mut products), level, crossed.as_deref())?;
            if layer >= group_bits {
                let kept = blocks.len() / 2;
                (0..kept)
                    .step_by(span)
                    .for_each(|at| blocks.copy_within(2 * at..2 * at + span, at));
                blocks.truncate(kept);
            }
        }
        Ok(())
    }
}

fn add(totals: &mut [u128], rows: &[u128]) {
    totals.iter_mut().zip(rows).for_each(|(total, &cell)| *total = total.plus(cell));
}
