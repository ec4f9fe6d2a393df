//! Arithmetic in a prime field.

use crate::kernel::{Arithmetic, flags};
use crate::names::named_enum;
use crate::plan::Plan;
use crate::{Column, Engine, Field, Result, Rows, Status};

named_enum! {
    /// An operation on two numbers.
    FieldOperation, "field operation" {
        /// a + b.
        Add = "add",
        /// a − b.
        Sub = "sub",
        /// a × b.
        Mul = "mul",
        /// a to the power b, where b is any number no longer than the modulus. 0⁰ is 1.
        Pow = "pow",
    }
}

named_enum! {
    /// An operation on one number.
    UnaryOperation, "field operation" {
        /// a².
        Sqr = "sqr",
        /// 1/a.
        Inv = "inv",
        /// The even square root of a.
        Sqrt = "sqrt",
    }
}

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
