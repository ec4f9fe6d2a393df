use crate::args::CurveArgs;
use crate::batch::{Batch, Job};
use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Make key pairs: writes `secret` and `public`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: CurveArgs,
    /// How many
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let curve = args.curve.load()?;
    Job::writing(context, &["secret", "public"]).secret().on_count(args.count, |batch: &Batch| {
        let keys = context.engine.keygen(&curve, batch.rows())?;
        Ok(vec![keys.secret, keys.public])
    })
}
