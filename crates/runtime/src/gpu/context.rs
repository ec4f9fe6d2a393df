//! A GPU's context, which everything allocated on it keeps alive.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, ptr};

use cudarc::driver::sys;

use super::driver::{self, check};
use crate::{Error, Result};

pub(super) struct Context {
    device: sys::CUdevice,
    handle: sys::CUcontext,
    /// Bytes that `HUSHGRID_GPU_MEMORY` still allows.
    allowance: AtomicUsize,
}

// SAFETY: a context may be current on any number of threads, and the driver locks it.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// Shares the device's primary context with any other library in the process.
    pub(super) fn open(ordinal: usize) -> Result<Arc<Self>> {
        let allowance = AtomicUsize::new(memory_limit()?);
        let device = driver::device(ordinal)?;
        let mut handle = ptr::null_mut();
        // SAFETY: the device is valid, and the driver writes one handle.
        check("open a context", unsafe { sys::cuDevicePrimaryCtxRetain(&mut handle, device) })?;
        Ok(Arc::new(Self { device, handle, allowance }))
    }

    /// Calls the driver in this context, and then gives the thread its own back.
    pub(super) fn call(
        &self,
        action: &'static str,
        call: impl FnOnce() -> sys::CUresult,
    ) -> Result<()> {
        // SAFETY: the context is retained until `self` is dropped.
        check(action, unsafe { sys::cuCtxPushCurrent_v2(self.handle) })?;
        let (code, mut popped) = (call(), ptr::null_mut());
        // SAFETY: this undoes the push, and the driver writes one handle.
        let restored = unsafe { sys::cuCtxPopCurrent_v2(&mut popped) };
        check(action, code).and(check(action, restored))
    }

    /// Like `call`, for destructors, which have nobody to tell of a failure.
    pub(super) fn clean_up(&self, action: &'static str, call: impl FnOnce() -> sys::CUresult) {
        if let Err(error) = self.call(action, call) {
            tracing::debug!(%error, "while cleaning up");
        }
    }

    /// Counts bytes against the limit, unless they would pass it.
    pub(super) fn claim(&self, bytes: usize) -> bool {
        let take = |left: usize| left.checked_sub(bytes);
        self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok()
    }

    /// What could be allocated at this moment.
    pub(super) fn free_bytes(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the driver writes two sizes.
        self.call("measure memory", || unsafe { sys::cuMemGetInfo_v2(&mut free, &mut total) })?;
        Ok(free.min(self.allowance.load(Ordering::Relaxed)))
    }

    pub(super) fn give_back(&self, bytes: usize) {
        self.allowance.fetch_add(bytes, Ordering::Relaxed);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this balances the retain in `open`, and nothing that uses the context is left.
        unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

fn memory_limit() -> Result<usize> {
    let Some(value) = env::var_os("HUSHGRID_GPU_MEMORY").filter(|value| !value.is_empty()) else {
        return Ok(usize::MAX);
    };
    value.to_str().and_then(|text| usize::try_from(crate::parse_size(text)?).ok()).ok_or_else(
        || {
            Error::InvalidSetting(format!(
                "HUSHGRID_GPU_MEMORY is {value:?}; give bytes, or a size such as 512M or 2G"
            ))
        },
    )
}
