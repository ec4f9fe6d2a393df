//! The commands. To add one, write a module with `Args` and `run`, and list it below. Those of
//! batch operations come from their declarations.

mod align;
mod bench;
mod circuit;
mod compile;
mod curves;
mod demo;
mod devices;
mod eval;
mod group;
mod handshake;
mod identity;
mod index;
mod linkage;
mod measure;
mod psi;
mod records;
mod run;
mod warmup;

use crate::batch::BatchCommand;
use crate::context::Context;
use crate::outcome::{Answer, Result};

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            #[command(flatten)]
            Batch(BatchCommand),
            $($variant(Box<$module::Args>),)*
        }

        impl Command {
            pub fn run(self, context: &Context) -> Result<Answer> {
                match self {
                    Self::Batch(command) => command.run(context),
                    $(Self::$variant(args) => $module::run(*args, context),)*
                }
            }
        }
    };
}

// In the order of `--help`, which takes each summary from the doc comment on `Args`.
commands! {
    Identity => identity,
    Psi => psi,
    Measure => measure,
    Linkage => linkage,
    Index => index,
    Align => align,
    Compile => compile,
    Run => run,
    Eval => eval,
    Circuit => circuit,
    Group => group,
    Handshake => handshake,
    Records => records,
    Curves => curves,
    Devices => devices,
    Warmup => warmup,
    Bench => bench,
    Demo => demo,
}
