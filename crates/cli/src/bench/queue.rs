//! The batching queue. Each load gives two lines, whose seconds are a request's latency.

use super::{Family, Measurement};
use crate::outcome::Result;
use hushgrid_algebra::{Device, Engine};
use hushgrid_operations::queue::bench::latency;
use std::sync::Arc;

pub const FAMILY: Family =
    Family { usual: Vec::new, claims: |name| super::operation(name) == "queue", run };

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    let curve = name.split_once('/').map_or("secp256k1", |(_, curve)| curve);
    let device = match engine.device_used().parse() {
        Ok(chosen @ Device::Cuda(_)) => chosen,
        _ if engine.has_gpu() => Device::Cuda(0),
        _ => Device::Cpu,
    };
    let threads = engine.install(rayon::current_num_threads);
    let engine = Arc::new(Engine::with_threads(device, Some(threads))?);
    let steps = latency(&engine, curve, rows.unwrap_or(usize::MAX))?;
    let lines = steps.into_iter().flat_map(|step| {
        [("median", step.median), ("p99", step.p99)].map(|(scope, latency)| Measurement {
            name: format!("queue/{curve}@{}", step.offered),
            device: device.to_string(),
            scope,
            value: step.served,
            unit: "ops/s",
            rows: step.requests,
            seconds: latency.as_secs_f64(),
        })
    });
    Ok(lines.collect())
}
