//! A circuit with the C names and types of its inputs and outputs.

use std::sync::Arc;

use hushgrid_circuit::{Audience, Circuit, Party, Port, Program};
use serde_json::{Map, Value};

use crate::shape::{Typed, unknown_key};
use crate::trace::UNWIND_FLAG;
use crate::{Error, Result};

/// A compiled C program.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(crate) program: Program,
    /// Those that have no owner are public, and come last.
    pub(crate) inputs: Vec<Typed<Option<Party>>>,
    pub(crate) outputs: Vec<Typed<Audience>>,
}

impl Compiled {
    pub(crate) fn new(
        circuit: Arc<Circuit>,
        inputs: Vec<Typed<Option<Party>>>,
        outputs: Vec<Typed<Audience>>,
    ) -> Result<Self> {
        let private =
            inputs.iter().map_while(|x| Some(Port::new(&*x.name, x.owner?, x.shape.width())));
        let public = inputs
            .iter()
            .filter(|x| x.owner.is_none())
            .map(|x| Port::new(&*x.name, (), x.shape.width()));
        let ports =
            (private.collect(), public.collect(), outputs.iter().map(Typed::port).collect());
        Ok(Self {
            program: Program::with_public(circuit, ports.0, ports.1, ports.2)?,
            inputs,
            outputs,
        })
    }

    /// What the two parties run.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The input bits of `party`, or of both, from values keyed by C name. Each of those inputs,
    /// and each public one, must be given, and nothing else.
    pub fn encode(&self, party: Option<Party>, values: &Map<String, Value>) -> Result<Vec<bool>> {
        let wanted =
            self.inputs.iter().filter(|input| party.zip(input.owner).is_none_or(|(a, b)| a == b));
        if let Some(extra) = unknown_key(values, wanted.clone().map(|input| &input.name)) {
            let names = Vec::from_iter(wanted.map(|input| &*input.name)).join(", ");
            let whose = party.map_or("the program".into(), |party| format!("party {party}"));
            return Err(Error(format!(
                "{extra:?} is not an input of {whose}, which takes: {names}"
            )));
        }
        // Room for all at once, so that growing leaves no copy of a secret behind.
        let mut bits = Vec::with_capacity(self.program.circuit().inputs());
        for Typed { name, shape, .. } in wanted {
            let value = values.get(name).ok_or_else(|| Error(format!("{name} is missing")))?;
            shape.encode(value, &|| name.clone(), &mut bits)?;
        }
        Ok(bits)
    }

    /// The outputs by C name, from the bits that `party` learns, or from all. It is an error if the
    /// run went beyond `--unwind`.
    pub fn decode(&self, party: Option<Party>, bits: &[bool]) -> Result<Map<String, Value>> {
        let mut bits = bits.iter().copied();
        let shown = self
            .outputs
            .iter()
            .filter(|output| party.is_none_or(|party| output.owner.includes(party)));
        let mut values = Map::from_iter(
            shown.map(|output| (output.name.clone(), output.shape.decode(&mut bits))),
        );
        if values.remove(UNWIND_FLAG).is_some_and(|flag| flag != 0) {
            let cause = "these inputs take a loop or a recursion beyond --unwind; compile with a larger bound";
            return Err(Error(cause.into()));
        }
        Ok(values)
    }

    /// Runs the program in the clear, on both parties' inputs.
    pub fn evaluate(&self, values: &Map<String, Value>) -> Result<Map<String, Value>> {
        self.decode(None, &self.program.circuit().evaluate(&self.encode(None, values)?))
    }
}
