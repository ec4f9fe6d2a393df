//! Looks for time that depends on a secret scalar: batches of one sparse scalar against batches of
//! random ones, in a random order, compared by Welch's t. Above 4.5, the difference is real.
//!
//! `leakage [DEVICE]` runs on `cuda` by default. The variable-time path is the control: it must
//! show a difference.

use std::error::Error;

use hushgrid_algebra::testing::{Multiplication, time_multiplication};
use hushgrid_algebra::{Column, Curve, Device, Engine};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// One block of a GPU. A full card would add its clock's answer to the power drawn.
const ROWS: usize = 256;
const BATCHES: usize = 128;
const RUNS: usize = 5;
const THRESHOLD: f64 = 4.5;

/// The mean, and the square of its standard error.
fn summary(samples: &[f64]) -> (f64, f64) {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let variance = samples.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (mean, variance / count)
}

fn differs(engine: &Engine, name: &str, kind: Multiplication) -> Outcome<bool> {
    let curve = Curve::named(name)?;
    let pool = Engine::new(Device::Cpu)?.keygen(&curve, ROWS * BATCHES)?;
    let points = Vec::from_iter((0..ROWS).flat_map(|row| pool.public.column().get(row).to_vec()));
    let points = Column::fixed(&points, points.len() / ROWS)?;
    let sparse: [u8; 32] = std::array::from_fn(|byte| u8::from(byte % 31 == 0));
    let mut samples = [vec![], vec![]];
    for batch in 0..BATCHES {
        let random = |row| pool.secret.column().get(batch * ROWS + row);
        let class = usize::from(random(ROWS - 1)[16] & 1);
        let scalars = Vec::from_iter((0..ROWS).map(|row| [&sparse, random(row)][class])).concat();
        let scalars = Column::fixed(&scalars, sparse.len())?;
        let mut runs = time_multiplication::<RUNS>(engine, &curve, kind, [scalars, points])?;
        runs.sort_by(f64::total_cmp);
        samples[class].push(1e6 * runs[RUNS / 2]);
    }
    let [fixed, random] = samples.map(|samples| summary(&samples));
    let error = (fixed.1 + random.1).sqrt();
    let t = (fixed.0 - random.0) / error;
    println!(
        "{name:14} {:14} fixed {:8.2} µs, random {:8.2} µs, standard error {error:.2} µs, t {t:.1}",
        format!("{kind:?}"),
        fixed.0,
        random.0
    );
    Ok(t.abs() > THRESHOLD)
}

fn main() -> Outcome {
    let device = std::env::args().nth(1).map_or(Ok(Device::Cuda(0)), |name| name.parse())?;
    let engine = Engine::with_threads(device, Some(1))?;
    let mut leaks = false;
    for name in ["secp256k1", "ristretto255"] {
        for kind in [Multiplication::FixedBase, Multiplication::VariableBase] {
            leaks |= differs(&engine, name, kind)?;
        }
    }
    if !differs(&engine, "ristretto255", Multiplication::VariableTime)? {
        return Err("the control showed nothing, so the machine is too noisy to tell".into());
    }
    if leaks { Err("time depends on a secret".into()) } else { Ok(()) }
}
