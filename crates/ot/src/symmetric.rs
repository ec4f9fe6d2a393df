//! AES and SHA-256 on 128-bit blocks.

use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use aes::{Aes128Dec, Aes128Enc};
use sha2::{Digest, Sha256};

/// AES-128 under one key: a pseudorandom permutation and, on counters, a generator.
pub struct Cipher(Aes128Enc);

impl Cipher {
    /// Expands the key.
    pub fn new(key: u128) -> Self {
        Self(Aes128Enc::new(&key.to_le_bytes().into()))
    }

    /// Encrypts each block in place.
    pub fn encrypt(&self, blocks: &mut [u128]) {
        self.0.encrypt_blocks(as_aes(blocks));
    }

    /// Undoes [`encrypt`](Self::encrypt).
    pub fn decrypt(&self, blocks: &mut [u128]) {
        Aes128Dec::from(&self.0).decrypt_blocks(as_aes(blocks));
    }

    pub(crate) fn encrypt_into<const N: usize>(&self, input: &[u128; N], output: &mut [u128; N]) {
        let input = aes::Block::cast_slice_from_core(bytemuck::cast_slice(input));
        self.0.encrypt_blocks_b2b(input, as_aes(output)).expect("both hold N blocks");
    }

    /// Fills `blocks` with the key stream from block number `first` on.
    pub fn stream(&self, first: u128, blocks: &mut [u128]) {
        blocks.iter_mut().zip(first..).for_each(|(block, counter)| *block = counter);
        self.encrypt(blocks);
    }
}

fn as_aes(blocks: &mut [u128]) -> &mut [aes::Block] {
    aes::Block::cast_slice_from_core_mut(bytemuck::cast_slice_mut(blocks))
}

/// The first half of SHA-256. The caller makes the parts' boundaries unambiguous.
#[inline]
pub fn hash(parts: &[&[u8]]) -> u128 {
    let mut hasher = Sha256::new();
    parts.iter().for_each(|part| hasher.update(part));
    bytemuck::pod_read_unaligned(&hasher.finalize()[..16])
}

/// All ones if `bit` is set, else zero: for choosing by a secret without a branch.
#[inline]
pub fn mask(bit: bool) -> u128 {
    // Hidden from the optimiser, which would turn the choice back into a branch.
    u128::from(std::hint::black_box(u8::from(bit))).wrapping_neg()
}

/// `a ⊕ b`.
#[inline]
pub fn xor<const N: usize>(a: &[u64; N], b: &[u64; N]) -> [u64; N] {
    std::array::from_fn(|i| a[i] ^ b[i])
}

/// `target ⊕= source`, as far as both reach.
#[inline]
pub fn xor_into(target: &mut [u64], source: &[u64]) {
    target.iter_mut().zip(source).for_each(|(a, b)| *a ^= b);
}
