//! From a user's file to a program: C source, a compiled file, or a circuit in Bristol or SHDL.

use crate::{Loaded, Result, bad_input, parse_file};
use hushgrid_circuit::{Audience, Builder, Party, Port, Program, Wires, format};
use hushgrid_compiler::{Compiled, Loops, Options, compile, explain};
use std::path::{Path, PathBuf};

/// How the wires of a circuit file map to the two parties' values.
#[derive(PartialEq)]
pub struct Wiring {
    /// The names and owners of an SHDL circuit's wires, if not in the `.fmt` file beside it.
    pub fmt: Option<PathBuf>,
    /// Gives party a so many of the first input wires, and party b the rest.
    pub split: Option<usize>,
    /// Takes each value's first wire as its most significant bit.
    pub msb_first: bool,
    /// Who learns the outputs that would go to both.
    pub reveal: Audience,
}

impl Default for Wiring {
    fn default() -> Self {
        Self { fmt: None, split: None, msb_first: false, reveal: Audience::Both }
    }
}

/// The program in a file. `source` is given only if the user has said how to compile.
pub fn load(path: &Path, source: Option<&Options>, wiring: &Wiring) -> Result<Loaded> {
    let loaded = if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("c")) {
        Loaded::Typed(build(path, source.unwrap_or(&Options::default()), compile)?)
    } else if source.is_none() {
        wiring.read(path)?
    } else {
        return Err(bad_input(
            "--entry, -D, -I, --unwind and --loops apply only to C source, in a .c file",
        ));
    };
    match loaded {
        Loaded::Plain(program) => wiring.rewire(&program).map(Loaded::Plain),
        _ if *wiring != Wiring::default() => Err(bad_input(
            "--fmt, --split, --msb-first and --reveal do not apply to C, whose names say whose each value is",
        )),
        typed => Ok(typed),
    }
}

/// A C file's program, and what `--explain` says of it.
pub fn explained(path: &Path, options: &Options) -> Result<(Loaded, String)> {
    build(path, options, explain).map(|(compiled, text)| (Loaded::Typed(compiled), text))
}

/// Gives a C file to `compile` or `explain`, whose messages name the file.
pub fn build<T>(
    path: &Path,
    options: &Options,
    with: fn(&Path, &[u8], &Options) -> hushgrid_compiler::Result<T>,
) -> Result<T> {
    parse_file(path, |source| Ok(with(path, source, options)))?.map_err(bad_input)
}

/// The party of this name.
pub fn party(name: &str) -> std::result::Result<Party, &'static str> {
    match name {
        "a" | "A" => Ok(Party::A),
        "b" | "B" => Ok(Party::B),
        _ => Err("the parties are a and b"),
    }
}

/// The audience of this name.
pub fn audience(name: &str) -> std::result::Result<Audience, &'static str> {
    if name == "both" { Ok(Audience::Both) } else { party(name).map(Audience::Only) }
}

/// The form of loops of this name.
pub fn loops(name: &str) -> std::result::Result<Loops, &'static str> {
    match name {
        "parallel" => Ok(Loops::Parallel),
        "sequential" => Ok(Loops::Sequential),
        "unrolled" => Ok(Loops::Unrolled),
        _ => Err("the forms are parallel, sequential and unrolled"),
    }
}

impl Wiring {
    fn read(&self, path: &Path) -> Result<Loaded> {
        parse_file(path, |file| {
            if Compiled::is_file(file) {
                return Ok(Loaded::Typed(Compiled::from_bytes(file).map_err(bad_input)?));
            }
            let is_shdl = format::is_shdl(file);
            if self.fmt.is_some() && !is_shdl {
                return Err(bad_input("it is not SHDL, so --fmt does not apply"));
            }
            let beside = Some(path.with_extension("fmt")).filter(|path| is_shdl && path.is_file());
            let names = self
                .fmt
                .clone()
                .or(beside)
                .map(|path| parse_file(&path, |names| Ok(names.to_vec())));
            Ok(Loaded::Plain(format::read(file, names.transpose()?.as_deref()).map_err(bad_input)?))
        })
    }

    fn rewire(&self, program: &Program) -> Result<Program> {
        let (mut circuit, mut inputs) = (program.circuit().clone(), program.inputs().to_vec());
        if let Some(first) = self.split {
            let all = circuit.inputs();
            let rest = all.checked_sub(first);
            let rest = rest
                .ok_or_else(|| bad_input(format!("--split: there are only {all} input wires")))?;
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
            circuit = builder.finish(reversed(&results, &outputs)).map_err(bad_input)?;
        }
        Program::new(circuit, inputs, outputs).map_err(bad_input)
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
