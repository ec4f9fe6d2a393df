//! Hashing to curves by RFC 9380, and the blinding that private set intersection is built on.

use crate::curve::{Form, map};
use crate::error::invalid;
use crate::kernel::{Arithmetic, Hashing, flags};
use crate::plan::{Cell, Plan};
use crate::{Column, Curve, Engine, Result, Rows};

/// The mode and length of a blinded point: the shortest encoding that keeps all of it.
fn blinded_form(curve: &Curve) -> Result<(u32, usize)> {
    let checks = flags::SCALAR_IS_KEY | flags::FINITE;
    match curve.form {
        Form::Sec1 => Ok((flags::COMPRESSED | checks, 1 + curve.field_bytes())),
        Form::Ristretto255 => Ok((flags::RISTRETTO | checks, 32)),
        Form::Pairing(_) => Ok((curve.mode() | checks, curve.point_bytes())),
        _ => invalid(format!("{} is not of prime order; blind on ristretto255", curve.name())),
    }
}

impl Engine {
    /// Adds expand_message_xmd of a message and its prefix, and returns the uniform bytes.
    pub(super) fn expand(
        &self,
        plan: &mut Plan,
        curve: &Curve,
        tag: &[u8],
        (prefix, message): (Option<Cell>, Cell),
    ) -> Result<Cell> {
        let Some((hash, length)) = map::expansion(curve) else {
            return invalid(format!(
                "{} has no hash-to-curve suite; use ristretto255, P-256, P-384, P-521, secp256k1, SM2 or bls12-381",
                curve.name()
            ));
        };
        let mut tag = match tag.len() {
            0 => return invalid("the domain separation tag must not be empty"),
            1..=255 => tag.to_vec(),
            _ => {
                let long = [b"H2C-OVERSIZE-DST-", tag].concat();
                self.digest(hash, Column::repeated(&long))?.column().get(0).to_vec()
            }
        };
        tag.push(tag.len() as u8);
        let mut cells = vec![plan.scratch(length), message, plan.constant(tag)];
        cells.extend(prefix);
        plan.hash(Hashing::ExpandMessage, hash, &cells, flags::mode(prefix.is_some().into()));
        Ok(cells[0])
    }

    pub(crate) fn plan_hash_to_curve<'a>(
        &self,
        curve: &Curve,
        tag: &[u8],
        message: Column<'a>,
    ) -> Result<Plan<'a>> {
        let mut plan = Plan::over(&[message])?;
        let message = (None, plan.input(message));
        let cells =
            [plan.output(curve.point_bytes()), self.expand(&mut plan, curve, tag, message)?];
        plan.compute(Arithmetic::MapToPoint, &curve.domain, &cells, curve.mode() | flags::FINITE);
        Ok(plan)
    }

    /// Hashes each message to a point, by the curve's random-oracle suite of RFC 9380.
    ///
    /// # Errors
    /// If the curve has no suite, the tag is empty, or the device fails.
    pub fn hash_to_curve<'a>(
        &self,
        curve: &Curve,
        domain_tag: &[u8],
        message: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.run(&self.plan_hash_to_curve(curve, domain_tag, message.into())?)
    }

    pub(crate) fn plan_hash_and_blind<'a>(
        &self,
        curve: &Curve,
        tag: &[u8],
        secret: Column<'a>,
        message: Column<'a>,
    ) -> Result<Plan<'a>> {
        let (flags, width) = blinded_form(curve)?;
        let mut plan = Plan::over(&[message, secret])?;
        let secret = plan.secrets(curve, secret);
        let message = (None, plan.input(message));
        let cells = [plan.output(width), secret, self.expand(&mut plan, curve, tag, message)?];
        plan.compute(Arithmetic::MapAndMultiply, &curve.domain, &cells, flags);
        plan.secret_results = true;
        Ok(plan)
    }

    /// `secret × hash_to_curve(message)`, compressed, in one pass and in constant time.
    ///
    /// # Errors
    /// As [`Engine::hash_to_curve`].
    pub fn hash_and_blind<'a>(
        &self,
        curve: &Curve,
        domain_tag: &[u8],
        secret: &[u8],
        message: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.hash_and_blind_each(curve, domain_tag, Column::repeated(secret), message.into())
    }

    /// Like [`Engine::hash_and_blind`], with a secret for each row.
    #[doc(hidden)]
    pub fn hash_and_blind_each(
        &self,
        curve: &Curve,
        domain_tag: &[u8],
        secret: Column,
        message: Column,
    ) -> Result<Rows> {
        self.run(&self.plan_hash_and_blind(curve, domain_tag, secret, message)?)
    }

    /// `secret × point`, compressed, in constant time. The identity is refused.
    ///
    /// # Errors
    /// If the curve is ed25519 or x25519, or the device fails.
    pub fn blind<'a>(
        &self,
        curve: &Curve,
        secret: &[u8],
        point: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        let (flags, width) = blinded_form(curve)?;
        let point = point.into();
        let mut plan = Plan::over(&[point])?;
        let cells = [plan.output(width), plan.secrets(curve, Column::repeated(secret))];
        self.multiply_into(&mut plan, curve, cells, point, flags)?;
        plan.secret_results = true;
        self.run(&plan)
    }
}
