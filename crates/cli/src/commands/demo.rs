use crate::context::Context;
use crate::demo::{Demo, STEPS};
use crate::outcome::{Answer, Result};

/// Run the jobs on built-in sample files, and check each answer
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<Answer> {
    let mut demo = Demo::new(context)?;
    STEPS.iter().try_for_each(|step| step(&mut demo))?;
    demo.finish()
}
