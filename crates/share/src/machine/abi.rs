//! What a kernel receives. Mirrors `kernels/share/work.h`.

use std::sync::Arc;

use hushgrid_runtime::{Commands, LoadedKernel};

use crate::{Result, device_failure};

pub(crate) const BLOCK_THREADS: u32 = 256;
/// Mirrors `kTileWords` of `device.h`.
const TILE_WORDS: usize = 16;

#[repr(C)]
pub(super) struct Copy {
    pub source: *const u8,
    pub target: *mut u8,
    pub row_numbers: *const u8,
    /// In bits: the start, and the steps between outer numbers, rows and segments.
    pub from: [i64; 4],
    /// In words: the steps between outer numbers and rows.
    pub to: [i64; 2],
    pub target_start: u64,
    /// The outer numbers, the rows, the segments and their length.
    pub counts: [u64; 4],
}

#[repr(C)]
pub(super) struct Levels {
    pub slots: *mut u8,
    pub levels: *const u8,
    pub gates: *const u8,
    pub triples: *const u8,
    pub ours: *mut u8,
    pub theirs: *const u8,
    pub level_count: u64,
    pub lanes: u64,
    pub plane_words: u64,
    pub leader: u64,
}

pub(super) enum Work {
    Copy(Copy),
    Open(Levels),
    Advance(Levels),
}

#[repr(C)]
struct Argument {
    kind: u64,
    copy: Copy,
    levels: Levels,
}

const _: () = assert!(size_of::<Argument>() == 200);

#[derive(Clone)]
pub(crate) enum Kernel {
    Host,
    #[cfg(feature = "emulation")]
    Emulated,
    Card(Arc<LoadedKernel>),
}

unsafe extern "C" {
    fn hg_share_host(work: *const Argument);
    #[cfg(feature = "emulation")]
    fn hg_share_emulated(work: *const Argument, blocks: u32);
}

impl Kernel {
    /// # Safety
    /// The work must touch only memory at the site of `commands`, which lives until their next wait.
    pub(super) unsafe fn run(&self, commands: &Commands, work: Work) -> Result<()> {
        // SAFETY: it holds only numbers and pointers, for which zero is valid.
        let mut argument: Argument = unsafe { std::mem::zeroed() };
        let blocks = match work {
            Work::Copy(copy) => {
                let [outer, rows, segments, length] = copy.counts;
                let words = (copy.target_start % 64 + segments * length).div_ceil(64);
                argument.copy = copy;
                (outer * rows * words).div_ceil(BLOCK_THREADS.into())
            }
            Work::Open(levels) => {
                (argument.kind, argument.levels) = (1, levels);
                argument.levels.plane_words.div_ceil(BLOCK_THREADS.into())
            }
            Work::Advance(levels) => {
                (argument.kind, argument.levels) = (2, levels);
                argument.levels.lanes.div_ceil(64 * TILE_WORDS as u64)
            }
        };
        let blocks = u32::try_from(blocks).expect("a matrix has under 2^39 words");
        // SAFETY: each kernel takes an `Argument`, and the caller vouches for its memory.
        unsafe {
            match self {
                Self::Host => hg_share_host(&argument),
                #[cfg(feature = "emulation")]
                Self::Emulated => hg_share_emulated(&argument, blocks),
                Self::Card(kernel) => {
                    commands.launch(kernel, blocks, &argument).map_err(device_failure)?
                }
            }
        }
        Ok(())
    }
}
