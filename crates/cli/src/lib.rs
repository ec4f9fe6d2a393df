//! The `hushgrid` command, for its executable and for the Python package. No stable interface.
#![forbid(unsafe_code)]

mod args;
mod batch;
mod bench;
mod commands;
mod context;
mod demo;
mod outcome;
mod progress;
mod units;

use clap::Parser;
use context::Context;
use hushgrid_files::Run;
pub use outcome::Failure;
use outcome::{Answer, Result};
use std::ffi::OsString;
use std::io::{self, Write};

/// Batch cryptography on the CPU or an NVIDIA GPU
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
    match run(Cli::parse_from(arguments), launcher) {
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

fn run(cli: Cli, launcher: Vec<OsString>) -> Result<Answer> {
    let context = Context::start(cli.common, launcher)?;
    // Benchmarks rewrite their own scratch files, and read none of the user's.
    let is_bench = matches!(cli.command, commands::Command::Bench(_));
    let _run = (!is_bench).then(|| Run::begin(context.args.output.as_deref())).transpose()?;
    let answer = cli.command.run(&context)?;
    context.finish()?;
    Ok(answer)
}
