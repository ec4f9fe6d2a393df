//! How a sum is divided to suit a device. None of it changes an answer.

use crate::engine::executor::{Backend, Executor};
use crate::kernel::device::Tuning;
use crate::kernel::host::{self, Instructions};
use crate::kernel::{Arithmetic, Domain, KernelId};
use std::sync::Arc;

/// A wider window would have more buckets than the largest piece has terms to fill them.
const WIDEST_WINDOW: u32 = 22;

/// The rows of a lane in kernels/core/lane.h.
const CPU_LANE: usize = 32;

/// kMostChains in kernels/msm/affine_runs.h.
const MOST_CHAINS: usize = 64;

/// The sizes that suit one device and one group.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The items that keep the device busy.
    pub workers: usize,
    /// The most chains in an item of affine additions.
    pub most_chains: usize,
    /// What an item's share of an inversion costs, in additions of carries.
    pub inversion_cost: f64,
    /// The terms from which additions are affine: of one sum on a GPU, and of all on a CPU.
    pub affine_from: usize,
    /// What weighing a bucket costs, in terms.
    pub bucket_cost: f64,
    /// A window's width, in place of the cheapest.
    pub window: Option<u32>,
    /// After the first level, an item weighs this power of two of spans.
    pub span_bits: u32,
    /// The most points in one table.
    pub slab: usize,
    /// The most products in one job whose scalars are in the host's memory.
    pub piece: usize,
    /// Whether it is a GPU, or stands in for one.
    pub is_gpu: bool,
}

impl Executor {
    pub(crate) fn pace(&self, domain: &Arc<Domain>) -> Pace {
        let affine = KernelId::Arithmetic(Arithmetic::SumAffineRuns, domain.clone());
        let slab = if domain.bits() * domain.degree() as u64 <= 384 { 1 << 24 } else { 1 << 23 };
        let on_gpu = |multiprocessors: usize| {
            let tuning = (self.retune)(affine.name(), Tuning::of(&affine));
            let workers = multiprocessors * (tuning.threads * tuning.blocks) as usize;
            Pace {
                workers,
                most_chains: MOST_CHAINS,
                inversion_cost: 1.2,
                affine_from: workers
                    * if domain.bits() * domain.degree() as u64 <= 256 { 300 } else { 150 },
                bucket_cost: 4.0,
                window: None,
                span_bits: 2,
                slab,
                piece: 1 << 21,
                is_gpu: true,
            }
        };
        (self.repace)(match &self.backend {
            Backend::Gpu(gpu) => on_gpu(gpu.info().multiprocessors as usize),
            Backend::Emulated(_) => on_gpu(1),
            Backend::Native { cpu, instructions } => {
                let in_octets = *instructions == Instructions::Ifma
                    && host::in_octets(&affine, *instructions).is_some();
                Pace {
                    workers: CPU_LANE * cpu.threads(),
                    // More would outgrow the cache.
                    most_chains: MOST_CHAINS / 2,
                    inversion_cost: 0.15,
                    affine_from: 2048,
                    bucket_cost: if in_octets { 11.0 } else { 4.5 },
                    window: None,
                    span_bits: 4,
                    slab: slab / 2,
                    piece: 1 << 20,
                    is_gpu: false,
                }
            }
        })
    }
}

/// How scalars are cut into digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Windows {
    pub width: u32,
    pub count: usize,
    /// Whether each point comes with a multiple for every window, so that all share their buckets.
    pub are_shifted: bool,
}

impl Windows {
    /// For scalars that are all one.
    pub const UNIT: Self = Self { width: 1, count: 1, are_shifted: false };

    pub fn buckets(self) -> usize {
        1 << (self.width - 1)
    }

    /// How many sets of buckets a sum has.
    pub fn sets(self) -> usize {
        if self.are_shifted { 1 } else { self.count }
    }

    /// The entries that a table has for each point.
    pub fn shifts(self) -> usize {
        self.count / self.sets()
    }
}

/// How a sum's sorted terms are shared out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chains {
    pub items: usize,
    pub per_item: usize,
    pub are_affine: bool,
}

impl Pace {
    /// The work of a sum, in terms.
    pub(crate) fn cost(&self, products: usize, windows: Windows) -> f64 {
        let joining = (windows.sets() - 1) * windows.width as usize;
        (products * windows.count + joining) as f64
            + (windows.sets() * windows.buckets()) as f64 * self.bucket_cost
    }

    /// The cheapest windows for scalars of this size. Signed digits take one bit more.
    pub(crate) fn windows(&self, products: usize, bits: u32, are_shifted: bool) -> Windows {
        let of = |width| Windows { width, count: (bits + 1).div_ceil(width) as usize, are_shifted };
        let by_cost =
            |a: &Windows, b: &Windows| self.cost(products, *a).total_cmp(&self.cost(products, *b));
        let cheapest = (3..=WIDEST_WINDOW).map(of).min_by(by_cost).expect("there are widths");
        self.window.map_or(cheapest, of)
    }

    /// For one of so many `sums` that each have so many `terms`.
    pub(super) fn share(&self, domain: &Domain, sums: usize, terms: usize) -> Chains {
        /// Each chain may leave a carry, whose addition costs about three terms.
        const GOOD_LENGTH: usize = 64;
        let total = sums * terms;
        let are_affine = *domain != Domain::Curve25519
            && terms >= 3 * GOOD_LENGTH
            && if self.is_gpu { terms } else { total } >= self.affine_from;
        // More chains mean fewer inversions, and more carries.
        let balanced = ((total / self.workers).min(terms) as f64 * self.inversion_cost).sqrt();
        let per_item = if are_affine { (balanced as usize).clamp(3, self.most_chains) } else { 1 };
        // One sum fills the device exactly. Many run in chunks, each of which must do so.
        let longest = if sums > 1 { GOOD_LENGTH } else { usize::MAX };
        let length = total.div_ceil(self.workers * per_item).clamp(8, longest);
        let items = terms.div_ceil(per_item * length);
        let fills_lanes = are_affine && !self.is_gpu && items > CPU_LANE / 2;
        let items = if fills_lanes { items.next_multiple_of(CPU_LANE) } else { items };
        Chains { items, per_item, are_affine }
    }

    /// The power of two of buckets that an item weighs.
    pub(super) fn bucket_bits(&self, sums: usize, windows: Windows) -> u32 {
        let share = sums * windows.sets() * windows.buckets() / self.workers;
        let most = if sums > 1 && self.is_gpu { 4 } else { 10 };
        share.max(1).ilog2().clamp(self.span_bits, most).min(windows.width - 1)
    }
}
