//! Prime fields, curves, signatures and pairings.

mod cases;
mod pairing;
mod sums;

use crate::stopwatch::Stopwatch;
use crate::{Family, Measurement, Result, bad_input};
use hushgrid_algebra::{Curve, Engine, Strength};

/// It claims any `OPERATION/CURVE`, and explains those that it lacks, so it is listed last.
pub(crate) const FAMILY: Family =
    Family { usual, claims: |name| name.contains('/'), run: crate::Run::Alone(run) };

fn usual() -> Vec<&'static str> {
    vec![
        "field-mul/secp256k1",
        "field-mul/sm2",
        "field-mul/alt-bn128",
        "verify/secp256k1",
        "verify/sm2",
        "verify/p256",
        "sign/secp256k1",
        "sign/sm2",
        "ecdh/secp256k1",
        "mul/sm2",
        "add/sm2",
        "mul/ristretto255",
        "mul/brainpoolP256r1",
        "mul/p384",
        "mul/p521",
        "pairing/alt-bn128",
        "pairing/bn254-nogami",
        "pairing/bls12-381",
        "msm-20/alt-bn128",
        "msm-20/bls12-381",
    ]
}

pub(crate) fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    let (operation, subject) = name.split_once('/').unwrap_or_default();
    let mut stopwatch = Stopwatch::new(engine, name, rows);
    if let Some(words) = operation.strip_prefix("msm-") {
        sums::run(&mut stopwatch, &Curve::lookup(subject, Strength::AllowInsecure)?, words)?;
        return Ok(stopwatch.measurements);
    }
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let case = cases::ALL.iter().find(|(known, _)| plain(known) == plain(operation));
    let (_, case) = case.ok_or_else(|| {
        let known = cases::ALL.map(|(known, _)| known).join(", ");
        bad_input(format!("unknown benchmark {operation:?}; choose from {known}, msm-N"))
    })?;
    case(&mut stopwatch, &Curve::lookup(subject, Strength::AllowInsecure)?)?;
    Ok(stopwatch.measurements)
}
