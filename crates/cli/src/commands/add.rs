use crate::args::CurveArgs;
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Add points: reads `p` and `q`, writes `result`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: CurveArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let curve = args.curve.load()?;
    let inputs = vec![Input::column(Role::P), Input::column(Role::Q)];
    Job::writing(context, &["result"]).on_table(&args.input, inputs, |batch: &Batch| {
        Ok(vec![context.engine.add(&curve, batch.column(Role::P), batch.column(Role::Q))?])
    })
}
