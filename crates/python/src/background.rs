//! A server on a thread of its own.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use hushgrid::peer;
use pyo3::prelude::*;

use crate::errors::{Result, device_failure};
use crate::interruptible::STACK_BYTES;
use crate::link::Once;

/// What a server is given.
pub struct Duty {
    pub stop: Arc<AtomicBool>,
    warn: Py<PyAny>,
    port: mpsc::Sender<u16>,
}

impl Duty {
    /// Lets the thread that started the server go on.
    pub fn listens_on(&self, port: u16) {
        // That thread waits for this.
        let _ = self.port.send(port);
    }

    pub fn warn(&self, warning: &str) {
        Python::try_attach(|py| drop(self.warn.call1(py, (warning,))));
    }
}

/// It stops when it is dropped.
pub struct Background<Served> {
    pub port: u16,
    stop: Arc<AtomicBool>,
    serving: Once<JoinHandle<peer::Result<Served>>>,
}

impl<Served: Send + 'static> Background<Served> {
    /// Waits until the server listens, or has failed to.
    pub fn start(
        py: Python,
        warn: Py<PyAny>,
        serve: impl FnOnce(&Duty) -> peer::Result<Served> + Send + 'static,
    ) -> Result<Self> {
        let (stop, (port, told)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let duty = Duty { stop: stop.clone(), warn, port };
        let serving = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || serve(&duty));
        let (serving, port) = (serving.map_err(device_failure)?, py.detach(move || told.recv()));
        let started = Self { port: port.unwrap_or(0), stop, serving: Once::new(serving) };
        if port.is_err() {
            started.close(py)?;
        }
        Ok(started)
    }

    pub fn close(&self, py: Python) -> Result<Served> {
        self.stop.store(true, Relaxed);
        let serving = self.serving.take("the server is closed")?;
        let served = py.detach(|| serving.join());
        Ok(served.map_err(|_| device_failure("the server ended in a panic"))??)
    }
}

impl<Served> Drop for Background<Served> {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
    }
}
