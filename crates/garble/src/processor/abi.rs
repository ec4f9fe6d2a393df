//! What a kernel receives. Mirrors `kernels/garble/work.h`.

use zeroize::Zeroize;

use super::Piece;
use crate::labels::Label;
use crate::tape::GROUP_LANES;

#[repr(C, align(16))]
pub(super) struct Work {
    delta: Label,
    salt: Label,
    pub levels: *const u8,
    pub gates: *const u8,
    pub output_slots: *const u8,
    pub inputs: *const u8,
    pub outputs: *mut u8,
    pub tables: *mut u8,
    pub slots: *mut u8,
    first_ordinal: u64,
    level_count: u32,
    input_count: u32,
    output_count: u32,
    slot_count: u32,
    and_count: u32,
    lanes: u32,
    pub blocks: u32,
    is_garbler: u32,
}

const _: () = assert!(size_of::<Work>() == 128 && align_of::<Label>() <= 16);

impl Work {
    /// Points into the piece, with no slots yet.
    ///
    /// # Panics
    /// Unless the inputs and outputs have the sizes that the kernel will assume.
    pub fn new(piece: &mut Piece, most_blocks: usize) -> Self {
        let Piece { keys, tape, lanes, first_ordinal, .. } = *piece;
        assert_eq!(piece.inputs.len(), lanes * tape.inputs());
        assert_eq!(piece.outputs.len(), lanes * tape.outputs());
        let small = |count: usize| {
            u32::try_from(count).ok().filter(|&n| n < 1 << 22).expect("a small piece")
        };
        Self {
            delta: *keys.delta,
            salt: keys.salt,
            levels: tape.levels().as_ptr().cast(),
            gates: tape.gates().as_ptr().cast(),
            output_slots: tape.output_slots().as_ptr().cast(),
            inputs: piece.inputs.as_ptr().cast(),
            outputs: piece.outputs.as_mut_ptr().cast(),
            tables: piece.tables.as_mut_ptr().cast(),
            slots: std::ptr::null_mut(),
            first_ordinal,
            level_count: small(tape.levels().len()),
            input_count: small(tape.inputs()),
            output_count: small(tape.outputs()),
            slot_count: small(tape.slots()),
            and_count: small(tape.ands()),
            lanes: small(lanes),
            blocks: small(lanes.div_ceil(GROUP_LANES).min(most_blocks)),
            is_garbler: keys.is_garbler.into(),
        }
    }

    /// Labels that `slots` must have room for.
    pub fn slot_labels(&self) -> usize {
        let lanes = (self.blocks as usize * GROUP_LANES).min(self.lanes as usize);
        lanes * self.slot_count as usize
    }

    /// Labels that `tables` must have room for.
    pub fn table_labels(&self) -> usize {
        2 * self.lanes as usize * self.and_count as usize
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.delta.zeroize();
    }
}
