//! The tapes of a circuit's netlists, and from them how many lanes fit in memory at once.
//!
//! Both sides must cut lanes alike, so nothing here depends on the device.

use std::collections::HashMap;
use std::sync::Arc;

use hushgrid_circuit::{Circuit, Levelled, Netlist, Repeat, Step, Tape};

/// The bits that all the lanes in flight may take, unless one repetition alone needs more.
const BITS_IN_FLIGHT: u64 = 1 << 31;
/// A triple's four bits, and the two that each side opens.
const BITS_AN_AND: u64 = 8;
/// Groups of lanes that take turns.
const GROUPS: usize = 4;
/// Smaller groups would gain less from overlapping than their extra messages cost.
const LEAST_GROUP_BITS: u64 = 1 << 21;

/// What is known of the netlists and circuits seen so far.
#[derive(Default)]
pub struct Tapes {
    /// By the netlist's address, which stays its own while it is held here.
    tapes: HashMap<usize, (Arc<Netlist>, Arc<Tape>)>,
    bits: HashMap<[u8; 32], u64>,
}

/// How a region's independent repetitions are cut.
pub(super) struct Cut {
    pub groups: usize,
    /// The repetitions that a group takes at a time.
    pub repetitions: usize,
}

impl Tapes {
    pub(super) fn of(&mut self, netlist: &Arc<Netlist>) -> Arc<Tape> {
        let make = || (Arc::clone(netlist), Arc::new(Levelled::new(netlist).whole_tape()));
        Arc::clone(&self.tapes.entry(Arc::as_ptr(netlist).addr()).or_insert_with(make).1)
    }

    /// About how many times a step's levels are gone through, for want of memory to take all its
    /// lanes at once.
    pub fn passes(&mut self, step: &Step) -> u64 {
        let Step::Repeat(_) = step else { return 1 };
        self.step_bits(step).div_ceil(BITS_IN_FLIGHT).max(1)
    }

    /// The bits that one lane of a circuit takes, with all its own lanes side by side.
    fn bits(&mut self, circuit: &Circuit) -> u64 {
        if let Some(&known) = self.bits.get(circuit.digest()) {
            return known;
        }
        let widest = circuit.steps().iter().map(|step| self.step_bits(step)).max().unwrap_or(0);
        let bits = widest.saturating_add((circuit.wires() + circuit.outputs().len()) as u64);
        self.bits.insert(*circuit.digest(), bits);
        bits
    }

    fn step_bits(&mut self, step: &Step) -> u64 {
        match step {
            Step::Gates { netlist, .. } => {
                let tape = self.of(netlist);
                let widest = tape.levels().iter().map(|&[is_and, gates]| is_and * gates).max();
                tape.slots() as u64 + BITS_AN_AND * u64::from(widest.unwrap_or(0))
            }
            Step::Repeat(repeat) if !repeat.state.is_empty() => self.bits(&repeat.body),
            Step::Repeat(repeat) => self.bits(&repeat.body).saturating_mul(repeat.count as u64),
            Step::Grid(grid) => {
                self.bits(&grid.cell).saturating_mul(grid.rows.count.min(grid.columns.count) as u64)
            }
        }
    }

    /// `is_alone` says that no other group is in flight.
    pub(super) fn cut(&mut self, repeat: &Repeat, lanes: usize, is_alone: bool) -> Cut {
        let each = self.bits(&repeat.body).saturating_mul(lanes as u64);
        let all = each.saturating_mul(repeat.count as u64);
        let fills_groups =
            all >= GROUPS as u64 * LEAST_GROUP_BITS && repeat.count * lanes >= 64 * GROUPS;
        let groups = if is_alone && fills_groups && each <= BITS_IN_FLIGHT / GROUPS as u64 {
            GROUPS
        } else {
            1
        };
        let room = BITS_IN_FLIGHT / if is_alone { groups } else { GROUPS } as u64;
        // Whole rounds of equal parts, so that no group idles through the last.
        let rounds = repeat.count.div_ceil(groups * (room / each).max(1) as usize).max(1);
        let repetitions = repeat.count.div_ceil(rounds * groups).max(1);
        // Whole words need no shifts.
        Cut {
            groups,
            repetitions: if repetitions > 1024 {
                repetitions.next_multiple_of(64)
            } else {
                repetitions
            },
        }
    }
}
