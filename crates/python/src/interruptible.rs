//! Long work without the GIL, which Ctrl-C can stop.

use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::thread;
use std::time::Duration;

use hushgrid_algebra::Interrupt;
use pyo3::prelude::*;

use crate::errors::{Raised, Result, device_failure};

/// How often a waiting thread lets Python handle its signals.
pub const PAUSE: Duration = Duration::from_millis(50);
/// As much as the command's main thread has.
pub const STACK_BYTES: usize = 8 << 20;

/// Only Python's main thread handles signals, so the work goes to another.
pub fn interruptible<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    interruptible_by(py, &Interrupt::default(), work)
}

/// The same, for work that holds its interrupt from an earlier call.
pub fn interruptible_by<T: Send>(
    py: Python,
    interrupt: &Interrupt,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    py.detach(|| {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                let _until_done = running;
                interrupt.watch(work)
            });
            let worker =
                worker.map_err(|why| device_failure(format!("no thread starts: {why}")))?;
            while ended.recv_timeout(PAUSE) == Err(Timeout) {
                if let Some(Err(signal)) = Python::try_attach(|py| py.check_signals()) {
                    interrupt.raise();
                    drop(worker.join());
                    return Err(Raised(signal));
                }
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
