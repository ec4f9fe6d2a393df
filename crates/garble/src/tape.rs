//! How much of a tape one piece of work takes.

pub use hushgrid_circuit::Tape;
use hushgrid_circuit::samples;

use crate::plan::Plan;

/// The most ANDs in one piece of work, which makes 1 MiB of tables.
pub(crate) const PIECE_ANDS: usize = 1 << 15;
/// The most slots and outputs, over all its lanes, unless one lane alone needs more.
const PIECE_LABELS: usize = 1 << 18;
/// Mirrors `kGroupLanes`.
pub const GROUP_LANES: usize = 16;

/// The tape of [`samples::lane`]. It reads the inputs in order, and ends with the outputs.
pub fn sample() -> Tape {
    let netlist = samples::lane().flatten().expect("a small flat circuit");
    Plan::new(&netlist, 1).stages.swap_remove(0).swap_remove(0).tape
}

/// The lanes that one piece of work takes.
pub(crate) fn piece_lanes(tape: &Tape) -> usize {
    let fitting =
        (PIECE_ANDS / tape.ands().max(1)).min(PIECE_LABELS / (tape.slots() + tape.outputs()));
    if fitting < GROUP_LANES { fitting.max(1) } else { fitting - fitting % GROUP_LANES }
}
