//! Precomputed data that stays with an executor.

use std::ffi::c_void;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::gpu::DeviceMemory;
use crate::memory::AlignedBytes;

/// Tells executors apart, so that none is handed an address that belongs to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExecutorId(u64);

impl ExecutorId {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub(crate) enum Storage {
    Host(AlignedBytes),
    Device(DeviceMemory),
}

/// Read-only memory, aligned to at least 64 bytes, for the executor that built it.
pub struct Table {
    pub(crate) owner: ExecutorId,
    pub(crate) storage: Storage,
}

impl Table {
    pub(crate) fn address(&self) -> *const c_void {
        match &self.storage {
            Storage::Host(bytes) => bytes.as_ptr().cast(),
            Storage::Device(memory) => memory.base().cast(),
        }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("owner", &self.owner).finish_non_exhaustive()
    }
}
