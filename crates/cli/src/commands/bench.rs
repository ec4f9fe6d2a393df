use crate::bench::{self, plot, sweep};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid_tables::Output;
use std::io::Write;
use std::path::PathBuf;

const DEFAULT_SWEEP: &str = "verify/secp256k1";

/// Measure speed, on random inputs whose results are checked
#[derive(clap::Args)]
pub struct Args {
    /// OPERATION/CURVE, as in verify/p256; or an operation alone, for its usual curves
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Rows in a batch, or in a sweep's largest [default: enough to fill the device]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 26))]
    rows: Option<u32>,
    /// Run two-party benchmarks through a link of this speed, as in 1Gbit,20ms
    #[arg(long, value_name = "RATE,ROUND_TRIP", conflicts_with = "sweep")]
    link: Option<hushgrid_bench::Route>,
    /// List the usual benchmarks, and run none
    #[arg(long, conflicts_with_all = ["sweep", "json", "rows"])]
    list: bool,
    /// Time batches of 1, 4, 16, ... rows on the CPU and the GPU [default NAME: verify/secp256k1]
    #[arg(long)]
    sweep: bool,
    /// Draw the sweep of one benchmark
    #[arg(long, value_name = "FILE.svg", requires = "sweep")]
    plot: Option<PathBuf>,
}

pub fn run(mut args: Args, context: &Context) -> Result<Answer> {
    if args.sweep && args.names.is_empty() {
        args.names.push(DEFAULT_SWEEP.to_owned());
    }
    let mut benchmarks = bench::select(&args.names)?;
    if args.link.is_some() && args.names.is_empty() {
        benchmarks.retain(bench::Benchmark::has_link);
    }
    hushgrid_bench::set_command(&context.relaunch()?);
    let route = args.link.unwrap_or_default();
    if args.plot.is_some() && benchmarks.len() > 1 {
        return Err(Failure::input("--plot draws one benchmark; name it, as in verify/p256"));
    }
    let rows = args.rows.map(|rows| rows as usize);
    let mut plot_file = args.plot.as_deref().map(|path| Output::create(Some(path))).transpose()?;
    let mut printer = bench::Printer { output: context.output()?, json: args.json };
    for benchmark in benchmarks {
        if args.list {
            writeln!(printer.output, "{}", benchmark.name)?;
        } else if args.sweep {
            let sweep = sweep::run(context, &benchmark, rows, &mut printer)?;
            if let Some(file) = &mut plot_file {
                file.write_all(plot::draw(&benchmark.name, &sweep).as_bytes())?;
            }
        } else {
            for measurement in benchmark.run_over(&route, &context.engine, rows)? {
                printer.measurement(&measurement)?;
            }
        }
    }
    plot_file.map(Output::commit).transpose()?;
    printer.output.commit()?;
    Ok(Answer::Yes)
}
