//! Lanes: what one worker needs to carry a chunk to the GPU and back.

use std::sync::Arc;

use parking_lot::Mutex;

use super::context::Context;
use super::memory::{DeviceMemory, PinnedMemory};
use super::module::Launcher;
use super::stream::Stream;
use crate::layout::Layout;
use crate::memory::wipe;
use crate::outcome::Chunk;
use crate::{Error, Job, Result};

/// Enough threads to fill pinned memory faster than the kernels empty it.
pub(super) const MAX_LANES: usize = 6;
/// A lane that grew past this, for a huge cell, is not kept.
const MAX_KEPT_STAGING_BYTES: usize = 128 << 20;

pub(super) struct Lane {
    stream: Stream,
    staging: Option<PinnedMemory>,
    arena: Option<DeviceMemory>,
}

/// Idle lanes. Pinning memory takes longer than running a chunk, so they are kept between jobs.
pub(super) struct LanePool {
    context: Arc<Context>,
    idle: Mutex<Vec<Lane>>,
}

impl LanePool {
    pub(super) fn new(context: &Arc<Context>) -> Self {
        Self { context: Arc::clone(context), idle: Mutex::default() }
    }

    pub(super) fn take(&self) -> Result<Lane> {
        let idle = self.idle.lock().pop();
        match idle {
            Some(lane) => Ok(lane),
            None => Ok(Lane { stream: Stream::new(&self.context)?, staging: None, arena: None }),
        }
    }

    pub(super) fn put_back(&self, lane: Lane) {
        let modest = lane.staging.as_ref().is_none_or(|held| held.len() <= MAX_KEPT_STAGING_BYTES);
        let mut idle = self.idle.lock();
        if modest && idle.len() < MAX_LANES {
            idle.push(lane);
        }
    }

    pub(super) fn clear(&self) {
        self.idle.lock().clear();
    }

    /// If `allocate` finds no memory, frees the idle lanes and tries once more.
    pub(super) fn making_room<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        match allocate() {
            Err(Error::GpuMemory(_)) => {
                self.clear();
                allocate()
            }
            result => result,
        }
    }

    /// Allocates a little more than asked if it can, so that a slightly larger chunk still fits.
    fn with_headroom<T>(&self, bytes: usize, allocate: impl Fn(usize) -> Result<T>) -> Result<T> {
        let generous = bytes.next_multiple_of(bytes.next_power_of_two().div_ceil(8));
        allocate(generous).or_else(|_| self.making_room(|| allocate(bytes)))
    }
}

impl Lane {
    pub(super) fn run(
        &mut self,
        pool: &LanePool,
        job: &Job,
        launchers: &[Launcher],
        layout: &Layout,
        chunk: &mut Chunk,
    ) -> Result<()> {
        // A buffer that is too small is freed before its successor is allocated.
        let context = &self.stream.context;
        let arena = self.arena.take().filter(|held| held.len() >= layout.end);
        let arena = &*self.arena.insert(match arena {
            Some(held) => held,
            None => {
                pool.with_headroom(layout.end, |size| DeviceMemory::new(context, size, false))?
            }
        });
        let staging = self.staging.take().filter(|held| held.len() >= layout.results_end);
        let staging = self.staging.insert(match staging {
            Some(held) => held,
            None => {
                pool.with_headroom(layout.results_end, |size| PinnedMemory::new(context, size))?
            }
        });

        let (inputs, results) = staging[..layout.results_end].split_at_mut(layout.inputs_end);
        layout.pack_inputs(job, inputs);
        let batches = layout.batches(job, arena.base());
        // SAFETY: the staging, the arena and the job's tables outlive `complete`, and nothing else
        // touches them until it returns. The job vouches for the other ends of its transfers.
        let mut done = self.stream.complete(|queue| unsafe {
            queue.upload(inputs, arena)?;
            queue.zero(arena, layout.inputs_end..layout.zeros_end)?;
            for (bytes, source) in layout.transfers(job, true) {
                queue.copy(source as u64, arena.address_of(&bytes), bytes.len())?;
            }
            queue.launch(launchers, &batches)?;
            for (bytes, target) in layout.transfers(job, false) {
                queue.copy(arena.address_of(&bytes), target as u64, bytes.len())?;
            }
            queue.download(arena, layout.inputs_end, results)
        });
        if done.is_ok() {
            layout.unpack_results(results, chunk);
        }
        if job.secret {
            done = done.and(self.stream.complete(|queue| {
                let zeroed = queue.zero(arena, 0..layout.end);
                wipe(inputs);
                wipe(results);
                zeroed
            }));
        }
        done
    }
}
