//! The inputs and outputs that CBMC-GC's names mark.

use std::collections::HashSet;

use hushgrid_circuit::{Audience, Party};

use super::memory::{Handle, Memory};
use crate::error::{Outcome, fault};
use crate::shape::{Shape, Typed};
use crate::tree::Variable;
use crate::types::Type;

/// The party that gives an input, which is none if both do.
pub fn input_owner(name: &str) -> Option<Option<Party>> {
    match name.strip_prefix("INPUT_")? {
        rest if rest.starts_with('A') => Some(Some(Party::A)),
        rest if rest.starts_with('B') => Some(Some(Party::B)),
        rest => rest.starts_with("PUBLIC").then_some(None),
    }
}

pub fn audience(name: &str) -> Option<Audience> {
    Some(match name.strip_prefix("OUTPUT")?.as_bytes() {
        [b'_', b'A', ..] => Audience::Only(Party::A),
        [b'_', b'B', ..] => Audience::Only(Party::B),
        _ => Audience::Both,
    })
}

pub struct Port<Owner> {
    pub typed: Typed<Owner>,
    pub object: Handle,
    ty: Type,
}

#[derive(Default)]
pub struct Ports {
    pub memory: Memory,
    pub inputs: Vec<Port<Option<Party>>>,
    pub outputs: Vec<Port<Audience>>,
    names: HashSet<String>,
}

impl<Owner> Port<Owner> {
    pub fn new(variable: &Variable, owner: Owner, object: Handle) -> Outcome<Self> {
        let Variable { name, ty, at, .. } = variable;
        let Some(shape) = Shape::of(ty) else {
            return fault(*at, "an input or an output cannot hold a pointer");
        };
        Ok(Self { typed: Typed { name: name.clone(), owner, shape }, object, ty: ty.clone() })
    }

    /// Each number in it, with its offset.
    pub fn numbers(&self) -> Vec<(usize, Type)> {
        let mut list = Vec::new();
        self.ty.scalars(0, &mut |offset, ty| list.push((offset, ty.clone())));
        list
    }
}

impl Ports {
    /// Makes an object that lasts throughout, and lists it if its name says so.
    pub fn add(&mut self, variable: &Variable, initialised: bool) -> Outcome<Handle> {
        let Variable { name, ty, at, label } = variable;
        if ty.size() == 0 {
            return fault(*at, format!("the size of `{name}` is unknown"));
        }
        let object = self.memory.allocate(ty, *label, *at)?;
        if name.starts_with("INPUT") && !initialised {
            let Some(owner) = input_owner(name) else {
                return fault(
                    *at,
                    "an input's name must start with INPUT_A or INPUT_B, or INPUT_PUBLIC if both give it",
                );
            };
            self.inputs.push(Port::new(variable, owner, object)?);
        } else if let Some(owner) = audience(name) {
            self.outputs.push(Port::new(variable, owner, object)?);
        } else {
            return Ok(object);
        }
        if !self.names.insert(name.clone()) {
            return fault(*at, format!("two inputs or outputs are named `{name}`"));
        }
        Ok(object)
    }
}
