//! The stages of ECDSA and of SM2's signatures.

use super::group::MAX_NUMBER_BYTES;
use super::options::Settings;
use super::{der, ethereum};
use crate::error::invalid;
use crate::kernel::{Arithmetic, Hashing, flags};
use crate::number::to_bytes;
use crate::plan::{Cell, Comb, CombUse, Plan};
use crate::{Column, Hash, Message, Result, Scheme, SignatureFormat, Status};

impl Settings<'_> {
    fn flags(&self) -> u32 {
        flags::when(self.scheme == Scheme::Sm2, flags::SM2_SCHEME)
            | flags::when(self.low_s, flags::LOW_S)
    }

    /// Whether the digest covers the signer's key.
    fn hashes_key(&self, message: Message) -> bool {
        self.scheme == Scheme::Sm2 && matches!(message, Message::Bytes(_))
    }

    /// SM2 alone uses SM3 here: a nonce shared with ECDSA under one key would give the key away.
    fn nonce_hash(&self) -> Hash {
        match (self.scheme, self.hash) {
            (Scheme::Sm2, _) => Hash::Sm3,
            (_, Some(hash @ (Hash::Sha224 | Hash::Sha384 | Hash::Sha512))) => hash,
            _ => Hash::Sha256,
        }
    }

    /// What SM2 hashes before a user's key: the ID with its length, and the curve.
    fn identity_prefix(&self) -> Vec<u8> {
        let mut prefix = [&(8 * self.id.len() as u16).to_be_bytes(), self.id].concat();
        if let Some(curve) = self.curve.weierstrass() {
            let numbers = [&curve.a, &curve.b, &curve.generator.0, &curve.generator.1];
            prefix.extend(
                numbers.into_iter().flat_map(|number| to_bytes(number, self.curve.field_bytes())),
            );
        }
        prefix
    }

    /// Each row's digest. `uncompressed_key` is needed if the digest covers it.
    fn digests<'a>(
        &self,
        plan: &mut Plan<'a>,
        message: Message<'a>,
        uncompressed_key: Option<Cell>,
    ) -> Cell {
        let (Message::Bytes(messages), Some(hash)) = (message, self.hash) else {
            return plan.sized(message.column(), 1..=MAX_NUMBER_BYTES, Status::DigestLength);
        };
        let mut parts = vec![plan.input(messages)];
        if self.prefixes_messages {
            parts.insert(0, ethereum::prefixes(plan, messages));
        }
        if let Some(key) = uncompressed_key.filter(|_| self.hashes_key(message)) {
            let prefix = plan.constant(self.identity_prefix());
            parts
                .insert(0, plan.digest(hash, &[prefix, key.part(1, 2 * self.curve.field_bytes())]));
        }
        plan.digest(hash, &parts)
    }

    fn check_signatures(&self, plan: &mut Plan, cells: [Cell; 3], key_comb: Option<Comb>) {
        let step = plan.compute(Arithmetic::Verify, &self.curve.domain, &cells, self.flags());
        step.combs = [self.curve.generator_comb(CombUse::PublicGenerator)]
            .into_iter()
            .chain(key_comb)
            .collect();
    }
}

pub(super) fn sign<'a>(
    plan: &mut Plan<'a>,
    settings: &Settings,
    secret: Cell,
    message: Message<'a>,
) -> Result<()> {
    let curve = settings.curve;
    let (order, width) = (curve.domain.order(), curve.secret_bytes());
    let public = (settings.deterministic || settings.hashes_key(message)).then(|| {
        let public = plan.scratch(curve.point_bytes());
        plan.public_keys(curve, public, secret);
        public
    });
    let digest = settings.digests(plan, message, public);
    let nonce = if settings.deterministic {
        let cells = [plan.scratch(width), secret, digest, plan.constant(to_bytes(order, width))];
        let unused_bits = flags::mode((8 * width as u64 - order.bits()) as u8);
        plan.hash(Hashing::Rfc6979, settings.nonce_hash(), &cells, settings.flags() | unused_bits);
        cells[0]
    } else {
        // 128 bits more than the order leave no usable bias after reduction.
        plan.hedge(curve, settings.scheme, (width + 16).next_multiple_of(64), &[secret, digest])?
    };
    let signature = plan.output(2 * width + usize::from(settings.has_recovery_id()));
    let first_id = flags::mode(if settings.format == SignatureFormat::Ethereum { 27 } else { 0 });
    plan.compute(
        Arithmetic::Sign,
        &curve.domain,
        &[signature, secret, digest, nonce],
        settings.flags() | first_id,
    )
    .combs = vec![curve.generator_comb(CombUse::SecretScalars)];
    if let Some(public) = public.filter(|_| settings.deterministic) {
        settings.check_signatures(plan, [public, signature, digest], None);
    }
    Ok(())
}

/// Whether a cell is read as r‖s‖v.
pub(super) fn has_id(settings: &Settings, cell: &[u8]) -> bool {
    settings.has_recovery_id() && cell.len() == 2 * settings.curve.secret_bytes() + 1
}

pub(super) fn verify<'a>(
    plan: &mut Plan<'a>,
    settings: &Settings,
    [public, signature]: [Column<'a>; 2],
    message: Message<'a>,
    key_comb: Option<Comb>,
) {
    let curve = settings.curve;
    let width = 2 * curve.secret_bytes();
    let signature = if signature.width() == Some(width) {
        plan.input(signature)
    } else {
        plan.converted(signature, width, Status::SignatureEncoding, |cell, raw| {
            if cell.len() != width && !has_id(settings, cell) {
                return der::parse(cell, raw).is_some();
            }
            raw.copy_from_slice(&cell[..width]);
            true
        })
    };
    let mut public = plan.input(public);
    if settings.hashes_key(message) {
        let uncompressed = plan.scratch(curve.point_bytes());
        plan.compute(Arithmetic::Recode, &curve.domain, &[uncompressed, public], flags::FINITE);
        public = uncompressed;
    }
    let digest = settings.digests(plan, message, Some(public));
    settings.check_signatures(plan, [public, signature, digest], key_comb);
}

/// The outputs are the keys, and on secp256k1 the hashes that end in their addresses.
pub(super) fn recover<'a>(
    plan: &mut Plan<'a>,
    settings: &Settings,
    signature: Column<'a>,
    message: Message<'a>,
) -> Result<()> {
    let curve = settings.curve;
    if !matches!(settings.scheme, Scheme::Ecdsa | Scheme::Sm2) {
        return invalid(format!("a key cannot be recovered from {} signatures", settings.scheme));
    }
    if settings.hashes_key(message) {
        return invalid(
            "sm2 hashes the key with the message, so a key can be recovered only from a digest",
        );
    }
    let width = 2 * curve.secret_bytes() + 1;
    let is_plain = || {
        signature.width() == Some(width)
            && (0..plan.rows).all(|row| ethereum::has_plain_v(signature.get(row)))
    };
    let is_wallets = settings.prefixes_messages;
    let signature = if settings.reads_ethereum_forms() && (is_wallets || !is_plain()) {
        plan.converted(signature, width, Status::SignatureEncoding, |cell, copy| {
            let plain = ethereum::with_plain_v(cell);
            let plain = if is_wallets { plain.map(ethereum::as_on_chain) } else { plain };
            plain.map(|plain| copy.copy_from_slice(&plain)).is_some()
        })
    } else {
        plan.sized(signature, width..=width, Status::SignatureEncoding)
    };
    let digest = settings.digests(plan, message, None);
    let public = plan.output(curve.point_bytes());
    plan.compute(
        Arithmetic::Recover,
        &curve.domain,
        &[public, signature, digest],
        settings.flags() | flags::FINITE,
    )
    .combs = vec![curve.generator_comb(CombUse::PublicGenerator)];
    if curve.is("secp256k1") {
        let hash = plan.output(32);
        plan.digest_into(hash, Hash::Keccak256, &[public.part(1, 64)]);
    }
    Ok(())
}
