//! The executor for CUDA devices.

mod blocks;
mod buffer;
mod context;
mod driver;
mod event;
mod lane;
mod memory;
mod module;
mod pipeline;
mod plan;
mod resident;
mod site;
mod stream;
mod workspace;

use std::fmt;
use std::sync::{Arc, Once, OnceLock};

pub use self::blocks::Blocks;
pub use self::buffer::Buffer;
use self::context::Context;
pub use self::driver::GpuInfo;
pub(crate) use self::driver::{describe, device_count, driver_version};
use self::lane::LanePool;
pub(crate) use self::memory::DeviceMemory;
use self::module::{Launcher, Module};
use self::pipeline::Pipeline;
pub use self::resident::Resident;
pub use self::site::{Commands, Region, Site};
use self::stream::Stream;
pub use self::workspace::{Launch, LoadedKernel, Workspace};
use crate::cache::{Cache, Key};
use crate::memory::SLACK;
use crate::once_map::OnceMap;
use crate::outcome::Chunk;
use crate::table::{ExecutorId, Storage};
use crate::{Error, Job, Kernel, Outcome, Result, Source, Table, compile_cubin, nvrtc};

static UNUSED_GPU: OnceLock<fn(&Error)> = OnceLock::new();

/// Has `tell` called, once, if some work wants a GPU that is there but cannot be used. Only the
/// first call counts.
pub fn on_unused_gpu(tell: fn(&Error)) {
    UNUSED_GPU.get_or_init(|| tell);
}

fn tell_if_unused(error: &Error) {
    static TOLD: Once = Once::new();
    if let (Error::NoNvrtc(_) | Error::OldGpu(_), Some(tell)) = (error, UNUSED_GPU.get()) {
        TOLD.call_once(|| tell(error));
    }
}

/// Runs jobs on one NVIDIA GPU.
pub struct Gpu {
    id: ExecutorId,
    ordinal: usize,
    info: GpuInfo,
    cache: Cache,
    modules: OnceMap<Module>,
    lanes: LanePool,
    context: Arc<Context>,
}

impl Gpu {
    /// Opens a GPU, or says what is missing: the driver, the device or NVRTC.
    pub fn open(ordinal: usize) -> Result<Self> {
        let info = describe(ordinal).and_then(|info| nvrtc::check_card(&info).map(|()| info));
        let info = info.inspect_err(tell_if_unused)?;
        let context = Context::open(ordinal)?;
        Ok(Self {
            id: ExecutorId::new(),
            ordinal,
            info,
            cache: Cache::from_env(),
            modules: OnceMap::new(),
            lanes: LanePool::new(&context),
            context,
        })
    }

    /// Whether [`open`](Self::open) should succeed. It takes no memory on the GPU.
    pub fn is_usable(ordinal: usize) -> bool {
        describe(ordinal).and_then(|info| nvrtc::check_card(&info)).is_ok()
    }

    /// The GPU's number.
    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    /// What kind of GPU this is.
    pub fn info(&self) -> &GpuInfo {
        &self.info
    }

    /// Loads a kernel ahead of its first job, compiling it unless it is cached. Threads that load
    /// different kernels compile in parallel.
    pub fn load(&self, kernel: &Kernel) -> Result<()> {
        self.launcher(kernel, false).map(drop)
    }

    /// Whether a kernel can run without being compiled first.
    pub fn is_cached(&self, kernel: &Kernel) -> bool {
        kernel.device_code().is_ok_and(|code| {
            self.modules.contains(code.digest)
                || nvrtc::cubin_key(code.digest, self.info.compute_capability)
                    .is_ok_and(|key| self.cache.read(key).is_some())
        })
    }

    /// Runs a job, in as many chunks as the GPU's memory calls for.
    pub fn run(&self, job: &Job) -> Result<Outcome> {
        let launchers = self.prepare(job)?;
        let mut outcome = Outcome::zeroed(job.rows(), job.output_widths())?;
        match (Pipeline { pool: &self.lanes, job, launchers: &launchers }).run(outcome.as_chunk()) {
            Ok(()) => Ok(outcome),
            Err(error) => {
                outcome.discard(job.secret);
                Err(error)
            }
        }
    }

    /// Runs some of a job's rows.
    pub(crate) fn fill(&self, job: &Job, chunk: Chunk) -> Result<()> {
        Pipeline { pool: &self.lanes, job, launchers: &self.prepare(job)? }.run(chunk)
    }

    /// Runs a job and keeps its first output in GPU memory. Every row must succeed.
    pub fn table(&self, job: &Job) -> Result<Arc<Table>> {
        let outcome = self.run(job)?;
        let memory = outcome.check_table_rows().and_then(|()| {
            let bytes = job.table_bytes()?;
            self.store(&outcome.outputs[0], bytes + SLACK, job.secret)
        });
        outcome.discard(job.secret);
        Ok(Arc::new(Table { owner: self.id, storage: Storage::Device(memory?) }))
    }

    /// Puts a whole job in GPU memory, to be launched any number of times.
    pub fn upload(&self, job: &Job) -> Result<Resident> {
        Resident::new(self, job)
    }

    /// Validates a job, and loads the kernel of each stage.
    fn prepare(&self, job: &Job) -> Result<Vec<Launcher>> {
        job.validate(self.id)?;
        job.stages.iter().map(|stage| self.launcher(&stage.kernel, job.in_whole_blocks)).collect()
    }

    fn launcher(&self, kernel: &Kernel, in_whole_blocks: bool) -> Result<Launcher> {
        let code = kernel.device_code()?;
        let module = self.load_source(code.source, code.digest)?;
        let (block_threads, rows_per_block) = (code.block_threads, code.rows_per_block);
        let threads_per_row = kernel.threads_per_row;
        let spread_over = (!in_whole_blocks).then_some(self.info.multiprocessors);
        Ok(Launcher { module, block_threads, rows_per_block, threads_per_row, spread_over })
    }

    fn load_source(&self, source: &Source, digest: Key) -> Result<Arc<Module>> {
        let capability = self.info.compute_capability;
        self.modules.get_or_make(digest, || {
            self.cache.load_or_compile(
                nvrtc::cubin_key(digest, capability)?,
                || compile_cubin(source, capability),
                |cubin| self.lanes.making_room(|| Module::load(&self.context, cubin)),
            )
        })
    }

    /// `length` bytes of device memory: `contents`, then at least one zero.
    fn store(&self, contents: &[u8], length: usize, secret: bool) -> Result<DeviceMemory> {
        let memory = self.lanes.making_room(|| DeviceMemory::new(&self.context, length, secret))?;
        Stream::new(&self.context)?.complete(|queue| {
            // SAFETY: `contents` is borrowed until after the stream has completed.
            unsafe { queue.upload(contents, &memory) }?;
            queue.zero(&memory, contents.len()..length)
        })?;
        Ok(memory)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu").field("ordinal", &self.ordinal).field("info", &self.info).finish()
    }
}
