use crate::args::{ProgramArgs, record_clear};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid_programs::check_one_stdin;
use std::path::PathBuf;

/// Test a C program or a circuit on both parties' inputs, with no privacy
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Inputs, as a JSON object; may be repeated
    #[arg(long, value_name = "FILE.json")]
    input: Vec<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let files = args.input.iter().map(PathBuf::as_path);
    check_one_stdin(files.clone().chain([&*args.program.program]))?;
    let loaded = args.program.load()?;
    let inputs = loaded.read_inputs(files, None)?;
    let mut output = context.output()?;
    loaded.print_outputs(&mut output, None, &loaded.program().circuit().evaluate(&inputs))?;
    output.commit()?;
    record_clear(context, loaded.program());
    Ok(Answer::Yes)
}
