//! A burst of secret handshakes, and record look-up under load.

mod burst;
mod lookup;

use crate::{Error, Family, Measurement, Result, Route};
use hushgrid_algebra::Engine;

const BURST: &str = "handshake/burst";
const LOOKUP: &str = "records/lookup";

pub(crate) const FAMILY: Family = Family {
    usual: || vec![BURST, LOOKUP],
    claims: |name| name.starts_with("handshake") || name.starts_with("records"),
    run: crate::Run::TwoParties(run),
};

/// The seconds of the run, and each figure's suffix, value and unit.
type Figures = (f64, Vec<(&'static str, f64, &'static str)>);

fn run(
    engine: &Engine,
    name: &str,
    rows: Option<usize>,
    route: &Route,
) -> Result<Vec<Measurement>> {
    let (usual_rows, measure): (_, fn(_, _, _) -> _) = match name {
        // Both ends of 400 connections fit the usual limit of 1,024 open files.
        BURST => (400, burst),
        LOOKUP => (1_000_000, lookup),
        _ => {
            return Err(Error::Input(format!(
                "there is no benchmark {name:?}; try {BURST} or {LOOKUP}"
            )));
        }
    };
    let rows = rows.unwrap_or(usual_rows);
    let (seconds, figures) = measure(engine, rows, route)?;
    let measurement = |(suffix, value, unit)| {
        let (name, device) = (format!("{name}{suffix}"), engine.device_used());
        Measurement { name, device, scope: route.scope(), value, unit, rows, seconds, note: None }
    };
    Ok(figures.into_iter().map(measurement).collect())
}

fn burst(engine: &Engine, callers: usize, route: &Route) -> Result<Figures> {
    let burst = burst::burst(engine, callers, route)?;
    let figures = vec![
        ("", callers as f64 / burst.seconds, "/s"),
        (":pairing-time", burst.pairing_seconds, "s"),
        (":batches", burst.batches as f64, "batches"),
        (":largest-batch", burst.largest_batch as f64, "rows"),
    ];
    Ok((burst.seconds, figures))
}

fn lookup(engine: &Engine, rows: usize, route: &Route) -> Result<Figures> {
    let run = lookup::run(engine, rows, route)?;
    let count = run.latencies.len();
    let percentile = |percent: usize| run.latencies[(count * percent).div_ceil(100) - 1];
    let figures = vec![
        ("", count as f64 / run.seconds, "/s"),
        (":p50", percentile(50), "s"),
        (":p90", percentile(90), "s"),
        (":p99", percentile(99), "s"),
        (":slowest", percentile(100), "s"),
        (":checked", count as f64, "rows"),
        (":largest-batch", run.largest_batch as f64, "rows"),
        (":seal", run.sealing_seconds, "s"),
        (":bucket", run.bucket_bytes as f64, "B"),
    ];
    Ok((run.seconds, figures))
}
