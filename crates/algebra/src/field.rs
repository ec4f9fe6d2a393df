//! Prime fields that users name at run time.

use std::sync::Arc;

use num_bigint::BigUint;

use crate::kernel::Domain;
use crate::number::{byte_length, is_prime};
use crate::{Error, Result};

pub(crate) const MIN_PRIME_BITS: u64 = 112;
pub(crate) const MAX_PRIME_BITS: u64 = 521;

/// The integers modulo an odd prime of 112 to 521 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) domain: Arc<Domain>,
}

impl Field {
    /// The field of a big-endian prime.
    ///
    /// # Errors
    /// If the modulus is composite, or of a size outside the limits.
    pub fn new(modulus: &[u8]) -> Result<Self> {
        let modulus = BigUint::from_bytes_be(modulus);
        check_prime(&modulus, MIN_PRIME_BITS)
            .map_err(|problem| Error::InvalidModulus(format!("it {problem}")))?;
        Ok(Self { domain: Arc::new(Domain::Field(modulus)) })
    }

    /// The length of the modulus, and of every result.
    pub fn bytes(&self) -> usize {
        byte_length(self.domain.prime())
    }
}

/// Says what is wrong with a modulus, as the rest of a sentence about it.
pub(crate) fn check_prime(number: &BigUint, min_bits: u64) -> std::result::Result<(), String> {
    let bits = number.bits();
    if !(min_bits..=MAX_PRIME_BITS).contains(&bits) {
        Err(format!("has {bits} bits, and must have {min_bits} to {MAX_PRIME_BITS}"))
    } else if !is_prime(number) {
        Err("is composite, and must be prime".into())
    } else {
        Ok(())
    }
}
