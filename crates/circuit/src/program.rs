//! A circuit with named inputs and outputs, and their owners.

use std::collections::HashSet;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::error::require;
use crate::{Circuit, Result};

/// One of the two parties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    /// The first, who garbles unless the roles are swapped.
    A,
    /// The second.
    B,
}

/// Who learns an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Both parties.
    Both,
    /// This party alone.
    Only(Party),
}

impl Party {
    /// The other one.
    pub fn peer(self) -> Self {
        if self == Self::A { Self::B } else { Self::A }
    }
}

impl std::fmt::Display for Party {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::A { "a" } else { "b" })
    }
}

impl Audience {
    /// Whether `party` learns the output.
    pub fn includes(self, party: Party) -> bool {
        self != Self::Only(party.peer())
    }
}

/// A named run of inputs or outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port<Owner> {
    /// What users call it.
    pub name: String,
    /// Who gives or learns it.
    pub owner: Owner,
    /// Its number of wires.
    pub width: usize,
}

impl<Owner> Port<Owner> {
    /// A port.
    pub fn new(name: impl Into<String>, owner: Owner, width: usize) -> Self {
        Self { name: name.into(), owner, width }
    }
}

/// What two parties run. The ports cover the circuit's inputs and outputs, in order. Public inputs
/// come last, and each party gives them after its own.
#[derive(Clone, Debug)]
pub struct Program {
    circuit: Arc<Circuit>,
    inputs: Vec<Port<Party>>,
    public: Vec<Port<()>>,
    outputs: Vec<Port<Audience>>,
}

impl Program {
    /// Checks that the ports cover the circuit, and that their names differ.
    pub fn new(
        circuit: Arc<Circuit>,
        inputs: Vec<Port<Party>>,
        outputs: Vec<Port<Audience>>,
    ) -> Result<Self> {
        Self::with_public(circuit, inputs, Vec::new(), outputs)
    }

    /// The same, with inputs that both parties give.
    pub fn with_public(
        circuit: Arc<Circuit>,
        inputs: Vec<Port<Party>>,
        public: Vec<Port<()>>,
        outputs: Vec<Port<Audience>>,
    ) -> Result<Self> {
        let private = inputs.iter().map(|port| Port::new(&*port.name, (), port.width));
        check(&Vec::from_iter(private.chain(public.clone())), circuit.inputs(), "input")?;
        check(&outputs, circuit.outputs().len(), "output")?;
        Ok(Self { circuit, inputs, public, outputs })
    }

    /// The circuit.
    pub fn circuit(&self) -> &Arc<Circuit> {
        &self.circuit
    }

    /// The inputs that both parties give.
    pub fn public(&self) -> &[Port<()>] {
        &self.public
    }

    /// The program in which the public inputs are constants, taken from the end of one party's
    /// `bits`; that party's own bits; and a hash of each public input, by its name.
    ///
    /// # Panics
    /// If there are too few bits.
    #[expect(clippy::type_complexity)]
    pub fn bind<'a>(&self, bits: &'a [bool]) -> Result<(Self, &'a [bool], Vec<(&str, String)>)> {
        let (own, mut values) = bits.split_at(bits.len() - self.public_bits());
        let circuit = if values.is_empty() {
            Arc::clone(&self.circuit)
        } else {
            self.circuit.with_last_inputs(values)?
        };
        let hashes = self.public.iter().map(|port| {
            let bits = values.split_off(..port.width).expect("a bit for each input");
            let bytes = Vec::from_iter(bits.iter().map(|&bit| u8::from(bit)));
            (&*port.name, hex::encode(&Sha256::digest(bytes)[..8]))
        });
        Ok((Self::new(circuit, self.inputs.clone(), self.outputs.clone())?, own, hashes.collect()))
    }

    fn public_bits(&self) -> usize {
        self.public.iter().map(|port| port.width).sum()
    }

    /// The private inputs.
    pub fn inputs(&self) -> &[Port<Party>] {
        &self.inputs
    }

    /// The outputs.
    pub fn outputs(&self) -> &[Port<Audience>] {
        &self.outputs
    }

    /// The number of bits that `party` gives, public ones included.
    pub fn input_bits(&self, party: Party) -> usize {
        let own = self.inputs.iter().filter(|port| port.owner == party);
        own.map(|port| port.width).sum::<usize>() + self.public_bits()
    }

    /// Puts one value for each of A's inputs, and one for each of B's, in the circuit's order.
    ///
    /// # Panics
    /// If either has too few.
    pub fn in_order<'a, T>(&self, mut a: &'a [T], mut b: &'a [T]) -> impl Iterator<Item = &'a [T]> {
        self.inputs.iter().map(move |port| {
            let rest = if port.owner == Party::A { &mut a } else { &mut b };
            rest.split_off(..port.width).expect("a value for each input")
        })
    }

    /// The same, as one list that ends with A's public values.
    pub fn merge<T: Copy>(&self, a: &[T], b: &[T]) -> Vec<T> {
        self.in_order(a, b).flatten().chain(&a[a.len() - self.public_bits()..]).copied().collect()
    }

    /// Of one value for each output, those that `party` learns.
    pub fn revealed<T: Copy>(&self, party: Party, outputs: &[T]) -> Vec<T> {
        let shown =
            |port: &Port<Audience>| std::iter::repeat_n(port.owner.includes(party), port.width);
        let marked = outputs.iter().zip(self.outputs.iter().flat_map(shown));
        marked.filter_map(|(&value, shown)| shown.then_some(value)).collect()
    }

    /// A hash, in hex, of the circuit and of who gives and learns what.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new_with_prefix(self.circuit.digest());
        for port in &self.inputs {
            hash.update(format!("in {} {};", port.owner, port.width));
        }
        for port in &self.outputs {
            let [a, b] = [Party::A, Party::B].map(|party| port.owner.includes(party));
            hash.update(format!("out {a} {b} {};", port.width));
        }
        hex::encode(hash.finalize())
    }
}

fn check<Owner>(ports: &[Port<Owner>], wires: usize, kind: &str) -> Result<()> {
    let covered = ports.iter().fold(0usize, |sum, port| sum.saturating_add(port.width));
    require(covered == wires, || format!("the circuit has {wires} {kind} wires, not {covered}"))?;
    let mut names = HashSet::new();
    ports.iter().try_for_each(|Port { name, .. }| {
        require(names.insert(name), || format!("two {kind}s are named {name:?}"))
    })
}
