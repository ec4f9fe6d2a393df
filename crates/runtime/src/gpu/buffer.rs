//! GPU memory that passes between hushgrid and other libraries in the process.

use std::sync::Arc;
use std::{fmt, ptr};

use cudarc::driver::sys;

use super::Gpu;
use super::context::Context;
use super::memory::DeviceMemory;
use crate::Result;

/// Memory on a GPU that another library may read on streams of its own.
pub struct Buffer {
    context: Arc<Context>,
    memory: DeviceMemory,
}

impl Gpu {
    /// Uninitialised memory. If it is secret, it is wiped when dropped.
    pub fn buffer(&self, bytes: usize, secret: bool) -> Result<Buffer> {
        let allocate = || DeviceMemory::new(&self.context, bytes.max(1), secret);
        Ok(Buffer { context: Arc::clone(&self.context), memory: self.lanes.making_room(allocate)? })
    }

    /// A copy of these bytes.
    pub fn buffer_of(&self, bytes: &[u8]) -> Result<Buffer> {
        let memory = self.store(bytes, bytes.len() + 1, false)?;
        Ok(Buffer { context: Arc::clone(&self.context), memory })
    }

    /// Waits for the default stream, behind which DLPack has a producer put its work.
    pub fn await_default_stream(&self) -> Result<()> {
        // SAFETY: null is the default stream.
        let wait = || unsafe { sys::cuStreamSynchronize(ptr::null_mut()) };
        self.context.call("wait for its inputs", wait)
    }

    /// Copies this GPU's memory to the host, after the work of the default stream.
    ///
    /// # Safety
    /// `address` must be the start of at least `target.len()` bytes on this GPU.
    pub unsafe fn read(&self, address: usize, target: &mut [u8]) -> Result<()> {
        if target.is_empty() {
            return Ok(());
        }
        // SAFETY: the caller vouches for the source, and the call returns when the copy is done.
        self.context.call("copy to the host", || unsafe {
            sys::cuMemcpyDtoH_v2(target.as_mut_ptr().cast(), address as u64, target.len())
        })
    }
}

impl Buffer {
    /// Where it starts. The host must not follow this address.
    pub fn address(&self) -> usize {
        self.memory.base().addr()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the context is current. A borrower's kernels may still be reading the memory.
        self.context.clean_up("wait for a buffer's readers", || unsafe { sys::cuCtxSynchronize() });
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("bytes", &self.memory.len()).finish()
    }
}
