//! A checked sequence of steps.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::error::require;
use crate::{CONSTANTS, Netlist, Result, Step, Wires};

/// The most wires that one circuit's inputs and steps may set. Those inside a step do not count.
pub const MAX_WIRES: usize = 1 << 28;
/// The most gates, and the most repetitions, in a circuit with everything that it repeats.
pub const MAX_GATES: u64 = 1 << 56;
/// How deeply circuits may be nested.
pub const MAX_DEPTH: usize = 32;

/// Steps in sequence. Its wires are the constants, the inputs, then each step's outputs.
#[derive(Debug)]
pub struct Circuit {
    inputs: usize,
    steps: Vec<Step>,
    outputs: Wires,
    wires: usize,
    size: Size,
    digest: [u8; 32],
}

#[derive(Clone, Copy, Debug, Default)]
struct Size {
    ands: u64,
    xors: u64,
    repetitions: u64,
    depth: usize,
}

impl Size {
    fn add(&mut self, step: &Step) {
        let around = |body: &Circuit| {
            let Self { repetitions, depth, .. } = body.size;
            Self { repetitions: repetitions + 1, depth: depth + 1, ..body.size }
        };
        let part = match step {
            Step::Gates { netlist, .. } => {
                let ands = netlist.and_gates();
                Self { ands, xors: netlist.gates().len() as u64 - ands, ..Self::default() }
            }
            Step::Repeat(repeat) => around(&repeat.body),
            Step::Grid(grid) => around(&grid.cell),
        };
        let times = step.body().map_or(1, |(_, times)| times);
        let grow = |sum: &mut u64, each: u64| *sum = sum.saturating_add(each.saturating_mul(times));
        grow(&mut self.ands, part.ands);
        grow(&mut self.xors, part.xors);
        grow(&mut self.repetitions, part.repetitions);
        self.depth = self.depth.max(part.depth);
    }
}

impl Circuit {
    /// Checks that each step fits its operands and reads only earlier wires, and checks the limits.
    pub fn new(inputs: usize, steps: Vec<Step>, outputs: Wires) -> Result<Arc<Self>> {
        let check = |list: &Wires, wires: usize| {
            require(wires.max(list.len()) <= MAX_WIRES, || {
                format!("the circuit has more than {MAX_WIRES} wires at one level")
            })?;
            require(list.runs().iter().all(|run| run.end <= wires), || {
                "a wire is read before it is set".into()
            })
        };
        let (mut wires, mut size) = (CONSTANTS.saturating_add(inputs), Size::default());
        for (index, step) in steps.iter().enumerate() {
            step.operands().into_iter().try_for_each(|list| check(list, wires))?;
            require(step.fits(), || format!("the wires of step {index} do not fit its body"))?;
            wires = wires.saturating_add(step.outputs());
            size.add(step);
        }
        check(&outputs, wires)?;
        require(size.ands.saturating_add(size.xors).max(size.repetitions) <= MAX_GATES, || {
            "the circuit has more than 2^56 gates or repetitions".into()
        })?;
        require(size.depth <= MAX_DEPTH, || format!("circuits nest more than {MAX_DEPTH} deep"))?;
        let digest = digest(inputs, &steps, &outputs);
        Ok(Arc::new(Self { inputs, steps, outputs, wires, size, digest }))
    }

    /// The circuit whose outputs are those of its one step.
    pub fn of_step(inputs: usize, step: Step) -> Result<Arc<Self>> {
        let first = CONSTANTS.saturating_add(inputs);
        let outputs = Wires::run(first..first.saturating_add(step.outputs()));
        Self::new(inputs, vec![step], outputs)
    }

    /// The circuit of exactly these gates.
    pub fn of_netlist(netlist: Netlist) -> Result<Arc<Self>> {
        let inputs = Wires::run(CONSTANTS..CONSTANTS + netlist.inputs());
        Self::of_step(inputs.len(), Step::Gates { netlist: Arc::new(netlist), inputs })
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The wires that leave.
    pub fn outputs(&self) -> &Wires {
        &self.outputs
    }

    /// The number of wires at this level.
    pub fn wires(&self) -> usize {
        self.wires
    }

    /// AND gates, with every repetition.
    pub fn and_gates(&self) -> u64 {
        self.size.ands
    }

    /// XOR and NOT gates, with every repetition.
    pub fn free_gates(&self) -> u64 {
        self.size.xors
    }

    /// The gates of a circuit that is nothing else, which therefore needs no frame of its own.
    pub fn only_gates(&self) -> Option<&Arc<Netlist>> {
        let [Step::Gates { netlist, inputs }] = self.steps() else { return None };
        let first_output = CONSTANTS + self.inputs();
        let is_whole = *inputs == Wires::run(CONSTANTS..first_output)
            && *self.outputs() == Wires::run(first_output..self.wires());
        is_whole.then_some(netlist)
    }

    /// A hash of the whole structure, by which two parties know that they hold the same circuit.
    pub fn digest(&self) -> &[u8; 32] {
        &self.digest
    }
}

fn digest(inputs: usize, steps: &[Step], outputs: &Wires) -> [u8; 32] {
    let mut hash = Sha256::new_with_prefix("hushgrid circuit 1");
    let numbers = |hash: &mut Sha256, numbers: &[usize]| {
        numbers.iter().for_each(|&number| hash.update((number as u64).to_le_bytes()));
    };
    let list = |hash: &mut Sha256, wires: &Wires| {
        numbers(hash, &[wires.runs().len()]);
        wires.runs().iter().for_each(|run| numbers(hash, &[run.start, run.end]));
    };
    numbers(&mut hash, &[inputs, steps.len()]);
    for step in steps {
        match step {
            Step::Gates { netlist, .. } => {
                numbers(&mut hash, &[0, netlist.gates().len(), netlist.outputs().len()]);
                for gate in netlist.gates() {
                    let [a, b] = gate.inputs.map(|wire| wire.index());
                    numbers(&mut hash, &[2 * a + gate.op as usize, b]);
                }
                netlist.outputs().iter().for_each(|wire| numbers(&mut hash, &[wire.index()]));
            }
            Step::Repeat(repeat) => numbers(&mut hash, &[1, repeat.count]),
            Step::Grid(grid) => numbers(&mut hash, &[2, grid.rows.count, grid.columns.count]),
        }
        step.body().inspect(|(body, _)| hash.update(body.digest));
        step.operands().into_iter().for_each(|wires| list(&mut hash, wires));
    }
    list(&mut hash, outputs);
    hash.finalize().into()
}
