use crate::args::{CurveArgs, SignatureArgs};
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid_algebra::{Column, Curve, Engine, Rows};
use hushgrid_tables::hex;
use std::io::Write;

/// Add up BLS keys or signatures, or check an aggregate signature
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the sum of the column `public`
    Keys(SumArgs),
    /// Print the sum of the column `signature`
    Signatures(SumArgs),
    /// Check one aggregate signature against the `public` and the message of every row
    Verify(Box<VerifyArgs>),
}

#[derive(clap::Args)]
struct SumArgs {
    #[command(flatten)]
    curve: CurveArgs,
    /// Write one sum a row, of the points that its cell holds end to end
    #[arg(long)]
    each: bool,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
struct VerifyArgs {
    #[command(flatten)]
    curve: CurveArgs,
    /// The aggregate signature
    #[arg(long = "signature", value_name = "HEX")]
    aggregate: String,
    #[command(flatten)]
    signature: SignatureArgs,
    #[command(flatten)]
    input: InputArgs,
}

type Sum = fn(&Engine, &Curve, Column) -> hushgrid_algebra::Result<Rows>;

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    match args.action {
        Action::Keys(args) => sum(&args, context, Role::PUBLIC, |engine, curve, keys| {
            engine.aggregate_keys(curve, keys)
        }),
        Action::Signatures(args) => sum(&args, context, Role::SIGNATURE, |engine, curve, cells| {
            engine.aggregate_signatures(curve, cells)
        }),
        Action::Verify(args) => verify(&args, context),
    }
}

fn sum(args: &SumArgs, context: &Context, role: Role, sum: Sum) -> Result<Answer> {
    let (curve, inputs) = (args.curve.load()?, vec![Input::column(role)]);
    let sum = |cells: Column| sum(&context.engine, &curve, cells);
    if args.each {
        return Job::writing(context, &[role.name]).on_table(
            &args.input,
            inputs,
            |batch: &Batch| Ok(vec![sum(batch.column(role))?]),
        );
    }
    let table = args.input.read_whole(context, inputs)?;
    let (column, rows) = (table.column(role), 0..table.rows());
    // Pieces of points must not pass for points once they lie end to end.
    let in_g2 = args.curve.in_g2() == (role == Role::PUBLIC);
    let width = curve.field_bytes() << usize::from(in_g2);
    let cells = Vec::from_iter(rows.clone().map(|row| column.get(row)));
    let total = sum(Column::repeated(&cells.concat()))?;
    match total.get(0).filter(|_| cells.iter().all(|cell| cell.len() % width == 0)) {
        Some(total) => {
            let mut digits = Vec::new();
            hex::encode(total, &mut digits);
            print(context, &String::from_utf8_lossy(&digits), Answer::Yes)
        }
        None => {
            let each = sum(column)?;
            Err(Failure::input(match rows.into_iter().find(|&row| !each.status(row).is_ok()) {
                Some(row) => format!("row {}: {}", row + 1, each.status(row)),
                None => format!("the sum: {}", total.status(0)),
            }))
        }
    }
}

fn verify(args: &VerifyArgs, context: &Context) -> Result<Answer> {
    let (curve, options) = (args.curve.load()?, args.signature.options()?);
    let signature = Role::SIGNATURE.parse_flag("--signature", &args.aggregate)?;
    let table =
        args.input.read_whole(context, vec![Input::column(Role::PUBLIC), Input::message()])?;
    let (public, message) = (table.column(Role::PUBLIC), table.message());
    let status = context.engine.verify_aggregate(&curve, &options, public, &signature, message)?;
    print(context, status.as_str(), if status.is_ok() { Answer::Yes } else { Answer::No })
}

fn print(context: &Context, line: &str, answer: Answer) -> Result<Answer> {
    let mut output = context.output()?;
    writeln!(output, "{line}")?;
    output.commit()?;
    Ok(answer)
}
