//! Multi-scalar multiplication: `msm-N/CURVE` takes 2^N terms.

use hushgrid_algebra::prepared::{self, random_secrets};
use hushgrid_algebra::{Column, Curve, Group};
use num_bigint::BigUint;
use rayon::prelude::*;

use super::cases::random_points;
use crate::stopwatch::Stopwatch;
use crate::{Result, bad_input};

/// Runs the benchmark whose name has these words after `msm`: the power of two, and then any of `g2`,
/// `sparse` for scalars that are nearly all 0 or 1, and `equal` for one scalar throughout.
pub(super) fn run(watch: &mut Stopwatch, curve: &Curve, words: &str) -> Result<()> {
    let words = Vec::from_iter(words.split('-'));
    let bits = words[0].parse::<u32>().ok().filter(|&bits| bits <= 30);
    let (Some(bits), true) =
        (bits, words[1..].iter().all(|word| ["g2", "sparse", "equal"].contains(word)))
    else {
        return Err(bad_input(
            "write msm-N for 2^N terms, and then any of -g2, -sparse and -equal",
        ));
    };
    let group = if words.contains(&"g2") { Group::G2 } else { Group::G1 };
    let (engine, curve) = (watch.engine, &curve.group(group)?.uncompressed());
    let (terms, width) = (watch.rows_or(1 << bits), curve.secret_bytes());
    let is_big_endian = prepared::is_sec1(curve) || curve.has_pairing();
    let (logs, cells) = random_points(engine, curve, terms)?;
    let points = engine.points(curve, &cells)?;
    drop(cells);
    let mut scalars = random_secrets(engine, curve, terms)?.column().bytes().to_vec();
    let first = scalars[..width].to_vec();
    for (index, scalar) in scalars.chunks_mut(width).enumerate() {
        if words.contains(&"equal") {
            scalar.copy_from_slice(&first);
        } else if words.contains(&"sparse") && index % 10 != 0 {
            let bit = scalar[1] & 1;
            scalar.fill(0);
            scalar[if is_big_endian { width - 1 } else { 0 }] = bit;
        }
    }
    let scalars = Column::fixed(&scalars, width).map_err(bad_input)?;

    let number = if is_big_endian { BigUint::from_bytes_be } else { BigUint::from_bytes_le };
    let products = (0..terms)
        .into_par_iter()
        .map(|row| number(scalars.get(row)) * number(logs.column().get(row)));
    let log = engine.install(|| products.sum::<BigUint>()) % prepared::moduli(curve)[1];
    let log = if is_big_endian { log.to_bytes_be() } else { log.to_bytes_le() };
    let expected = engine.mul_generator(curve, Column::repeated(&log))?;

    watch.counts_seconds = true;
    if engine.has_gpu() {
        let kept = engine.put(scalars)?;
        watch.time_calls("resident", terms, &expected, || prepared::msm(engine, &points, &kept))?;
    }
    watch.time_calls("host", terms, &expected, || engine.msm(&points, scalars))
}
