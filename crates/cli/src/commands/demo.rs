use crate::context::Context;
use crate::demo::{Demo, STEPS};
use crate::outcome::{Answer, Result};

/// Run sample jobs on built-in files, and check each answer
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<Answer> {
    let mut demo = Demo::new(context)?;
    STEPS.iter().try_for_each(|step| step(&mut demo))?;
    demo.finish()
}
