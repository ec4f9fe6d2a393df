use crate::args::{AnyCurve, CurveArgs};
use crate::batch::{Batch, Input, InputArgs, Job, Role};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid_algebra::Column;

/// Multiply points: reads `scalar`, and `point` unless it is the generator, writes `result`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    curve: CurveArgs,
    /// One scalar for all rows; other users of the machine can see a command's arguments
    #[arg(long, value_name = "HEX")]
    scalar: Option<String>,
    /// One point for all rows
    #[arg(long, value_name = "HEX")]
    point: Option<String>,
    /// Treat --scalar as public: faster, but the time taken depends on it
    #[arg(long, requires = "scalar")]
    vartime: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let curve = args.curve.load_any()?;
    let role = match &curve {
        AnyCurve::Prime(curve) => Role::scalar(curve),
        AnyCurve::Eta(_) => Role::BIG_ENDIAN_SCALAR,
    };
    let scalar = args.scalar.map(|hex| role.parse_flag("--scalar", &hex)).transpose()?;
    let point = match &args.point {
        Some(hex) => Input::Fixed(Role::POINT, Role::POINT.parse_flag("--point", hex)?),
        // With one scalar, the table can only be there for its points.
        None if scalar.is_some() && args.input.has_file() => Input::column(Role::POINT),
        None => Input::Optional(Role::POINT),
    };
    let inputs = vec![Input::fixed_or_column(role, scalar), point];
    Job::writing(context, &["result"]).on_table(&args.input, inputs, |batch: &Batch| {
        let (engine, scalar) = (&context.engine, batch.column(role));
        Ok(vec![match (&curve, batch.find(Role::POINT)) {
            (AnyCurve::Eta(curve), point) => {
                curve.mul(engine, scalar, point.unwrap_or(Column::repeated(curve.generator())))?
            }
            (AnyCurve::Prime(curve), None) => engine.mul_generator(curve, scalar)?,
            (AnyCurve::Prime(curve), Some(point)) if args.vartime => {
                engine.mul_vartime(curve, scalar.get(0), point)?
            }
            (AnyCurve::Prime(curve), Some(point)) => engine.mul(curve, scalar, point)?,
        }])
    })
}
