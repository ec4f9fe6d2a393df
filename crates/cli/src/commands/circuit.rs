use crate::args::{ProgramArgs, record_clear};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid_circuit::{Audience, Program, format};
use hushgrid_garble::BYTES_PER_AND;
use std::io::{self, Write};

/// List a circuit's inputs, outputs and gate counts, or convert it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Write the circuit in Bristol Fashion
    #[arg(long)]
    bristol: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (loaded, mut output) = (args.program.load()?, context.output()?);
    let program = loaded.program();
    if args.bristol {
        output.write_all(format::write_bristol(program)?.as_bytes())?;
    } else {
        describe(program, &mut output)?;
    }
    output.commit()?;
    record_clear(context, program);
    Ok(Answer::Yes)
}

fn describe(program: &Program, output: &mut impl Write) -> io::Result<()> {
    for port in program.inputs() {
        writeln!(output, "input {:?}: width {}, from {}", port.name, port.width, port.owner)?;
    }
    for port in program.outputs() {
        let audience =
            if let Audience::Only(party) = port.owner { party.to_string() } else { "both".into() };
        writeln!(output, "output {:?}: width {}, to {audience}", port.name, port.width)?;
    }
    let (ands, free) = (program.circuit().and_gates(), program.circuit().free_gates());
    writeln!(
        output,
        "AND gates: {ands}\nfree gates: {free}\nbytes of tables: {}",
        ands * BYTES_PER_AND
    )?;
    writeln!(output, "hash: {}", program.digest())
}
