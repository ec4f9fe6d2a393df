//! Gates as kernels run them: in levels, on slots that are reused as wires die.

use crate::{CONSTANTS, Op};

/// Gates of one kind that do not depend on each other. Each is two wires read and one set.
pub(crate) struct Level {
    pub op: Op,
    pub gates: Vec<[u32; 3]>,
}

/// Kernels trust it: every slot is below `slots`, and no gate touches a slot that another gate of
/// its level sets.
pub struct Tape {
    levels: Vec<[u32; 2]>,
    gates: Vec<[u32; 3]>,
    output_slots: Vec<u32>,
    inputs: usize,
    slots: usize,
    ands: usize,
}

impl Tape {
    /// Wires are numbered densely: the constants, the inputs, then the gates in order.
    pub(crate) fn new(inputs: usize, levels: &[Level], outputs: &[u32]) -> Self {
        const KEPT: usize = usize::MAX;
        let first_gate = CONSTANTS + inputs;
        let wires = first_gate + levels.iter().map(|level| level.gates.len()).sum::<usize>();
        let mut last_read = vec![0; wires];
        for (index, level) in levels.iter().enumerate() {
            level.gates.iter().flatten().for_each(|&wire| last_read[wire as usize] = index);
        }
        outputs.iter().for_each(|&wire| last_read[wire as usize] = KEPT);

        let mut slot_of = Vec::from_iter(0..first_gate as u32);
        let (mut slots, mut free, mut gates) = (first_gate as u32, Vec::new(), Vec::new());
        for (index, level) in levels.iter().enumerate() {
            for &[a, b, own] in &level.gates {
                assert_eq!(own as usize, slot_of.len(), "gates are numbered in order");
                let slot = free.pop().unwrap_or(slots);
                slots = slots.max(slot + 1);
                gates.push([slot_of[a as usize], slot_of[b as usize], slot]);
                slot_of.push(slot);
            }
            // Only now, as the level's gates may run in any order.
            for &wire in level.gates.iter().flatten() {
                if last_read[wire as usize] == index {
                    last_read[wire as usize] = KEPT;
                    free.push(slot_of[wire as usize]);
                }
            }
        }
        let and_levels = levels.iter().filter(|level| level.op == Op::And);
        Self {
            levels: levels
                .iter()
                .map(|l| [u32::from(l.op == Op::And), l.gates.len() as u32])
                .collect(),
            gates,
            output_slots: outputs.iter().map(|&wire| slot_of[wire as usize]).collect(),
            inputs,
            slots: slots as usize,
            ands: and_levels.map(|level| level.gates.len()).sum(),
        }
    }

    /// Whether each level is of ANDs, and its number of gates.
    pub fn levels(&self) -> &[[u32; 2]] {
        &self.levels
    }

    /// The two slots that each gate reads, and the one that it sets.
    pub fn gates(&self) -> &[[u32; 3]] {
        &self.gates
    }

    /// Where each output ends up.
    pub fn output_slots(&self) -> &[u32] {
        &self.output_slots
    }

    /// The number of inputs, whose slots follow those of the constants.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.output_slots.len()
    }

    /// The number of slots.
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// The number of AND gates.
    pub fn ands(&self) -> usize {
        self.ands
    }
}
