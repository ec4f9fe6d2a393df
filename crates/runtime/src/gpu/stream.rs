//! Ordered work on a GPU.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys;

use super::context::Context;
use super::event::Event;
use super::memory::DeviceMemory;
use super::module::Launcher;
use crate::{Batch, Result};

/// A queue that runs alongside every other.
pub(super) struct Stream {
    pub context: Arc<Context>,
    pub handle: sys::CUstream,
}

// SAFETY: the driver accepts a stream from any thread.
unsafe impl Send for Stream {}

impl Stream {
    pub(super) fn new(context: &Arc<Context>) -> Result<Self> {
        Self::with_priority(context, 0)
    }

    /// Blocks of a stream with a lower number start first.
    pub(super) fn with_priority(context: &Arc<Context>, priority: i32) -> Result<Self> {
        let mut handle = ptr::null_mut();
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the driver writes one handle.
        context.call("create a stream", || unsafe {
            sys::cuStreamCreateWithPriority(&mut handle, flags, priority)
        })?;
        Ok(Self { context: Arc::clone(context), handle })
    }

    /// Lets `enqueue` add work, then waits for all of it, even if adding some failed.
    pub(super) fn complete(&self, enqueue: impl FnOnce(&Queue) -> Result<()>) -> Result<()> {
        self.complete_by(Wait::Spinning, enqueue)
    }

    pub(super) fn complete_by(
        &self,
        wait: Wait,
        enqueue: impl FnOnce(&Queue) -> Result<()>,
    ) -> Result<()> {
        let enqueued = enqueue(&Queue(self)).and_then(|()| match wait {
            Wait::Spinning => Ok(()),
            Wait::Asleep => Event::sleep_until_idle(self),
        });
        // SAFETY: the stream is live.
        let wait = || unsafe { sys::cuStreamSynchronize(self.handle) };
        enqueued.and(self.context.call("finish a batch", wait))
    }
}

/// How a thread waits for a stream.
#[derive(Clone, Copy)]
pub(super) enum Wait {
    Spinning,
    Asleep,
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is live and idle.
        let destroy = || unsafe { sys::cuStreamDestroy_v2(self.handle) };
        self.context.clean_up("destroy a stream", destroy);
    }
}

/// A stream within [`Stream::complete`]. Whatever its work refers to must outlive that call.
pub(super) struct Queue<'a>(&'a Stream);

impl Queue<'_> {
    /// Copies `source` to the start of `target`.
    ///
    /// # Safety
    /// `source` must stay alive and unchanged until the stream completes.
    pub(super) unsafe fn upload(&self, source: &[u8], target: &DeviceMemory) -> Result<()> {
        if source.is_empty() {
            return Ok(());
        }
        let target = target.address_of(&(0..source.len()));
        // SAFETY: the target has room, and the caller keeps the source.
        self.0.context.call("copy inputs", || unsafe {
            sys::cuMemcpyHtoDAsync_v2(target, source.as_ptr().cast(), source.len(), self.0.handle)
        })
    }

    /// Fills `target` from `source`, starting at `start`.
    ///
    /// # Safety
    /// `target` must stay alive and unused until the stream completes.
    pub(super) unsafe fn download(
        &self,
        source: &DeviceMemory,
        start: usize,
        target: &mut [u8],
    ) -> Result<()> {
        let source = source.address_of(&(start..start + target.len()));
        // SAFETY: the source is in range, and the caller keeps the target.
        self.0.context.call("copy results", || unsafe {
            sys::cuMemcpyDtoHAsync_v2(
                target.as_mut_ptr().cast(),
                source,
                target.len(),
                self.0.handle,
            )
        })
    }

    /// Copies within the GPU.
    ///
    /// # Safety
    /// Both ranges must be memory on this GPU that stays alive until the stream completes.
    pub(super) unsafe fn copy(&self, source: u64, target: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        let copy = || unsafe { sys::cuMemcpyDtoDAsync_v2(target, source, bytes, self.0.handle) };
        self.0.context.call("copy a column", copy)
    }

    pub(super) fn zero(&self, memory: &DeviceMemory, bytes: Range<usize>) -> Result<()> {
        let start = memory.address_of(&bytes);
        // SAFETY: the bytes are within the allocation.
        let fill = || unsafe { sys::cuMemsetD8Async(start, 0, bytes.len(), self.0.handle) };
        self.0.context.call("zero memory", fill)
    }

    /// Runs each kernel on its batch, in order.
    ///
    /// # Safety
    /// The batches must describe memory on this GPU that stays alive until the stream completes.
    pub(super) unsafe fn launch(&self, launchers: &[Launcher], batches: &[Batch]) -> Result<()> {
        for (launcher, batch) in launchers.iter().zip(batches).filter(|(_, batch)| batch.rows > 0) {
            let (blocks, threads) = launcher.shape(batch.rows);
            let mut arguments = [ptr::from_ref(batch).cast::<c_void>().cast_mut()];
            // SAFETY: `run` takes one `Batch` by value, which the driver copies before it returns.
            // `Kernel::new` vouches for the code, and the caller for the memory.
            self.0.context.call("launch a kernel", || unsafe {
                sys::cuLaunchKernel(
                    launcher.module.function,
                    blocks,
                    1,
                    1,
                    threads,
                    1,
                    1,
                    0,
                    self.0.handle,
                    arguments.as_mut_ptr(),
                    ptr::null_mut(),
                )
            })?;
        }
        Ok(())
    }
}
