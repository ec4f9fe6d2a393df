//! Secret randomness, which comes from the operating system.

use crate::{Error, Result};

pub(crate) fn fill<T: bytemuck::Pod>(values: &mut [T]) -> Result<()> {
    getrandom::fill(bytemuck::cast_slice_mut(values))
        .map_err(|error| Error::System(format!("the system gave no randomness: {error}")))
}

pub(crate) fn value<T: bytemuck::Pod>() -> Result<T> {
    let mut value = [T::zeroed()];
    fill(&mut value)?;
    Ok(value[0])
}

pub(crate) fn secret() -> Result<crate::derive::Secret> {
    let mut secret = crate::derive::Secret::default();
    fill(&mut *secret)?;
    Ok(secret)
}
