//! How one side's memory limit is shared out.

use super::shelf::PARTITIONS;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The program, its threads and the channel's buffers.
const FIXED: u64 = 24 << 20;

/// Of what is not fixed, half holds shelves' full blocks and a third is working space. The rest is
/// for blocks being filled, the marks on rows, and the allocator's slack.
pub(super) struct Memory {
    free: u64,
    held: AtomicU64,
    pub spilled: AtomicU64,
    pub spill_folder: PathBuf,
    pub threads: usize,
}

impl Memory {
    pub fn new(limit: u64, spill_folder: &Path, threads: usize) -> Self {
        let (free, held, spilled) = (limit.saturating_sub(FIXED), 0.into(), 0.into());
        Self { free, held, spilled, spill_folder: spill_folder.to_owned(), threads }
    }

    pub fn working(&self) -> u64 {
        self.free / 3
    }

    /// How many threads may each use `bytes` of working space.
    pub fn workers(&self, bytes: u64) -> usize {
        (self.working() / bytes.max(1)).clamp(1, self.threads as u64) as usize
    }

    /// The size at which a partition's open block is closed.
    pub fn block_words(&self) -> usize {
        (self.free / 32 / PARTITIONS as u64 / 8).clamp(128, 1024) as usize
    }

    /// Whether a block may stay in memory. If so, it must be released later.
    pub fn reserve(&self, bytes: usize) -> bool {
        let fits = |held| Some(held + bytes as u64).filter(|&held| held <= self.free / 2);
        self.held.fetch_update(Relaxed, Relaxed, fits).is_ok()
    }

    pub fn release(&self, bytes: usize) {
        self.held.fetch_sub(bytes as u64, Relaxed);
    }
}
