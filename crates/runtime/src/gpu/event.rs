//! Points in a stream's work, to time by the GPU's own clock or to wait for.

use std::ptr;
use std::time::Duration;

use cudarc::driver::sys;

use super::stream::Stream;
use crate::{Error, Result};

const ACTION: &str = "mark a point in its work";

type ElapsedTime = unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> sys::CUresult;

/// A point in a stream's work.
pub(super) struct Event<'a> {
    stream: &'a Stream,
    handle: sys::CUevent,
}

impl<'a> Event<'a> {
    pub(super) fn new(stream: &'a Stream) -> Result<Self> {
        // No flags means that timing is on.
        Self::with_flags(stream, 0)
    }

    fn with_flags(stream: &'a Stream, flags: u32) -> Result<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: the driver writes one handle.
        stream.context.call(ACTION, || unsafe { sys::cuEventCreate(&mut handle, flags) })?;
        Ok(Self { stream, handle })
    }

    /// Waits for a stream's work so far, and leaves the core to others meanwhile.
    pub(super) fn sleep_until_idle(stream: &'a Stream) -> Result<()> {
        use sys::CUevent_flags::{CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING};
        let end = Self::with_flags(
            stream,
            CU_EVENT_BLOCKING_SYNC as u32 | CU_EVENT_DISABLE_TIMING as u32,
        )?;
        end.record()?;
        // SAFETY: the event is live.
        stream.context.call("finish a batch", || unsafe { sys::cuEventSynchronize(end.handle) })
    }

    pub(super) fn record(&self) -> Result<()> {
        // SAFETY: the event and the stream are live, and share a context.
        let record = || unsafe { sys::cuEventRecord(self.handle, self.stream.handle) };
        self.stream.context.call(ACTION, record)
    }

    /// The stream must have passed both events.
    pub(super) fn since(&self, start: &Self) -> Result<Duration> {
        // cudarc binds only the second version of this function, which came with CUDA 12.8.
        // SAFETY: the driver is loaded, and this is the type that cuda.h gives the function.
        let elapsed_time = unsafe { sys::culib().get::<ElapsedTime>(b"cuEventElapsedTime\0") }
            .map_err(|error| Error::Cuda { action: ACTION, cause: error.to_string() })?;
        let mut milliseconds = 0.0;
        // SAFETY: both events are live, and the driver writes one float.
        let measure = || unsafe { elapsed_time(&mut milliseconds, start.handle, self.handle) };
        self.stream.context.call(ACTION, measure)?;
        Ok(Duration::from_nanos((f64::from(milliseconds) * 1e6) as u64))
    }
}

impl Drop for Event<'_> {
    fn drop(&mut self) {
        // SAFETY: the event is live.
        self.stream.context.clean_up(ACTION, || unsafe { sys::cuEventDestroy_v2(self.handle) });
    }
}
