//! The stages of BIP-340's signatures.

use sha2::{Digest, Sha256};

use super::options::Settings;
use crate::kernel::{Arithmetic, flags};
use crate::plan::{Cell, Comb, CombUse, Plan};
use crate::{Column, Curve, Hash, Message, Result, Scheme, Status};

fn tagged_hash(plan: &mut Plan, tag: &str, parts: &[Cell]) -> Cell {
    let tag = plan.constant(Sha256::digest(format!("BIP0340/{tag}")).repeat(2));
    plan.digest(Hash::Sha256, &[&[tag], parts].concat())
}

fn with_challenge(plan: &mut Plan, [key_x, signature, message]: [Cell; 3]) -> [Cell; 3] {
    [key_x, signature, tagged_hash(plan, "challenge", &[signature.part(0, 32), key_x, message])]
}

fn check(plan: &mut Plan, curve: &Curve, challenged: [Cell; 3], key_comb: Option<Comb>) {
    plan.compute(Arithmetic::SchnorrVerify, &curve.domain, &challenged, 0).combs =
        [curve.generator_comb(CombUse::PublicGenerator)].into_iter().chain(key_comb).collect();
}

pub(super) fn sign<'a>(
    plan: &mut Plan<'a>,
    settings: &Settings,
    secret: Cell,
    message: Message<'a>,
) -> Result<()> {
    let curve = settings.curve;
    let message = plan.signed_bytes(settings.hash, message);
    let [key, masked, nonce_point] = [33, 32, 33].map(|width| plan.scratch(width));
    plan.multiply_generator(curve, key, secret, flags::COMPRESSED | flags::SCALAR_IS_KEY);
    let auxiliary = if settings.deterministic {
        plan.constant([0; 32])
    } else {
        plan.hedge(curve, Scheme::Schnorr, 32, &[])?
    };
    let mask = tagged_hash(plan, "aux", &[auxiliary]);
    plan.compute(Arithmetic::SchnorrMask, &curve.domain, &[masked, secret, key, mask], 0);
    let key_x = key.part(1, 32);
    let nonce = tagged_hash(plan, "nonce", &[masked, key_x, message]);
    plan.multiply_generator(curve, nonce_point, nonce, flags::COMPRESSED | flags::FINITE);
    let challenge = tagged_hash(plan, "challenge", &[nonce_point.part(1, 32), key_x, message]);
    let cells = [plan.output(64), secret, key, nonce, nonce_point, challenge];
    plan.compute(Arithmetic::SchnorrRespond, &curve.domain, &cells, 0);
    if settings.deterministic {
        let challenged = with_challenge(plan, [key_x, cells[0], message]);
        check(plan, curve, challenged, None);
    }
    Ok(())
}

/// The SEC 1 form of the point that a key stands for: of the two with its x, the one with even y.
pub(super) fn even_point(key: &[u8]) -> Vec<u8> {
    let x = if key.len() % 32 == 1 { &key[1..] } else { key };
    [&[2], x.get(..32).unwrap_or_default()].concat()
}

/// Each row's key as its x, signature and challenge.
pub(super) fn challenged<'a>(
    plan: &mut Plan<'a>,
    settings: &Settings,
    [public, signature]: [Column<'a>; 2],
    message: Message<'a>,
) -> [Cell; 3] {
    let signature = plan.sized(signature, 64..=64, Status::SignatureEncoding);
    let key_x = if public.width() == Some(32) {
        plan.input(public)
    } else {
        // SEC 1 keys are validated whole, and then cut to their x.
        let points = plan.converted(public, 33, Status::PointEncoding, |key, point| {
            *point = if key.len() == 32 { even_point(key) } else { key.into() };
            true
        });
        let key_x = plan.scratch(32);
        plan.compute(
            Arithmetic::Recode,
            &settings.curve.domain,
            &[key_x, points],
            flags::X_ONLY | flags::FINITE,
        );
        key_x
    };
    let message = plan.signed_bytes(settings.hash, message);
    with_challenge(plan, [key_x, signature, message])
}

pub(super) fn verify<'a>(
    plan: &mut Plan<'a>,
    settings: &Settings,
    columns: [Column<'a>; 2],
    message: Message<'a>,
    key_comb: Option<Comb>,
) {
    let challenged = challenged(plan, settings, columns, message);
    check(plan, settings.curve, challenged, key_comb);
}
