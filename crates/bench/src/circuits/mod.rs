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
use hushgrid_programs::{Protocol, Schedule};

use crate::{Error, Family, Measurement, Result, Route, Run, bad_input};
use online::Pair;

pub(crate) const FAMILY: Family = Family {
    usual: || {
        vec!["garble/and", "share/and", "edit/bytes-5000", "local/60", "local/1000", "search/10000"]
    },
    claims: |name| {
        ["garble/", "share/", "edit/", "local/", "search/", "schedule/"]
            .iter()
            .any(|it| name.starts_with(it))
    },
    run: Run::TwoParties(run),
};

const RUNS: usize = 5;

/// `size` is the lanes of 2,048 ANDs; or the width of a level, or the side of a grid, for those
/// schedules.
fn run(
    engine: &Engine,
    name: &str,
    size: Option<usize>,
    route: &Route,
) -> Result<Vec<Measurement>> {
    let unknown = || {
        Error::Input(format!(
            "there is no benchmark {name:?}; try garble/and, share/and, edit/dna-2000, local/100, search/1000 or schedule/coarse"
        ))
    };
    let (plain_name, protocol) = without_protocol(name);
    let (family, variant) = plain_name.split_once('/').ok_or_else(unknown)?;
    let protocol = match family {
        "garble" | "schedule" => Protocol::Garble,
        "share" => Protocol::Share,
        _ => protocol,
    };
    let mut pair = Pair::new(engine, name, route, protocol)?;
    let (threads, dice) = (pair.options.thread_count(), &mut Dice(random::value()?));
    let alone = |processor: &Processor, dice: &mut Dice| match route.is_loopback() {
        true => throughput::measure(name, processor, threads, size, dice),
        false => Ok(Vec::new()),
    };
    let length = |text: &str| text.parse().map_err(|_| unknown());
    // Enough for some seconds on a slow link.
    let lanes = |most: usize, a_megabit: f64| {
        size.unwrap_or(
            route.megabits().map_or(usize::MAX, |rate| (rate * a_megabit) as usize).clamp(1, most),
        )
    };
    match (family, variant) {
        ("garble", "and") => {
            // Garbling into memory is not held back by the channel, so there `auto` takes the GPU.
            let gpu = (pair.options.device == Device::Auto)
                .then(|| Processor::open(Device::Cuda(0)).ok());
            let mut figures =
                alone(&gpu.flatten().map_or_else(|| pair.options.open_processor(), Ok)?, dice)?;
            figures.push(rate(pair.lanes(lanes(threads << 13, 16.0), dice)?.swap_remove(0)));
            Ok(figures)
        }
        ("garble", kernel) if route.is_loopback() => alone(
            &Processor::on_cpu().into_iter().find(|it| it.name() == kernel).ok_or_else(unknown)?,
            dice,
        ),
        ("share", "and") => {
            let on_gpu = pair.options.sharing.insert(pair.options.open_sharing(true)?).device()
                != Device::Cpu;
            let mut figures =
                pair.lanes(lanes(if on_gpu { 1 << 20 } else { threads << 15 }, 1024.0), dice)?;
            figures[0] = rate(figures[0].clone());
            Ok(figures)
        }
        ("edit", variant) => {
            let (alphabet, symbols) = variant.split_once('-').ok_or_else(unknown)?;
            pair.alignment(
                &Comparison::edit(alphabet.parse().map_err(bad_input)?),
                length(symbols)?,
                dice,
            )
        }
        ("local", symbols) => {
            let local =
                Comparison::local(Matrix::blosum62(), Gaps::new(12, 7)).map_err(bad_input)?;
            pair.alignment(&local, length(symbols)?, dice)
        }
        ("search", records) => pair.search(length(records)?, dice),
        ("schedule", schedule) => {
            pair.options.schedule = schedule.parse()?;
            let program = suited_to(pair.options.schedule, size).map_err(bad_input)?;
            Ok(vec![rate(pair.program(&program, dice)?.swap_remove(0))])
        }
        _ => Err(unknown()),
    }
}

/// The end of the name of a benchmark that runs under dual execution.
const DUAL: &str = "-dual";

/// A name may end in `-garble`, `-share` or `-dual`, in place of `auto`.
fn without_protocol(name: &str) -> (&str, Protocol) {
    if let Some(plain) = name.strip_suffix(DUAL) {
        return (plain, Protocol::Garble);
    }
    let fixed = |protocol| Some((name.strip_suffix(&format!("-{protocol}"))?, protocol));
    fixed(Protocol::Garble).or(fixed(Protocol::Share)).unwrap_or((name, Protocol::Auto))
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

/// The median of some runs of so many ANDs, in seconds.
fn median(
    name: &str,
    device: Device,
    scope: String,
    ands: u64,
    mut times: Vec<f64>,
) -> Measurement {
    times.sort_by(f64::total_cmp);
    let (name, device, seconds) = (name.to_owned(), device.to_string(), times[times.len() / 2]);
    Measurement {
        name,
        device,
        scope,
        value: seconds,
        unit: "s",
        rows: ands as usize,
        seconds,
        note: None,
    }
}

fn rate(time: Measurement) -> Measurement {
    Measurement { value: time.rows as f64 / time.seconds, unit: "AND/s", ..time }
}

fn time_runs(mut run: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
    let timed = |_| {
        let started = Instant::now();
        run().map(|()| started.elapsed().as_secs_f64())
    };
    (0..RUNS).map(timed).collect()
}

fn check(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(crate::wrong_result("the answer is not the clear one")) }
}
