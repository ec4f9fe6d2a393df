use crate::args::AnyCurve;
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::{Curve, Device};
use hushgrid_small_fields::EtaCurve;
use std::io::Write;
use std::time::Instant;

/// Compile GPU kernels into the cache, so that later commands start at once
#[derive(clap::Args)]
pub struct Args {
    /// Names or TOML files, with commas between them or in several flags
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        default_value = "secp256k1,p256,sm2,ristretto255"
    )]
    curve: Vec<String>,
    /// Every named curve
    #[arg(long, conflicts_with = "curve")]
    all: bool,
    /// Allow curves under 224 bits, and the eta curves
    #[arg(long)]
    insecure: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let curves: Vec<_> = if args.all {
        let names = Curve::names().chain(EtaCurve::names());
        names.filter_map(|name| AnyCurve::load(name, args.insecure).ok()).collect()
    } else {
        args.curve.iter().map(|name| AnyCurve::load(name, args.insecure)).collect::<Result<_>>()?
    };
    let mut output = context.output()?;
    if context.engine.has_gpu() {
        for curve in curves {
            let started = Instant::now();
            let kernels = match &curve {
                AnyCurve::Prime(curve) => context.engine.warm_up(curve)?,
                AnyCurve::Eta(curve) => curve.warm_up(&context.engine)?,
            };
            let seconds = started.elapsed().as_secs_f64();
            writeln!(output, "{}: {kernels} kernels ready in {seconds:.1} s", curve.name())?;
            output.flush()?;
        }
        let mut options = hushgrid::program::Options::default();
        options.device = if let Device::Cuda(_) = context.args.device {
            context.args.device
        } else {
            Device::Cuda(0)
        };
        options.open_processor()?;
        writeln!(output, "garbling: ready")?;
        options.open_sharing(true)?;
        writeln!(output, "sharing: ready")?;
    } else {
        writeln!(
            output,
            "no GPU is in use, so there is nothing to compile; see `hushgrid devices`"
        )?;
    }
    output.commit()?;
    Ok(Answer::Yes)
}
