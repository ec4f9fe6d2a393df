use crate::context::Context;
use crate::outcome::{Answer, Result};
use std::io::Write;

/// Show the CPU and GPUs that were found, and how to fix what is missing
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<Answer> {
    let mut output = context.output()?;
    writeln!(output, "{}", hushgrid::survey())?;
    output.commit()?;
    Ok(Answer::Yes)
}
