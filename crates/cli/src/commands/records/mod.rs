mod fetch;
mod seal;
mod serve;
mod token;

use crate::context::Context;
use crate::outcome::{Answer, Result};

/// Look up one record among many, without showing the server which
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    role: Role,
}

#[derive(clap::Subcommand)]
enum Role {
    Seal(seal::Args),
    Token(token::Args),
    Serve(serve::Args),
    Fetch(fetch::Args),
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    match args.role {
        Role::Seal(args) => seal::run(args, context),
        Role::Token(args) => token::run(&args, context),
        Role::Serve(args) => serve::run(&args, context),
        Role::Fetch(args) => fetch::run(&args, context),
    }
}
