use crate::args::{CurveArgs, SignatureArgs};
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Find signers: reads `signature` (r||s||v) and a message, writes `public` and, on secp256k1, `address`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: CurveArgs,
    #[command(flatten)]
    signature: SignatureArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let curve = args.curve.load()?;
    let options = args.signature.options()?;
    let results: &[_] = if curve.has_addresses() { &["public", "address"] } else { &["public"] };
    let inputs = vec![Input::column(Role::SIGNATURE), Input::message()];
    Job::writing(context, results).on_table(&args.input, inputs, |batch: &Batch| {
        let signature = batch.column(Role::SIGNATURE);
        let signers = context.engine.recover(&curve, &options, signature, batch.message())?;
        Ok([signers.public].into_iter().chain(signers.address).collect())
    })
}
