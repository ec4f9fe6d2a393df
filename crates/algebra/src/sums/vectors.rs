//! Sums of one set of points by whole vectors of scalars, in pieces where the set is large.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::lists::Lists;
use super::pace::{Pace, Windows};
use super::points::{Points, Slab};
use super::scalars::{self, Scalars};
use super::stages::{Source, Sum};
use crate::card::Matrix;
use crate::engine::executor::Executor;
use crate::error::invalid;
use crate::kernel::Domain;
use crate::plan::Plan;
use crate::{Column, Engine, Error, Result, Rows, Status};

/// Up to this many sums leave their windows for the CPU to join. That takes a doubling for each bit,
/// one after another, and a GPU's thread is twenty times slower at it.
const FEW_SUMS: usize = 4;

/// The most entries in a table of shifted multiples.
const MOST_SHIFTED: usize = 1 << 22;

/// This many pieces at once let a GPU compute one while the others are copied.
const PIECES_AT_ONCE: usize = 4;

/// A point that is still to be doubled so many times, and added to a vector's sum.
struct Part {
    vector: usize,
    point: std::result::Result<Vec<u8>, Status>,
    doublings: usize,
}

struct Vectors<'a> {
    engine: &'a Engine,
    points: &'a Points,
    scalars: &'a Scalars<'a>,
    count: usize,
}

impl Vectors<'_> {
    fn bits(&self) -> u32 {
        scalars::magnitude_bits(self.points.curve(), self.scalars.width)
    }

    /// Shifted multiples cost about a doubling for each bit, which later sums must repay.
    fn windows_of_whole_set(&self, pace: &Pace) -> Windows {
        let products = self.points.len();
        let [plain, shifted] =
            [false, true].map(|shifts| pace.windows(products, self.bits(), shifts));
        let saved = pace.cost(products, plain) - pace.cost(products, shifted);
        let sums = self.points.count_sums(self.count);
        let repays = saved * sums as f64 > 1.5 * (products * self.bits() as usize) as f64;
        let is_wide = self.count > FEW_SUMS || !pace.is_gpu;
        if repays && is_wide && products * shifted.count <= MOST_SHIFTED { shifted } else { plain }
    }

    /// The plan for some products of some vectors: all the products, or else one vector. It gives a
    /// row for each vector, of the sum or of each window's.
    fn plan(
        &self,
        pace: &Pace,
        (vectors, products): (Range<usize>, Range<usize>),
        (slab, first): (Arc<Slab>, usize),
        (windows, leaves_apart): (Windows, bool),
    ) -> Result<Plan<'_>> {
        let (plain, mut plan) = (self.points.curve().uncompressed(), Plan::new(vectors.len()));
        let start = vectors.start * self.points.len() + products.start;
        let range = start..start + vectors.len() * products.len();
        let scalars = self.scalars.input(&mut plan, range, products.len())?;
        let weighed = plan.sum(
            pace,
            &Sum {
                domain: &plain.domain,
                products: products.len(),
                scalars: Some((scalars, self.scalars.width)),
                refuses_unreduced: self.scalars.must_be_reduced,
                points: Source::Table(slab, first),
                windows,
            },
        );
        let width = plain.point_bytes();
        if leaves_apart {
            let sums = plan.output(width * windows.sets()).items(width);
            plan.leave_apart(&weighed, sums, plain.mode());
        } else {
            plan.write_sums(&weighed, self.points.curve());
        }
        Ok(plan)
    }

    /// Every window's sum of one piece of one vector.
    fn piece(
        &self,
        executor: &Executor,
        (vector, products): (usize, Range<usize>),
        table: (Arc<Slab>, usize),
    ) -> Result<Vec<Part>> {
        let (curve, pace) = (self.points.curve(), executor.pace(&self.points.curve().domain));
        let mut windows = pace.windows(products.len(), self.bits(), false);
        // Curve25519's scalars are not reduced, so 2^256 is none of them.
        while *curve.domain == Domain::Curve25519 && 256 % windows.width == 0 {
            windows =
                Pace { window: Some(windows.width + 1), ..pace }.windows(0, self.bits(), false);
        }
        let plan = self.plan(&pace, (vector..vector + 1, products), table, (windows, true))?;
        let sums = executor.run(&plan, 1)?.swap_remove(0);
        let Some(points) = sums.get(0) else {
            return Ok(vec![Part { vector, point: Err(sums.status(0)), doublings: 0 }]);
        };
        let points = points.chunks(points.len() / windows.count).enumerate();
        let part = |(window, point): (usize, &[u8])| Part {
            vector,
            point: Ok(point.into()),
            doublings: window * windows.width as usize,
        };
        Ok(points.map(part).collect())
    }

    /// The parts that one slab gives to every vector.
    fn of_slab(&self, executor: &Executor, range: Range<usize>, piece: usize) -> Result<Vec<Part>> {
        let slab = self.points.slab(range.clone(), Windows::UNIT);
        slab.table(executor)?;
        let piece = range.len().div_ceil(range.len().div_ceil(piece));
        let pieces = (0..self.count)
            .flat_map(|vector| range.clone().step_by(piece).map(move |start| (vector, start)));
        let at_once =
            if executor.gpu().is_some() && !self.scalars.is_on_card() { PIECES_AT_ONCE } else { 1 };
        side_by_side(pieces.collect(), at_once, |(vector, start)| {
            let products = start..range.end.min(start + piece);
            self.piece(executor, (vector, products), (slab.clone(), start - range.start))
        })
    }

    fn on(&self, executor: &Executor, slab: usize) -> Result<Rows> {
        let (len, pace) = (self.points.len(), executor.pace(&self.points.curve().domain));
        let piece = if self.scalars.is_on_card() { slab } else { pace.piece.min(slab) };
        let windows = (len <= piece).then(|| self.windows_of_whole_set(&pace));
        if let Some(windows) = windows.filter(|_| self.count > FEW_SUMS || !pace.is_gpu) {
            let table = (self.points.slab(0..len, windows), 0);
            let plan = self.plan(&pace, (0..self.count, 0..len), table, (windows, false))?;
            if self.scalars.is_on_card() {
                // Other cards cannot read them.
                self.engine.prove_sums(executor, self.points.curve())?;
                return Ok(executor.run(&plan, plan.rows)?.swap_remove(0));
            }
            return self.engine.run_sums(executor, &plan, self.points.curve(), len);
        }
        let mut cards = vec![executor];
        let is_card = !std::ptr::eq(executor, &self.engine.cpu);
        if is_card && !self.scalars.is_on_card() {
            cards.extend(self.engine.other_cards(len.div_ceil(piece) - 1)?);
        }
        let slab = slab.min(len.div_ceil(cards.len()));
        let parts = side_by_side((0..cards.len()).collect(), cards.len(), |card| {
            self.engine.prove_sums(cards[card], self.points.curve())?;
            let own = (0..len).step_by(slab).skip(card).step_by(cards.len());
            let parts =
                own.map(|start| self.of_slab(cards[card], start..len.min(start + slab), piece));
            Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        })?;
        self.engine.note_gpus(if is_card { cards.len() } else { 0 });
        self.joined(parts)
    }

    fn joined(&self, mut parts: Vec<Part>) -> Result<Rows> {
        let (curve, plain) = (self.points.curve(), self.points.curve().uncompressed());
        parts.sort_by_key(|part| part.vector);
        let (mut points, mut lists) = (vec![], Lists::with_scalars(curve.secret_bytes()));
        let mut failures = vec![];
        for of_vector in parts.chunk_by(|a, b| a.vector == b.vector) {
            for part in of_vector {
                match &part.point {
                    Ok(point) => {
                        let power = curve.power_of_two(part.doublings);
                        lists.push((points.len() / point.len()) as u32, &power);
                        points.extend_from_slice(point);
                    }
                    Err(status) => failures.push((part.vector, *status)),
                }
            }
            lists.end_list();
        }
        let points = Points::of_valid(curve, Rows::of_cells(points, plain.point_bytes()));
        let mut sums = self.engine.sum_lists_on(&self.engine.cpu, &points, &lists, curve)?;
        failures.into_iter().for_each(|(vector, status)| sums.set_status(vector, status));
        Ok(sums)
    }

    /// Tries again with less of a GPU's memory, for as long as that is what fails.
    fn making_room(&self, executor: &Executor) -> Result<Rows> {
        loop {
            let slab = executor.pace(&self.points.curve().domain).slab;
            let slab = slab.min(self.points.largest_slab()).min(self.points.len());
            match self.on(executor, slab) {
                Err(Error::Runtime(hushgrid_runtime::Error::GpuMemory(_)))
                    if self.points.make_room(slab) => {}
                result => return result,
            }
        }
    }
}

/// Does the tasks on up to so many threads, and stops at the first failure.
fn side_by_side<T: Send>(
    tasks: Vec<T>,
    threads: usize,
    work: impl Fn(T) -> Result<Vec<Part>> + Sync,
) -> Result<Vec<Part>> {
    let (threads, interrupt) = (threads.min(tasks.len()), crate::Interrupt::current());
    let (tasks, found) = (Mutex::new(tasks.into_iter()), Mutex::new(Ok(vec![])));
    let next = || tasks.lock().next().filter(|_| found.lock().is_ok());
    let worker = || {
        while let Some(task) = next() {
            match (interrupt.watch(|| work(task)), &mut *found.lock()) {
                (Ok(parts), Ok(all)) => all.extend(parts),
                (Err(error), all @ Ok(_)) => *all = Err(error),
                (_, Err(_)) => {}
            }
        }
    };
    std::thread::scope(|scope| {
        // The others take over the share of a thread that does not start.
        (1..threads).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, worker)));
        worker();
    });
    found.into_inner()
}

impl Engine {
    fn sum_vectors(&self, points: &Points, scalars: &Scalars) -> Result<Rows> {
        let (curve, len) = (points.curve(), points.len());
        if len == 0 && scalars.count == 0 {
            return self
                .sum_lists(points, &Lists::one_empty(), curve)
                .map(|sums| curve.shorten_infinity(sums));
        } else if !scalars.count.is_multiple_of(len) {
            return invalid(format!(
                "{} scalars do not make whole vectors for {len} points",
                scalars.count
            ));
        } else if scalars.count == 0 {
            return Ok(Rows::of_cells(vec![], curve.point_bytes()));
        }
        let vectors = Vectors { engine: self, points, scalars, count: scalars.count / len };
        let mut sums = if scalars.is_on_card() {
            let card = self.card()?;
            card.gpu().map(|gpu| gpu.await_default_stream()).transpose()?;
            vectors.making_room(card)
        } else {
            self.on_some_device(&super::load(curve, scalars.count), |on| vectors.making_room(on))
        }?;
        for &(scalar, status) in scalars.refused.iter().rev() {
            sums.set_status(scalar / len, status);
        }
        Ok(curve.shorten_infinity(sums))
    }

    /// The sum of each point times its scalar. `scalars` holds one or more vectors, one after
    /// another, each with a row for every point; the result has a row for each vector. Scalars are
    /// read as by [`Engine::mul`], so one that is not below the order is taken modulo the order.
    /// No points and no scalars give infinity.
    ///
    /// Its time depends on the scalars, so they should be public.
    ///
    /// # Errors
    /// If the scalars do not make whole vectors, or the device fails.
    pub fn msm<'a>(&self, points: &Points, scalars: impl Into<Column<'a>>) -> Result<Rows> {
        let cells = scalars.into();
        let count = cells.rows().unwrap_or(points.len());
        self.sum_vectors(points, &Scalars::read(points.curve(), cells, count, false))
    }

    /// As [`Engine::msm`], but a scalar that is not below the order gives its vector
    /// [`Status::Unreduced`].
    #[doc(hidden)]
    pub fn msm_of_reduced<'a>(
        &self,
        points: &Points,
        scalars: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        let cells = scalars.into();
        let count = cells.rows().unwrap_or(points.len());
        self.sum_vectors(points, &Scalars::read(points.curve(), cells, count, true))
    }

    /// As [`Engine::msm`], for scalars in GPU memory.
    ///
    /// # Safety
    /// As [`Engine::fetch`].
    #[doc(hidden)]
    pub unsafe fn msm_on_card(&self, points: &Points, scalars: Matrix) -> Result<Rows> {
        if scalars::fits(points.curve(), scalars.width, false) {
            return self.sum_vectors(points, &Scalars::on_card(scalars));
        }
        // SAFETY: the caller vouches for the matrix.
        let cells = unsafe { self.fetch(scalars) }?;
        self.msm(points, Column::fixed(&cells, scalars.width)?)
    }
}
