//! How one side's memory limit is shared out.

use crate::Options;
use crate::storage::pages::Pages;
use crate::storage::shelf::PARTITIONS;
use bytes::BytesMut;
use hushgrid_algebra::Engine;
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The program, its threads and the channel's buffers.
const FIXED: u64 = 24 << 20;
/// What computing on shares keeps of its oblivious transfers, beside its working space.
const TRANSFERS: u64 = 32 << 20;
const WORKING_SHARE: u64 = 4;

/// Of what is not fixed, two fifths hold shelves' full blocks and a quarter is working space. The rest is
/// for blocks being filled, the marks on rows, and the allocator's slack.
pub(crate) struct Memory {
    free: u64,
    /// The most in full blocks.
    shelved: u64,
    /// Full blocks in memory.
    held: AtomicU64,
    spare_blocks: Mutex<Vec<BytesMut>>,
    pages: Mutex<Pages>,
    pub spilled: AtomicU64,
    pub spill_folder: PathBuf,
    pub threads: usize,
}

impl Memory {
    pub fn new(limit: u64, spill_folder: &Path, threads: usize) -> Self {
        let (free, held, spilled) = (limit.saturating_sub(FIXED), 0.into(), 0.into());
        Self {
            free,
            shelved: free / 5 * 2,
            held,
            spare_blocks: Mutex::default(),
            pages: Mutex::default(),
            spilled,
            spill_folder: spill_folder.to_owned(),
            threads,
        }
    }

    /// The limit of `options`, for an engine's threads.
    pub fn of(engine: &Engine, options: &Options) -> Self {
        Self::new(options.memory, &options.spill_folder, engine.install(rayon::current_num_threads))
    }

    /// The same for a job that computes on shares, whose shelves get less. Its buffers come and go,
    /// so the allocator keeps more slack.
    pub fn for_shares(engine: &Engine, options: &Options) -> Self {
        let memory = Self::of(engine, options);
        Self { shelved: (memory.free / 4).saturating_sub(TRANSFERS), ..memory }
    }

    pub fn spilled(&self) -> u64 {
        self.spilled.load(Relaxed)
    }

    pub fn working(&self) -> u64 {
        self.free / WORKING_SHARE
    }

    /// The limit that gives this much working space.
    pub fn limit_for(working: u64) -> u64 {
        FIXED + working * WORKING_SHARE
    }

    /// How many threads may each use `bytes` of working space.
    pub fn workers(&self, bytes: u64) -> usize {
        (self.working() / bytes.max(1)).clamp(1, self.threads as u64) as usize
    }

    /// The size of every block. A multiple of six, so that records of two or three words fill it.
    pub fn block_words(&self) -> usize {
        6 * (self.free / 32 / PARTITIONS as u64 / 48).clamp(24, 128) as usize
    }

    /// An empty block to fill.
    pub fn take_block(&self) -> BytesMut {
        let spare = self.spare_blocks.lock().pop();
        let mut block = spare.unwrap_or_else(|| self.pages.lock().take(8 * self.block_words()));
        block.clear();
        block
    }

    /// Counts one more full block, unless the limit is reached.
    pub fn may_hold_block(&self) -> bool {
        let most = self.shelved / (8 * self.block_words() as u64);
        self.held.fetch_update(Relaxed, Relaxed, |held| (held < most).then_some(held + 1)).is_ok()
    }

    /// Takes back blocks for reuse. Those that are full must have been counted.
    pub fn return_blocks(&self, blocks: Vec<BytesMut>) {
        let full = blocks.iter().filter(|block| block.len() == 8 * self.block_words()).count();
        self.held.fetch_sub(full as u64, Relaxed);
        self.spare_blocks.lock().extend(blocks);
    }
}
