//! The commands. To add one, write a module with `Args` and `run`, and list it below.

mod add;
mod aggregate;
mod align;
mod bench;
mod circuit;
mod compile;
mod curves;
mod demo;
mod devices;
mod ecdh;
mod eval;
mod field;
mod group;
mod handshake;
mod hash_to_curve;
mod identity;
mod keygen;
mod mul;
mod pairing;
mod pairing_check;
mod psi;
mod public;
mod records;
mod recover;
mod run;
mod sign;
mod target_pow;
mod verify;
mod warmup;

use crate::context::Context;
use crate::outcome::{Answer, Result};

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant(Box<$module::Args>),)*
        }

        impl Command {
            pub fn run(self, context: &Context) -> Result<Answer> {
                match self {
                    $(Self::$variant(args) => $module::run(*args, context),)*
                }
            }
        }
    };
}

// In the order of `--help`, which takes each summary from the doc comment on `Args`.
commands! {
    Keygen => keygen,
    Public => public,
    Sign => sign,
    Verify => verify,
    Recover => recover,
    Ecdh => ecdh,
    Mul => mul,
    Add => add,
    HashToCurve => hash_to_curve,
    Pairing => pairing,
    PairingCheck => pairing_check,
    TargetPow => target_pow,
    Aggregate => aggregate,
    Field => field,
    Identity => identity,
    Psi => psi,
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
