//! GF(2^m) in a type-II optimal normal basis.

use std::iter;
use std::str::FromStr;

use hushgrid_algebra::foreign::{Call, Operand};
use hushgrid_algebra::{Column, Engine, Error, Result, Rows, Status};

use crate::kernel::{Recipe, Shape};

/// kCapacity in kernels/binary/degree.h.
const MAX_DEGREE: u32 = 4096;

/// Mode in kernels/binary/ops.h.
#[derive(Clone, Copy)]
enum Operation {
    Add,
    Multiply,
    Square,
    Invert,
    Convert,
}
const REORDERED: u8 = 8;

/// The order of an element's bits. With β of order 2m + 1, let γᵢ = βⁱ + β⁻ⁱ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Basis {
    /// From the highest bit down, the coefficients of γ₁, γ₁², γ₁⁴ and so on.
    #[default]
    Normal,
    /// From the lowest bit up, the coefficients of γ₁, γ₂, γ₃ and so on. Products are faster.
    Reordered,
}

impl FromStr for Basis {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        hushgrid_algebra::variant("basis", name)
    }
}

/// GF(2^m), for an m that has a type-II optimal normal basis. Elements are big-endian numbers below
/// 2^m. Each operation fails as a whole if its columns differ in length or the device fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BinaryField {
    degree: u32,
    basis: Basis,
    pub(crate) use_clmul: bool,
}

/// Whether doubling, modulo 2m + 1 and up to sign, passes through all of 1 to m. That also makes
/// 2m + 1 prime.
fn has_basis(degree: u32) -> bool {
    let double =
        |&index: &u32| Some((2 * index).min(2 * degree + 1 - 2 * index)).filter(|&i| i != 1);
    iter::successors(Some(1), double).count() == degree as usize
}

fn has_clmul() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("pclmulqdq");
    // Rust counts PMULL as part of "aes".
    #[cfg(target_arch = "aarch64")]
    return std::arch::is_aarch64_feature_detected!("aes");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    false
}

impl BinaryField {
    /// The field of 2^`degree` elements, written in `basis`.
    ///
    /// # Errors
    /// If the degree is not from 2 to 4096, or has no such basis.
    pub fn new(degree: u32, basis: Basis) -> Result<Self> {
        if !(2..=MAX_DEGREE).contains(&degree) {
            let problem = format!("m is {degree}, and must be from 2 to {MAX_DEGREE}");
            return Err(Error::InvalidArgument(problem));
        }
        if !has_basis(degree) {
            let below = (2..degree).rev().find(|&m| has_basis(m));
            let above = (degree..=MAX_DEGREE).find(|&m| has_basis(m));
            let nearest: Vec<_> = below.iter().chain(&above).map(u32::to_string).collect();
            return Err(Error::InvalidArgument(format!(
                "GF(2^{degree}) has no type-II optimal normal basis; the nearest m with one: {}",
                nearest.join(" and ")
            )));
        }
        Ok(Self { degree, basis, use_clmul: has_clmul() })
    }

    /// m.
    pub fn degree(&self) -> u32 {
        self.degree
    }

    /// The length of every result.
    pub fn bytes(&self) -> usize {
        self.degree.div_ceil(8) as usize
    }

    /// a + b, which is also a − b.
    pub fn add<'a>(
        &self,
        engine: &Engine,
        a: impl Into<Column<'a>>,
        b: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.call(Operation::Add, &[a.into(), b.into()]).run(engine)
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

    /// 1/a.
    pub fn invert<'a>(&self, engine: &Engine, a: impl Into<Column<'a>>) -> Result<Rows> {
        self.call(Operation::Invert, &[a.into()]).run(engine)
    }

    /// a, rewritten from this field's basis to the other one.
    pub fn to_other_basis<'a>(&self, engine: &Engine, a: impl Into<Column<'a>>) -> Result<Rows> {
        self.call(Operation::Convert, &[a.into()]).run(engine)
    }

    pub(crate) fn recipe(&self, is_chain: bool) -> Recipe {
        let (name, function) = if is_chain {
            ("binary_chain", "binary::chain")
        } else {
            ("binary_field", "binary::field")
        };
        Recipe {
            name,
            header: "binary/ops.h",
            function: function.into(),
            degree: self.degree,
            // A product of 8 words needs 168 registers.
            shape: Shape::with_blocks(if self.degree <= 256 { 3 } else { 2 }),
            use_clmul: self.use_clmul,
        }
    }

    fn call<'a>(&self, operation: Operation, operands: &[Column<'a>]) -> Call<'a> {
        // Permutations of single bits outweigh the products.
        let permutations = match (operation, self.basis) {
            (Operation::Invert, _) => 2 * self.degree.ilog2(),
            (Operation::Multiply, Basis::Normal) => 3,
            (Operation::Convert, _) | (Operation::Square, Basis::Reordered) => 1,
            _ => 0,
        };
        let cost = f64::from(self.degree) * (0.02 + 0.1 * f64::from(permutations));
        let mode = operation as u8 + if self.basis == Basis::Reordered { REORDERED } else { 0 };
        self.call_of(&self.recipe(false), mode, cost, operands)
    }

    /// For timing: `length` times, (a, b) becomes (b, ab), in the reordered basis. Gives the last b.
    pub fn chain<'a>(&self, length: u8, a: Column<'a>, b: Column<'a>) -> Call<'a> {
        let cost = f64::from(self.degree) * 0.02 * f64::from(length);
        self.call_of(&self.recipe(true), length, cost, &[a, b])
    }

    fn call_of<'a>(
        &self,
        recipe: &Recipe,
        mode: u8,
        cost: f64,
        operands: &[Column<'a>],
    ) -> Call<'a> {
        let element = |&column| Operand::Numbers(column, self.bytes(), Status::Unreduced);
        let operands = operands.iter().map(element).collect();
        Call { kernel: recipe.kernel(mode, cost), mode, result_bytes: self.bytes(), operands }
    }
}
