//! Device memory, and the pinned host memory that feeds it.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;
use std::{ptr, slice};

use cudarc::driver::sys;

use super::context::Context;
use crate::{Error, Result};

/// Uninitialised memory on the GPU, aligned to 256 bytes by the driver.
pub(crate) struct DeviceMemory {
    context: Arc<Context>,
    address: sys::CUdeviceptr,
    length: usize,
    secret: bool,
}

impl DeviceMemory {
    /// `length` must not be zero. Secret memory is wiped when dropped.
    pub(super) fn new(context: &Arc<Context>, length: usize, secret: bool) -> Result<Self> {
        let full = || Error::GpuMemory(format!("{length} bytes"));
        if !context.claim(length) {
            return Err(full());
        }
        let mut address = 0;
        // SAFETY: the driver writes one address.
        let allocate = || unsafe { sys::cuMemAlloc_v2(&mut address, length) };
        if let Err(error) = context.call("allocate memory", allocate) {
            context.give_back(length);
            return Err(if matches!(error, Error::GpuMemory(_)) { full() } else { error });
        }
        Ok(Self { context: Arc::clone(context), address, length, secret })
    }

    /// Fills it with zeros, and waits.
    pub(super) fn zeroed(self) -> Result<Self> {
        // SAFETY: the range is this allocation, and null is the default stream.
        let fill =
            || unsafe { sys::cuMemsetD8Async(self.address, 0, self.length, ptr::null_mut()) };
        self.context.call("zero memory", fill)?;
        // SAFETY: it only waits.
        let wait = || unsafe { sys::cuStreamSynchronize(ptr::null_mut()) };
        self.context.call("zero memory", wait)?;
        Ok(self)
    }

    pub(super) fn len(&self) -> usize {
        self.length
    }

    /// The address for kernels. The host must not follow it.
    pub(crate) fn base(&self) -> *mut u8 {
        ptr::without_provenance_mut(self.address as usize)
    }

    pub(super) fn address_of(&self, bytes: &Range<usize>) -> sys::CUdeviceptr {
        assert!(bytes.end <= self.length, "bytes {bytes:?} are outside the allocation");
        self.address + bytes.start as u64
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        if self.secret {
            // SAFETY: the range is this allocation, and null is the default stream.
            self.context.clean_up("wipe memory", || unsafe {
                sys::cuMemsetD8Async(self.address, 0, self.length, ptr::null_mut());
                sys::cuStreamSynchronize(ptr::null_mut())
            });
        }
        // SAFETY: the address came from `cuMemAlloc`, and every user has waited for its stream.
        self.context.clean_up("free memory", || unsafe { sys::cuMemFree_v2(self.address) });
        self.context.give_back(self.length);
    }
}

/// Page-locked host memory, which the GPU copies several times as fast as ordinary memory.
pub(super) struct PinnedMemory {
    context: Arc<Context>,
    data: *mut u8,
    length: usize,
}

// SAFETY: this owns its bytes, like a `Vec`.
unsafe impl Send for PinnedMemory {}

impl PinnedMemory {
    /// `length` must not be zero.
    pub(super) fn new(context: &Arc<Context>, length: usize) -> Result<Self> {
        let mut data = ptr::null_mut();
        // No write-combining: the host reads results from this memory.
        // SAFETY: the driver writes one pointer.
        context.call("pin host memory", || unsafe { sys::cuMemHostAlloc(&mut data, length, 0) })?;
        let data = data.cast::<u8>();
        // SAFETY: the allocation has this length.
        unsafe { data.write_bytes(0, length) };
        Ok(Self { context: Arc::clone(context), data, length })
    }
}

impl Deref for PinnedMemory {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: `new` allocated and initialised these bytes.
        unsafe { slice::from_raw_parts(self.data, self.length) }
    }
}

impl DerefMut for PinnedMemory {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.data, self.length) }
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `cuMemHostAlloc`, and every user has waited for its stream.
        self.context.clean_up("unpin memory", || unsafe { sys::cuMemFreeHost(self.data.cast()) });
    }
}
