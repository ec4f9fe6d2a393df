//! Products of a bit and a row of cells, by one correlated OT each (Asharov, Lindell, Schneider and
//! Zohner, 2013).
//!
//! 1. The chooser says where its bit c differs from the OT's random choice.
//! 2. The holder of x hashes its labels into the pads p0 and p1, sends d = p0 + x − p1, and keeps −p0.
//! 3. The chooser keeps its own pad plus c·d, which is p0 + c·x.
//!
//! A product costs the row's bytes and one bit.

use super::supply::Labels;
use super::word::{get, put};
use super::{Computer, Word, bit};
use crate::Result;
use hushgrid_ot::silent::Form;
use hushgrid_ot::symmetric::mask;
use rayon::prelude::*;

/// Rows of one thread's task.
pub(super) const TASK_ROWS: usize = 2048;
/// The most in one message.
const STEP_BYTES: usize = 4 << 20;

impl Labels<'_> {
    /// A pad for each cell of some rows, from `start` on: π(πx ⊕ tweak) ⊕ πx (Guo, Katz, Wang and
    /// Yu, 2020). No two cells of a run have the same tweak.
    fn pads(&self, start: usize, cells: usize, mut labels: Vec<u128>) -> Vec<u128> {
        self.cipher.encrypt(&mut labels);
        let mut pads = vec![0; labels.len() * cells];
        let numbers = self.first + start as u64..;
        for ((row, label), number) in pads.chunks_exact_mut(cells).zip(&labels).zip(numbers) {
            let tweaked = label ^ u128::from(number) << 64;
            row.iter_mut().zip(0..).for_each(|(pad, cell)| *pad = tweaked ^ cell);
        }
        self.cipher.encrypt(&mut pads);
        for (row, label) in pads.chunks_exact_mut(cells).zip(&labels) {
            row.iter_mut().for_each(|pad| *pad ^= label);
        }
        pads
    }
}

impl Computer<'_> {
    /// Says that so many products will follow in which this side `chooses`, or in which it holds.
    pub fn foresee_products(&mut self, chooses: bool, count: usize) {
        if chooses { &mut self.receiving } else { &mut self.sending }.foresee(Form::Labels, count);
    }

    /// Replaces each of this side's `rows` by its share of that row times the peer's bit.
    pub(super) fn offer<W: Word>(&mut self, widths: &[usize], mut rows: &mut [W]) -> Result<()> {
        let (cells, row_bytes) = (widths.len(), widths.iter().sum::<usize>());
        self.foresee_products(false, rows.len() / cells);
        while !rows.is_empty() {
            let stream = self.sending.stream;
            let labels = self.sending.labels((rows.len() / cells).min(STEP_BYTES / row_bytes))?;
            let count = labels.blocks.len();
            let step = rows.split_off_mut(..count * cells).expect("no more were asked for");
            let (flips, mut message) =
                (stream.receive::<u64>(count.div_ceil(64))?, vec![0; count * row_bytes]);
            let task = |(task, (rows, message)): (usize, (&mut [W], &mut [u8]))| {
                let (start, mut at) = (task * TASK_ROWS, 0);
                let own = (start..).zip(&labels.blocks[start..][..rows.len() / cells]);
                let zeros =
                    Vec::from_iter(own.map(|(row, q)| q ^ labels.delta & mask(bit(&flips, row))));
                let ones = Vec::from_iter(zeros.iter().map(|q| q ^ labels.delta));
                let [zeros, ones] = [zeros, ones].map(|blocks| labels.pads(start, cells, blocks));
                let pads = zeros.into_iter().zip(ones).zip(widths.iter().cycle());
                for (cell, ((zero, one), &width)) in rows.iter_mut().zip(pads) {
                    put(message, at, width, W::of(zero).plus(*cell).minus(W::of(one)).into());
                    (*cell, at) = (W::default().minus(W::of(zero)), at + width);
                }
            };
            let tasks = step.par_chunks_mut(TASK_ROWS * cells);
            let tasks = tasks.zip(message.par_chunks_mut(TASK_ROWS * row_bytes));
            self.engine.install(|| tasks.enumerate().for_each(task));
            stream.send(&message)?;
        }
        Ok(())
    }

    /// The other half of [`offer`](Self::offer). It fills `rows` with this side's shares.
    pub(super) fn choose<W: Word>(
        &mut self,
        widths: &[usize],
        mut choices: &[bool],
        mut rows: &mut [W],
    ) -> Result<()> {
        let (cells, row_bytes) = (widths.len(), widths.iter().sum::<usize>());
        self.foresee_products(true, choices.len());
        while !choices.is_empty() {
            let stream = self.receiving.stream;
            let labels = self.receiving.labels(choices.len().min(STEP_BYTES / row_bytes))?;
            let count = labels.blocks.len();
            let step = rows.split_off_mut(..count * cells).expect("no more were asked for");
            let chosen = choices.split_off(..count).expect("no more were asked for");
            let flip = |(blocks, chosen): (&[u128], &[bool])| {
                let flips = blocks.iter().zip(chosen).map(|(&t, &c)| t as u64 & 1 ^ u64::from(c));
                flips.rev().fold(0, |word, flip| word << 1 | flip)
            };
            let words = labels.blocks.par_chunks(64).zip(chosen.par_chunks(64)).with_min_len(64);
            stream.send(&self.engine.install(|| words.map(flip).collect::<Vec<u64>>()))?;
            let message = stream.receive::<u8>(count * row_bytes)?;
            let task = |(task, rows): (usize, &mut [W])| {
                let (start, mut at) = (task * TASK_ROWS, task * TASK_ROWS * row_bytes);
                let own = labels.blocks[start..][..rows.len() / cells].to_vec();
                let pads = labels.pads(start, cells, own);
                let rows = rows.chunks_exact_mut(cells).zip(pads.chunks_exact(cells));
                for ((row, pads), &choice) in rows.zip(&chosen[start..]) {
                    for ((cell, &pad), &width) in row.iter_mut().zip(pads).zip(widths) {
                        *cell = W::of(pad).plus(W::of(get(&message, at, width)).times(choice));
                        at += width;
                    }
                }
            };
            let tasks = step.par_chunks_mut(TASK_ROWS * cells);
            self.engine.install(|| tasks.enumerate().for_each(task));
        }
        Ok(())
    }

    /// Multiplies each row of shares by its shared flag. The first `led` cells of each row are the
    /// leader's alone: the other side's shares of them are zero, and cost nothing.
    ///
    /// With f = f0 ⊕ f1, a side's own share v gives f·v = f0·v + f1·(1 − 2f0)·v.
    pub fn select<W: Word>(
        &mut self,
        flags: &[u64],
        (widths, led): (&[usize], usize),
        rows: &mut [W],
    ) -> Result<()> {
        let (cells, count) = (widths.len(), rows.len() / widths.len());
        let [own, peers] = if self.leads { [0, led] } else { [led, 0] };
        let choices = Vec::from_iter((0..count).map(|row| bit(flags, row)));
        let mut held = vec![W::default(); count * (cells - own)];
        let mut chosen = vec![W::default(); count * (cells - peers)];
        let pairs = rows.par_chunks_mut(cells).zip(&choices).with_min_len(TASK_ROWS);
        let pairs = pairs.zip(held.par_chunks_mut((cells - own).max(1)));
        self.engine.install(|| {
            pairs.for_each(|((row, &flag), held)| {
                for (cell, held) in row[own..].iter_mut().zip(held) {
                    let kept = cell.times(flag);
                    (*held, *cell) = (cell.minus(kept).minus(kept), kept);
                }
            });
        });
        for offers in [self.leads, !self.leads] {
            let (first, products) = if offers { (own, &mut held) } else { (peers, &mut chosen) };
            match offers {
                _ if first == cells => continue,
                true => self.offer(&widths[first..], products)?,
                false => self.choose(&widths[first..], &choices, products)?,
            }
            let pairs = rows.par_chunks_mut(cells).zip(products.par_chunks(cells - first));
            self.engine.install(|| {
                pairs.with_min_len(TASK_ROWS).for_each(|(row, products)| {
                    row[first..].iter_mut().zip(products).for_each(|(a, &b)| *a = a.plus(b));
                });
            });
        }
        Ok(())
    }

    /// Shares of the number of set flags among the first `count`, in `width` bytes.
    pub fn count(&mut self, flags: &[u64], count: usize, width: usize) -> Result<u128> {
        const STEP: usize = 1 << 20;
        self.foresee_products(!self.leads, count);
        (0..count).step_by(STEP).try_fold(0, |total: u128, first| {
            let mut ones = vec![u128::from(self.leads); STEP.min(count - first)];
            self.select(&flags[first / 64..], (&[width], 1), &mut ones)?;
            Ok(ones.into_iter().fold(total, Word::plus))
        })
    }
}
