//! Memory that stays on the GPU between launches, for work that is not a table of rows.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;

use super::memory::{DeviceMemory, PinnedMemory};
use super::stream::Stream;
use super::{Blocks, Gpu, Module};
use crate::{Result, Source};

/// A loaded kernel whose `run` takes an argument of its own kind.
pub struct LoadedKernel {
    loaded: Arc<Module>,
    block_threads: u32,
    shared_bytes: u32,
}

/// Device memory, pinned memory that mirrors its start, and a stream that runs alongside others.
/// Both memories are wiped when it is dropped.
pub struct Workspace {
    stream: Stream,
    device: DeviceMemory,
    staging: PinnedMemory,
}

/// An upload, a launch and a download. Any may be empty.
pub struct Launch<'a> {
    /// The kernel.
    pub module: &'a LoadedKernel,
    /// Its number of blocks.
    pub blocks: u32,
    /// Bytes to copy from the staging memory before it runs.
    pub upload: Range<usize>,
    /// Bytes to copy back after.
    pub download: Range<usize>,
}

impl Gpu {
    /// Loads a kernel that was written for these blocks.
    pub fn module(&self, source: &Source, blocks: Blocks) -> Result<LoadedKernel> {
        let Blocks { threads: block_threads, shared_bytes, .. } = blocks;
        let loaded = self.load_source(source, source.digest())?;
        let attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the function is loaded.
        self.context.call("give a kernel its shared memory", || unsafe {
            sys::cuFuncSetAttribute(loaded.function, attribute, shared_bytes as i32)
        })?;
        Ok(LoadedKernel { loaded, block_threads, shared_bytes })
    }

    /// `device_bytes` on the GPU, of which the first `staged_bytes` can be copied to and fro.
    pub fn workspace(&self, staged_bytes: usize, device_bytes: usize) -> Result<Workspace> {
        let (context, staged_bytes) = (&self.context, staged_bytes.max(1));
        let allocate = || DeviceMemory::new(context, device_bytes.max(staged_bytes), true);
        Ok(Workspace {
            stream: Stream::new(context)?,
            device: self.lanes.making_room(allocate)?,
            staging: PinnedMemory::new(context, staged_bytes)?,
        })
    }
}

impl LoadedKernel {
    /// # Safety
    /// As for [`Workspace::run`], with memory that stays alive until the stream completes.
    pub(super) unsafe fn launch<T>(
        &self,
        stream: &Stream,
        blocks: u32,
        argument: &T,
    ) -> Result<()> {
        let mut arguments = [ptr::from_ref(argument).cast::<c_void>().cast_mut()];
        let (function, threads, shared) =
            (self.loaded.function, self.block_threads, self.shared_bytes);
        let (arguments, extra) = (arguments.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the caller vouches for the kernel and its argument, which the driver copies.
        stream.context.call("launch a kernel", || unsafe {
            sys::cuLaunchKernel(
                function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                shared,
                stream.handle,
                arguments,
                extra,
            )
        })
    }
}

impl Workspace {
    /// Whether it is at least this large.
    pub fn holds(&self, staged_bytes: usize, device_bytes: usize) -> bool {
        staged_bytes <= self.staging.len() && device_bytes <= self.device.len()
    }

    /// The host's copy of the first bytes.
    pub fn staging(&mut self) -> &mut [u8] {
        &mut self.staging
    }

    /// A byte's address for kernels. The host must not follow it.
    pub fn address(&self, offset: usize) -> *mut u8 {
        self.device.base().wrapping_add(offset)
    }

    /// Carries out a launch, and waits for it.
    ///
    /// # Safety
    /// The module must be this GPU's, and its `run` must take a `T` by value. With this argument
    /// it must touch no memory outside the workspace.
    pub unsafe fn run<T>(&mut self, launch: Launch, argument: &T) -> Result<()> {
        let Launch { module, blocks, upload, download } = launch;
        let Self { stream, device, staging } = self;
        stream.complete(|queue| {
            if !upload.is_empty() {
                let (target, source) = (device.address_of(&upload), &staging[upload]);
                // SAFETY: both ranges were checked, and `self` is borrowed until the stream completes.
                stream.context.call("copy inputs", || unsafe {
                    sys::cuMemcpyHtoDAsync_v2(
                        target,
                        source.as_ptr().cast(),
                        source.len(),
                        stream.handle,
                    )
                })?;
            }
            if blocks > 0 {
                // SAFETY: the caller vouches for the kernel and its argument.
                unsafe { module.launch(stream, blocks, argument) }?;
            }
            if download.is_empty() {
                return Ok(());
            }
            // SAFETY: `self` is borrowed until the stream completes.
            unsafe { queue.download(device, download.start, &mut staging[download]) }
        })
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.staging.fill(0);
        std::hint::black_box(&mut *self.staging);
    }
}
