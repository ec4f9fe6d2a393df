//! Programs in C or in circuit files, and the JSON of their inputs and outputs.

mod loaded;
mod source;
mod values;

pub use loaded::Loaded;
pub use source::SourceArgs;

use crate::args::parse_file;
use crate::context::Context;
use crate::outcome::{Failure, Result};
use clap::{Args, FromArgMatches};
use hushgrid_circuit::{Audience, Builder, Party, Port, Program, Wires, format};
use hushgrid_compiler::{Compiled, compile};
use std::ffi::OsString;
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

/// The program that these arguments of `run` name.
pub fn load_program(arguments: Vec<OsString>) -> Result<Loaded> {
    let command = ProgramArgs::augment_args(clap::Command::new("run").no_binary_name(true));
    let args = command
        .try_get_matches_from(arguments)
        .and_then(|found| ProgramArgs::from_arg_matches(&found));
    let first_line = |error: clap::Error| {
        Failure::input(error.to_string().trim_start_matches("error: ").lines().next().unwrap_or(""))
    };
    args.map_err(first_line)?.load()
}

/// The party of this name.
pub fn party(name: &str) -> std::result::Result<Party, &'static str> {
    match name {
        "a" | "A" => Ok(Party::A),
        "b" | "B" => Ok(Party::B),
        _ => Err("the parties are a and b"),
    }
}

fn audience(name: &str) -> std::result::Result<Audience, &'static str> {
    if name == "both" { Ok(Audience::Both) } else { party(name).map(Audience::Only) }
}

impl ProgramArgs {
    pub fn load(&self) -> Result<Loaded> {
        let loaded = if self.program.extension().is_some_and(|end| end.eq_ignore_ascii_case("c")) {
            Loaded::Typed(self.source.build(&self.program, compile)?)
        } else if self.source == SourceArgs::default() {
            self.read()?
        } else {
            return Err(Failure::input(
                "--entry, -D, -I, --unwind and --loops apply only to C source, in a .c file",
            ));
        };
        let rewires = self.fmt.is_some()
            || self.split.is_some()
            || self.msb_first
            || self.reveal != Audience::Both;
        match loaded {
            Loaded::Plain(program) => self.rewire(&program).map(Loaded::Plain),
            _ if rewires => Err(Failure::input(
                "--fmt, --split, --msb-first and --reveal do not apply to C, whose names say whose each value is",
            )),
            typed => Ok(typed),
        }
    }

    fn read(&self) -> Result<Loaded> {
        parse_file(&self.program, |file| {
            if Compiled::is_file(file) {
                return Ok(Loaded::Typed(Compiled::from_bytes(file)?));
            }
            let is_shdl = format::is_shdl(file);
            if self.fmt.is_some() && !is_shdl {
                return Err(Failure::input("it is not SHDL, so --fmt does not apply"));
            }
            let beside =
                Some(self.program.with_extension("fmt")).filter(|path| is_shdl && path.is_file());
            let names = self
                .fmt
                .clone()
                .or(beside)
                .map(|path| parse_file(&path, |names| Ok(names.to_vec())));
            Ok(Loaded::Plain(format::read(file, names.transpose()?.as_deref())?))
        })
    }

    fn rewire(&self, program: &Program) -> Result<Program> {
        let (mut circuit, mut inputs) = (program.circuit().clone(), program.inputs().to_vec());
        if let Some(first) = self.split {
            let all = circuit.inputs();
            let rest = all.checked_sub(first);
            let rest = rest.ok_or_else(|| {
                Failure::input(format!("--split: there are only {all} input wires"))
            })?;
            inputs =
                vec![Port::new("input0", Party::A, first), Port::new("input1", Party::B, rest)];
        }
        let mut outputs = program.outputs().to_vec();
        for port in outputs.iter_mut().filter(|port| port.owner == Audience::Both) {
            port.owner = self.reveal;
        }
        if self.msb_first {
            // Part of the circuit, so that its hash shows whether the two sides agree on this.
            let (mut builder, [wires]) = Builder::new([circuit.inputs()]);
            let results = builder.lanes(&circuit, 1, Wires::default(), reversed(&wires, &inputs));
            circuit = builder.finish(reversed(&results, &outputs))?;
        }
        Ok(Program::new(circuit, inputs, outputs)?)
    }
}

fn reversed<Owner>(wires: &Wires, ports: &[Port<Owner>]) -> Wires {
    let (mut wires, mut start) = (wires.to_vec(), 0);
    for port in ports {
        wires[start..start + port.width].reverse();
        start += port.width;
    }
    wires.into()
}

/// Sets the keys of `--report` for a command that garbles nothing.
pub fn record_clear(context: &Context, program: &Program) {
    context.record("device", "cpu");
    context.record("and_gates", program.circuit().and_gates());
}
