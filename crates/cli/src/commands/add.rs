use crate::args::{AnyCurve, CurveArgs};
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
    let curve = args.curve.load_any()?;
    let inputs = vec![Input::column(Role::P), Input::column(Role::Q)];
    Job::writing(context, &["result"]).on_table(&args.input, inputs, |batch: &Batch| {
        let (p, q) = (batch.column(Role::P), batch.column(Role::Q));
        Ok(vec![match &curve {
            AnyCurve::Prime(curve) => context.engine.add(curve, p, q)?,
            AnyCurve::Eta(curve) => curve.add(&context.engine, p, q)?,
        }])
    })
}
