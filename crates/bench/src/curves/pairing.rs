//! The benchmarks of pairings, checked by bilinearity.

use super::cases::{product_of_scalars, random_points, require_same, rows_for};
use crate::Result;
use crate::stopwatch::Stopwatch;
use hushgrid_algebra::prepared::{Arithmetic, Prepared, random_secrets};
use hushgrid_algebra::{Column, Curve, Group};

/// e(aP, bQ), against e(P, Q)^(ab), which takes no Miller loop on the rows' points. Points are
/// uncompressed, and checked to be in their groups.
pub(super) fn pairing(watch: &mut Stopwatch, curve: &Curve, one_g2: bool) -> Result<()> {
    let [g1, g2] = groups(curve)?;
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::RaiseInTarget, &g1));
    let (a, p) = random_points(engine, &g1, rows)?;
    let (b, q) = random_points(engine, &g2, if one_g2 { 1 } else { rows })?;
    let [b, q] = [&b, &q]
        .map(|rows| if one_g2 { Column::repeated(rows.column().get(0)) } else { rows.column() });
    let values = watch.time(&Prepared::pairing(engine, curve, [p.column(), q])?)?;
    let base = pairing_of_generators(watch, curve)?;
    let exponents = product_of_scalars(engine, curve, [a.column(), b])?;
    require_same(watch, &values, &engine.target_pow(curve, Column::repeated(&base), &exponents)?)
}

/// Powers of distinct elements, against pairings of multiples.
pub(super) fn target_pow(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::RaiseInTarget, curve));
    let (a, b) = (random_secrets(engine, curve, rows)?, random_secrets(engine, curve, rows)?);
    let [_, generator] = generators(watch, curve)?;
    let pair = |scalars| {
        let points = engine.mul_generator(&curve.uncompressed(), scalars)?;
        engine.pairing(curve, &points, Column::repeated(&generator))
    };
    let values = pair(&a)?;
    let powers =
        watch.time(&Prepared::target_pow(engine, curve, [values.column(), b.column()])?)?;
    let exponents = product_of_scalars(engine, curve, [a.column(), b.column()])?;
    require_same(watch, &powers, &pair(&exponents)?)
}

fn groups(curve: &Curve) -> Result<[Curve; 2]> {
    let g2 = curve.uncompressed().group(Group::G2)?;
    Ok([g2.group(Group::G1)?, g2])
}

fn generators(watch: &Stopwatch, curve: &Curve) -> Result<[Vec<u8>; 2]> {
    let [p, q] =
        groups(curve)?.map(|group| watch.engine.mul_generator(&group, Column::repeated(&[1])));
    Ok([p?, q?].map(|point| point.column().get(0).into()))
}

fn pairing_of_generators(watch: &Stopwatch, curve: &Curve) -> Result<Vec<u8>> {
    let [p, q] = generators(watch, curve)?;
    let value = watch.engine.pairing(curve, Column::repeated(&p), Column::repeated(&q))?;
    // A pairing that is always one is bilinear too.
    watch.require(value.column().get(0)[curve.field_bytes()..].iter().any(|&byte| byte != 0))?;
    Ok(value.column().get(0).into())
}
