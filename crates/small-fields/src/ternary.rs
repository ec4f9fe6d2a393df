//! GF(3^m), for the three degrees of the η_T curves.

use hushgrid_algebra::foreign::{Call, Operand};
use hushgrid_algebra::{Column, Engine, Error, Result, Rows, Status};

use crate::kernel::{Recipe, Shape};

/// FieldMode in kernels/ternary/ops.h.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Square,
    Cube,
    Invert,
}

/// GF(3)\[t\] modulo t⁹⁷ + t¹² + 2, t¹⁹³ + t⁶⁴ + 2 or t⁵⁰⁹ + t³⁵⁸ + 2. An element is a big-endian
/// number below 3^m, whose digits in base 3 are its coefficients. Each operation fails as a whole
/// if its columns differ in length or the device fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TernaryField {
    degree: u32,
}

impl TernaryField {
    /// The field of 3^`degree` elements.
    ///
    /// # Errors
    /// If the degree is not 97, 193 or 509.
    pub fn new(degree: u32) -> Result<Self> {
        match degree {
            97 | 193 | 509 => Ok(Self { degree }),
            _ => Err(Error::InvalidArgument(format!(
                "GF(3^{degree}) is not offered; choose m from 97, 193, 509"
            ))),
        }
    }

    /// m.
    pub fn degree(&self) -> u32 {
        self.degree
    }

    /// The length of every result.
    pub fn bytes(&self) -> usize {
        (f64::from(self.degree) * 3f64.log2() / 8.0).ceil() as usize
    }

    /// a + b.
    pub fn add<'a>(
        &self,
        engine: &Engine,
        a: impl Into<Column<'a>>,
        b: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.call(Operation::Add, &[a.into(), b.into()]).run(engine)
    }

    /// a − b.
    pub fn sub<'a>(
        &self,
        engine: &Engine,
        a: impl Into<Column<'a>>,
        b: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.call(Operation::Subtract, &[a.into(), b.into()]).run(engine)
    }

    /// a × b.
    pub fn mul<'a>(
        &self,
        engine: &Engine,
        a: impl Into<Column<'a>>,
        b: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.call(Operation::Multiply, &[a.into(), b.into()]).run(engine)
    }

    /// a².
    pub fn square<'a>(&self, engine: &Engine, a: impl Into<Column<'a>>) -> Result<Rows> {
        self.call(Operation::Square, &[a.into()]).run(engine)
    }

    /// a³.
    pub fn cube<'a>(&self, engine: &Engine, a: impl Into<Column<'a>>) -> Result<Rows> {
        self.call(Operation::Cube, &[a.into()]).run(engine)
    }

    /// 1/a.
    pub fn invert<'a>(&self, engine: &Engine, a: impl Into<Column<'a>>) -> Result<Rows> {
        self.call(Operation::Invert, &[a.into()]).run(engine)
    }

    /// The time of one product, in 256-bit prime-field products.
    pub(crate) fn product_cost(&self) -> f64 {
        20.0 * (f64::from(self.degree) / 97.0).powf(1.7)
    }

    /// 128 registers for each thread, or 255 for the largest field's products.
    fn shape(&self) -> Shape {
        Shape::with_blocks(if self.degree < 256 { 4 } else { 2 })
    }

    /// `function` is a template of kernels/ternary/ops.h, and `more` its arguments after the curve.
    pub(crate) fn recipe(&self, name: &'static str, function: &str, more: &str) -> Recipe {
        Recipe {
            name,
            header: "ternary/ops.h",
            function: format!("ternary::{function}<ternary::Eta{}{more}>", self.degree),
            degree: self.degree,
            shape: self.shape(),
            use_clmul: false,
        }
    }

    pub(crate) fn field_recipe(&self) -> Recipe {
        self.recipe("ternary_field", "field", "")
    }

    pub(crate) fn chain_recipe(&self) -> Recipe {
        self.recipe("ternary_chain", "chain", "")
    }

    /// For timing: `length` products in each row, each of the two before it.
    #[doc(hidden)]
    pub fn chain<'a>(&self, length: u8, a: Column<'a>, b: Column<'a>) -> Call<'a> {
        self.call_of(&self.chain_recipe(), length, length.into(), &[a, b])
    }

    pub(crate) fn call<'a>(&self, operation: Operation, operands: &[Column<'a>]) -> Call<'a> {
        let products = if let Operation::Invert = operation { 25.0 } else { 4.0 };
        self.call_of(&self.field_recipe(), operation as u8, products, operands)
    }

    fn call_of<'a>(
        &self,
        recipe: &Recipe,
        mode: u8,
        products: f64,
        operands: &[Column<'a>],
    ) -> Call<'a> {
        let element = |&column| Operand::Numbers(column, self.bytes(), Status::Unreduced);
        Call {
            kernel: recipe.kernel(mode, products * self.product_cost()),
            mode,
            result_bytes: self.bytes(),
            operands: operands.iter().map(element).collect(),
        }
    }
}
