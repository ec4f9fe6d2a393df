//! Hashing as stages of a plan.

use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use strum::{Display, IntoStaticStr, VariantArray};

use crate::kernel::{Hashing, flags};
use crate::names::parsed_by_name;
use crate::number::fill_random;
use crate::plan::{Cell, Plan};
use crate::{Column, Curve, Engine, Message, Result, Rows, Scheme};

/// A hash function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Hash {
    /// SHA-224.
    Sha224,
    /// SHA-256.
    Sha256,
    /// SHA-384.
    Sha384,
    /// SHA-512.
    Sha512,
    /// SM3.
    Sm3,
    /// Ethereum's Keccak-256, which is not SHA3-256.
    Keccak256,
    /// Bitcoin's SHA-256 of SHA-256.
    #[strum(serialize = "sha256d")]
    DoubleSha256,
}
parsed_by_name!(Hash, "hash");

impl Hash {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Sha224 => 28,
            Self::Sha384 => 48,
            Self::Sha512 => 64,
            _ => 32,
        }
    }
}

impl<'a> Plan<'a> {
    /// An input of messages, for the schemes that sign any bytes and hash first only if asked to.
    pub(crate) fn signed_bytes(&mut self, hash: Option<Hash>, message: Message<'a>) -> Cell {
        let bytes = self.input(message.column());
        match (message, hash) {
            (Message::Bytes(_), Some(hash)) => self.digest(hash, &[bytes]),
            _ => bytes,
        }
    }

    /// Hashes `parts` end to end into `digest`.
    pub(crate) fn digest_into(&mut self, digest: Cell, hash: Hash, parts: &[Cell]) {
        if hash == Hash::DoubleSha256 {
            let inner = self.digest(Hash::Sha256, parts);
            return self.digest_into(digest, Hash::Sha256, &[inner]);
        }
        let cells = [&[digest], parts].concat();
        self.hash(Hashing::Digest, hash, &cells, flags::mode(parts.len() as u8));
    }

    pub(crate) fn digest(&mut self, hash: Hash, parts: &[Cell]) -> Cell {
        let digest = self.scratch(hash.bytes());
        self.digest_into(digest, hash, parts);
        digest
    }

    /// `length` bytes for each row, from fresh randomness, `parts` and the row's number. The curve
    /// and scheme go in too, so that even a broken generator repeats no nonce between them.
    pub(crate) fn hedge(
        &mut self,
        curve: &Curve,
        scheme: Scheme,
        length: usize,
        parts: &[Cell],
    ) -> Result<Cell> {
        let mut fresh = Zeroizing::new([0; 32]);
        fill_random(&mut *fresh)?;
        let bytes = self.scratch(length);
        for start in (0..length).step_by(64) {
            let context = format!("hushgrid nonce {start} {scheme} {:?}", curve.domain);
            let seed = self
                .constant(&Sha256::new_with_prefix(*fresh).chain_update(context).finalize()[..]);
            let cells = [&[bytes.part(start, (length - start).min(64)), seed], parts].concat();
            let flags = flags::mode(1 + parts.len() as u8) | flags::APPEND_ROW;
            self.hash(Hashing::Digest, Hash::Sha512, &cells, flags);
        }
        Ok(bytes)
    }
}

impl Engine {
    /// The hash of each message.
    ///
    /// # Errors
    /// If the device fails.
    pub fn digest<'a>(&self, hash: Hash, message: impl Into<Column<'a>>) -> Result<Rows> {
        let message = message.into();
        let mut plan = Plan::over(&[message])?;
        let (digest, message) = (plan.output(hash.bytes()), plan.input(message));
        plan.digest_into(digest, hash, &[message]);
        self.run(&plan)
    }
}
