use crate::args::{ProgramArgs, record_clear};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::program::Options;
use hushgrid_circuit::format;
use hushgrid_programs::{USUAL_LINK, describe};
use std::io::Write;

/// List a circuit's inputs, outputs, gates and depth, and the cost to expect; or convert it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Write the circuit in Bristol Fashion
    #[arg(long)]
    bristol: bool,
    /// The link on which to estimate the time of each protocol
    #[arg(long, default_value = USUAL_LINK, value_name = "RATE,ROUND_TRIP", conflicts_with = "bristol")]
    link: String,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (loaded, mut output) = (args.program.load()?, context.output()?);
    let program = loaded.program();
    if args.bristol {
        output.write_all(format::write_bristol(program)?.as_bytes())?;
    } else {
        let mut options = Options::default();
        options.threads = context.args.threads();
        describe(program, &args.link, &options, &mut output)?;
    }
    output.commit()?;
    record_clear(context, program);
    Ok(Answer::Yes)
}
