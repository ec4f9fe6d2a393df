//! Points that were validated once, and the tables of them that devices keep.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hushgrid_runtime::{Job, Stage, Table};
use parking_lot::Mutex;

use super::pace::Windows;
use crate::engine::executor::Executor;
use crate::error::invalid;
use crate::kernel::{Arithmetic, KernelId, flags};
use crate::plan::Plan;
use crate::{Column, Curve, Engine, Error, Result, Rows};

/// The most points in a set. Kernels number them in 31 bits.
const MOST_POINTS: usize = 1 << 30;

/// A device that cannot hold this many points and their work has no room for a sum.
const SMALLEST_SLAB: usize = 1 << 10;

/// Points of one group that are known to be valid. A device that has used them keeps them, as far as
/// it has room, until the last clone is dropped. Cloning is cheap.
#[derive(Clone)]
pub struct Points(Arc<Inner>);

struct Inner {
    curve: Curve,
    /// Uncompressed, with zeros for a point that failed.
    cells: Arc<Rows>,
    /// How many sums have been taken of them.
    sums: AtomicUsize,
    shelf: Mutex<Shelf>,
}

/// What the devices have shown that they have room for.
struct Shelf {
    slabs: HashMap<(Range<usize>, Option<Windows>), Arc<Slab>>,
    largest_slab: usize,
    /// Points from this one on are loaded for each sum.
    kept: usize,
}

/// Some of the points, as a table on each executor that has needed them.
pub(crate) struct Slab {
    /// The form that `cells` are in.
    curve: Curve,
    cells: Arc<Rows>,
    range: Range<usize>,
    shifted_for: Option<Windows>,
    tables: Mutex<HashMap<u64, Arc<Table>>>,
}

impl Slab {
    pub fn table(&self, executor: &Executor) -> Result<Arc<Table>> {
        if let Some(table) = self.tables.lock().get(&executor.id) {
            return Ok(table.clone());
        }
        // The lock is not held: a CPU's thread that waited for it could be the one with the work.
        let table = self.load(executor)?;
        Ok(self.tables.lock().entry(executor.id).or_insert(table).clone())
    }

    fn load(&self, executor: &Executor) -> Result<Arc<Table>> {
        let (width, shifts) = self.shifted_for.map_or((0, 1), |cut| (cut.width, cut.shifts()));
        let (domain, mut job) = (&self.curve.domain, Job::new(self.range.len()));
        let cells = vec![
            job.output(shifts * executor.entry_bytes(domain)),
            job.input(self.cells.column().slice(self.range.clone())),
        ];
        let kernel = executor.kernel(&KernelId::Arithmetic(Arithmetic::LoadPoints, domain.clone()));
        let shifts = flags::table_window(0, width) | flags::table_window(1, shifts as u32);
        let flags = self.curve.mode() | flags::ANY_ORDER | shifts;
        job.stage(Stage { kernel, cells, tables: vec![], flags });
        executor.table(&job)
    }
}

impl Points {
    /// `cells` are valid points in `curve`'s uncompressed form, or rows that failed.
    pub(crate) fn of_valid(curve: &Curve, cells: Rows) -> Self {
        let shelf = Shelf { slabs: HashMap::new(), largest_slab: usize::MAX, kept: usize::MAX };
        let (cells, sums) = (cells.into(), AtomicUsize::new(0));
        Self(Arc::new(Inner { curve: curve.clone(), cells, sums, shelf: shelf.into() }))
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.0.cells.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.cells.is_empty()
    }

    /// The group that they belong to.
    pub fn curve(&self) -> &Curve {
        &self.0.curve
    }

    pub(crate) fn cells(&self) -> &Rows {
        &self.0.cells
    }

    /// Counts more sums, and gives the number so far.
    pub(super) fn count_sums(&self, more: usize) -> usize {
        self.0.sums.fetch_add(more, Relaxed) + more
    }

    pub(super) fn largest_slab(&self) -> usize {
        self.0.shelf.lock().largest_slab
    }

    /// Their table for these windows.
    pub(super) fn slab(&self, range: Range<usize>, windows: Windows) -> Arc<Slab> {
        let shifted_for = windows.are_shifted.then_some(windows);
        let make = || {
            let (curve, cells) = (self.0.curve.uncompressed(), self.0.cells.clone());
            let (range, tables) = (range.clone(), Mutex::default());
            Arc::new(Slab { curve, cells, range, shifted_for, tables })
        };
        let mut shelf = self.0.shelf.lock();
        if range.end > shelf.kept {
            return make();
        }
        shelf.slabs.entry((range.clone(), shifted_for)).or_insert_with(make).clone()
    }

    /// After a GPU ran out of memory on slabs of this size: keeps fewer, or else makes them smaller.
    /// It returns false when nothing is left to give up.
    pub(super) fn make_room(&self, slab: usize) -> bool {
        let mut shelf = self.0.shelf.lock();
        let held = shelf.slabs.drain().map(|((range, _), _)| range.end).max().unwrap_or(0);
        if held > slab {
            shelf.kept = held / 2;
        } else {
            shelf.largest_slab = slab / 2;
        }
        shelf.largest_slab >= SMALLEST_SLAB
    }
}

impl fmt::Debug for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Points").field("curve", self.curve()).field("len", &self.len()).finish()
    }
}

impl Engine {
    /// Each point in the form of `to`, with its verdict. Infinity keeps the width of the others.
    pub(crate) fn recode(&self, to: &Curve, points: Column, checks: u32) -> Result<Rows> {
        let mut plan = Plan::over(&[points])?;
        let cells = [plan.output(to.point_bytes()), plan.input(points)];
        plan.compute(Arithmetic::Recode, &to.domain, &cells, to.mode() | checks);
        self.run(&plan)
    }

    /// Validates points once, for [`Engine::msm`] and [`Engine::verify_signers`]. They may be in any
    /// encoding that the group has, and infinity is one of them.
    ///
    /// # Errors
    /// [`Error::BadRow`] for the first cell that is not a point of the group; or if the curve is
    /// x25519, there are more than 2³⁰ points, or the device fails.
    pub fn points<'a>(&self, curve: &Curve, cells: impl Into<Column<'a>>) -> Result<Points> {
        curve.require_whole_points("sums of points")?;
        let cells = cells.into();
        if let Some(rows) = cells.rows().filter(|&rows| rows > MOST_POINTS) {
            return invalid(format!("a set has at most {MOST_POINTS} points, not {rows}"));
        }
        let valid = self.recode(&curve.uncompressed(), cells, 0)?;
        if let Some(row) = valid.failed_rows().next() {
            return Err(Error::BadRow { row, status: valid.status(row) });
        }
        Ok(Points::of_valid(curve, valid))
    }
}
