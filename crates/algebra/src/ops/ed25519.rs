//! The stages of Ed25519.

use strum::{Display, IntoStaticStr, VariantArray};

use super::options::Settings;
use crate::error::invalid;
use crate::kernel::{Arithmetic, flags};
use crate::names::parsed_by_name;
use crate::plan::{Cell, Comb, CombUse, Plan};
use crate::{Column, Hash, Message, Result, Scheme, Status};

/// Which Ed25519 signatures are valid. The rules agree on every signature that an honest signer
/// makes, and all demand an S below the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Ed25519Rules {
    /// The cofactored equation, with canonical points and a key that is not of small order.
    Rfc8032,
    /// ed25519-dalek's `verify_strict`: the equation without the cofactor, with a canonical R, and
    /// neither point of small order.
    Strict,
    /// ZIP-215: the cofactored equation, with points of any order and in any spelling.
    Zip215,
}
parsed_by_name!(Ed25519Rules, "rules");

impl Ed25519Rules {
    /// The flags of a kernel that reads keys and signatures by these rules.
    pub(crate) fn flags(self) -> u32 {
        match self {
            Self::Rfc8032 => flags::EDWARDS_Y | flags::FINITE,
            Self::Strict => flags::STRICT_RULES | flags::FINITE,
            Self::Zip215 => flags::ZIP215_RULES,
        }
    }
}

fn whole_messages<'a>(plan: &mut Plan<'a>, message: Message<'a>) -> Result<Cell> {
    match message {
        Message::Bytes(messages) => Ok(plan.input(messages)),
        Message::Digest(_) | Message::OwnKey => {
            invalid("ed25519 signs whole messages, not digests")
        }
    }
}

fn with_challenge(plan: &mut Plan, [key, signature, message]: [Cell; 3]) -> [Cell; 3] {
    [key, signature, plan.digest(Hash::Sha512, &[signature.part(0, 32), key, message])]
}

fn check(plan: &mut Plan, settings: &Settings, challenged: [Cell; 3], key_comb: Option<Comb>) {
    let curve = settings.curve;
    plan.compute(Arithmetic::Ed25519Verify, &curve.domain, &challenged, settings.rules.flags())
        .combs =
        [curve.generator_comb(CombUse::PublicGenerator)].into_iter().chain(key_comb).collect();
}

pub(super) fn sign<'a>(
    plan: &mut Plan<'a>,
    settings: &Settings,
    secret: Cell,
    message: Message<'a>,
) -> Result<()> {
    let curve = settings.curve;
    let message = whole_messages(plan, message)?;
    let expanded = plan.digest(Hash::Sha512, &[secret]);
    let (scalar, prefix) = (expanded.part(0, 32), expanded.part(32, 32));
    let (key, signature) = (plan.scratch(32), plan.output(64));
    plan.multiply_generator(curve, key, scalar, flags::SCALAR_IS_KEY);
    let nonce = if settings.deterministic {
        plan.digest(Hash::Sha512, &[prefix, message])
    } else {
        plan.hedge(curve, Scheme::Ed25519, 64, &[prefix, message])?
    };
    plan.multiply_generator(curve, signature.part(0, 32), nonce, 0);
    let challenge = plan.digest(Hash::Sha512, &[signature.part(0, 32), key, message]);
    plan.compute(
        Arithmetic::Ed25519Respond,
        &curve.domain,
        &[signature.part(32, 32), scalar, nonce, challenge],
        0,
    );
    if settings.deterministic {
        let challenged = with_challenge(plan, [key, signature, message]);
        check(plan, settings, challenged, None);
    }
    Ok(())
}

/// Each row's key, signature and challenge.
pub(super) fn challenged<'a>(
    plan: &mut Plan<'a>,
    [public, signature]: [Column<'a>; 2],
    message: Message<'a>,
) -> Result<[Cell; 3]> {
    let signature = plan.sized(signature, 64..=64, Status::SignatureEncoding);
    let cells = [plan.input(public), signature, whole_messages(plan, message)?];
    Ok(with_challenge(plan, cells))
}

pub(super) fn verify<'a>(
    plan: &mut Plan<'a>,
    settings: &Settings,
    columns: [Column<'a>; 2],
    message: Message<'a>,
    key_comb: Option<Comb>,
) -> Result<()> {
    let challenged = challenged(plan, columns, message)?;
    check(plan, settings, challenged, key_comb);
    Ok(())
}
