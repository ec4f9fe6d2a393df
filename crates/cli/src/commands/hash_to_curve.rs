use crate::args::CurveArgs;
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Hash to points by RFC 9380: reads `message` or `message_hex`, writes `result`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: CurveArgs,
    /// The domain separation tag, which names your protocol
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    dst: String,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let curve = args.curve.load()?;
    let inputs = vec![Input::OneOf(vec![Role::MESSAGE, Role::MESSAGE_HEX])];
    Job::writing(context, &["result"]).on_table(&args.input, inputs, |batch: &Batch| {
        Ok(vec![context.engine.hash_to_curve(
            &curve,
            args.dst.as_bytes(),
            batch.message_bytes(),
        )?])
    })
}
