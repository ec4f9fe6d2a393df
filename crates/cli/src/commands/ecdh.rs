use crate::args::KeyedCurveArgs;
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::key::Key;
use crate::outcome::{Answer, Result};

/// Agree on secrets: reads `secret` and `public`, writes `shared`
///
/// A private --key stands for `secret`, and a public one for `public`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: KeyedCurveArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (curve, key) = args.curve.load()?;
    let is_private = key.as_ref().is_some_and(Key::is_private);
    let (ours, theirs) = if is_private { (key, None) } else { (None, key) };
    let inputs =
        vec![Input::secret(ours.as_ref())?, Input::public(theirs.as_ref(), &context.engine)?];
    Job::writing(context, &["shared"]).secret().on_table(&args.input, inputs, |batch: &Batch| {
        let (secret, public) = (batch.column(Role::SECRET), batch.column(Role::PUBLIC));
        Ok(vec![context.engine.ecdh(&curve, secret, public)?])
    })
}
