mod build;
mod query;
mod serve;

use crate::args::matching::{self, OwnArgs};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::psi::Options;
use std::path::{Path, PathBuf};

/// Publish a huge list once, and let peers look up their keys in it privately
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    role: Role,
}

#[derive(clap::Subcommand)]
enum Role {
    Build(build::Args),
    Serve(serve::Args),
    Query(query::Args),
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    match args.role {
        Role::Build(args) => build::run(args, context),
        Role::Serve(args) => serve::run(&args, context),
        Role::Query(args) => query::run(args, context),
    }
}

#[derive(clap::Args)]
struct KeyedArgs {
    /// A table, a folder of its parts, or - for standard input
    file: Option<PathBuf>,
    /// The key's columns, which must all match, with the kinds of `psi`. A query must name the
    /// kinds that its index was built with
    #[arg(long, required = true, num_args = 1.., value_name = "COLUMN[:KIND]")]
    key: Vec<String>,
    #[command(flatten)]
    own: OwnArgs,
}

impl KeyedArgs {
    /// Gives `run` the table and its options, and shows its progress.
    fn watch<T>(
        mut self,
        role: &str,
        context: &Context,
        run: impl FnOnce(&Path, Options) -> Result<T>,
    ) -> Result<T> {
        let usage = format!("hushgrid index {role} FILE --key ...");
        let file = matching::file(self.file, [&mut self.key], &usage)?;
        let options = self.own.options(matching::keys(&self.key)?, context)?;
        matching::watch(options, context, |options| run(&file, options))
    }
}
