//! Flat gates: the leaves of a circuit.

use crate::error::require;
use crate::{CONSTANTS, MAX_WIRES, Result, Wire};

/// The most gates in one netlist. Larger circuits must repeat smaller ones.
pub const MAX_FLAT_GATES: usize = 1 << 25;

/// The two gates. NOT is XOR with [`Wire::ONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    /// Free to garble.
    Xor,
    /// 32 bytes on the wire.
    And,
}

/// A gate. Its output is the next unused wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    /// What it computes.
    pub op: Op,
    /// What it reads.
    pub inputs: [Wire; 2],
}

/// Gates in an order in which they can run. Its wires are the constants, the inputs, then the gates.
#[derive(Debug)]
pub struct Netlist {
    inputs: usize,
    gates: Vec<Gate>,
    outputs: Vec<Wire>,
    ands: u64,
}

impl Netlist {
    /// Checks that every wire is set before it is read.
    pub fn new(inputs: usize, gates: Vec<Gate>, outputs: Vec<Wire>) -> Result<Self> {
        require(gates.len() <= MAX_FLAT_GATES && inputs <= MAX_WIRES, || {
            format!("a flat circuit may have {MAX_FLAT_GATES} gates and {MAX_WIRES} inputs")
        })?;
        let before = |wires: &[Wire], end| wires.iter().all(|wire| wire.index() < end);
        let first = CONSTANTS + inputs;
        let ordered = gates.iter().zip(first..).all(|(gate, own)| before(&gate.inputs, own));
        require(ordered && before(&outputs, first + gates.len()), || {
            "a wire is read before it is set".into()
        })?;
        let ands = gates.iter().filter(|gate| gate.op == Op::And).count() as u64;
        Ok(Self { inputs, gates, outputs, ands })
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The gates.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The wires that leave.
    pub fn outputs(&self) -> &[Wire] {
        &self.outputs
    }

    /// The number of AND gates.
    pub fn and_gates(&self) -> u64 {
        self.ands
    }
}
