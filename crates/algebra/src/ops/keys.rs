//! Making keys.

use rayon::prelude::*;

use crate::curve::Form;
use crate::number::{fill_random, to_bytes};
use crate::plan::Plan;
use crate::{Column, ColumnBuf, Curve, Engine, Result, Rows, Status};

/// Secrets are drawn from the system in pieces of this many.
const SECRETS_PER_DRAW: usize = 2048;

/// Key pairs, row by row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Keys {
    /// The secret keys, which are wiped on drop.
    pub secret: Rows,
    /// The public keys.
    pub public: Rows,
}

/// Whether 0 < `candidate` < `bound`, both big-endian, with no branch on the candidate's bytes.
fn is_in_range<'a>(candidate: impl DoubleEndedIterator<Item = &'a u8>, bound: &[u8]) -> bool {
    let (borrow, any) =
        candidate.rev().zip(bound.iter().rev()).fold((0, 0), |(borrow, any), (&a, &b)| {
            ((i32::from(a) - i32::from(b) + borrow) >> 8, any | a)
        });
    (borrow != 0) & (any != 0)
}

/// Fills `secrets` with uniform keys: a draw that is out of range is thrown away.
fn draw_secrets(curve: &Curve, secrets: &mut [u8]) -> Result<()> {
    fill_random(secrets)?;
    if matches!(curve.form, Form::Ed25519 | Form::X25519) {
        return Ok(());
    }
    // n - 1 is left out, because SM2's signatures divide by the key plus one.
    let bound = to_bytes(&(curve.domain.order() - 1u8), curve.secret_bytes());
    let top_mask = u8::MAX >> bound[0].leading_zeros();
    for secret in secrets.chunks_exact_mut(bound.len()) {
        secret[0] &= top_mask;
        while !is_in_range(secret.iter(), &bound) {
            fill_random(secret)?;
            secret[0] &= top_mask;
        }
        if curve.form == Form::Ristretto255 {
            secret.reverse();
        }
    }
    Ok(())
}

impl<'a> Plan<'a> {
    pub(crate) fn of_public_keys(curve: &Curve, secret: Column<'a>) -> Result<Self> {
        let mut plan = Plan::over(&[secret])?;
        let (public, secret) = (plan.output(curve.point_bytes()), plan.secrets(curve, secret));
        plan.public_keys(curve, public, secret);
        Ok(plan)
    }
}

impl Engine {
    pub(crate) fn random_secrets(&self, curve: &Curve, count: usize) -> Result<Rows> {
        let width = curve.secret_bytes();
        let bytes = count.saturating_mul(width);
        let mut secrets = Vec::new();
        secrets
            .try_reserve_exact(bytes)
            .map_err(|_| hushgrid_runtime::Error::HostMemory { bytes })?;
        secrets.resize(bytes, 0);
        let pieces = secrets.par_chunks_mut(SECRETS_PER_DRAW * width);
        self.install(|| pieces.try_for_each(|piece| draw_secrets(curve, piece)))?;
        Ok(Rows::new(vec![0; count], secrets, width, true))
    }

    /// `count` key pairs, from the operating system's random numbers.
    ///
    /// # Errors
    /// If the system gives no random numbers or memory, or the device fails.
    pub fn keygen(&self, curve: &Curve, count: usize) -> Result<Keys> {
        let secret = self.random_secrets(curve, count)?;
        Ok(Keys { public: self.public_key(curve, &secret)?, secret })
    }

    /// The public key of each secret key.
    ///
    /// # Errors
    /// If the device fails.
    pub fn public_key<'a>(&self, curve: &Curve, secret: impl Into<Column<'a>>) -> Result<Rows> {
        self.with_seeds(curve, secret.into(), |secret| {
            self.run(&Plan::of_public_keys(curve, secret)?)
        })
    }

    /// Runs `work` with each of libsodium's Ed25519 secrets, a seed and its public key, cut to the
    /// seed. Other libraries' 64 bytes are the hashed seed, so the second half is checked.
    pub(super) fn with_seeds(
        &self,
        curve: &Curve,
        secrets: Column,
        work: impl FnOnce(Column) -> Result<Rows>,
    ) -> Result<Rows> {
        let (rows, is_long) = (0..secrets.rows().unwrap_or(1), |row| secrets.get(row).len() == 64);
        if curve.form != Form::Ed25519 || secrets.width() == Some(32) || !rows.clone().any(is_long)
        {
            return work(secrets);
        }
        let seed = |row| if is_long(row) { &secrets.get(row)[..32] } else { secrets.get(row) };
        let (seeds, is_shared) = (ColumnBuf::from_iter(rows.map(seed)), secrets.rows().is_none());
        let keys = self.run(&Plan::of_public_keys(curve, seeds.column())?)?;
        let mut results =
            work(if is_shared { Column::repeated(seeds.get(0)) } else { seeds.column() })?;
        for row in (0..results.len()).filter(|&row| is_long(row)) {
            if keys.get(if is_shared { 0 } else { row }) != Some(&secrets.get(row)[32..]) {
                results.set_status(row, Status::SecretHalves);
            }
        }
        Ok(results)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_range_check_agrees_with_integers() {
        for candidate in 0..=u16::MAX {
            let found = is_in_range(candidate.to_be_bytes().iter(), &0x1280u16.to_be_bytes());
            assert_eq!(found, (1..0x1280).contains(&candidate));
        }
    }
}
