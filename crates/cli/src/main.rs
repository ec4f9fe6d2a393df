//! The `hushgrid` command.
#![forbid(unsafe_code)]

mod args;
mod batch;
mod bench;
mod commands;
mod context;
mod demo;
mod key;
mod outcome;
mod program;
mod progress;
mod units;

use clap::Parser;
use context::Context;
use outcome::{Answer, Failure, Result};
use std::io::{self, Write};
use std::process::ExitCode;

/// Batch cryptography on the CPU or an NVIDIA GPU
#[derive(Parser)]
#[command(name = "hushgrid", version, after_help = outcome::EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    common: args::CommonArgs,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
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

fn run(cli: Cli) -> Result<Answer> {
    let context = Context::start(cli.common)?;
    let answer = cli.command.run(&context)?;
    context.finish()?;
    Ok(answer)
}
