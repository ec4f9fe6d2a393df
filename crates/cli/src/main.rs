//! The `hushgrid` command.
#![forbid(unsafe_code)]

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    hushgrid_cli::main(env::args_os(), Vec::new()).into()
}
