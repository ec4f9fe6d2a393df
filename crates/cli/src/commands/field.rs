use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid_algebra::{Field, FieldOperation, UnaryOperation};

/// Compute modulo a prime: reads `a`, and `b` for add, sub, mul and pow, writes `result`
#[derive(clap::Args)]
pub struct Args {
    operation: Operation,
    /// An odd prime of 112 to 521 bits
    #[arg(long, value_name = "HEX")]
    modulus: String,
    /// One b for all rows
    #[arg(long, value_name = "HEX")]
    constant: Option<String>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Operation {
    Add,
    Sub,
    Mul,
    Sqr,
    Inv,
    Pow,
    Sqrt,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let field = Field::new(&Role::A.parse_flag("--modulus", &args.modulus)?)?;
    let job = Job::writing(context, &["result"]);
    let binary = |operation| {
        let constant = args.constant.as_ref().map(|hex| Role::B.parse_flag("--constant", hex));
        let b = Input::fixed_or_column(Role::B, constant.transpose()?);
        job.on_table(&args.input, vec![Input::column(Role::A), b], |batch: &Batch| {
            let (a, b) = (batch.column(Role::A), batch.column(Role::B));
            Ok(vec![context.engine.field(&field, operation, a, b)?])
        })
    };
    let unary = |operation| {
        if args.constant.is_some() {
            return Err(Failure::input("--constant gives b, which this operation does not take"));
        }
        job.on_table(&args.input, vec![Input::column(Role::A)], |batch: &Batch| {
            Ok(vec![context.engine.field_unary(&field, operation, batch.column(Role::A))?])
        })
    };
    match args.operation {
        Operation::Add => binary(FieldOperation::Add),
        Operation::Sub => binary(FieldOperation::Sub),
        Operation::Mul => binary(FieldOperation::Mul),
        Operation::Pow => binary(FieldOperation::Pow),
        Operation::Sqr => unary(UnaryOperation::Sqr),
        Operation::Inv => unary(UnaryOperation::Inv),
        Operation::Sqrt => unary(UnaryOperation::Sqrt),
    }
}
