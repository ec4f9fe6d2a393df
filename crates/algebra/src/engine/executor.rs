//! One device, with the kernels and tables that it has made so far.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use hushgrid_runtime::{Across, Column, Cpu, Gpu, Job, Kernel, Outcome, Stage, Table};
use parking_lot::Mutex;

use super::probe;
use crate::kernel::device::{self, Tuning};
use crate::kernel::host::Instructions;
use crate::kernel::{Arithmetic, Domain, KernelId, flags, host, octets};
use crate::plan::{Comb, CombUse, Plan};
use crate::sums::pace::Pace;
use crate::{Result, Rows};

/// kCombSegment in kernels/curve/multiply.h.
const COMB_SEGMENT: usize = 16;

/// Tables beyond this many push out the one that was used longest ago.
const KEPT_COMBS: usize = 8;

/// A wide comb takes the CPU as long to build as it saves on about this many rows.
const ROWS_FOR_WIDE_COMB: usize = 4096;

pub(crate) enum Backend {
    Native {
        cpu: Arc<Cpu>,
        instructions: Instructions,
    },
    #[cfg_attr(not(feature = "testing"), expect(dead_code))]
    Emulated(Cpu),
    Gpu(Arc<Gpu>),
}

#[derive(PartialEq)]
struct CombKey {
    domain: Arc<Domain>,
    point: Vec<u8>,
    mode: u32,
    window: u32,
}

/// Takes a kernel's name and its usual tuning.
type Retune = Box<dyn Fn(&str, Tuning) -> Tuning + Send + Sync>;

pub(crate) struct Executor {
    /// No other executor has had it.
    pub id: u64,
    pub backend: Backend,
    pub retune: Retune,
    pub repace: Box<dyn Fn(Pace) -> Pace + Send + Sync>,
    /// Kernels that have agreed with the CPU on a valid row.
    pub(super) proven: Mutex<HashSet<KernelId>>,
    has_fast_doubles: OnceLock<bool>,
    kernels: Mutex<HashMap<(KernelId, Instructions), Arc<Kernel>>>,
    combs: Mutex<Vec<(CombKey, Arc<Table>)>>,
}

impl Executor {
    pub fn new(backend: Backend) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            backend,
            retune: Box::new(|_, tuning| tuning),
            has_fast_doubles: OnceLock::new(),
            repace: Box::new(|pace| pace),
            proven: Mutex::default(),
            kernels: Mutex::default(),
            combs: Mutex::default(),
        }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        match &self.backend {
            Backend::Gpu(gpu) => Some(gpu),
            _ => None,
        }
    }

    pub fn has_proven(&self, kernels: &[KernelId]) -> bool {
        kernels.iter().all(|id| self.proven.lock().contains(id))
    }

    pub fn mark_proven(&self, kernels: Vec<KernelId>) {
        self.proven.lock().extend(kernels);
    }

    pub fn kernel(&self, id: &KernelId) -> Arc<Kernel> {
        self.kernel_for(id, usize::MAX)
    }

    #[cfg(feature = "testing")]
    pub fn has_made(&self, id: &KernelId) -> bool {
        self.kernels.lock().keys().any(|(made, _)| made == id)
    }

    /// A card is asked about its doubles only when a kernel could use them.
    fn usual_tuning(&self, id: &KernelId) -> Tuning {
        let measured = |gpu| *self.has_fast_doubles.get_or_init(|| probe::has_fast_doubles(gpu));
        let could_float = matches!(id, KernelId::Arithmetic(_, on) if **on == Domain::Curve25519);
        Tuning { floating: could_float && self.gpu().is_none_or(measured), ..Tuning::of(id) }
    }

    fn kernel_for(&self, id: &KernelId, rows: usize) -> Arc<Kernel> {
        if let KernelId::Foreign(kernel) = id {
            let is_native = matches!(self.backend, Backend::Native { .. });
            return Arc::clone(if is_native { &kernel.host } else { &kernel.device });
        }
        let instructions = match self.backend {
            Backend::Native { instructions, .. } if rows >= octets::FEWEST_ROWS => instructions,
            Backend::Native { instructions, .. } => instructions.min(Instructions::Adx),
            _ => Instructions::Portable,
        };
        let make = || {
            let (code, threads_per_row) = if let Backend::Native { .. } = self.backend {
                (host::code(id, instructions), 1)
            } else {
                let tuning = (self.retune)(id.name(), self.usual_tuning(id));
                (device::code(id, &tuning), tuning.threads_per_row)
            };
            // SAFETY: plans give each kernel the cells, widths and tables that kernels/ops/ lists
            // for it, and kernels check the length of every cell whose width a plan leaves open.
            unsafe { Kernel::cooperative(code, threads_per_row) }
        };
        self.kernels.lock().entry((id.clone(), instructions)).or_insert_with(make).clone()
    }

    /// Compiles kernels side by side, rather than each at its first launch.
    pub fn load(&self, kernels: &[KernelId]) -> Result<()> {
        let Some(gpu) = self.gpu() else { return Ok(()) };
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        // Not on the engine's pool: a worker that waits for a kernel could be the one to make it.
        kernels.chunks(threads).try_for_each(|kernels| {
            std::thread::scope(|scope| {
                let load = |id| {
                    std::thread::Builder::new()
                        .spawn_scoped(scope, move || gpu.load(&self.kernel(id)))
                };
                let loads: Vec<_> = kernels.iter().map(load).collect();
                loads.into_iter().try_for_each(|load| {
                    let load =
                        load.map_err(|error| hushgrid_runtime::Error::Threads(error.to_string()))?;
                    Ok(load.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
                })
            })
        })
    }

    fn comb_window(&self, comb: &Comb, rows: usize) -> u32 {
        let is_large = comb.domain.bits() > 256;
        let window = match (&self.backend, comb.usage) {
            (Backend::Gpu(_), CombUse::SecretScalars) => 8,
            (Backend::Gpu(_), CombUse::PublicGenerator) if !is_large => 16,
            (Backend::Gpu(_), _) => 12,
            (Backend::Emulated(_), _) => 7,
            (_, CombUse::SecretScalars) => 6,
            _ if rows < ROWS_FOR_WIDE_COMB => 6,
            (_, CombUse::PublicGenerator) if !is_large => 11,
            _ => 8,
        };
        // No entry may be infinity, which only a test's tiny curve could make it.
        window.min(comb.domain.order().bits() as u32 - 1)
    }

    fn comb(&self, comb: &Comb, window: u32) -> Result<Arc<Table>> {
        let Comb { domain, point, mode, .. } = comb.clone();
        let key = CombKey { domain, point, mode, window };
        {
            let mut combs = self.combs.lock();
            if let Some(index) = combs.iter().position(|(known, _)| *known == key) {
                combs[..=index].rotate_right(1);
                return Ok(combs[0].1.clone());
            }
        }
        let table = self.build_comb(&key)?;
        let mut combs = self.combs.lock();
        combs.insert(0, (key, table.clone()));
        combs.truncate(KEPT_COMBS);
        Ok(table)
    }

    /// The size of a point in a table.
    pub fn entry_bytes(&self, domain: &Domain) -> usize {
        let element_bytes = match self.backend {
            Backend::Native { .. } => host::limb_bytes(domain),
            _ => 4 * device::limbs(domain),
        };
        element_bytes * if *domain == Domain::Curve25519 { 3 } else { 2 * domain.degree() }
    }

    fn build_comb(&self, CombKey { domain, point, mode, window }: &CombKey) -> Result<Arc<Table>> {
        let entry_bytes = self.entry_bytes(domain);
        let entries = (domain.scalar_bits().div_ceil((*window).into()) as usize) << (window - 1);
        let mut job = Job::new(entries / COMB_SEGMENT);
        let cells =
            vec![job.output(COMB_SEGMENT * entry_bytes), job.input(Column::repeated(point))];
        let kernel = self.kernel(&KernelId::Arithmetic(Arithmetic::BuildComb, domain.clone()));
        job.stage(Stage {
            kernel,
            cells,
            tables: vec![],
            flags: mode | flags::table_window(0, *window),
        });
        self.table(&job)
    }

    pub fn table(&self, job: &Job) -> Result<Arc<Table>> {
        Ok(match &self.backend {
            Backend::Native { cpu, .. } => cpu.table(job),
            Backend::Emulated(cpu) => cpu.table(job),
            Backend::Gpu(gpu) => gpu.table(job),
        }?)
    }

    /// The job that runs the first `rows` rows of a plan here.
    pub fn job<'a>(&self, plan: &'a Plan, rows: usize) -> Result<Job<'a>> {
        let (mut job, slots) = plan.columns(rows);
        for step in &plan.steps {
            let cells = step.cells.iter().map(|cell| cell.slot(&slots)).collect();
            let kernel = self.kernel_for(&plan.kernel_of(step), plan.items(step, rows));
            let mut stage = Stage { kernel, cells, tables: vec![], flags: step.flags };
            for (index, comb) in step.combs.iter().enumerate() {
                let window = self.comb_window(comb, rows);
                stage.tables.push(self.comb(comb, window)?);
                stage.flags |= flags::table_window(index, window);
            }
            stage.tables.extend(step.slab.as_ref().map(|slab| slab.table(self)).transpose()?);
            match step.across {
                Some((per_group, per_item)) => {
                    let status = step.status.map(|room| room.slot(&slots));
                    job.stage_across(stage, Across { per_group, per_item, status });
                }
                None => job.stage(stage),
            }
        }
        Ok(job)
    }

    pub fn run(&self, plan: &Plan, rows: usize) -> Result<Vec<Rows>> {
        let job = if rows == 0 { plan.columns(0).0 } else { self.job(plan, rows)? };
        Ok(plan.results(self.run_job(&job)?))
    }

    /// As [`Self::run`], by the code that a large batch runs, however few the rows are.
    pub(super) fn run_on_trial(&self, plan: &Plan, rows: usize) -> Result<Vec<Rows>> {
        let mut job = self.job(plan, rows)?;
        job.use_whole_blocks();
        Ok(plan.results(self.run_job(&job)?))
    }

    pub fn run_job(&self, job: &Job) -> Result<Outcome> {
        Ok(match &self.backend {
            Backend::Native { cpu, .. } => cpu.run(job),
            Backend::Emulated(cpu) => cpu.run(job),
            Backend::Gpu(gpu) => gpu.run(job),
        }?)
    }
}
