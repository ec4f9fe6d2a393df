//! Secret randomness, which comes from the operating system.

use crate::{Error, Result};

/// 32 bytes that are wiped when dropped.
pub type Secret = zeroize::Zeroizing<[u8; 32]>;

/// Makes every bit of `values` random.
pub fn fill<T: bytemuck::Pod>(values: &mut [T]) -> Result<()> {
    getrandom::fill(bytemuck::cast_slice_mut(values))
        .map_err(|error| Error::System(format!("the system gave no randomness: {error}")))
}

/// A value whose every bit is random.
pub fn value<T: bytemuck::Pod>() -> Result<T> {
    let mut value = [T::zeroed()];
    fill(&mut value)?;
    Ok(value[0])
}

/// A key.
pub fn secret() -> Result<Secret> {
    let mut secret = Secret::default();
    fill(&mut *secret)?;
    Ok(secret)
}
