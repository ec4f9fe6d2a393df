//! Fitting blocks that need much shared memory to what a card's multiprocessors hold.

use cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR as SHARED_BYTES,
    CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK as RESERVED_BYTES,
};

use super::{Gpu, driver};
use crate::Result;

/// The blocks of a kernel that share one multiprocessor. Together they have at most 1,024 threads,
/// which every card allows to a multiprocessor and to a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    /// How many run at once.
    pub count: u32,
    /// The threads of each.
    pub threads: u32,
    /// The dynamic shared memory of each.
    pub shared_bytes: u32,
}

impl Blocks {
    /// The same threads in at most so many blocks. Each thread keeps its number of registers.
    pub fn merged_into(self, most: u32) -> Self {
        let count = self.count.min(most).max(1);
        Self { count, threads: self.threads * self.count / count, ..self }
    }

    /// The first lines of the kernel's source.
    pub fn defines(self) -> String {
        format!("#define HG_THREADS {}\n#define HG_BLOCKS {}\n", self.threads, self.count)
    }
}

impl Gpu {
    /// Merges the blocks until this card has shared memory for all of them.
    pub fn fit(&self, wanted: Blocks) -> Result<Blocks> {
        let device = driver::device(self.ordinal)?;
        let each = wanted.shared_bytes + driver::attribute(device, RESERVED_BYTES)?;
        Ok(wanted.merged_into(driver::attribute(device, SHARED_BYTES)? / each.max(1)))
    }
}
