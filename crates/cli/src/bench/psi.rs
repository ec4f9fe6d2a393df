//! Private set intersection, from CSV files to CSV files.

use super::{Family, Measurement};
use crate::outcome::{Failure, Result};
use hushgrid_algebra::Engine;
use hushgrid_protocols::psi::Protocol;
use hushgrid_protocols::psi::bench::Benchmark;

pub const FAMILY: Family =
    Family { usual: || vec!["psi/1M", "psi/10M"], claims: |name| name.starts_with("psi"), run };

/// The time comes first, under the benchmark's own name; other figures have a suffix.
fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    let name = match (name.split_once('/'), rows) {
        (Some((family, _)), Some(rows)) => format!("{family}/{rows}"),
        _ => name.to_owned(),
    };
    let benchmark = Benchmark::named(&name).ok_or_else(|| {
        Failure::input(format!(
            "there is no benchmark {name:?}; try psi/10M, psi-ot/1M or psi-dh/50k"
        ))
    })?;
    let figures = benchmark.run(engine)?;
    let device = if figures.protocol == Protocol::Ot { "cpu".into() } else { engine.device_used() };
    let values = [
        ("", Some(figures.seconds), "s"),
        (":cpu-time", figures.cpu_seconds, "s"),
        (":sent", Some(figures.bytes_sent as f64), "B"),
        (":peak-memory", figures.peak_memory.map(|bytes| bytes as f64), "B"),
        (":spilled", Some(figures.bytes_spilled as f64).filter(|&bytes| bytes > 0.0), "B"),
    ];
    let measurement = |(suffix, value, unit): (&str, Option<f64>, _)| {
        Some(Measurement {
            name: format!("{name}{suffix}"),
            device: device.clone(),
            scope: "online",
            value: value?,
            unit,
            rows: figures.rows as usize,
            seconds: figures.seconds,
        })
    };
    Ok(values.into_iter().filter_map(measurement).collect())
}
