use crate::args::{AnyCurve, CurveArgs};
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};

/// Compute pairings: reads `g1` and `g2`, writes `result`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: CurveArgs,
    /// One first point for all rows
    #[arg(long, value_name = "HEX")]
    g1: Option<String>,
    /// One second point for all rows, whose lines are then computed once
    #[arg(long, value_name = "HEX")]
    g2: Option<String>,
    /// Multiply the pairings of N pairs in each row: `g1` and `g2`, `g1_2` and `g2_2`, and so on
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=Role::PAIRS.len() as i64))]
    pairs: u8,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    fn roles(&self) -> &'static [[Role; 2]] {
        &Role::PAIRS[..self.pairs.into()]
    }

    fn inputs(&self) -> Result<Vec<Input>> {
        let mut inputs =
            Vec::from_iter(self.roles().as_flattened().iter().copied().map(Input::column));
        for (index, (flag, hex)) in [("--g1", &self.g1), ("--g2", &self.g2)].into_iter().enumerate()
        {
            if let Some(hex) = hex {
                let role = Role::PAIRS[0][index];
                inputs[index] = Input::Fixed(role, role.parse_flag(flag, hex)?);
            }
        }
        Ok(inputs)
    }
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let curve = args.curve.load_any()?;
    if args.pairs > 1 && matches!(curve, AnyCurve::Eta(_)) {
        return Err(Failure::input(format!(
            "{} takes one pair a row; leave out --pairs",
            curve.name()
        )));
    }
    Job::writing(context, &["result"]).on_table(&args.input, args.inputs()?, |batch: &Batch| {
        let pairs = args.roles().iter().map(|&[p, q]| (batch.column(p), batch.column(q)));
        let pairs = Vec::from_iter(pairs);
        Ok(vec![match &curve {
            AnyCurve::Prime(curve) => context.engine.pairing_product(curve, &pairs)?,
            AnyCurve::Eta(curve) => curve.pairing(&context.engine, pairs[0].0, pairs[0].1)?,
        }])
    })
}
