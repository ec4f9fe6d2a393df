//! The benchmarks of pairings, checked by bilinearity.

use super::cases::{product_of_scalars, random_points, require_same, rows_for};
use super::timing::Stopwatch;
use crate::kernel::Arithmetic;
use crate::ops::pairing::{Groups, plan_target_pow};
use crate::{Column, Curve, Result};

/// e(aP, bQ), against e(P, Q)^(ab), which takes no Miller loop on the rows' points. Points are
/// uncompressed, and checked to be in their groups.
pub(super) fn pairing(watch: &mut Stopwatch, curve: &Curve, one_g2: bool) -> Result<()> {
    let Groups { g1, g2 } = Groups::of(&curve.uncompressed())?;
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::RaiseInTarget, &g1));
    let (a, p) = random_points(engine, &g1, rows)?;
    let (b, q) = random_points(engine, &g2, if one_g2 { 1 } else { rows })?;
    let [b, q] = [&b, &q]
        .map(|rows| if one_g2 { Column::repeated(rows.column().get(0)) } else { rows.column() });
    let values = watch.time(&engine.plan_pairing_product(curve, &[(p.column(), q)])?)?;
    let base = pairing_of_generators(watch, curve)?;
    let exponents = product_of_scalars(engine, curve, [a.column(), b])?;
    require_same(watch, &values, &engine.target_pow(curve, Column::repeated(&base), &exponents)?)
}

/// Powers of distinct elements, against pairings of multiples.
pub(super) fn target_pow(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::RaiseInTarget, curve));
    let (a, b) = (engine.random_secrets(curve, rows)?, engine.random_secrets(curve, rows)?);
    let generator = curve.pairing()?.0.parameters().generator(crate::Group::G2, false);
    let pair = |scalars| {
        let points = engine.mul_generator(&curve.uncompressed(), scalars)?;
        engine.pairing(curve, &points, Column::repeated(&generator))
    };
    let values = pair(&a)?;
    let powers = watch.time(&plan_target_pow(curve, values.column(), b.column())?)?;
    let exponents = product_of_scalars(engine, curve, [a.column(), b.column()])?;
    require_same(watch, &powers, &pair(&exponents)?)
}

fn pairing_of_generators(watch: &Stopwatch, curve: &Curve) -> Result<Vec<u8>> {
    let parameters = curve.pairing()?.0.parameters();
    let [p, q] =
        [crate::Group::G1, crate::Group::G2].map(|group| parameters.generator(group, false));
    let value = watch.engine.pairing(curve, Column::repeated(&p), Column::repeated(&q))?;
    // A pairing that is always one is bilinear too.
    watch.require(value.column().get(0)[curve.field_bytes()..].iter().any(|&byte| byte != 0))?;
    Ok(value.column().get(0).into())
}
