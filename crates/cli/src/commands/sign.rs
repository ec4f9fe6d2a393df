use crate::args::{KeyedCurveArgs, SignatureArgs};
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Sign: reads `secret` and `message`, `message_hex` or `digest`, writes `signature`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: KeyedCurveArgs,
    #[command(flatten)]
    signature: SignatureArgs,
    /// Derive nonces from the key and the message alone, as in RFC 6979 and RFC 8032
    #[arg(long)]
    deterministic: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (curve, key) = args.curve.load()?;
    let options = args.signature.options()?.deterministic(args.deterministic);
    let inputs = vec![Input::secret(key.as_ref())?, Input::message()];
    Job::writing(context, &["signature"]).on_table(&args.input, inputs, |batch: &Batch| {
        let secret = batch.column(Role::SECRET);
        Ok(vec![context.engine.sign(&curve, &options, secret, batch.message())?])
    })
}
