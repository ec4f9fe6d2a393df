use crate::args::CurveArgs;
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Check that products of pairings are one: reads `input`, as in EIP-197 or EIP-2537
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: CurveArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (curve, inputs) = (args.curve.load()?, vec![Input::column(Role::INPUT)]);
    Job::writing(context, &[]).on_table(&args.input, inputs, |batch: &Batch| {
        Ok(vec![context.engine.pairing_check(&curve, batch.column(Role::INPUT))?])
    })
}
