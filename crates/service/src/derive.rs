//! Hashes and keys, each under a label that says what it is for.

use ring::hmac;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

pub use hushgrid_channel::random::Secret;

/// Each part goes in after its length, so that no two lists read alike.
fn absorb(label: &str, parts: &[&[u8]], mut update: impl FnMut(&[u8])) {
    for part in [label.as_bytes()].iter().chain(parts) {
        update(&(part.len() as u32).to_le_bytes());
        update(part);
    }
}

/// The first `N` bytes of SHA-256.
pub fn digest<const N: usize>(label: &str, parts: &[&[u8]]) -> [u8; N] {
    let mut hash = Sha256::new();
    absorb(label, parts, |bytes| hash.update(bytes));
    *hash.finalize().first_chunk().expect("a digest is at most 32 bytes")
}

/// HMAC-SHA-256.
pub fn keyed(key: &[u8], label: &str, parts: &[&[u8]]) -> Secret {
    let mut mac = hmac::Context::with_key(&hmac::Key::new(hmac::HMAC_SHA256, key));
    absorb(label, parts, |bytes| mac.update(bytes));
    Zeroizing::new(mac.sign().as_ref().try_into().expect("SHA-256 gives 32 bytes"))
}

/// Equality, in time that does not depend on the bytes.
pub fn same(first: &[u8], second: &[u8]) -> bool {
    subtle::ConstantTimeEq::ct_eq(first, second).into()
}

/// An Ed25519 key that vouches for stored data.
pub struct Signer(ring::signature::Ed25519KeyPair);

/// A [`Signer`]'s public key.
pub type Verifier = [u8; 32];
/// The length of a signature.
pub const SIGNATURE_BYTES: usize = 64;

impl Signer {
    /// The key that a seed stands for.
    pub fn new(seed: &Secret) -> Self {
        let pair = ring::signature::Ed25519KeyPair::from_seed_unchecked(&**seed);
        Self(pair.expect("any 32 bytes are a seed"))
    }

    /// Its public key.
    pub fn verifier(&self) -> Verifier {
        let public = ring::signature::KeyPair::public_key(&self.0);
        public.as_ref().try_into().expect("an Ed25519 key has 32 bytes")
    }

    /// Signs the parts, for the purpose that the label names.
    pub fn sign(&self, label: &str, parts: &[&[u8]]) -> impl AsRef<[u8]> + use<> {
        self.0.sign(&digest::<32>(label, parts))
    }
}

/// Checks what [`Signer::sign`] gave.
pub fn is_signed(by: &Verifier, label: &str, parts: &[&[u8]], signature: &[u8]) -> bool {
    let key = ring::signature::UnparsedPublicKey::new(&ring::signature::ED25519, by);
    key.verify(&digest::<32>(label, parts), signature).is_ok()
}
