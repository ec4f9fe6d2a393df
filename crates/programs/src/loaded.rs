//! A program, and the JSON that goes in and comes out.

use crate::values::{self, Inputs};
use crate::{Error, Result, bad_input};
use hushgrid_circuit::{Audience, Party, Port, Program};
use hushgrid_compiler::Compiled;
use serde_json::{Map, Value};
use std::io::Write;
use std::path::Path;
use zeroize::Zeroizing;

/// A program that can be run.
pub enum Loaded {
    /// Its values are runs of bits.
    Plain(Program),
    /// Its values have C's types.
    Typed(Compiled),
}

impl Loaded {
    /// What the two parties run.
    pub fn program(&self) -> &Program {
        match self {
            Self::Plain(program) => program,
            Self::Typed(compiled) => compiled.program(),
        }
    }

    /// The input bits of `party`, or of both parties.
    pub fn read_inputs<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a Path>,
        party: Option<Party>,
    ) -> Result<Zeroizing<Vec<bool>>> {
        match self {
            Self::Plain(program) => Inputs::read(paths)?.into_bits(program, party),
            Self::Typed(compiled) => {
                Ok(compiled.encode(party, &values::read_whole(paths)?).map_err(bad_input)?.into())
            }
        }
    }

    /// Like [`Self::read_inputs`], from values by name.
    pub fn encode(
        &self,
        values: Map<String, Value>,
        party: Option<Party>,
    ) -> Result<Zeroizing<Vec<bool>>> {
        match self {
            Self::Plain(program) => Inputs::of(values)?.into_bits(program, party),
            Self::Typed(compiled) => Ok(compiled.encode(party, &values).map_err(bad_input)?.into()),
        }
    }

    /// Prints one JSON object of the outputs that `party` learns, or of all.
    pub fn print_outputs(
        &self,
        output: &mut impl Write,
        party: Option<Party>,
        mut bits: &[bool],
    ) -> Result<()> {
        if let Self::Typed(compiled) = self {
            let values = Value::Object(compiled.decode(party, bits).map_err(bad_input)?);
            return writeln!(output, "{values}").map_err(Error::Output);
        }
        let ports = self
            .program()
            .outputs()
            .iter()
            .filter(|port| party.is_none_or(|party| port.owner.includes(party)));
        let member = |port: &Port<Audience>| {
            let own;
            (own, bits) = bits.split_at(port.width);
            format!("{}:{}", Value::from(port.name.as_str()), values::to_json(own))
        };
        writeln!(output, "{{{}}}", Vec::from_iter(ports.map(member)).join(","))
            .map_err(Error::Output)
    }
}
