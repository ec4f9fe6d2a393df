//! Gathering single requests from many threads into batches.

mod ticket;

use std::collections::VecDeque;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hushgrid_algebra::{ColumnBuf, Engine, Error, Result};
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Operation, invalid};
use ticket::Delivery;
pub use ticket::{Answer, Ticket};

/// When a batch starts, and how much may wait.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The most requests in a batch: 16,384 by default.
    pub batch_size: usize,
    /// How long a request may wait for others to join it: 0.5 ms by default, which is about
    /// what a small batch of signatures takes.
    pub delay: Duration,
    /// The most requests that are waiting or running: 65,536 by default.
    pub capacity: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { batch_size: 1 << 14, delay: Duration::from_micros(500), capacity: 1 << 16 }
    }
}

/// Why a request was not taken.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The queue is at its capacity.
    #[error("the queue is full")]
    Full,
    /// The request has too few or too many cells.
    #[error(transparent)]
    Invalid(#[from] Error),
}

/// Runs one operation on requests that come one at a time. Share it between threads.
///
/// Batches run in order, one at a time. Dropping the queue finishes the requests that it took.
pub struct Queue {
    shared: Arc<Shared>,
    worker: Option<JoinHandle<()>>,
}

struct Shared {
    operation: Operation,
    limits: Limits,
    state: Mutex<State>,
    has_work: Condvar,
    has_room: Condvar,
}

#[derive(Default)]
struct State {
    batches: VecDeque<Batch>,
    unanswered: usize,
    is_closing: bool,
}

struct Batch {
    opened: Instant,
    columns: Vec<ColumnBuf>,
    delivery: Arc<Delivery>,
}

impl Batch {
    fn rows(&self) -> usize {
        self.columns[0].len()
    }
}

impl Queue {
    /// Starts the queue's thread. Several queues may share an engine.
    ///
    /// # Errors
    /// If a limit is zero, the operation does not go row by row, or its settings do not suit it.
    pub fn new(engine: Arc<Engine>, operation: Operation, mut limits: Limits) -> Result<Self> {
        limits.batch_size = limits.batch_size.min(limits.capacity);
        if limits.batch_size == 0 {
            return invalid("a queue's batch size and capacity must be at least 1");
        } else if !operation.is_by_row {
            return invalid("this operation works on a whole batch, so it cannot be queued");
        }
        // An empty batch shows settings that would fail every request.
        operation.run(&engine, &vec![ColumnBuf::new().column(); operation.inputs().len()])?;
        let (state, has_work, has_room) = Default::default();
        let shared = Arc::new(Shared { operation, limits, state, has_work, has_room });
        let served = Arc::clone(&shared);
        let worker = thread::Builder::new().name("hushgrid-queue".into());
        let worker = worker.spawn(move || served.serve(&engine));
        let worker = worker.map_err(|error| hushgrid_runtime::Error::Threads(error.to_string()))?;
        Ok(Self { shared, worker: Some(worker) })
    }

    /// Copies in a request, a cell for each of the operation's inputs. It waits while the queue is
    /// full.
    ///
    /// # Errors
    /// If there are too few or too many cells. A bad cell is no error: its answer has a status.
    pub fn submit(&self, cells: &[&[u8]]) -> Result<Ticket> {
        let Shared { operation, limits, state, has_room, .. } = &*self.shared;
        operation.taking(cells.len())?;
        let mut state = state.lock();
        has_room.wait_while(&mut state, |state| state.unanswered >= limits.capacity);
        Ok(self.shared.add(state, cells))
    }

    /// Like [`Queue::submit`], but it never waits.
    ///
    /// # Errors
    /// As [`Queue::submit`], or if the queue is full.
    pub fn try_submit(&self, cells: &[&[u8]]) -> std::result::Result<Ticket, Refusal> {
        self.shared.operation.taking(cells.len())?;
        let state = self.shared.state.lock();
        if state.unanswered >= self.shared.limits.capacity {
            return Err(Refusal::Full);
        }
        Ok(self.shared.add(state, cells))
    }

    /// Whether the caller is the queue's own thread, on which waiting for it would never end.
    #[doc(hidden)]
    pub fn is_own_thread(&self) -> bool {
        self.worker.as_ref().is_some_and(|worker| worker.thread().id() == thread::current().id())
    }
}

impl Shared {
    fn add(&self, mut state: MutexGuard<State>, cells: &[&[u8]]) -> Ticket {
        let batch_size = self.limits.batch_size;
        let has_room = |last: &Batch| last.rows() < batch_size && last.columns.len() == cells.len();
        if !state.batches.back().is_some_and(has_room) {
            let columns = vec![ColumnBuf::new(); cells.len()];
            let delivery = Arc::default();
            state.batches.push_back(Batch { opened: Instant::now(), columns, delivery });
        }
        state.unanswered += 1;
        let batch = state.batches.back_mut().expect("one was just made sure of");
        let ticket = Ticket::new(&batch.delivery, batch.rows());
        batch.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        if [1, batch_size].contains(&batch.rows()) {
            self.has_work.notify_one();
        }
        ticket
    }

    /// Waits until the oldest batch is full or due. `None` means that the queue has closed.
    fn next_batch(&self) -> Option<Batch> {
        let mut state = self.state.lock();
        loop {
            let patience = match state.batches.front() {
                _ if state.is_closing => Duration::ZERO,
                Some(batch) if batch.rows() == self.limits.batch_size => Duration::ZERO,
                Some(batch) => self.limits.delay.saturating_sub(batch.opened.elapsed()),
                None => Duration::MAX,
            };
            if patience.is_zero() {
                return state.batches.pop_front();
            }
            self.has_work.wait_for(&mut state, patience);
        }
    }

    fn serve(&self, engine: &Engine) {
        while let Some(batch) = self.next_batch() {
            let columns = Vec::from_iter(batch.columns.iter().map(ColumnBuf::column));
            // A panic must not leave callers waiting for ever.
            let results = catch_unwind(AssertUnwindSafe(|| self.operation.run(engine, &columns)));
            let panicked = |_| Err(Error::WrongResult("the batch ended in a panic".into()));
            // Room comes first, so that whoever has an answer can submit again.
            self.state.lock().unanswered -= batch.rows();
            self.has_room.notify_all();
            batch.delivery.complete(results.unwrap_or_else(panicked));
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.shared.state.lock().is_closing = true;
        self.shared.has_work.notify_one();
        if !self.is_own_thread() {
            self.worker.take().map(JoinHandle::join);
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").field("limits", &self.shared.limits).finish_non_exhaustive()
    }
}
