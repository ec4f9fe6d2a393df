use crate::args::KeyedCurveArgs;
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Derive public keys: reads `secret`, writes `public`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: KeyedCurveArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (curve, key) = args.curve.load()?;
    let inputs = vec![Input::secret(key.as_ref())?];
    Job::writing(context, &["public"]).on_table(&args.input, inputs, |batch: &Batch| {
        Ok(vec![context.engine.public_key(&curve, batch.column(Role::SECRET))?])
    })
}
