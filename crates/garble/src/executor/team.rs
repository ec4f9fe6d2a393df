//! Threads and streams, and the pieces of work that they carry out.
//!
//! Task `k` of a fork always travels on stream `k mod streams`, and every thread takes its tasks in
//! order. So the two sides may have different numbers of threads: the earliest unfinished task is
//! being worked on by both, and neither can wait for ever.

use parking_lot::Mutex;
use std::sync::OnceLock;

use hushgrid_channel::threads::FirstFailure;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::flat::Plans;
use super::grid::Tiles;
use crate::labels::{Label, Labels};
use crate::processor::{Core, Piece};
use crate::role::Keys;
use crate::tables::Tables;
use crate::tape::Tape;
use crate::{Error, Result, Schedule, Setup};

/// The streams that some work may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Team {
    /// Any, and the first for what is sequential.
    All,
    One(usize),
}

impl Team {
    /// The stream of its sequential work.
    pub(super) fn stream(self) -> usize {
        if let Self::One(stream) = self { stream } else { 0 }
    }
}

struct Worker<'a> {
    core: Box<dyn Core>,
    tables: Tables<'a>,
}

pub(crate) struct Executor<'a> {
    pub setup: Setup<'a>,
    failure: FirstFailure<'a>,
    keys: Keys,
    /// One for each stream.
    workers: Vec<Mutex<Worker<'a>>>,
    pool: ThreadPool,
    pub(super) plans: Plans,
    /// One for each stream, kept so that a loop need not clear and wipe it at every turn.
    pub(super) stores: Vec<Mutex<Labels>>,
    pub(super) tiles: Tiles,
}

impl<'a> Executor<'a> {
    pub fn new(setup: Setup<'a>, failure: &FirstFailure<'a>, keys: Keys) -> Result<Self> {
        let worker = |index| Worker {
            core: setup.processor.core(),
            tables: Tables::new(setup.channel.stream(index), setup.clock),
        };
        let pool = ThreadPoolBuilder::new().num_threads(setup.threads).build();
        Ok(Self {
            setup,
            failure: failure.clone(),
            keys,
            workers: (0..setup.streams).map(worker).map(Mutex::new).collect(),
            pool: pool.map_err(|error| Error::System(format!("cannot start a thread: {error}")))?,
            plans: Plans::default(),
            stores: (0..setup.streams).map(|_| Mutex::default()).collect(),
            tiles: Tiles::default(),
        })
    }

    /// This side's label of the constant 1. That of 0 is zero on both sides.
    pub fn one(&self) -> Label {
        *self.keys.delta
    }

    /// Runs `work` where its rayon calls use this executor's threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// The streams among which `team` may share out this kind of parallelism.
    pub(super) fn width(&self, team: Team, parallelism: Schedule) -> usize {
        let allowed = team == Team::All && self.setup.schedule.allows(parallelism);
        if allowed { self.workers.len() } else { 1 }
    }

    /// Runs `count` tasks: across the streams if `width` is more than one, else in turn.
    pub(super) fn fork<T: Send + Sync>(
        &self,
        team: Team,
        width: usize,
        count: usize,
        task: impl Fn(usize, Team) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if width < 2 || count < 2 {
            return (0..count).map(|index| task(index, team)).collect();
        }
        self.flush(team)?;
        let results = Vec::from_iter((0..count).map(|_| OnceLock::new()));
        let outcomes = self.pool.broadcast(|thread| {
            let mut own =
                (0..count).filter(|index| index % width % thread.num_threads() == thread.index());
            self.failure.guard(|| {
                own.try_for_each(|index| {
                    let alone = Team::One(index % width);
                    _ = results[index].set(task(index, alone)?);
                    self.flush(alone)
                })
            })
        });
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(results.into_iter().filter_map(OnceLock::into_inner).collect())
    }

    /// Garbles and sends, or receives and evaluates, one piece.
    pub(super) fn piece(
        &self,
        place: super::Place,
        tape: &Tape,
        inputs: &[Label],
        outputs: &mut [Label],
    ) -> Result<()> {
        let (keys, lanes, first_ordinal) = (&self.keys, place.lanes, place.ordinal);
        let Worker { core, tables } = &mut *self.worker(place.team).lock();
        let mut run = |tables: &mut [Label]| {
            core.run(Piece { keys, tape, lanes, first_ordinal, inputs, outputs, tables })
        };
        let ands = lanes * tape.ands();
        if keys.is_garbler { tables.send(2 * ands, run) } else { run(tables.receive(2 * ands)?) }?;
        (self.setup.count)(ands as u64);
        Ok(())
    }

    /// Sends the tables that are waiting for a batch to fill.
    pub fn flush(&self, team: Team) -> Result<()> {
        if self.keys.is_garbler { self.worker(team).lock().tables.flush() } else { Ok(()) }
    }

    fn worker(&self, team: Team) -> &Mutex<Worker<'a>> {
        &self.workers[team.stream()]
    }
}
