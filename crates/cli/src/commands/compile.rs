use crate::args::{SourceArgs, record_clear};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid_compiler::{compile, explain};
use hushgrid_programs::build;
use std::io::{self, Write};
use std::path::PathBuf;

/// Compile C to a circuit file, for `run` and `eval`
#[derive(clap::Args)]
pub struct Args {
    /// The C source
    program: PathBuf,
    /// Print how each loop was compiled, and which functions and lines cost the most AND gates
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let target = context.args.output.as_ref();
    if target.is_none() && !args.explain {
        return Err(Failure::input("name the circuit file with -o, or use --explain"));
    }
    let output = target.map(|_| context.output()).transpose()?;
    let (compiled, explanation) = match args.explain {
        true => build(&args.program, &args.source.options(), explain)?,
        false => (build(&args.program, &args.source.options(), compile)?, String::new()),
    };
    if let Some(mut output) = output {
        output.write_all(&compiled.to_bytes())?;
        output.commit()?;
    }
    let total = format!("{} ANDs in the circuit", compiled.program().circuit().and_gates());
    if args.explain {
        writeln!(io::stdout(), "{explanation}{total}")?;
    } else {
        context.note(total);
    }
    record_clear(context, compiled.program());
    Ok(Answer::Yes)
}
