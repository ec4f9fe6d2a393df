//! The `hushgrid` command, for its executable and for the Python package. No stable interface.
#![forbid(unsafe_code)]

mod args;
mod audit;
mod batch;
mod bench;
mod commands;
mod context;
mod demo;
mod outcome;
mod progress;
mod signals;
mod units;

use clap::{CommandFactory, FromArgMatches, Parser};
use context::Context;
use hushgrid_files::Run;
pub use outcome::Failure;
use outcome::{Answer, Result};
use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Sign, verify, multiply and pair by the million, on the CPU or an NVIDIA GPU. With another party,
/// match, link and total shared records, compare genomes or run a C program, and reveal only the
/// answer. Try `hushgrid demo`
#[derive(Parser)]
#[command(name = "hushgrid", version, after_help = outcome::EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    common: args::CommonArgs,
}

/// Runs a command line, whose first word is the program's name, and gives the exit code.
///
/// `launcher` holds the words that start this program again, if its executable alone does not.
pub fn main(arguments: impl IntoIterator<Item = OsString>, launcher: Vec<OsString>) -> u8 {
    let mut command = Cli::command();
    let matches = command.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|e| e.format(&mut command).exit());
    let (audit, has_met) = match audit::begin(&command, &matches) {
        Ok(audit) => (audit, Arc::default()),
        Err(failure) => return exit_code(Err(failure)),
    };
    let code = exit_code(run(cli, launcher, &has_met));
    match audit.map_or(Ok(()), |audit| audit.end(code, has_met.load(Relaxed))) {
        Ok(()) => code,
        Err(error) => exit_code(Err(error.into())).max(code),
    }
}

fn exit_code(outcome: Result<Answer>) -> u8 {
    match outcome {
        Ok(answer) => answer.into(),
        Err(failure) => {
            if !matches!(failure, Failure::ClosedPipe) {
                // Unlike `eprintln!`, this does not panic when standard error is closed.
                let _ = writeln!(io::stderr(), "error: {failure}");
            }
            failure.into()
        }
    }
}

fn run(cli: Cli, launcher: Vec<OsString>, has_met: &Arc<AtomicBool>) -> Result<Answer> {
    hushgrid_runtime::fit_address_space();
    if cli.common.device == hushgrid::Device::Auto && !cli.common.quiet {
        hushgrid_runtime::on_unused_gpu(|why| {
            _ = writeln!(io::stderr(), "note: this runs on the CPU, and not on the GPU: {why}");
        });
    }
    let context = Context::start(cli.common, launcher, Arc::clone(has_met))?;
    // Benchmarks rewrite their own scratch files, and read none of the user's.
    let is_bench = matches!(cli.command, commands::Command::Bench(_));
    let _run = (!is_bench).then(|| Run::begin(context.args.output.as_deref())).transpose()?;
    let answer = cli.command.run(&context)?;
    context.finish()?;
    Ok(answer)
}
