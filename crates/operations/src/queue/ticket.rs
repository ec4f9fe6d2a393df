//! How an answer gets back to its caller: by waiting, by a future, or by a callback.

use std::collections::HashMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use hushgrid_algebra::{Result, Rows, Status};
use parking_lot::{Condvar, Mutex};

type Callback = Box<dyn FnOnce(Result<Answer>) + Send>;

/// One batch's results, and those who wait for them.
#[derive(Default)]
pub(super) struct Delivery {
    results: OnceLock<Result<Arc<[Rows]>>>,
    /// Whoever holds this and sees no results will be told of them.
    listeners: Mutex<Listeners>,
    completed: Condvar,
}

#[derive(Default)]
struct Listeners {
    wakers: HashMap<usize, Waker>,
    callbacks: Vec<(usize, Callback)>,
}

impl Delivery {
    pub fn complete(&self, results: Result<Vec<Rows>>) {
        let results = self.results.get_or_init(|| results.map(Arc::from));
        let Listeners { wakers, callbacks } = std::mem::take(&mut *self.listeners.lock());
        self.completed.notify_all();
        wakers.into_values().for_each(Waker::wake);
        for (row, callback) in callbacks {
            let answer = results.clone().map(|results| Answer { results, row });
            // One caller's panic must not cost the others their answers.
            let _ = catch_unwind(AssertUnwindSafe(|| callback(answer)));
        }
    }
}

/// A claim on one request's answer. It is also a future, for any executor.
///
/// The answer is an error only if its whole batch failed, as when the device does.
#[must_use]
pub struct Ticket {
    delivery: Arc<Delivery>,
    row: usize,
}

impl Ticket {
    pub(super) fn new(delivery: &Arc<Delivery>, row: usize) -> Self {
        Self { delivery: Arc::clone(delivery), row }
    }

    /// Blocks until the answer is there.
    ///
    /// # Errors
    /// If the batch failed.
    pub fn wait(self) -> Result<Answer> {
        loop {
            if let Some(answer) = self.wait_for(Duration::MAX) {
                return answer;
            }
        }
    }

    /// The answer, if it comes within `patience`.
    pub fn wait_for(&self, patience: Duration) -> Option<Result<Answer>> {
        let Delivery { results, listeners, completed } = &*self.delivery;
        let is_running = || results.get().is_none();
        if is_running() && !patience.is_zero() {
            completed.wait_while_for(&mut listeners.lock(), |_| is_running(), patience);
        }
        self.answer()
    }

    /// Has `callback` given the answer: at once if it is there, and else on the queue's thread.
    /// No batch runs meanwhile, so it must be quick, and must not wait for this queue.
    pub fn then(self, callback: impl FnOnce(Result<Answer>) + Send + 'static) {
        let mut listeners = self.delivery.listeners.lock();
        match self.answer() {
            Some(answer) => {
                drop(listeners);
                callback(answer);
            }
            None => listeners.callbacks.push((self.row, Box::new(callback))),
        }
    }

    fn answer(&self) -> Option<Result<Answer>> {
        let results = self.delivery.results.get()?.clone();
        Some(results.map(|results| Answer { results, row: self.row }))
    }
}

impl Future for Ticket {
    type Output = Result<Answer>;

    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        let mut listeners = self.delivery.listeners.lock();
        let answer = self.answer();
        if answer.is_none() {
            listeners.wakers.insert(self.row, context.waker().clone());
        }
        answer.map_or(Poll::Pending, Poll::Ready)
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ticket").finish_non_exhaustive()
    }
}

/// One request's verdict and results. It keeps its whole batch's results in memory.
#[derive(Clone, Debug)]
pub struct Answer {
    results: Arc<[Rows]>,
    row: usize,
}

impl Answer {
    /// [`Status::Ok`], or why the request failed or its signature is not valid.
    pub fn status(&self) -> Status {
        self.results[0].status(self.row)
    }

    /// One of the operation's outputs, or `None` if the request failed or there is no such output.
    pub fn get(&self, output: usize) -> Option<&[u8]> {
        self.results.get(output)?.get(self.row)
    }
}
