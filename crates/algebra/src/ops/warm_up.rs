//! Compiling a curve's kernels ahead of their first use.

use std::sync::Arc;

use super::screen;
use crate::curve::pairing::PairingCurve;
use crate::curve::{Form, Group, map};
use crate::kernel::{Arithmetic, Domain, Hashing, KernelId};
use crate::sums::stages;
use crate::{Curve, Engine, Hash, Result, Scheme};

fn pairing_kernels(curve: PairingCurve) -> Vec<KernelId> {
    use Arithmetic as A;
    let mut in_both = vec![A::Recode, A::Add, A::Multiply, A::BuildComb, A::MultiplyFixed];
    let mut kernels = vec![];
    if curve == PairingCurve::Bls12381 {
        in_both.extend([A::MapToPoint, A::MapAndMultiply]);
        kernels.push(KernelId::Hashing(Hashing::ExpandMessage, Hash::Sha256));
    }
    let stages = [
        A::MillerLoop,
        A::FinalExponentiation,
        A::MillerLoopOfFew,
        A::FinalExponentiationOfFew,
        A::MultiplyMillerValues,
        A::RaiseInTarget,
    ];
    for (group, operations) in
        [(Group::G1, &stages[..]), (Group::G1, &in_both), (Group::G2, &in_both)]
    {
        let domain = Arc::new(Domain::Pairing(curve, group));
        kernels.extend(stages::kernels(&domain));
        kernels
            .extend(operations.iter().map(|&kernel| KernelId::Arithmetic(kernel, domain.clone())));
    }
    kernels
}

/// Every kernel that an operation on the curve may use.
pub(crate) fn kernels(curve: &Curve) -> Vec<KernelId> {
    let mut kernels = vec![];
    for kernel in [unscreened(curve), screen::kernels(curve)].concat() {
        if !kernels.contains(&kernel) {
            kernels.push(kernel);
        }
    }
    kernels
}

fn unscreened(curve: &Curve) -> Vec<KernelId> {
    use Arithmetic as A;
    if let Domain::Pairing(curve, _) = *curve.domain {
        return pairing_kernels(curve);
    }
    let mut arithmetic = vec![A::BuildComb, A::MultiplyFixed];
    let mut hashing = vec![];
    if curve.form != Form::X25519 {
        arithmetic.extend([A::Recode, A::Add, A::Multiply, A::MultiplyVar]);
    }
    match curve.form {
        Form::Sec1 => {
            arithmetic.extend([A::Sign, A::Verify, A::VerifyOfFew, A::Recover]);
            let hashes = [Hash::Sha256, Hash::Sha384, Hash::Sha512, Hash::Sm3, Hash::Keccak256];
            hashing.extend(hashes.map(|hash| (Hashing::Digest, hash)));
            let is_sm2 = curve.default_scheme() == Some(Scheme::Sm2);
            hashing.push((Hashing::Rfc6979, if is_sm2 { Hash::Sm3 } else { Hash::Sha256 }));
        }
        Form::Ed25519 => {
            arithmetic.extend([A::Ed25519Respond, A::Ed25519Verify]);
            hashing.push((Hashing::Digest, Hash::Sha512));
        }
        Form::X25519 => arithmetic.push(A::X25519),
        Form::Ristretto255 | Form::Pairing(_) => {}
    }
    if curve.is("secp256k1") {
        arithmetic.extend([A::SchnorrMask, A::SchnorrRespond, A::SchnorrVerify]);
    }
    if let Some((hash, _)) = map::expansion(curve) {
        arithmetic.extend([A::MapToPoint, A::MapAndMultiply]);
        hashing.push((Hashing::ExpandMessage, hash));
    }
    let arithmetic =
        arithmetic.into_iter().map(|kernel| KernelId::Arithmetic(kernel, curve.domain.clone()));
    arithmetic
        .chain(if curve.form == Form::X25519 { vec![] } else { stages::kernels(&curve.domain) })
        .chain(hashing.into_iter().map(|(kernel, hash)| KernelId::Hashing(kernel, hash)))
        .collect()
}

impl Engine {
    /// Compiles the curve's GPU kernels into the cache, and returns how many it has.
    /// Without a GPU there are none.
    ///
    /// # Errors
    /// If a kernel cannot be compiled or loaded.
    pub fn warm_up(&self, curve: &Curve) -> Result<usize> {
        let Some(gpu) = self.usable_gpu() else { return Ok(0) };
        let kernels = kernels(curve);
        gpu.load(&kernels)?;
        Ok(kernels.len())
    }
}
