//! The batching queue.

use std::time::Duration;

use hushgrid::queue::{self, Limits};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::batch::{Engine, Operation};
use crate::errors::{Result, bad_input};
use crate::interruptible::PAUSE;

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Queue {
    queue: Option<queue::Queue>,
    outputs: usize,
}

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Ticket {
    ticket: queue::Ticket,
    outputs: usize,
}

#[pymethods]
impl Queue {
    #[new]
    fn new(
        engine: &Engine,
        operation: &Operation,
        batch_size: usize,
        delay: f64,
        capacity: usize,
    ) -> Result<Self> {
        let mut limits = Limits::default();
        (limits.batch_size, limits.capacity) = (batch_size, capacity);
        limits.delay = Duration::try_from_secs_f64(delay)
            .map_err(|_| bad_input("delay is a number of seconds, from 0 up"))?;
        let queue = queue::Queue::new(engine.shared.clone(), operation.0.clone(), limits)?;
        Ok(Self { queue: Some(queue), outputs: operation.0.outputs().len() })
    }

    /// It never waits: the package keeps within the capacity.
    fn submit(&self, cells: Vec<Bound<PyBytes>>) -> Result<Ticket> {
        let cells = Vec::from_iter(cells.iter().map(PyBytesMethods::as_bytes));
        let queue = self.queue.as_ref().expect("it is taken only when dropped");
        Ok(Ticket { ticket: queue.try_submit(&cells).map_err(bad_input)?, outputs: self.outputs })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // It finishes its requests first, which other threads need not wait for.
        let queue = self.queue.take();
        Python::try_attach(|py| py.detach(|| drop(queue)));
    }
}

#[pymethods]
impl Ticket {
    fn is_done(&self) -> bool {
        self.ticket.wait_for(Duration::ZERO).is_some()
    }

    fn wait(&self, py: Python) -> PyResult<()> {
        while py.detach(|| self.ticket.wait_for(PAUSE)).is_none() {
            py.check_signals()?;
        }
        Ok(())
    }

    /// The status, and the outputs if it is 0.
    fn answer(&self) -> Result<(u8, Vec<Vec<u8>>)> {
        let answer = self.ticket.wait_for(Duration::ZERO);
        let answer = answer.ok_or_else(|| bad_input("the request is not done"))??;
        let outputs = (0..self.outputs).filter_map(|output| answer.get(output));
        Ok((answer.status() as u8, outputs.map(<[u8]>::to_vec).collect()))
    }
}
