//! Circuits between two parties, and garbling alone. Their rows are AND gates.

pub(crate) mod compiled;
mod online;
mod throughput;

use std::time::Instant;

use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::random;
use hushgrid_circuit::Program;
use hushgrid_circuit::align::{Alphabet, Comparison, Gaps, Matrix};
use hushgrid_circuit::samples::{lanes_program, wide_program};
use hushgrid_circuit::testing::Dice;
use hushgrid_garble::Processor;
use hushgrid_programs::{Options, Schedule};

use crate::{Error, Family, Measurement, Result, bad_input};

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["garble/and", "edit/bytes-5000", "local/60", "local/1000"],
    claims: |name| ["garble/", "edit/", "local/", "schedule/"].iter().any(|o| name.starts_with(o)),
    run: |engine, name, rows| {
        let figures = run(name, rows, &options(engine))?;
        Ok(figures.into_iter().map(|figure| measurement(name, figure)).collect())
    },
};

const RUNS: usize = 5;

/// One figure.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Where it was measured.
    pub device: Device,
    /// `resident`, `host` or `online`.
    pub scope: &'static str,
    /// The rate or the time.
    pub value: f64,
    /// What `value` counts.
    pub unit: &'static str,
    /// AND gates in one run.
    pub and_gates: u64,
    /// The time of one run.
    pub seconds: f64,
}

/// Runs a benchmark. `size` is the lanes of 2,048 ANDs; or the width of a level, or the side of a
/// grid, for those schedules.
///
/// # Errors
/// If there is no such benchmark, the device fails, or a result is wrong.
pub fn run(name: &str, size: Option<usize>, options: &Options) -> Result<Vec<Figure>> {
    let unknown = || {
        Error::Input(format!(
            "there is no benchmark {name:?}; try garble/and, edit/dna-2000, local/100 or schedule/coarse"
        ))
    };
    let mut options = options.clone();
    let processor = options.processor.insert(options.open_processor()?).clone();
    let dice = &mut Dice(random::value()?);
    let length = |text: &str| text.parse().map_err(|_| unknown());
    match name.split_once('/').ok_or_else(unknown)? {
        ("garble", "and") => {
            // Garbling into memory is not held back by the channel, so there `auto` takes the GPU.
            let gpu =
                (options.device == Device::Auto).then(|| Processor::open(Device::Cuda(0)).ok());
            let processor = gpu.flatten().unwrap_or(processor);
            let mut figures = throughput::measure(&processor, options.thread_count(), size, dice)?;
            let program =
                lanes_program(size.unwrap_or(options.thread_count() << 13)).map_err(bad_input)?;
            figures.push(online::program(&program, &options, dice)?.rate());
            Ok(figures)
        }
        ("garble", kernel) => {
            let found = Processor::on_cpu().into_iter().find(|found| found.name() == kernel);
            throughput::measure(&found.ok_or_else(unknown)?, options.thread_count(), size, dice)
        }
        ("edit", variant) => {
            let (alphabet, symbols) = variant.split_once('-').ok_or_else(unknown)?;
            let edit = Comparison::edit(alphabet.parse().map_err(bad_input)?);
            Ok(vec![online::alignment(&edit, length(symbols)?, &options, dice)?])
        }
        ("local", symbols) => {
            let local =
                Comparison::local(Matrix::blosum62(), Gaps::new(12, 7)).map_err(bad_input)?;
            Ok(vec![online::alignment(&local, length(symbols)?, &options, dice)?])
        }
        ("schedule", schedule) => {
            options.schedule = schedule.parse()?;
            let program = suited_to(options.schedule, size).map_err(bad_input)?;
            Ok(vec![online::program(&program, &options, dice)?.rate()])
        }
        _ => Err(unknown()),
    }
}

/// Times both parties on a program, with random inputs.
///
/// # Errors
/// If the device fails, or a result is wrong.
pub fn program(program: &Program, options: &Options) -> Result<Figure> {
    let mut options = options.clone();
    options.processor = Some(options.open_processor()?);
    online::program(program, &options, &mut Dice(random::value()?))
}

/// A circuit on which a schedule can show its gain over one thread.
fn suited_to(schedule: Schedule, size: Option<usize>) -> hushgrid_circuit::Result<Program> {
    match schedule {
        Schedule::Fine => {
            let width = size.unwrap_or(1 << 16).clamp(8, 1 << 22);
            wide_program(width, (1 << 24) / width)
        }
        Schedule::Wavefront => Comparison::edit(Alphabet::Bytes).program([size.unwrap_or(1800); 2]),
        _ => lanes_program(size.unwrap_or(1 << 14)),
    }
}

impl Figure {
    fn time(device: Device, scope: &'static str, and_gates: u64, mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        let seconds = times[times.len() / 2];
        Self { device, scope, value: seconds, unit: "s", and_gates, seconds }
    }

    fn rate(self) -> Self {
        Self { value: self.and_gates as f64 / self.seconds, unit: "AND/s", ..self }
    }
}

fn time_runs(mut run: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
    let timed = |_| {
        let started = Instant::now();
        run().map(|()| started.elapsed().as_secs_f64())
    };
    (0..RUNS).map(timed).collect()
}

fn check(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(crate::wrong_result("the garbled answer is not the clear one")) }
}

fn options(engine: &Engine) -> Options {
    let mut options = Options::default();
    options.threads = Some(engine.install(rayon::current_num_threads));
    options.device = match engine.device_used().parse() {
        Ok(chosen @ Device::Cuda(_)) => chosen,
        _ if engine.has_gpu() => Device::Auto,
        _ => Device::Cpu,
    };
    options
}

fn measurement(name: &str, figure: Figure) -> Measurement {
    Measurement {
        name: name.to_owned(),
        device: figure.device.to_string(),
        scope: figure.scope,
        value: figure.value,
        unit: figure.unit,
        rows: figure.and_gates as usize,
        seconds: figure.seconds,
        note: None,
    }
}
