//! The engine: it sends each plan to a device, and checks a GPU before trusting it.

mod choice;
pub(crate) mod executor;
pub(crate) mod probe;
mod spread;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::{fmt, ptr};

use hushgrid_runtime::{Cpu, Gpu};
use parking_lot::Mutex;

use crate::kernel::KernelId;
use crate::kernel::host::{self, Instructions};
use crate::plan::Plan;
use crate::{Error, Result, Rows};
pub use choice::Device;
use choice::{COMPILING_SECONDS, OPENING_SECONDS, gpu_saving};
use executor::{Backend, Executor};

/// The rows that the CPU works out again, the first time that a GPU kernel runs.
const KNOWN_ANSWER_ROWS: usize = 64;

/// What choosing a device needs to know of a batch.
pub(crate) struct Load {
    pub rows: usize,
    /// The work of one row, in 256-bit field products.
    pub row_cost: f64,
    pub kernels: Vec<KernelId>,
}

/// Runs batches. It keeps threads, kernels and tables, so make one and share it.
pub struct Engine {
    pub(crate) device: Device,
    pub(crate) threads: Arc<Cpu>,
    pub(crate) cpu: Executor,
    pub(crate) gpu: OnceLock<Option<Executor>>,
    pub(crate) other_gpus: OnceLock<Result<Vec<Executor>>>,
    expected_rows: AtomicU64,
    /// The seconds that a running GPU would have saved on the batches that the CPU took.
    forgone: Mutex<f64>,
    /// Whether the last signatures that could be checked in groups had few bad ones.
    pub(crate) last_batch_was_clean: AtomicBool,
    gpu_failed: AtomicBool,
    used_cpu: AtomicBool,
    gpus_used: AtomicUsize,
}

impl Engine {
    /// An engine that uses every core.
    ///
    /// # Errors
    /// If a GPU is asked for and cannot be used. The error says what is missing.
    pub fn new(device: Device) -> Result<Self> {
        Self::with_threads(device, None)
    }

    /// An engine with this many CPU threads, or one for each core.
    ///
    /// # Errors
    /// As [`Engine::new`], or if the threads cannot start.
    pub fn with_threads(device: Device, threads: Option<usize>) -> Result<Self> {
        let threads = Arc::new(Cpu::new(threads)?);
        let gpu = match device {
            Device::Auto => OnceLock::new(),
            Device::Cpu => None.into(),
            Device::Cuda(ordinal) => Some(open(ordinal)?).into(),
            Device::EveryCuda => Some(open(0)?).into(),
        };
        Ok(Self {
            device,
            cpu: Executor::new(Backend::Native {
                cpu: threads.clone(),
                instructions: host::Instructions::detect(),
            }),
            threads,
            gpu,
            other_gpus: OnceLock::new(),
            expected_rows: AtomicU64::new(0),
            forgone: Mutex::default(),
            last_batch_was_clean: AtomicBool::new(false),
            gpu_failed: AtomicBool::new(false),
            used_cpu: AtomicBool::new(false),
            gpus_used: AtomicUsize::new(0),
        })
    }

    /// Whether this engine may use a GPU. With [`Device::Auto`] it starts the driver to find out.
    pub fn has_gpu(&self) -> bool {
        self.usable_gpu().is_some()
    }

    /// Where batches have run so far: `cpu`, `cuda:0`, `cpu+cuda:0` or `cuda:0+cuda:1`.
    pub fn device_used(&self) -> String {
        let gpu = if let Device::Cuda(_) = self.device { self.device } else { Device::Cuda(0) };
        match (self.used_cpu.load(Relaxed), self.gpus_used.load(Relaxed)) {
            (_, count @ 2..) => {
                Vec::from_iter((0..count).map(|card| format!("cuda:{card}"))).join("+")
            }
            (true, 1) => format!("cpu+{gpu}"),
            (false, 1) => gpu.to_string(),
            _ if self.device.single() == gpu => gpu.to_string(),
            _ => "cpu".into(),
        }
    }

    /// Says how many rows a stream of batches will have in all, so that [`Device::Auto`] can weigh
    /// starting the GPU against the whole stream.
    pub fn expect_rows(&self, rows: u64) {
        self.expected_rows.store(rows, Relaxed);
    }

    /// The device that was asked for.
    #[doc(hidden)]
    pub fn device(&self) -> Device {
        self.device
    }

    /// Runs `work` where its rayon calls use this engine's threads.
    #[doc(hidden)]
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }

    pub(crate) fn usable_gpu(&self) -> Option<&Executor> {
        let opened = self.gpu.get_or_init(|| {
            open(0).inspect_err(|error| tracing::debug!(%error, "using the CPU")).ok()
        });
        opened.as_ref().filter(|_| !self.gpu_failed.load(Relaxed))
    }

    /// The GPU starts once it would pay for that: on this stream, or on the batches so far.
    fn choose_gpu(&self, load: &Load) -> Option<&Executor> {
        if self.device != Device::Auto {
            return self.usable_gpu();
        }
        let in_octets =
            load.kernels.iter().any(|id| host::in_octets(id, Instructions::detect()).is_some());
        let saving = gpu_saving(load, self.threads.threads(), in_octets);
        if saving <= 0.0 {
            return None;
        }
        let batches_to_come = (self.expected_rows.load(Relaxed) as f64 / load.rows as f64).max(1.0);
        let gain = *self.forgone.lock() + saving * batches_to_come;
        let gpu = if self.gpu.get().is_some() || gain > OPENING_SECONDS {
            self.usable_gpu()
        } else {
            None
        };
        let is_ready = |executor: &Executor, id: &KernelId| {
            executor.proven.lock().contains(id)
                || executor.gpu().is_some_and(|gpu| gpu.is_cached(&executor.kernel(id)))
        };
        let gpu = gpu.filter(|executor| {
            gain > COMPILING_SECONDS || load.kernels.iter().all(|id| is_ready(executor, id))
        });
        if gpu.is_none() {
            *self.forgone.lock() += saving;
        }
        gpu
    }

    /// Checks a GPU's new kernels on a plan's first rows, before a run that cannot check them.
    pub(crate) fn prove(&self, gpu: &Executor, plan: &Plan, rows: usize) -> Result<()> {
        if ptr::eq(gpu, &self.cpu) || gpu.has_proven(&plan.kernels()) {
            return Ok(());
        }
        self.run_on_gpu(gpu, plan, rows.min(plan.rows)).map(|_| self.note_gpus(1))
    }

    fn run_on_gpu(&self, gpu: &Executor, plan: &Plan, rows: usize) -> Result<Vec<Rows>> {
        let mut unproven = plan.kernels();
        unproven.retain(|id| rows > 0 && !gpu.proven.lock().contains(id));
        if unproven.is_empty() {
            return gpu.run(plan, rows);
        }
        gpu.load(&unproven)?;
        let results = gpu.run_on_trial(plan, rows)?;
        let known = self.cpu.run(plan, rows.min(KNOWN_ANSWER_ROWS))?;
        let agree = |(known, found): (&Rows, &Rows)| {
            let same =
                |row| (known.status(row), known.get(row)) == (found.status(row), found.get(row));
            (0..known.len()).all(same)
        };
        if !known.iter().zip(&results).all(agree) {
            let names: Vec<_> = unproven.iter().map(KernelId::name).collect();
            return Err(Error::WrongResult(format!(
                "the GPU disagrees with the CPU in {}; use --device cpu",
                names.join(", ")
            )));
        }
        if known[0].failures() < known[0].len() {
            gpu.mark_proven(unproven);
        }
        Ok(results)
    }

    /// Counts this many GPUs as used.
    pub(crate) fn note_gpus(&self, count: usize) {
        self.gpus_used.fetch_max(count, Relaxed);
    }

    /// Does `work` on the device that suits it, and on the CPU if a GPU that `auto` chose fails.
    pub(crate) fn on_some_device<T>(
        &self,
        load: &Load,
        work: impl Fn(&Executor) -> Result<T>,
    ) -> Result<T> {
        if let Some(gpu) = self.choose_gpu(load) {
            match work(gpu).inspect(|_| self.note_gpus(1)) {
                Err(error) if self.device == Device::Auto && error.is_device_failure() => {
                    tracing::warn!(%error, "going on with the CPU");
                    self.gpu_failed.store(true, Relaxed);
                }
                result => return result,
            }
        }
        self.used_cpu.store(true, Relaxed);
        work(&self.cpu)
    }

    /// Runs a plan on the CPU, or on a GPU and as many others as its load keeps busy.
    pub(crate) fn run_on(
        &self,
        executor: &Executor,
        plan: &Plan,
        load: &Load,
    ) -> Result<Vec<Rows>> {
        match &self.cards_for(executor, load)?[..] {
            [] => self.cpu.run(plan, plan.rows),
            [gpu] => self.run_on_gpu(gpu, plan, plan.rows),
            cards => self.run_spread(cards, plan),
        }
    }

    /// The rows of each of the plan's outputs.
    pub(crate) fn run_all(&self, plan: &Plan) -> Result<Vec<Rows>> {
        let load = plan.load();
        self.on_some_device(&load, |executor| self.run_on(executor, plan, &load))
    }

    pub(crate) fn run(&self, plan: &Plan) -> Result<Rows> {
        Ok(self.run_all(plan)?.swap_remove(0))
    }
}

pub(crate) fn open(ordinal: usize) -> Result<Executor> {
    Ok(Executor::new(Backend::Gpu(Arc::new(Gpu::open(ordinal)?))))
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("device", &self.device).finish_non_exhaustive()
    }
}
