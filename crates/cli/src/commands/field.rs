use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use clap::ValueEnum;
use hushgrid_algebra::{Column, Field, FieldOperation, Rows, UnaryOperation};
use hushgrid_small_fields::{Basis, BinaryField, TernaryField};

/// Compute in a field: reads `a`, and `b` for add, sub, mul and pow, writes `result`
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("field").required(true))]
pub struct Args {
    operation: Operation,
    /// An odd prime of 112 to 521 bits
    #[arg(long, value_name = "HEX", group = "field")]
    modulus: Option<String>,
    /// GF(2^M) in a type-II optimal normal basis, as for M = 173, 233, 281, 410 or 575
    #[arg(long, value_name = "M", group = "field")]
    binary: Option<u32>,
    /// GF(3^M), for M = 97, 193 or 509
    #[arg(long, value_name = "M", group = "field")]
    ternary: Option<u32>,
    /// The basis of --binary's operands and results: normal (the default) or reordered
    #[arg(long, value_name = "NAME", conflicts_with_all = ["modulus", "ternary"])]
    basis: Option<Basis>,
    /// One b for all rows
    #[arg(long, value_name = "HEX")]
    constant: Option<String>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Operation {
    Add,
    Sub,
    Mul,
    Sqr,
    Inv,
    /// With --modulus
    Pow,
    /// With --modulus
    Sqrt,
    /// With --ternary
    Cube,
    /// With --binary: from the normal basis to the reordered one
    ToReordered,
    /// With --binary: from the reordered basis to the normal one
    ToNormal,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    match (&args.modulus, args.binary, args.ternary) {
        (Some(modulus), ..) => args.in_prime_field(context, modulus),
        (_, Some(degree), _) => args.in_binary_field(context, degree),
        (.., Some(degree)) => args.in_ternary_field(context, degree),
        _ => unreachable!("the parser demands one of the three"),
    }
}

impl Args {
    fn in_prime_field(&self, context: &Context, modulus: &str) -> Result<Answer> {
        let field = Field::new(&Role::A.parse_flag("--modulus", modulus)?)?;
        let engine = &context.engine;
        let of_two =
            |operation| self.on_a_and_b(context, |a, b| engine.field(&field, operation, a, b));
        let of_one = |operation| self.on_a(context, |a| engine.field_unary(&field, operation, a));
        match self.operation {
            Operation::Add => of_two(FieldOperation::Add),
            Operation::Sub => of_two(FieldOperation::Sub),
            Operation::Mul => of_two(FieldOperation::Mul),
            Operation::Pow => of_two(FieldOperation::Pow),
            Operation::Sqr => of_one(UnaryOperation::Sqr),
            Operation::Inv => of_one(UnaryOperation::Inv),
            Operation::Sqrt => of_one(UnaryOperation::Sqrt),
            _ => Err(self.not_offered("--modulus")),
        }
    }

    fn in_binary_field(&self, context: &Context, degree: u32) -> Result<Answer> {
        let basis = match (self.operation, self.basis) {
            (Operation::ToReordered | Operation::ToNormal, Some(_)) => {
                return Err(Failure::input(
                    "a conversion names its bases itself; leave out --basis",
                ));
            }
            (Operation::ToNormal, None) => Basis::Reordered,
            (_, basis) => basis.unwrap_or_default(),
        };
        let (field, engine) = (BinaryField::new(degree, basis)?, &context.engine);
        match self.operation {
            Operation::Add | Operation::Sub => {
                self.on_a_and_b(context, |a, b| field.add(engine, a, b))
            }
            Operation::Mul => self.on_a_and_b(context, |a, b| field.mul(engine, a, b)),
            Operation::Sqr => self.on_a(context, |a| field.square(engine, a)),
            Operation::Inv => self.on_a(context, |a| field.invert(engine, a)),
            Operation::ToReordered | Operation::ToNormal => {
                self.on_a(context, |a| field.to_other_basis(engine, a))
            }
            _ => Err(self.not_offered("--binary")),
        }
    }

    fn in_ternary_field(&self, context: &Context, degree: u32) -> Result<Answer> {
        let (field, engine) = (TernaryField::new(degree)?, &context.engine);
        match self.operation {
            Operation::Add => self.on_a_and_b(context, |a, b| field.add(engine, a, b)),
            Operation::Sub => self.on_a_and_b(context, |a, b| field.sub(engine, a, b)),
            Operation::Mul => self.on_a_and_b(context, |a, b| field.mul(engine, a, b)),
            Operation::Sqr => self.on_a(context, |a| field.square(engine, a)),
            Operation::Cube => self.on_a(context, |a| field.cube(engine, a)),
            Operation::Inv => self.on_a(context, |a| field.invert(engine, a)),
            _ => Err(self.not_offered("--ternary")),
        }
    }

    fn on_a(
        &self,
        context: &Context,
        compute: impl Fn(Column) -> hushgrid_algebra::Result<Rows> + Sync,
    ) -> Result<Answer> {
        if self.constant.is_some() {
            return Err(Failure::input("--constant gives b, which this operation does not take"));
        }
        let inputs = vec![Input::column(Role::A)];
        Job::writing(context, &["result"]).on_table(&self.input, inputs, |batch: &Batch| {
            Ok(vec![compute(batch.column(Role::A))?])
        })
    }

    fn on_a_and_b(
        &self,
        context: &Context,
        compute: impl for<'a> Fn(Column<'a>, Column<'a>) -> hushgrid_algebra::Result<Rows> + Sync,
    ) -> Result<Answer> {
        let constant = self.constant.as_ref().map(|hex| Role::B.parse_flag("--constant", hex));
        let inputs =
            vec![Input::column(Role::A), Input::fixed_or_column(Role::B, constant.transpose()?)];
        Job::writing(context, &["result"]).on_table(&self.input, inputs, |batch: &Batch| {
            Ok(vec![compute(batch.column(Role::A), batch.column(Role::B))?])
        })
    }

    fn not_offered(&self, flag: &str) -> Failure {
        let operation = self.operation.to_possible_value().expect("no operation is hidden");
        Failure::input(format!("`field {}` is not offered with {flag}", operation.get_name()))
    }
}
