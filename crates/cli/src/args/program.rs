//! The flags of every command that takes a program.

use crate::context::Context;
use crate::outcome::Result;
use hushgrid::program::{CompileOptions, Loops};
use hushgrid_circuit::{Audience, Program};
use hushgrid_programs::{Loaded, Wiring, audience, loops};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// C source (.c), a compiled file, or a circuit in Bristol Fashion, old Bristol or SHDL
    pub program: PathBuf,
    /// The names and owners of an SHDL circuit's wires [default: the .fmt file beside it]
    #[arg(long, value_name = "FILE")]
    fmt: Option<PathBuf>,
    /// Give party a the first BITS input wires, as input0, and party b the rest, as input1
    #[arg(long, value_name = "BITS")]
    split: Option<usize>,
    /// Take each value's first wire as its most significant bit
    #[arg(long)]
    msb_first: bool,
    /// Who learns the outputs that would go to both: both, a or b
    #[arg(long, default_value = "both", value_name = "PARTY", value_parser = audience)]
    reveal: Audience,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args, Default, PartialEq)]
pub struct SourceArgs {
    /// The entry function [default: mpc_main, main, or the only one with inputs]
    #[arg(long, value_name = "FUNCTION")]
    entry: Option<String>,
    /// Define a macro; may be repeated
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    defines: Vec<String>,
    /// Search a folder for included files; may be repeated
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<PathBuf>,
    /// Allow at most N iterations of each loop, or levels of recursion, whose end depends on a secret
    #[arg(long, value_name = "N")]
    unwind: Option<usize>,
    /// How to compile loops: parallel, sequential or unrolled [default: parallel]
    #[arg(long, value_name = "FORM", value_parser = loops)]
    loops: Option<Loops>,
}

impl ProgramArgs {
    pub fn load(&self) -> Result<Loaded> {
        let Self { program, fmt, split, msb_first, reveal, source } = self;
        let wiring =
            Wiring { fmt: fmt.clone(), split: *split, msb_first: *msb_first, reveal: *reveal };
        let source = (*source != SourceArgs::default()).then(|| source.options());
        Ok(hushgrid_programs::load(program, source.as_ref(), &wiring)?)
    }
}

impl SourceArgs {
    pub fn options(&self) -> CompileOptions {
        let mut options = CompileOptions::default();
        options.entry = self.entry.clone();
        options.defines = self.defines.clone();
        options.includes = self.includes.clone();
        options.unwind = self.unwind;
        options.loops = self.loops.unwrap_or_default();
        options
    }
}

/// Sets the keys of `--report` for a command that garbles nothing.
pub fn record_clear(context: &Context, program: &Program) {
    context.record("device", "cpu");
    context.record("and_gates", program.circuit().and_gates());
}
