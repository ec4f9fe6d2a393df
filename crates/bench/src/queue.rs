//! The queue's latency against its load.
//!
//! Requests are due at a fixed rate whatever the queue does, and latency counts from when each was
//! due. So a queue that falls behind shows it, even if it makes its caller wait.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use hushgrid_algebra::{Column, Device, Engine, Error, Result};

use hushgrid_operations::Operation;
use hushgrid_operations::queue::{Limits, Queue, Ticket};

use crate::{Family, Measurement};

const FIRST_LOAD: usize = 1000;
const STEP_SECONDS: f64 = 0.5;
/// The requests of a step are distinct up to this many, which is more than a queue holds.
const MOST_SAMPLES: usize = 1 << 18;
/// One request in this many has another row's message.
const TAMPERED: usize = 97;

pub(crate) const FAMILY: Family = Family {
    usual: Vec::new,
    claims: |name| crate::operation(name) == "queue",
    run: crate::Run::Alone(run),
};

/// Each load gives two lines, whose seconds are a request's latency.
fn run(engine: &Engine, name: &str, rows: Option<usize>) -> crate::Result<Vec<Measurement>> {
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
            scope: scope.into(),
            value: step.served,
            unit: "ops/s",
            rows: step.requests,
            seconds: latency.as_secs_f64(),
            note: None,
        })
    });
    Ok(lines.collect())
}

/// What one load gave.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Requests that were due each second.
    pub offered: usize,
    /// Requests that were answered each second.
    pub served: f64,
    /// How many there were.
    pub requests: usize,
    /// The median latency.
    pub median: Duration,
    /// The 99th percentile.
    pub p99: Duration,
}

/// Verifies signatures under a load that grows fourfold until the queue falls behind. No step has
/// more than `most_requests`.
///
/// # Errors
/// If the curve has no signatures, the device fails, or a verdict is wrong.
pub fn latency(engine: &Arc<Engine>, curve: &str, most_requests: usize) -> Result<Vec<Step>> {
    let operation = |name| Operation::new(name, &[("curve", curve)]);
    let (sign, verify) = (operation("sign")?, operation("verify")?);
    let queue = Queue::new(Arc::clone(engine), verify.clone(), Limits::default())?;
    let mut steps = Vec::new();
    for offered in std::iter::successors(Some(FIRST_LOAD), |load| Some(4 * load)) {
        let requests = (offered as f64 * STEP_SECONDS) as usize;
        let samples = requests.min(most_requests).clamp(2, MOST_SAMPLES);
        let settings = [("curve", curve), ("count", &samples.to_string())];
        let keys = Operation::new("keygen", &settings)?.run(engine, &[])?;
        // Each key signs itself, which makes the messages distinct.
        let public = keys[1].column();
        let signatures = sign.run(engine, &[keys[0].column(), public])?;
        let columns = [public, signatures[0].column(), public];
        // Kernels, tables and buffers are made before the clock starts.
        verify.run(engine, &columns)?;
        let step = offer(&queue, columns, offered, requests.min(most_requests))?;
        steps.push(step);
        if step.served < 0.8 * offered as f64 || requests >= most_requests {
            break;
        }
    }
    Ok(steps)
}

fn offer(queue: &Queue, columns: [Column; 3], offered: usize, requests: usize) -> Result<Step> {
    let [public, signature, message] = columns;
    let (samples, start) = (public.rows().unwrap_or(1), Instant::now());
    let due = |request: usize| start + Duration::from_secs_f64(request as f64 / offered as f64);
    let is_tampered = |request: usize| request.is_multiple_of(TAMPERED);
    let (tickets, taken) = mpsc::channel::<Result<Ticket>>();
    let mut latencies = thread::scope(|scope| {
        scope.spawn(move || {
            (0..requests).try_for_each(|request| {
                thread::sleep(due(request).saturating_duration_since(Instant::now()));
                let [row, signed] =
                    [request, request + usize::from(is_tampered(request))].map(|row| row % samples);
                let cells = [public.get(row), signature.get(row), message.get(signed)];
                tickets.send(queue.submit(&cells)).ok()
            })
        });
        let latency = |(request, ticket): (usize, Result<Ticket>)| {
            if ticket?.wait()?.status().is_ok() == is_tampered(request) {
                return Err(Error::WrongResult("the queue gave a wrong verdict".into()));
            }
            Ok(due(request).elapsed())
        };
        taken.into_iter().enumerate().map(latency).collect::<Result<Vec<_>>>()
    })?;
    let served = requests as f64 / start.elapsed().max(due(requests) - start).as_secs_f64();
    latencies.sort_unstable();
    let [median, p99] = [50, 99].map(|percent| latencies[requests * percent / 100]);
    Ok(Step { offered, served, requests, median, p99 })
}
