use crate::args::CurveArgs;
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Raise values of a pairing to powers: reads `value` and `scalar`, writes `result`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: CurveArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let curve = args.curve.load()?;
    let roles = [Role::VALUE, Role::scalar(&curve)];
    let inputs = Vec::from(roles.map(Input::column));
    Job::writing(context, &["result"]).on_table(&args.input, inputs, |batch: &Batch| {
        let [value, scalar] = roles.map(|role| batch.column(role));
        Ok(vec![context.engine.target_pow(&curve, value, scalar)?])
    })
}
