//! What tests and tuning need beyond the public interface.

use std::sync::Arc;
use std::time::Instant;

use hushgrid_runtime::{Code, Cpu, Source};

use crate::card::Signing;
use crate::curve::weierstrass::Weierstrass;
use crate::engine::executor::{Backend, Executor};
pub use crate::kernel::device::Tuning;
pub use crate::kernel::host::Instructions;
use crate::kernel::{Arithmetic, KernelId, device};
use crate::ops::points::{plan_mul_generator, plan_mul_vartime};
use crate::ops::warm_up;
use crate::plan::Plan;
pub use crate::sums::pace::Pace;
use crate::{Column, Curve, Device, Engine, Message, Points, Result, Rows, SignatureOptions};

unsafe extern "C" {
    fn hg_classify(bytes: *const u8, length: usize, secret: bool) -> bool;
}

/// An engine on the CPU that uses these instructions and no more.
///
/// # Safety
/// The processor (or Valgrind) must be able to run them.
pub unsafe fn cpu_engine(instructions: Instructions, threads: Option<usize>) -> Result<Engine> {
    let mut engine = Engine::with_threads(Device::Cpu, threads)?;
    engine.cpu = Executor::new(Backend::Native { cpu: engine.threads.clone(), instructions });
    Ok(engine)
}

fn emulator(threads: u32) -> Result<Executor> {
    let mut executor = Executor::new(Backend::Emulated(Cpu::emulating_gpu(None)?));
    executor.retune = Box::new(move |_, tuning| {
        // A row that takes a whole block still does.
        let is_team = tuning.threads_per_row == tuning.threads;
        let threads_per_row = if is_team { threads } else { tuning.threads_per_row };
        Tuning { threads, threads_per_row, rows: tuning.rows.min(2), ..tuning }
    });
    Ok(executor)
}

/// An engine that runs the GPU's source on the host, in blocks of two warps.
pub fn emulated_engine() -> Result<Engine> {
    as_for_large_batches(&Engine::new(Device::Cpu)?)
}

/// As [`retuned`], with the code of large batches. Tests are small, and would otherwise never run it.
pub fn as_for_large_batches(engine: &Engine) -> Result<Engine> {
    retuned(engine, |_, tuning| match tuning.threads_per_row {
        4 => Tuning { threads_per_row: 1, window: 5, ..tuning },
        8 => Tuning { threads_per_row: 2, ..tuning },
        _ => tuning,
    })
}

/// An engine that takes emulation, in blocks of this many threads, for its GPU.
pub fn engine_with_emulated_gpu(device: Device, threads: u32) -> Result<Engine> {
    let mut engine = Engine::with_threads(Device::Cpu, Some(1))?;
    (engine.device, engine.gpu) = (device, Some(emulator(threads)?).into());
    Ok(engine)
}

/// What stands in for one of several GPUs.
#[derive(Clone, Copy, Debug)]
pub enum Card {
    /// CPU cores.
    Cpu,
    /// Emulation, in blocks of this many threads.
    Emulated(u32),
    /// The GPU with this number, which may be named more than once.
    Real(usize),
}

/// An engine that shares large batches among these.
pub fn engine_with_cards(cards: &[Card]) -> Result<Engine> {
    let open = |card: &Card| match *card {
        Card::Cpu => Ok(Engine::with_threads(Device::Cpu, Some(1))?.cpu),
        Card::Emulated(threads) => emulator(threads),
        Card::Real(ordinal) => crate::engine::open(ordinal),
    };
    let mut engine = Engine::new(Device::Cpu)?;
    (engine.device, engine.gpu) = (Device::EveryCuda, Some(open(&cards[0])?).into());
    engine.other_gpus = cards[1..].iter().map(open).collect::<Result<_>>().into();
    Ok(engine)
}

/// The sources of the kernels that only a GPU runs.
pub fn sources_for_cards_alone() -> [Source; 2] {
    [device::publishing(), device::probe()].map(|code| match code {
        Code::Device { source, .. } => source,
        Code::Host { .. } => unreachable!("it is device code"),
    })
}

/// The time of a double-precision multiply-add on the engine's GPU, over that of an integer one.
pub fn cost_of_doubles(engine: &Engine) -> Option<Result<f64>> {
    Some(crate::engine::probe::cost_of_doubles(engine.usable_gpu()?.gpu()?))
}

/// An engine on the same GPU as `engine`, or emulating if it has none, whose kernels are tuned
/// otherwise.
pub fn retuned(
    engine: &Engine,
    retune: impl Fn(&str, Tuning) -> Tuning + Send + Sync + 'static,
) -> Result<Engine> {
    let mut tuned = Engine::new(Device::Cpu)?;
    if let Some(Backend::Gpu(gpu)) = engine.usable_gpu().map(|executor| &executor.backend) {
        let mut executor = Executor::new(Backend::Gpu(Arc::clone(gpu)));
        executor.retune = Box::new(retune);
        tuned.device = engine.device;
        tuned.gpu = Some(executor).into();
    } else {
        tuned.cpu = emulator(64)?;
        let small = std::mem::replace(&mut tuned.cpu.retune, Box::new(|_, tuning| tuning));
        tuned.cpu.retune = Box::new(move |name, tuning| small(name, retune(name, tuning)));
    }
    Ok(tuned)
}

/// Changes how an engine divides its sums, on each of its devices.
pub fn repace(engine: &mut Engine, repace: impl Fn(Pace) -> Pace + Clone + Send + Sync + 'static) {
    let others = engine.other_gpus.get_mut().into_iter().flatten().flatten();
    let gpus = engine.gpu.get_mut().into_iter().flatten().chain(others);
    for executor in gpus.chain([&mut engine.cpu]) {
        executor.repace = Box::new(repace.clone());
    }
}

/// What a screen alone makes of some signatures, in groups of so many rows.
pub fn screen(
    engine: &Engine,
    curve: &Curve,
    options: &SignatureOptions,
    columns: [Column; 2],
    message: Message,
    group_rows: usize,
) -> Result<Rows> {
    let (settings, executor) =
        (options.settings(curve)?, engine.usable_gpu().unwrap_or(&engine.cpu));
    let (pace, rows) = (executor.pace(&curve.domain), columns[1].rows().unwrap_or(1));
    let plan = engine.plan_screen(&settings, columns, message, (&pace, group_rows), rows)?;
    engine.prove_screen(executor, &settings, &plan)?;
    Ok(executor.run(&plan, rows)?.swap_remove(0))
}

/// A multiplication whose time may be compared between scalars.
#[derive(Clone, Copy, Debug)]
pub enum Multiplication {
    /// Of the generator, as in signing and key generation.
    FixedBase,
    /// Of each row's point, as in ECDH.
    VariableBase,
    /// By the first row's scalar, taken as public.
    VariableTime,
}

/// The seconds of several runs: of the kernels alone on a GPU.
pub fn time_multiplication<const RUNS: usize>(
    engine: &Engine,
    curve: &Curve,
    kind: Multiplication,
    [scalars, points]: [Column; 2],
) -> Result<[f64; RUNS]> {
    let plan = match kind {
        Multiplication::FixedBase => plan_mul_generator(curve, scalars),
        Multiplication::VariableBase => engine.plan_mul(curve, scalars, points),
        Multiplication::VariableTime => plan_mul_vartime(curve, scalars.get(0), points),
    }?;
    let executor = engine.usable_gpu().unwrap_or(&engine.cpu);
    let job = executor.job(&plan, plan.rows)?;
    let resident = executor.gpu().map(|gpu| gpu.upload(&job)).transpose()?;
    let mut seconds = [0.0; RUNS];
    for run in &mut seconds {
        let start = Instant::now();
        *run = match &resident {
            Some(resident) => resident.launch()?,
            None => executor.run(&plan, plan.rows).map(|_| start.elapsed())?,
        }
        .as_secs_f64();
    }
    Ok(seconds)
}

/// A plan's results, and on a GPU the seconds that each kernel took.
pub type Timed = (Rows, Vec<(&'static str, f64)>);

/// The pairings of `p` and `q`.
pub fn time_pairing_stages(engine: &Engine, curve: &Curve, [p, q]: [Column; 2]) -> Result<Timed> {
    time_stages(engine, &engine.plan_pairing_product(curve, &[(p, q)])?)
}

/// The sums of the points by some vectors of scalars of one width, each in one piece.
pub fn time_sum_stages(engine: &Engine, points: &Points, scalars: Column) -> Result<Timed> {
    let pace = engine.usable_gpu().unwrap_or(&engine.cpu).pace(&points.curve().domain);
    time_stages(engine, &points.plain_plan(&pace, scalars)?)
}

/// The screen of some signatures, in groups of so many rows.
pub fn time_screen_stages(
    engine: &Engine,
    Signing(curve, options, _): &Signing,
    [keys, signatures, messages]: [Column; 3],
    group_rows: usize,
) -> Result<Timed> {
    let (settings, rows) = (options.settings(curve)?, messages.rows().unwrap_or(1));
    let pace = engine.usable_gpu().unwrap_or(&engine.cpu).pace(&settings.signature_group()?.domain);
    let message = Message::Bytes(messages);
    time_stages(
        engine,
        &engine.plan_screen(&settings, [keys, signatures], message, (&pace, group_rows), rows)?,
    )
}

fn time_stages(engine: &Engine, plan: &Plan) -> Result<Timed> {
    let Some((executor, gpu)) = engine.usable_gpu().and_then(|on| Some((on, on.gpu()?))) else {
        return Ok((engine.run(plan)?, vec![]));
    };
    executor.load(&plan.kernels())?;
    let resident = gpu.upload(&executor.job(plan, plan.rows)?)?;
    resident.launch()?;
    let seconds = resident.launch_by_stage()?.into_iter().map(|time| time.as_secs_f64());
    let stages = plan.steps.iter().map(|step| step.kernel.name()).zip(seconds).collect();
    Ok((plan.results(resident.download()?).swap_remove(0), stages))
}

/// The GPU source of each of a curve's kernels, and of those of its base field.
pub fn sources(curve: &Curve, retune: impl Fn(Tuning) -> Tuning) -> Vec<Source> {
    let field = Arc::new(crate::kernel::Domain::Field(curve.domain.prime().clone()));
    let mut kernels = warm_up::kernels(curve);
    kernels.extend(
        [Arithmetic::Field, Arithmetic::FieldChain]
            .map(|kernel| KernelId::Arithmetic(kernel, field.clone())),
    );
    kernels.iter().map(|id| device::source(id, &retune(Tuning::of(id)))).collect()
}

/// The kernels that warming up a curve would compile, and that this engine has not yet needed.
pub fn unused_kernels(engine: &Engine, curve: &Curve) -> Vec<&'static str> {
    let executor = engine.usable_gpu().unwrap_or(&engine.cpu);
    warm_up::kernels(curve).iter().filter(|id| !executor.has_made(id)).map(KernelId::name).collect()
}

/// A curve of any size, unchecked, from p, a, b, x, y, n and the cofactor.
pub fn tiny_curve(numbers: [u32; 7]) -> Curve {
    let [p, a, b, x, y, n, cofactor] = numbers.map(Into::into);
    Curve::of_weierstrass("tiny", None, Weierstrass { p, a, b, generator: (x, y), n, cofactor })
}

/// Tells Valgrind whether these bytes are secret. Returns whether it is there.
pub fn classify(bytes: &[u8], secret: bool) -> bool {
    // SAFETY: the function neither reads nor writes the bytes.
    unsafe { hg_classify(bytes.as_ptr(), bytes.len(), secret) }
}

/// The sum of the points that the two halves of each cell of uniform bytes map to.
pub fn map_to_curve(engine: &Engine, curve: &Curve, uniform: Column) -> Result<Rows> {
    let mut plan = Plan::over(&[uniform])?;
    let cells = [plan.output(curve.point_bytes()), plan.input(uniform)];
    plan.compute(Arithmetic::MapToPoint, &curve.domain, &cells, curve.mode());
    engine.run(&plan)
}
