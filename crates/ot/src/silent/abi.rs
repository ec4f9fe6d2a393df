//! What a kernel receives. Mirrors `kernels/silent/work.h`.

use std::ops::Range;
use std::ptr;

use hushgrid_runtime::Region;
use zeroize::{Zeroize, Zeroizing};

use super::Form;
use super::ferret::{LARGE, Parameters};
use crate::symmetric::hash;

/// Room for a tree and its sums. Mirrors `kScratchLabels`.
pub(super) const SCRATCH_LABELS: usize = (1 << LARGE.depth) + 16;

/// What one side's kernels need for a whole run.
pub(crate) struct Keys {
    /// Public AES keys: for the trees, the code and the outputs' hash.
    pub public: [u128; 3],
    round_keys: [[u128; 11]; 3],
    /// Zero for the receiver.
    pub delta: Zeroizing<u128>,
}

impl Keys {
    pub fn new(salt: u128, delta: Option<u128>) -> Self {
        assert!(delta.is_none_or(|delta| delta & 1 == 1), "silent OT needs an odd offset");
        let public =
            [0, 1, 2].map(|use_| hash(&[b"hushgrid ferret", &[use_], &salt.to_le_bytes()]));
        Self { public, round_keys: public.map(expand), delta: delta.unwrap_or(0).into() }
    }

    pub fn is_sender(&self) -> bool {
        *self.delta & 1 == 1
    }
}

/// AES-128's key schedule. The keys are public, so its time may depend on them.
fn expand(key: u128) -> [u128; 11] {
    let twice = |x: u8| x << 1 ^ if x > 127 { 0x1b } else { 0 };
    let times = |a: u8, b: u8| (0..8).rev().fold(0, |sum, bit| twice(sum) ^ (a * (b >> bit & 1)));
    let substitute = |x: u8| {
        let inverse = (1..=255).find(|&y| times(x, y) == 1).unwrap_or(0);
        (0..5).fold(0x63, |sum, turn| sum ^ inverse.rotate_left(turn))
    };
    let (mut keys, mut constant) = ([key; 11], 1);
    for round in 1..11 {
        let last = ((keys[round - 1] >> 96) as u32).rotate_right(8).to_le_bytes();
        let first = u32::from_le_bytes(last.map(substitute)) ^ u32::from(constant);
        let words = keys[round - 1] ^ u128::from(first);
        keys[round] = words ^ words << 32 ^ words << 64 ^ words << 96;
        constant = twice(constant);
    }
    keys
}

/// Some of a round's trees. Their outputs start at the start of `outputs`.
pub(super) struct Trees<'a> {
    pub keys: &'a Keys,
    pub shape: Parameters,
    pub trees: Range<usize>,
    /// The number, in the whole run, of their first row.
    pub first_row: u64,
    /// The table, and then an OT for each level of each of the round's trees.
    pub base: &'a mut Region,
    /// The whole round's.
    pub message: &'a mut Region,
    pub form: Form,
    pub outputs: &'a mut Region,
}

#[repr(C, align(16))]
pub(super) struct Work {
    round_keys: [[u128; 11]; 3],
    delta: u128,
    table: *const u128,
    masks: *const u128,
    message: *mut u128,
    labels: *mut u128,
    planes: [*mut u32; 2],
    scratch: *mut u8,
    first_row: u64,
    pub trees: u32,
    depth: u32,
    table_size: u32,
    is_sender: u32,
}

const _: () = assert!(size_of::<Work>() == 624);

// SAFETY: the pointers are followed only by kernels, whose callers keep their trees apart.
unsafe impl Sync for Work {}

impl Work {
    /// Points into the regions, with no scratch space yet.
    ///
    /// # Panics
    /// Unless the regions have the sizes that the kernel will assume.
    pub fn new(work: &mut Trees) -> Self {
        let Trees { keys, shape, ref trees, first_row, form, .. } = *work;
        let (rows, room) = (trees.len() << shape.depth, work.outputs.bytes());
        assert!(trees.end <= shape.trees && 16 * shape.base() <= work.base.bytes());
        assert!(16 * trees.end * shape.depth <= work.message.bytes());
        assert!(
            room.is_multiple_of(16)
                && rows <= if form == Form::Labels { room / 16 } else { 4 * room }
        );
        let (table, outputs) = (work.base.address().cast::<u128>(), work.outputs.address_mut());
        Self {
            round_keys: keys.round_keys,
            delta: *keys.delta,
            table,
            masks: table.wrapping_add(shape.table + trees.start * shape.depth),
            message: work
                .message
                .address_mut()
                .cast::<u128>()
                .wrapping_add(trees.start * shape.depth),
            labels: if form == Form::Labels { outputs.cast() } else { ptr::null_mut() },
            planes: [outputs.cast(), outputs.wrapping_add(room / 2).cast()],
            scratch: ptr::null_mut(),
            first_row,
            trees: trees.len() as u32,
            depth: shape.depth as u32,
            table_size: shape.table as u32,
            is_sender: keys.is_sender().into(),
        }
    }

    /// Up to `count` of its trees, from number `first`.
    pub fn part(&self, first: usize, count: usize, scratch: *mut u8) -> Self {
        let (levels, rows) = (first * self.depth as usize, first << self.depth);
        Self {
            masks: self.masks.wrapping_add(levels),
            message: self.message.wrapping_add(levels),
            labels: self.labels.wrapping_add(if self.labels.is_null() { 0 } else { rows }),
            planes: self.planes.map(|plane| plane.wrapping_add(rows / 32)),
            scratch,
            first_row: self.first_row + rows as u64,
            trees: count.min(self.trees as usize - first) as u32,
            ..*self
        }
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.delta.zeroize();
    }
}
