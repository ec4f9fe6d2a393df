//! What tests need beyond the public interface.

use hushgrid_runtime::Source;

use crate::{BinaryField, EtaCurve, Layout};

/// The same field, multiplied without the CPU's carry-less instruction.
pub fn portable(mut field: BinaryField) -> BinaryField {
    field.use_clmul = false;
    field
}

/// The GPU source of each of a binary field's kernels.
pub fn binary_sources(field: &BinaryField) -> Vec<Source> {
    vec![field.recipe(false).source(), field.recipe(true).source()]
}

/// The GPU source of each of a curve's kernels, and of that of its field.
pub fn eta_sources(curve: &EtaCurve) -> Vec<Source> {
    let pairings = Layout::ALL.map(|layout| curve.clone().with_layout(layout).pairing_recipe());
    let others =
        [curve.field().field_recipe(), curve.field().chain_recipe(), curve.points_recipe()];
    pairings.iter().chain(&others).map(|recipe| recipe.source()).collect()
}
