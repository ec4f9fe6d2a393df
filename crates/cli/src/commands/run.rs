use crate::args::{GarblingArgs, PeerArgs, ProgramArgs};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid_circuit::Party;
use hushgrid_programs::check_one_stdin;
use std::path::PathBuf;

/// Run a C program or a circuit with a peer, without revealing your inputs
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Which party this side is: a or b
    #[arg(long, value_parser = hushgrid_programs::party)]
    party: Party,
    /// This party's inputs, as a JSON object
    #[arg(long, value_name = "FILE.json")]
    input: Option<PathBuf>,
    #[command(flatten)]
    garbling: GarblingArgs,
    #[command(flatten)]
    peer: PeerArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let Args { program, party, input, garbling, peer } = args;
    let (input, other_input) = (input.as_deref(), peer.with.as_deref());
    check_one_stdin([Some(&*program.program), input, other_input].into_iter().flatten())?;
    let loaded = program.load()?;
    let program = loaded.program();
    let read = |path, party| loaded.read_inputs(path, Some(party));
    let ours = read(input, party)?;
    let theirs = other_input.map(|path| read(Some(path), party.peer())).transpose()?;
    let mut output = context.output()?;
    let outputs = garbling.watch(context, |options| {
        let play = |link| hushgrid_programs::run(program, party, &ours, link, options);
        let Some(theirs) = &theirs else { return Ok(play(peer.link(context)?)?) };
        let silent = garbling.options(context);
        Ok(peer
            .both_sides(play, |link| {
                hushgrid_programs::run(program, party.peer(), theirs, link, &silent)
            })?
            .0)
    })?;
    loaded.print_outputs(&mut output, Some(party), &outputs)?;
    output.commit()?;
    Ok(Answer::Yes)
}
