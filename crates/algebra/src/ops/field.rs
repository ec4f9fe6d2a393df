//! Arithmetic in a prime field.

use strum::{Display, IntoStaticStr, VariantArray};

use crate::kernel::{Arithmetic, flags};
use crate::names::parsed_by_name;
use crate::plan::Plan;
use crate::{Column, Engine, Field, Result, Rows, Status};

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum FieldOperation {
    /// a + b.
    Add,
    /// a − b.
    Sub,
    /// a × b.
    Mul,
    /// a to the power b, where b is any number no longer than the modulus. 0⁰ is 1.
    Pow,
}
parsed_by_name!(FieldOperation, "field operation");

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum UnaryOperation {
    /// a².
    Sqr,
    /// 1/a.
    Inv,
    /// The even square root of a.
    Sqrt,
}
parsed_by_name!(UnaryOperation, "field operation");

/// `mode` is a FieldMode of kernels/ops/field.h, or the length of a chain.
pub(crate) fn plan<'a>(
    field: &Field,
    kernel: Arithmetic,
    mode: u8,
    operands: &[(Column<'a>, Status)],
) -> Result<Plan<'a>> {
    let mut plan = Plan::over(&operands.iter().map(|operand| operand.0).collect::<Vec<_>>())?;
    // Protocols do their arithmetic on secret scalars here.
    (plan.secret, plan.secret_results) = (true, true);
    let mut cells = vec![plan.output(field.bytes())];
    cells.extend(
        operands.iter().map(|&(column, refusal)| plan.numbers(column, field.bytes(), refusal)),
    );
    plan.compute(kernel, &field.domain, &cells, flags::mode(mode));
    Ok(plan)
}

pub(crate) fn plan_binary<'a>(
    field: &Field,
    operation: FieldOperation,
    a: Column<'a>,
    b: Column<'a>,
) -> Result<Plan<'a>> {
    let (mode, refusal) = match operation {
        FieldOperation::Add => (0, Status::Unreduced),
        FieldOperation::Sub => (1, Status::Unreduced),
        FieldOperation::Mul => (2, Status::Unreduced),
        FieldOperation::Pow => (4, Status::ScalarRange),
    };
    plan(field, Arithmetic::Field, mode, &[(a, Status::Unreduced), (b, refusal)])
}

pub(crate) fn plan_unary<'a>(
    field: &Field,
    operation: UnaryOperation,
    a: Column<'a>,
) -> Result<Plan<'a>> {
    let mode = match operation {
        UnaryOperation::Sqr => 3,
        UnaryOperation::Inv => 5,
        UnaryOperation::Sqrt => 6,
    };
    plan(field, Arithmetic::Field, mode, &[(a, Status::Unreduced)])
}

impl Engine {
    /// An operation on each row's big-endian `a` and `b`, which must be below the modulus.
    /// Repeat `b` to use a constant.
    ///
    /// # Errors
    /// If the columns differ in length, or the device fails.
    pub fn field<'a>(
        &self,
        field: &Field,
        operation: FieldOperation,
        a: impl Into<Column<'a>>,
        b: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.run(&plan_binary(field, operation, a.into(), b.into())?)
    }

    /// An operation on each row's big-endian `a`, which must be below the modulus.
    ///
    /// # Errors
    /// If the device fails.
    pub fn field_unary<'a>(
        &self,
        field: &Field,
        operation: UnaryOperation,
        a: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.run(&plan_unary(field, operation, a.into())?)
    }
}
