//! The supersingular curves y² = x³ − x ± 1 over GF(3^m), and their η_T pairing.

use std::str::FromStr;

use hushgrid_algebra::foreign::{self, Call, Operand};
use hushgrid_algebra::{Column, Engine, Error, Result, Rows, Status, Strength};

use crate::TernaryField;
use crate::kernel::{Recipe, Shape};
use crate::ternary::Operation;

/// Each curve's name, degree and generator. kernels/ternary/parameters.h has the rest.
const CURVES: [(&str, u32, &str); 3] = [
    (
        "eta97",
        97,
        "04008fcff4df77846d489979b73a89714c0d1b3b3a02b225ca6dffe69ce648d689d955137b8886cab6",
    ),
    (
        "eta193",
        193,
        "040000000000000000000000000000000000000000000000000000000000000000000000000000090237\
         55a6530fbc2291b93ce3468bb900d4ef54d97e64d9f42fa470aea8c86864c23b5105860307",
    ),
    (
        "eta509",
        509,
        "0434619f760efa4841a37b198d27aa6f507b66ad3e7cdbe2e7dee47bd3bbaf385a705570a34eca485f34\
         a6900fed4233a54fe59853e66e65598d845af60f20e88f06c5489478f56d48069e0bd6ca8f1ad1b1c23c\
         046b271fd9e0dc419d572713e328c6555cc5353e997b1865daea5f81d1031ba2134304422e2447b26720\
         1ba49c3138c60f7e57a94862359479c4e8b4b3b63fb7b925c27405999f5b3eb496188c55a0377b239682\
         d65bb933ba353881b220915c44bce11f9716208e361e6c731b90e08dc0f60bf99d96a8",
    ),
];

/// PointMode in kernels/ternary/ops.h.
const SUM: u8 = 0;
const MULTIPLE: u8 = 1;

/// How a GPU's threads share the products of a pairing. The answers are the same, and the CPU has
/// one multiplier for all three.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Layout {
    /// A thread for each pairing.
    #[default]
    Thread,
    /// A warp for each pairing.
    Warp,
    /// Bit-sliced across the 32 pairings of a warp.
    Sliced,
}

impl Layout {
    /// Every layout.
    pub const ALL: [Self; 3] = [Self::Thread, Self::Warp, Self::Sliced];
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        hushgrid_algebra::variant("layout", name)
    }
}

/// `eta97`, `eta193` or `eta509`. Points are SEC 1, with coordinates as in [`TernaryField`]. Each
/// operation fails as a whole if its columns differ in length or the device fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EtaCurve {
    name: &'static str,
    field: TernaryField,
    generator: Vec<u8>,
    layout: Layout,
}

fn find(name: &str) -> Option<(&'static str, u32, &'static str)> {
    let name = name.replace(['-', '_', ' '], "");
    CURVES.into_iter().find(|curve| curve.0.eq_ignore_ascii_case(&name))
}

impl EtaCurve {
    /// The curves' names.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CURVES.into_iter().map(|curve| curve.0)
    }

    /// Whether a name stands for one of these curves.
    pub fn is_named(name: &str) -> bool {
        find(name).is_some()
    }

    /// A curve by its name.
    ///
    /// # Errors
    /// If there is no such curve, or `strength` does not allow insecure ones.
    pub fn lookup(name: &str, strength: Strength) -> Result<Self> {
        let (name, degree, generator) = find(name).ok_or_else(|| {
            Error::UnknownName(format!("unknown curve {name:?}; choose from eta97, eta193, eta509"))
        })?;
        if strength != Strength::AllowInsecure {
            let reason = format!(
                "its pairing maps into GF(3^(6·{degree})), and discrete logarithms in such fields \
                 can be computed"
            );
            return Err(Error::InsecureCurve { name: name.into(), reason });
        }
        let generator = hex::decode(generator).expect("the generators are hex");
        Ok(Self { name, field: TernaryField::new(degree)?, generator, layout: Layout::default() })
    }

    /// The same curve, with its pairings laid out otherwise on a GPU.
    #[must_use]
    pub fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// The curve's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The field of its coordinates. A scalar is at most as long as an element.
    pub fn field(&self) -> TernaryField {
        self.field
    }

    /// The generator of the subgroup of prime order.
    pub fn generator(&self) -> &[u8] {
        &self.generator
    }

    /// p + q.
    pub fn add<'a>(
        &self,
        engine: &Engine,
        p: impl Into<Column<'a>>,
        q: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.points_call(SUM, vec![Operand::Bytes(p.into()), Operand::Bytes(q.into())])
            .run_for_points(engine)
    }

    /// scalar × point, in time that depends on the big-endian scalar.
    pub fn mul<'a>(
        &self,
        engine: &Engine,
        scalar: impl Into<Column<'a>>,
        point: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        let scalar = Operand::Numbers(scalar.into(), self.field.bytes(), Status::ScalarRange);
        self.points_call(MULTIPLE, vec![Operand::Bytes(point.into()), scalar])
            .run_for_points(engine)
    }

    /// The reduced η_T pairing of p and q: the coefficients of 1, σ, ρ, σρ, ρ² and σρ².
    pub fn pairing<'a>(
        &self,
        engine: &Engine,
        p: impl Into<Column<'a>>,
        q: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.pairing_call(p.into(), q.into()).run(engine)
    }

    /// Compiles the GPU kernels of the curve and its field into the cache, and returns how many.
    pub fn warm_up(&self, engine: &Engine) -> Result<usize> {
        let none = Column::repeated(&[]);
        let calls = [
            self.field.call(Operation::Add, &[]),
            self.points_call(SUM, vec![]),
            self.pairing_call(none, none),
        ];
        foreign::warm_up(engine, &calls.map(|call| call.kernel))
    }

    pub(crate) fn points_recipe(&self) -> Recipe {
        self.field.recipe("eta_points", "points", "")
    }

    pub(crate) fn pairing_recipe(&self) -> Recipe {
        let layout = format!(", ternary::{:?}Layout", self.layout);
        let mut recipe = self.field.recipe("eta_pairing", "pairing", &layout);
        if self.layout != Layout::Thread {
            let threads_per_row = if self.layout == Layout::Warp { 32 } else { 1 };
            recipe.shape = Shape { threads: 32, blocks: 4 * recipe.shape.blocks, threads_per_row };
        }
        recipe
    }

    fn points_call<'a>(&self, mode: u8, operands: Vec<Operand<'a>>) -> Call<'a> {
        let products = if mode == SUM { 250 } else { 7 * self.field.degree() + 200 };
        let cost = f64::from(products) * self.field.product_cost();
        let kernel = self.points_recipe().kernel(mode, cost);
        Call { kernel, mode, result_bytes: self.generator.len(), operands }
    }

    /// The rows that one multiprocessor of a GPU pairs at once.
    pub fn rows_in_flight(&self) -> usize {
        let Shape { blocks, threads, threads_per_row } = self.pairing_recipe().shape;
        (blocks * threads / threads_per_row) as usize
    }

    /// [`pairing`](Self::pairing), not yet run.
    pub fn pairing_call<'a>(&self, p: Column<'a>, q: Column<'a>) -> Call<'a> {
        let cost = f64::from(8 * self.field.degree() + 400) * self.field.product_cost();
        Call {
            kernel: self.pairing_recipe().kernel(0, cost),
            mode: 0,
            result_bytes: 6 * self.field.bytes(),
            operands: vec![Operand::Bytes(p), Operand::Bytes(q)],
        }
    }
}
