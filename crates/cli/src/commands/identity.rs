use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::peer::Identity;
use std::io::Write;
use std::path::PathBuf;

/// Make a key for two-party commands if there is none, and print its fingerprint
#[derive(clap::Args)]
pub struct Args {
    /// The private key. Keep it; give the other side only the fingerprint
    file: PathBuf,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let identity = Identity::load_or_create(&args.file)?;
    let mut output = context.output()?;
    writeln!(output, "{}", identity.fingerprint())?;
    output.commit()?;
    Ok(Answer::Yes)
}
