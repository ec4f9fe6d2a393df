//! Commitments to blobs, under a setup whose secret is known here so that they can be checked.

use std::time::Instant;

use hushgrid_algebra::polynomial::{Roots, bit_reversed};
use hushgrid_algebra::prepared::{moduli, random_secrets, scalar_field};
use hushgrid_algebra::{Column, ColumnBuf, Curve, Engine, Group};
use hushgrid_operations::Operation;
use num_bigint::BigUint;

use crate::{Family, Figures, Measurement, Result, wrong_result};

const NAME: &str = "kzg-commit/bls12-381";
const BLOB_BITS: u32 = 12;
const BLOB_NUMBERS: usize = 1 << BLOB_BITS;
const RUNS: usize = 5;
const GPU_BLOBS: usize = 1024;
const CPU_BLOBS_PER_THREAD: usize = 8;

pub(crate) const FAMILY: Family =
    Family { usual: || vec![NAME], claims: |name| name == NAME, run: crate::Run::Alone(run) };

/// c-kzg's text. Lagrange's polynomial for the root x has the value x(τⁿ − 1)/(n(τ − x)) at τ.
fn setup(engine: &Engine, curve: &Curve, roots: &Roots, tau: &[u8]) -> Result<String> {
    let (order, secret) = (moduli(curve)[1], BigUint::from_bytes_be(tau));
    let vanishing = secret.modpow(&BLOB_NUMBERS.into(), order) + order - 1u8;
    let values = (0..BLOB_NUMBERS).map(|index| {
        let root = BigUint::from_bytes_be(roots.column().get(bit_reversed(index, BLOB_BITS)));
        let below = ((&secret + order - &root) * BLOB_NUMBERS).modinv(order).unwrap_or_default();
        (root * &vanishing * below % order).to_bytes_be()
    });
    let in_g1 = engine.mul_generator(curve, &ColumnBuf::from_iter(values))?;
    let powers = ColumnBuf::from_iter([&[1], tau]);
    let in_g2 = engine.mul_generator(&curve.group(Group::G2)?, &powers)?;
    let lines = [&in_g1, &in_g2].into_iter().flat_map(|points| {
        (0..points.len()).map(|row| hex::encode(points.column().get(row)) + "\n")
    });
    Ok(format!("{BLOB_NUMBERS}\n2\n{}", String::from_iter(lines)))
}

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Figures {
    let for_cpu = CPU_BLOBS_PER_THREAD * engine.install(rayon::current_num_threads);
    let rows = rows.unwrap_or(if engine.has_gpu() { GPU_BLOBS } else { for_cpu });
    let curve = Curve::named("bls12-381")?;
    let roots = Roots::new(scalar_field(&curve), 7, BLOB_BITS);
    let tau = random_secrets(engine, &curve, 1)?;
    let tau = tau.column().get(0);
    let text = hex::encode(setup(engine, &curve, &roots, tau)?);
    let commit = Operation::new("kzg-commit", &[("setup-hex", &text)])?;

    let numbers = random_secrets(engine, &curve, rows.saturating_mul(BLOB_NUMBERS))?;
    let numbers = numbers.column().bytes();
    let blobs =
        Column::fixed(numbers, BLOB_NUMBERS * curve.secret_bytes()).map_err(crate::bad_input)?;
    let at_tau =
        engine.evaluate(&roots, numbers, ColumnBuf::from_iter(vec![tau; rows]).column())?;
    let expected = engine.mul_generator(&curve, &at_tau)?;
    let timed = |_| {
        let start = Instant::now();
        let found = commit.run(engine, &[blobs])?.remove(0);
        let seconds = start.elapsed().as_secs_f64();
        let is_right = found.all_ok() && found.column().bytes() == expected.column().bytes();
        is_right.then_some(seconds).ok_or_else(|| wrong_result(format!("{name} failed its check")))
    };
    let mut times = (0..=RUNS).map(timed).collect::<Result<Vec<_>>>()?;
    let first = times.remove(0);
    times.sort_by(f64::total_cmp);
    let seconds = times[RUNS / 2];
    Ok(vec![Measurement {
        name: name.into(),
        // The setup may have been checked on the CPU.
        device: engine.device_used().trim_start_matches("cpu+").into(),
        scope: "host".into(),
        value: rows as f64 / seconds,
        unit: "ops/s",
        rows,
        seconds,
        note: Some(format!("leaves out a first batch of {first:.2} s, which loads the setup")),
    }])
}
