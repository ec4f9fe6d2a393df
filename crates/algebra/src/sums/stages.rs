//! The stages of a sum of products, one sum for each group of rows. kernels/msm/terms.h has the
//! method, and each kernel's header says what cells it takes.

use std::sync::Arc;

use super::pace::{Pace, Windows};
use super::points::Slab;
use crate::Curve;
use crate::kernel::{Arithmetic, Domain, KernelId, Plain, device, flags, host};
use crate::plan::{Cell, Plan};

// The sizes in kernels/msm/terms.h and sort.h.
const TERM_BYTES: usize = 8;
const SHORTEST_CHAIN: usize = 4;
const TILE_TERMS: usize = 8192;
const TILE_BINS: usize = 2048;
const RESERVED_TOGETHER: usize = 32;

/// A warp's chains alternate in memory.
const WEAVE: usize = 5;
const CARRIES_PER_ITEM: usize = 8;

/// Where the points of a sum come from.
#[derive(Clone)]
pub(crate) enum Source {
    /// Every sum takes a table's points in order, from this one on.
    Table(Arc<Slab>, usize),
    /// A column holds the 32-bit index in the table of each product's point, or all ones for none.
    Chosen(Arc<Slab>, Cell),
    /// A column holds the entries themselves.
    Column(Cell),
}

/// One sum in each group.
pub(crate) struct Sum<'a> {
    pub domain: &'a Arc<Domain>,
    pub products: usize,
    /// The scalars end to end, and the length of each. Without them the points are just added.
    pub scalars: Option<(Cell, usize)>,
    pub refuses_unreduced: bool,
    pub points: Source,
    pub windows: Windows,
}

/// Each set of buckets, weighed.
pub(crate) struct Weighed<'a> {
    domain: &'a Arc<Domain>,
    windows: Windows,
    spans: Cell,
}

/// Terms in the order of their chains.
struct Sorted {
    terms: Cell,
    /// The other room that has held terms.
    spare: Cell,
    total: Cell,
    counts: Cell,
}

/// Room for a projective point on any device.
fn point_bytes(domain: &Domain) -> usize {
    let numbers = if *domain == Domain::Curve25519 { 5 } else { 3 * domain.degree() };
    numbers * host::limb_bytes(domain).max(4 * device::limbs(domain))
}

/// Every kernel that a sum may use.
pub(crate) fn kernels(domain: &Arc<Domain>) -> Vec<KernelId> {
    use Arithmetic as A;
    let mut own = vec![
        A::LoadPoints,
        A::CutScalars,
        A::SumRuns,
        A::SumCarries,
        A::WeighBuckets,
        A::JoinWindows,
    ];
    own.extend((**domain != Domain::Curve25519).then_some(A::SumAffineRuns));
    let own = own.into_iter().map(|kernel| KernelId::Arithmetic(kernel, domain.clone()));
    let mut plain = vec![Plain::SortTiles, Plain::ReserveRanges];
    plain.extend((**domain != Domain::Curve25519).then_some(Plain::WeaveChains));
    own.chain(plain.into_iter().map(KernelId::Plain)).collect()
}

impl Plan<'_> {
    fn words(&mut self, numbers: &[usize]) -> Cell {
        self.constant(Vec::from_iter(numbers.iter().flat_map(|&word| (word as u32).to_le_bytes())))
    }

    /// Adds all the stages of a sum but the last.
    pub(crate) fn sum<'d>(&mut self, pace: &Pace, sum: &Sum<'d>) -> Weighed<'d> {
        let Sum { domain, products, windows, .. } = *sum;
        let (sums, terms) = (self.rows_in_all.div_ceil(self.group_rows), products * windows.count);
        let shared = pace.share(domain, sums, terms);
        let chains = shared.items * shared.per_item;
        let weave = if shared.are_affine && pace.is_gpu { WEAVE } else { 0 };
        let longest = terms.div_ceil(chains).max(SHORTEST_CHAIN);
        let term_room = TERM_BYTES * (terms + if weave > 0 { longest << weave } else { 0 });

        let unsorted = self.room(term_room, false);
        self.cut(sum, unsorted);
        let mut sorted = self.sort(unsorted, (terms, term_room), windows);
        let numbers = self.words(&[chains, weave, shared.per_item]);
        if weave > 0 {
            let cells = [sorted.spare, numbers, sorted.terms, sorted.total];
            self.step(KernelId::Plain(Plain::WeaveChains), &cells, 0).across(chains, 1);
            sorted.terms = sorted.spare;
        }

        let size = point_bytes(domain);
        let buckets = self.room(size * windows.sets() * windows.buckets(), false);
        let carries = [size, 4].map(|bytes| self.room(bytes * chains, false));
        let points = if let Source::Column(points) = sum.points { points } else { numbers };
        let mut cells =
            [&[buckets, numbers, sorted.terms, sorted.total, points], &carries[..]].concat();
        // A CPU keeps its chords on the stack. Each has four coordinates, and a word of state.
        cells.extend((weave > 0).then(|| self.room((size / 3 * 4 + 4) * chains, false)));
        let kernel =
            if shared.are_affine { Arithmetic::SumAffineRuns } else { Arithmetic::SumRuns };
        self.compute(kernel, domain, &cells, 0).across(shared.items, 1).slab = sum.slab();

        let fullest_bucket = products * windows.shifts();
        let run = (fullest_bucket - 1).div_ceil(SHORTEST_CHAIN);
        self.carry(domain, buckets, (carries, chains), run);
        self.weigh(
            domain,
            [buckets, sorted.counts],
            windows,
            [pace.bucket_bits(sums, windows), pace.span_bits],
        )
    }

    fn cut(&mut self, sum: &Sum, terms: Cell) {
        let Sum { domain, products, windows, .. } = *sum;
        let (first, per_sum) = match sum.points {
            Source::Table(_, first) => (first, 0),
            Source::Chosen(..) | Source::Column(_) => (0, products),
        };
        let scalar_bytes = sum.scalars.map_or(0, |(_, bytes)| bytes);
        let cut = [windows.width as usize, windows.count, windows.shifts()];
        let numbers =
            self.words(&[&[products, scalar_bytes], &cut[..], &[first, per_sum]].concat());
        let mut cells = vec![terms, numbers, sum.scalars.map_or(numbers, |(cell, _)| cell)];
        match sum.points {
            Source::Table(..) => {}
            Source::Chosen(_, choices) => cells.extend([numbers, choices]),
            Source::Column(points) => cells.push(points),
        }
        let flags = flags::when(sum.refuses_unreduced, flags::SCALAR_IS_KEY);
        self.compute(Arithmetic::CutScalars, domain, &cells, flags).across(products, 1).slab =
            sum.slab();
    }

    fn sort(&mut self, unsorted: Cell, (terms, room): (usize, usize), windows: Windows) -> Sorted {
        let rooms = [unsorted, self.room(room, false)];
        let is_wide = 2 * windows.buckets() > TILE_BINS;
        let key_shifts = is_wide.then_some((windows.width as usize - 1) / 2).into_iter().chain([0]);
        let mut sorted: Option<Sorted> = None;
        for (pass, key_shift) in key_shifts.enumerate() {
            let bins = (windows.sets() * windows.buckets()) >> key_shift;
            let (counts, places) = (self.room(4 * bins, true), self.room(4 * bins, false));
            let (source, target, total) = (rooms[pass], rooms[1 - pass], self.room(4, true));
            let given = if pass == 0 { terms } else { 0 };
            let numbers = self.words(&[given, key_shift, bins]);
            let earlier_total = sorted.map_or(total, |earlier| earlier.total);
            let tiles = |plan: &mut Self, counters, mode| {
                let cells = [target, numbers, source, counters, earlier_total];
                plan.step(KernelId::Plain(Plain::SortTiles), &cells, flags::mode(mode))
                    .across(terms, TILE_TERMS);
            };
            tiles(self, counts, 0);
            self.step(KernelId::Plain(Plain::ReserveRanges), &[places, numbers, counts, total], 0)
                .across(bins, RESERVED_TOGETHER);
            tiles(self, places, 1);
            sorted = Some(Sorted { terms: target, spare: source, total, counts });
        }
        sorted.expect("there is a last pass")
    }

    /// Enough levels for a bucket that has `run` carries. Each level takes in the first of its items.
    fn carry(
        &mut self,
        domain: &Arc<Domain>,
        buckets: Cell,
        (mut carries, chains): ([Cell; 2], usize),
        mut run: usize,
    ) {
        let mut chains_per_carry = 1;
        while run > 0 {
            let numbers = self.words(&[chains, chains_per_carry, CARRIES_PER_ITEM]);
            chains_per_carry *= CARRIES_PER_ITEM;
            let items = chains.div_ceil(chains_per_carry);
            let next = [point_bytes(domain), 4].map(|bytes| self.room(bytes * items, false));
            let cells = [buckets, numbers, carries[0], carries[1], next[0], next[1]];
            self.compute(Arithmetic::SumCarries, domain, &cells, 0)
                .across(chains, chains_per_carry);
            (carries, run) = (next, (run - 1).div_ceil(CARRIES_PER_ITEM));
        }
    }

    fn weigh<'d>(
        &mut self,
        domain: &'d Arc<Domain>,
        buckets_and_counts: [Cell; 2],
        windows: Windows,
        [mut bits, later_bits]: [u32; 2],
    ) -> Weighed<'d> {
        let (mut parts, mut left) = (buckets_and_counts.to_vec(), windows.width - 1);
        loop {
            left -= bits;
            let items = windows.sets() << left;
            let spans = self.room(2 * point_bytes(domain) * items, false);
            let numbers = self.words(&[bits as usize, (left == 0).into()]);
            let cells = [&[spans, numbers], &parts[..]].concat();
            self.compute(Arithmetic::WeighBuckets, domain, &cells, 0).across(items, 1);
            if left == 0 {
                return Weighed { domain, windows, spans };
            }
            (parts, bits) = (vec![spans], later_bits.min(left));
        }
    }

    /// Writes each group's sum, doubled so many times, into its item of `sums`.
    pub(crate) fn join(&mut self, weighed: &Weighed, sums: Cell, doublings: usize, mode: u32) {
        let Weighed { domain, windows, spans } = *weighed;
        let numbers = self.words(&[windows.sets(), windows.width as usize, doublings]);
        self.compute(Arithmetic::JoinWindows, domain, &[sums, numbers, spans], mode).across(1, 1);
    }

    /// Writes each row's sum to a new output, in the form of `to`.
    pub(crate) fn write_sums(&mut self, weighed: &Weighed, to: &Curve) {
        let sums = self.output(to.point_bytes()).items(to.point_bytes());
        self.join(weighed, sums, 0, to.mode());
    }

    /// Writes the sum of each set of buckets by itself, into its item of `sums`.
    pub(crate) fn leave_apart(&mut self, weighed: &Weighed, sums: Cell, mode: u32) {
        let cells = [sums, self.words(&[1, 0, 0]), weighed.spans];
        self.compute(Arithmetic::JoinWindows, weighed.domain, &cells, mode)
            .across(weighed.windows.sets(), 1);
    }
}

impl Sum<'_> {
    fn slab(&self) -> Option<Arc<Slab>> {
        match &self.points {
            Source::Table(slab, _) | Source::Chosen(slab, _) => Some(slab.clone()),
            Source::Column(_) => None,
        }
    }
}
