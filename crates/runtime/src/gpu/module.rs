//! Kernels loaded on a GPU.

use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys;

use super::context::Context;
use crate::Result;

const WARP_THREADS: u32 = 32;

/// A loaded cubin, and its `run` function.
pub(super) struct Module {
    context: Arc<Context>,
    handle: sys::CUmodule,
    pub function: sys::CUfunction,
}

// SAFETY: the handles never change, and the driver accepts them from any thread.
unsafe impl Send for Module {}
// SAFETY: as above.
unsafe impl Sync for Module {}

impl Module {
    pub(super) fn load(context: &Arc<Context>, cubin: &[u8]) -> Result<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: the bytes are a whole cubin, fresh from NVRTC or checked against its checksum.
        context.call("load a kernel", || unsafe {
            sys::cuModuleLoadData(&mut handle, cubin.as_ptr().cast())
        })?;
        let mut module = Self { context: Arc::clone(context), handle, function: ptr::null_mut() };
        // SAFETY: the module is loaded, and the driver writes one handle.
        context.call("find a kernel's `run` function", || unsafe {
            sys::cuModuleGetFunction(&mut module.function, handle, c"run".as_ptr())
        })?;
        Ok(module)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is loaded, and every user has waited for its stream.
        self.context.clean_up("unload a kernel", || unsafe { sys::cuModuleUnload(self.handle) });
    }
}

/// A loaded kernel, and the shape of its launches.
pub(super) struct Launcher {
    pub module: Arc<Module>,
    pub block_threads: u32,
    pub rows_per_block: usize,
    pub threads_per_row: u32,
    /// The multiprocessors that a small batch should keep busy.
    pub spread_over: Option<u32>,
}

impl Launcher {
    /// The blocks for so many rows, and the threads of each. Rows that cannot fill the card get a
    /// thread each, in blocks that are just large enough to take every multiprocessor.
    pub(super) fn shape(&self, rows: u32) -> (u32, u32) {
        let wanted = u64::from(rows) * u64::from(self.threads_per_row);
        let warp = self.threads_per_row.max(WARP_THREADS).into();
        let share = |parts: u32| wanted.div_ceil(parts.into()).next_multiple_of(warp);
        match self.spread_over.map(share) {
            Some(threads) if threads < self.block_threads.into() => {
                (wanted.div_ceil(threads) as u32, threads as u32)
            }
            _ => ((rows as usize).div_ceil(self.rows_per_block) as u32, self.block_threads),
        }
    }
}
