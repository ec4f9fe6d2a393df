//! One benchmark at growing batch sizes, to find where the GPU overtakes the CPU.

use super::{Benchmark, Measurement, Printer};
use crate::context::Context;
use crate::outcome::{Failure, Result};
use hushgrid_algebra::{Device, Engine};
use std::iter;

const MOST_ROWS: usize = 1 << 22;
/// A device whose batch takes this long is full, and larger batches would only cost time.
const FULL_SECONDS: f64 = 0.25;

/// One device's measurements, by rising batch size.
pub type Series = Vec<Measurement>;

pub struct Sweep {
    pub cpu: Series,
    /// Empty without a GPU.
    pub gpu: Series,
}

impl Sweep {
    /// The smallest batch from which the GPU stays ahead.
    pub fn crossover(&self) -> Option<usize> {
        // Past its last measurement, the CPU is full and keeps its rate.
        let cpu_rate = |index: usize| self.cpu.get(index).or(self.cpu.last()).map_or(0.0, rate);
        let largest_first = self.gpu.iter().enumerate().rev();
        let ahead = largest_first.take_while(|&(index, gpu)| rate(gpu) > cpu_rate(index));
        ahead.last().map(|(_, gpu)| gpu.rows)
    }
}

/// Rows a second.
pub fn rate(measurement: &Measurement) -> f64 {
    measurement.rows as f64 / measurement.seconds
}

pub fn run(
    context: &Context,
    benchmark: &Benchmark,
    most_rows: Option<usize>,
    printer: &mut Printer,
) -> Result<Sweep> {
    let mut series_on = |device| {
        let engine = Engine::with_threads(device, context.args.threads())?;
        series(&engine, benchmark, most_rows.unwrap_or(MOST_ROWS), printer)
    };
    let cpu = series_on(Device::Cpu)?;
    if !context.engine.has_gpu() {
        context.note("no GPU is in use, so there is no crossover; see `hushgrid devices`");
        return Ok(Sweep { cpu, gpu: Vec::new() });
    }
    let device = match context.args.device {
        Device::Auto => Device::Cuda(0),
        chosen => chosen,
    };
    let sweep = Sweep { cpu, gpu: series_on(device)? };
    printer.crossover(&benchmark.name, &device.to_string(), sweep.crossover())?;
    context.record("device", format!("cpu+{device}"));
    Ok(sweep)
}

fn series(
    engine: &Engine,
    benchmark: &Benchmark,
    most_rows: usize,
    printer: &mut Printer,
) -> Result<Series> {
    let mut series = Series::new();
    for rows in iter::successors(Some(1), |rows| Some(4 * rows)).take_while(|&n| n <= most_rows) {
        // Only times from host memory to host memory compare across devices.
        let from_host = benchmark.run(engine, Some(rows))?.into_iter().find(|m| m.scope == "host");
        let measurement = from_host.ok_or_else(|| {
            Failure::input(format!("{} has no `host` scope, so it cannot be swept", benchmark.name))
        })?;
        printer.measurement(&measurement)?;
        let is_full = measurement.seconds >= FULL_SECONDS;
        series.push(measurement);
        if is_full {
            break;
        }
    }
    Ok(series)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed(seconds: &[f64]) -> Series {
        let measurement = |(index, &seconds)| Measurement {
            name: String::new(),
            device: String::new(),
            scope: "host".into(),
            value: 0.0,
            unit: "",
            rows: 1usize << (2 * index),
            seconds,
            note: None,
        };
        seconds.iter().enumerate().map(measurement).collect()
    }

    #[test]
    fn the_crossover_is_where_the_gpu_stays_ahead() {
        let crossover = |gpu| Sweep { cpu: timed(&[1.0, 4.0, 16.0]), gpu: timed(gpu) }.crossover();
        assert_eq!(crossover(&[5.0, 5.0, 5.0]), Some(16));
        assert_eq!(crossover(&[0.5, 5.0, 5.0]), Some(16));
        assert_eq!(crossover(&[20.0, 20.0, 20.0, 20.0]), Some(64));
        assert_eq!(crossover(&[20.0, 20.0, 20.0]), None);
        assert_eq!(crossover(&[]), None);
    }
}
