//! The C++ kernels for the CPU.

use super::abi::Work;
use super::{Core, Piece};
use crate::Result;
use crate::labels::{self, Label, Labels};

/// Slots start on a cache line, so that no vector straddles two.
const LINE_BYTES: usize = 64;

/// A kernel whose instructions this CPU has.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub name: &'static str,
    entry: unsafe extern "C" fn(*const Work),
    blocks: usize,
}

#[cfg(feature = "emulation")]
pub(super) const EMULATED: Kernel = {
    unsafe extern "C" {
        fn hg_garble_emulated(work: *const Work);
    }
    Kernel { name: "emulated-gpu", entry: hg_garble_emulated, blocks: 2 }
};

pub(super) fn available() -> Vec<Kernel> {
    let usable = hushgrid_runtime::usable_aes_builds!("garble", Work).into_iter();
    usable.map(|(name, entry)| Kernel { name, entry, blocks: 1 }).collect()
}

pub(super) struct Native {
    kernel: Kernel,
    slots: Labels,
}

impl Native {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, slots: Labels::default() }
    }
}

impl Core for Native {
    fn run(&mut self, mut piece: Piece) -> Result<()> {
        let tables = piece.tables.len();
        let mut work = Work::new(&mut piece, self.kernel.blocks);
        assert_eq!(tables, work.table_labels());
        let needed = work.slot_labels() + LINE_BYTES / size_of::<Label>();
        if self.slots.len() < needed {
            self.slots = labels::zeros(needed.next_power_of_two());
        }
        let start = self.slots.as_mut_ptr().cast::<u8>();
        work.slots = start.wrapping_add(start.addr().wrapping_neg() % LINE_BYTES);
        // SAFETY: the CPU has the kernel's instructions. Each buffer is borrowed for the call and
        // has the size checked above or by `Work::new`, and a `Tape` stays within its slots.
        unsafe { (self.kernel.entry)(&work) };
        Ok(())
    }
}
