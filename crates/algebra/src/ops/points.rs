//! Adding and multiplying points, and key agreement.

use super::schedule;
use crate::curve::Form;
use crate::error::invalid;
use crate::kernel::{Arithmetic, flags};
use crate::plan::{Cell, CombUse, Plan};
use crate::{Column, Curve, Engine, Result, Rows, Status};

pub(crate) fn plan_add<'a>(curve: &Curve, p: Column<'a>, q: Column<'a>) -> Result<Plan<'a>> {
    curve.require_whole_points("addition")?;
    let mut plan = Plan::over(&[p, q])?;
    let cells = [plan.output(curve.point_bytes()), plan.input(p), plan.input(q)];
    plan.compute(Arithmetic::Add, &curve.domain, &cells, curve.mode() | flags::ANY_ORDER);
    Ok(plan)
}

pub(crate) fn plan_mul_generator<'a>(curve: &Curve, scalar: Column<'a>) -> Result<Plan<'a>> {
    let mut plan = Plan::over(&[scalar])?;
    let (product, scalar) = (plan.output(curve.point_bytes()), plan.scalars(curve, scalar));
    let clamp = flags::when(curve.form == Form::X25519, flags::SCALAR_IS_KEY);
    plan.multiply_generator(curve, product, scalar, curve.mode() | clamp);
    Ok(plan)
}

pub(crate) fn plan_mul_vartime<'a>(
    curve: &Curve,
    scalar: &[u8],
    point: Column<'a>,
) -> Result<Plan<'a>> {
    curve.require_whole_points("variable-time multiplication")?;
    if let Form::Pairing(_) = curve.form {
        return invalid(format!("{} has only the constant-time multiplication", curve.name()));
    }
    let mut plan = Plan::over(&[point])?;
    let steps = plan.constant(schedule::encode(curve, scalar)?);
    let cells = [plan.output(curve.point_bytes()), steps, plan.input(point)];
    plan.compute(Arithmetic::MultiplyVar, &curve.domain, &cells, curve.mode());
    Ok(plan)
}

impl Engine {
    /// Adds the constant-time multiplication that suits the points.
    pub(crate) fn multiply_into<'a>(
        &self,
        plan: &mut Plan<'a>,
        curve: &Curve,
        [product, scalar]: [Cell; 2],
        point: Column<'a>,
        flags: u32,
    ) -> Result<()> {
        if curve.form == Form::X25519 {
            let point = plan.sized(point, 32..=32, Status::PointEncoding);
            plan.compute(Arithmetic::X25519, &curve.domain, &[product, scalar, point], 0);
        } else if let Some(comb) =
            self.shared_comb(curve, point, plan.rows, CombUse::SecretScalars)?
        {
            plan.compute(Arithmetic::MultiplyFixed, &curve.domain, &[product, scalar], flags)
                .combs = vec![comb];
        } else {
            let point = plan.input(point);
            plan.compute(Arithmetic::Multiply, &curve.domain, &[product, scalar, point], flags);
        }
        Ok(())
    }

    pub(crate) fn plan_mul<'a>(
        &self,
        curve: &Curve,
        scalar: Column<'a>,
        point: Column<'a>,
    ) -> Result<Plan<'a>> {
        let mut plan = Plan::over(&[scalar, point])?;
        let cells = [plan.output(curve.point_bytes()), plan.scalars(curve, scalar)];
        self.multiply_into(&mut plan, curve, cells, point, curve.mode())?;
        Ok(plan)
    }

    pub(crate) fn plan_ecdh<'a>(
        &self,
        curve: &Curve,
        secret: Column<'a>,
        public: Column<'a>,
    ) -> Result<Plan<'a>> {
        let mode = match curve.form {
            Form::Ed25519 => return invalid("ed25519 keys only sign; agree keys with x25519"),
            Form::Pairing(_) => {
                return invalid(format!(
                    "{} is for pairings; agree keys with x25519",
                    curve.name()
                ));
            }
            Form::Sec1 => flags::X_ONLY,
            _ => curve.mode(),
        };
        let mut plan = Plan::over(&[secret, public])?;
        plan.secret_results = true;
        let cells = [plan.output(curve.field_bytes()), plan.secrets(curve, secret)];
        self.multiply_into(
            &mut plan,
            curve,
            cells,
            public,
            mode | flags::SCALAR_IS_KEY | flags::FINITE,
        )?;
        Ok(plan)
    }

    /// `scalar × point` for each row, in time that does not depend on the scalar.
    /// A repeated point gets a table of its own, which is several times faster.
    ///
    /// # Errors
    /// If the columns differ in length, or the device fails.
    pub fn mul<'a>(
        &self,
        curve: &Curve,
        scalar: impl Into<Column<'a>>,
        point: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        Ok(curve.shorten_infinity(self.run(&self.plan_mul(
            curve,
            scalar.into(),
            point.into(),
        )?)?))
    }

    /// `scalar × generator` for each row, in time that does not depend on the scalar.
    ///
    /// # Errors
    /// If the device fails.
    pub fn mul_generator<'a>(&self, curve: &Curve, scalar: impl Into<Column<'a>>) -> Result<Rows> {
        Ok(curve.shorten_infinity(self.run(&plan_mul_generator(curve, scalar.into())?)?))
    }

    /// One scalar times each point. It is faster than [`Engine::mul`], and its timing shows the
    /// scalar, which must therefore be public.
    ///
    /// # Errors
    /// If the scalar is empty or too long, the curve is x25519, or the device fails.
    pub fn mul_vartime<'a>(
        &self,
        curve: &Curve,
        public_scalar: &[u8],
        point: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        Ok(curve.shorten_infinity(self.run(&plan_mul_vartime(
            curve,
            public_scalar,
            point.into(),
        )?)?))
    }

    /// `p + q` for each row. Equal points double. On a pairing curve the points may lie outside the
    /// subgroup, as in EIP-2537.
    ///
    /// # Errors
    /// If the columns differ in length, the curve is x25519, or the device fails.
    pub fn add<'a>(
        &self,
        curve: &Curve,
        p: impl Into<Column<'a>>,
        q: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        Ok(curve.shorten_infinity(self.run(&plan_add(curve, p.into(), q.into())?)?))
    }

    /// Validates each point, and writes it as results are written.
    ///
    /// # Errors
    /// If the curve is x25519, or the device fails.
    pub fn normalize<'a>(&self, curve: &Curve, point: impl Into<Column<'a>>) -> Result<Rows> {
        curve.require_whole_points("point validation")?;
        Ok(curve.shorten_infinity(self.recode(curve, point.into(), 0)?))
    }

    /// Each row's Diffie-Hellman secret: the x coordinate, or on Curve25519 the encoded product.
    /// Derive keys from it with a key derivation function.
    ///
    /// # Errors
    /// If the columns differ in length, the curve is ed25519, or the device fails.
    pub fn ecdh<'a>(
        &self,
        curve: &Curve,
        secret: impl Into<Column<'a>>,
        public: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.run(&self.plan_ecdh(curve, secret.into(), public.into())?)
    }
}
