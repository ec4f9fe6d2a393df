//! Benchmarks on distinct random inputs. Each checks its results, and fails on a wrong one.

mod cases;
mod pairing;
pub(crate) mod timing;

use crate::{Curve, Engine, Error, Result, Strength};
use timing::Stopwatch;

/// One figure: the median of five runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Measurement {
    /// `operation/curve`.
    pub name: String,
    /// `cpu` or `cuda:N`.
    pub device: String,
    /// `resident`, from GPU memory to GPU memory; or `host`, from host memory to host memory.
    pub scope: &'static str,
    /// The rate.
    pub value: f64,
    /// What `value` counts.
    pub unit: &'static str,
    /// The size of the batch.
    pub rows: usize,
    /// The time of one batch.
    pub seconds: f64,
}

/// The benchmarks that run when none is named.
pub fn names() -> Vec<&'static str> {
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
    ]
}

/// Runs `operation/curve`, by default on a batch that fills the device.
///
/// # Errors
/// If there is no such benchmark, the device fails, or a result is wrong.
pub fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    let Some((operation, subject)) = name.split_once('/') else {
        return Err(Error::UnknownName(format!(
            "unknown benchmark {name:?}; name one as verify/p256"
        )));
    };
    if rows == Some(0) {
        return crate::error::invalid("a benchmark needs at least one row");
    }
    let mut stopwatch = Stopwatch::new(engine, name, rows);
    if operation == "field-mul" {
        cases::field_mul(&mut stopwatch, subject)?;
    } else {
        let case = crate::names::find("benchmark", operation, &cases::ON_CURVES)?;
        case(&mut stopwatch, &Curve::lookup(subject, Strength::AllowInsecure)?)?;
    }
    Ok(stopwatch.measurements)
}
