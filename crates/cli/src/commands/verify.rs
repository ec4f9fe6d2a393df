use crate::args::{KeyedCurveArgs, SignatureArgs};
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Check signatures: reads `public`, `signature` and `message`, `message_hex` or `digest`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: KeyedCurveArgs,
    #[command(flatten)]
    signature: SignatureArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (curve, key) = args.curve.load()?;
    let options = args.signature.options()?;
    let public = Input::public(key.as_ref(), &context.engine)?;
    let inputs = vec![public, Input::column(Role::SIGNATURE), Input::message()];
    Job::writing(context, &[]).on_table(&args.input, inputs, |batch: &Batch| {
        let (public, signature) = (batch.column(Role::PUBLIC), batch.column(Role::SIGNATURE));
        Ok(vec![context.engine.verify(&curve, &options, public, signature, batch.message())?])
    })
}
