//! Kernels loaded on a GPU.

use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys;

use super::context::Context;
use crate::Result;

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
}
