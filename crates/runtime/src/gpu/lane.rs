//! Lanes: what one worker needs to carry a chunk to the GPU and back.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};

use super::context::Context;
use super::memory::{DeviceMemory, PinnedMemory};
use super::module::Launcher;
use super::stream::{Stream, Wait};
use crate::layout::Layout;
use crate::memory::{touch_huge_pages, wipe};
use crate::outcome::Chunk;
use crate::{Error, Job, Result};

/// Enough threads to fill and empty pinned memory as fast as the bus does.
pub(super) const MAX_LANES: usize = 16;
/// Up to this much is zeroed as part of the upload, which saves a launch.
const MAX_UPLOADED_ZEROS: usize = 64 << 10;
const LONGEST_SPIN: Duration = Duration::from_millis(5);
/// A lane that grew past this, for a huge cell, is not kept.
const MAX_KEPT_STAGING_BYTES: usize = 128 << 20;

pub(super) struct Lane {
    stream: Stream,
    staging: Option<PinnedMemory>,
    arena: Option<DeviceMemory>,
    /// How much of each holds secrets. A job's next chunk overwrites them, and its last wipes them.
    secret_staging: usize,
    secret_arena: usize,
    last_wait: Duration,
}

/// Idle lanes. Pinning memory takes longer than running a chunk, so they are kept between jobs.
pub(super) struct LanePool {
    context: Arc<Context>,
    idle: Mutex<Vec<Lane>>,
    /// The lanes that running jobs have planned on.
    promised: AtomicUsize,
    jobs: AtomicUsize,
    /// Running jobs share it. Work that has run out of memory takes it for itself.
    card: RwLock<()>,
}

impl LanePool {
    pub(super) fn new(context: &Arc<Context>) -> Self {
        Self {
            context: Arc::clone(context),
            idle: Mutex::default(),
            promised: 0.into(),
            jobs: 0.into(),
            card: RwLock::default(),
        }
    }

    /// Calls `work` with as many of the lanes that it wants as other jobs leave, and at least one.
    pub(super) fn sharing<T>(&self, wanted: usize, work: impl FnOnce(usize) -> T) -> T {
        let before = self.promised.fetch_add(wanted, Relaxed);
        let granted = wanted.min(MAX_LANES.saturating_sub(before).max(1));
        self.promised.fetch_sub(wanted - granted, Relaxed);
        self.jobs.fetch_add(1, Relaxed);
        let result = work(granted);
        self.jobs.fetch_sub(1, Relaxed);
        self.promised.fetch_sub(granted, Relaxed);
        result
    }

    pub(super) fn take(&self) -> Result<Lane> {
        let idle = self.idle.lock().pop();
        match idle {
            Some(lane) => Ok(lane),
            None => Ok(Lane {
                stream: Stream::new(&self.context)?,
                staging: None,
                arena: None,
                secret_staging: 0,
                secret_arena: 0,
                last_wait: Duration::ZERO,
            }),
        }
    }

    pub(super) fn put_back(&self, lane: Lane) {
        let modest = lane.staging.as_ref().is_none_or(|held| held.len() <= MAX_KEPT_STAGING_BYTES);
        let mut idle = self.idle.lock();
        if modest && idle.len() < 2 * MAX_LANES {
            idle.push(lane);
        }
    }

    /// The device memory that a job's lanes could have: what is free, and what idle lanes hold.
    pub(super) fn room(&self) -> Result<usize> {
        let idle = self.idle.lock();
        let held = idle.iter().filter_map(|lane| lane.arena.as_ref()).map(DeviceMemory::len);
        Ok(held.sum::<usize>() + self.context.free_bytes()?)
    }

    pub(super) fn clear(&self) {
        self.idle.lock().clear();
    }

    /// Runs `work` beside any other. It must not call this or [`alone`](Self::alone).
    pub(super) fn among_others<T>(&self, work: impl FnOnce() -> T) -> T {
        let _shared = self.card.read();
        work()
    }

    /// Runs `work` once the running jobs have ended and their memory is free, and holds new ones back.
    pub(super) fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _whole = self.card.write();
        self.clear();
        work()
    }

    /// If `allocate` finds no memory, tries once more alone. It is not for a job's workers.
    pub(super) fn making_room<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        match allocate() {
            Err(Error::GpuMemory(_)) => self.alone(allocate),
            result => result,
        }
    }

    /// Allocates a little more than asked if it can, so that a slightly larger chunk still fits.
    fn with_headroom<T>(&self, bytes: usize, allocate: impl Fn(usize) -> Result<T>) -> Result<T> {
        let generous = bytes.next_multiple_of(bytes.next_power_of_two().div_ceil(8));
        allocate(generous).or_else(|_| allocate(bytes)).or_else(|_| {
            self.clear();
            allocate(bytes)
        })
    }
}

impl Lane {
    /// `is_only` says that the chunk is the whole job. Call [`wipe`](Self::wipe) after the last.
    pub(super) fn run(
        &mut self,
        pool: &LanePool,
        job: &Job,
        launchers: &[Launcher],
        layout: &Layout,
        chunk: &mut Chunk,
        is_only: bool,
    ) -> Result<()> {
        let is_small = layout.zeros_end - layout.inputs_end <= MAX_UPLOADED_ZEROS;
        let (uploaded, staged) = if is_small {
            (layout.zeros_end, layout.zeros_end)
        } else {
            (layout.inputs_end, layout.results_end)
        };
        let fits = self.arena.as_ref().is_some_and(|held| held.len() >= layout.end)
            && self.staging.as_ref().is_some_and(|held| held.len() >= staged);
        if !fits {
            self.wipe()?;
        }
        // A buffer that is too small is freed before its successor is allocated.
        let context = &self.stream.context;
        let arena = self.arena.take().filter(|held| held.len() >= layout.end);
        let arena = &*self.arena.insert(match arena {
            Some(held) => held,
            None => {
                pool.with_headroom(layout.end, |size| DeviceMemory::new(context, size, false))?
            }
        });
        let staging = self.staging.take().filter(|held| held.len() >= staged);
        let staging = self.staging.insert(match staging {
            Some(held) => held,
            None => pool.with_headroom(staged, |size| PinnedMemory::new(context, size))?,
        });

        if job.secret {
            self.secret_staging = self.secret_staging.max(staged);
            self.secret_arena = self.secret_arena.max(layout.end);
        }
        layout.pack_inputs(job, staging);
        staging[layout.inputs_end..uploaded].fill(0);
        let batches = layout.batches(job, arena.base());
        // Waking from sleep slows a short wait, and spinning takes a core that other jobs may need.
        let spins =
            is_only && is_small || self.last_wait < LONGEST_SPIN && pool.jobs.load(Relaxed) == 1;
        let (wait, started) = (if spins { Wait::Spinning } else { Wait::Asleep }, Instant::now());
        // SAFETY: the staging, the arena and the job's tables outlive `complete`, and nothing else
        // touches them until it returns. The upload is over before the download starts. The job
        // vouches for the other ends of its transfers.
        self.stream.complete_by(wait, |queue| unsafe {
            queue.upload(&staging[..uploaded], arena)?;
            if !is_small {
                queue.zero(arena, layout.inputs_end..layout.zeros_end)?;
            }
            for (bytes, source) in layout.transfers(job, true) {
                queue.copy(source as u64, arena.address_of(&bytes), bytes.len())?;
            }
            queue.launch(launchers, &batches)?;
            for (bytes, target) in layout.transfers(job, false) {
                queue.copy(arena.address_of(&bytes), target as u64, bytes.len())?;
            }
            queue.download(
                arena,
                layout.inputs_end,
                &mut staging[layout.inputs_end..layout.results_end],
            )?;
            if is_only && job.secret {
                queue.zero(arena, 0..layout.end)?;
            }
            chunk.outputs.iter_mut().for_each(|output| touch_huge_pages(output));
            Ok(())
        })?;
        self.last_wait = started.elapsed();
        if is_only {
            self.secret_arena = 0;
        }
        layout.unpack_results(&staging[layout.inputs_end..], chunk);
        Ok(())
    }

    pub(super) fn wipe(&mut self) -> Result<()> {
        if let Some(staging) = &mut self.staging {
            wipe(&mut staging[..mem::take(&mut self.secret_staging)]);
        }
        match (&self.arena, mem::take(&mut self.secret_arena)) {
            (Some(arena), bytes @ 1..) => self.stream.complete(|queue| queue.zero(arena, 0..bytes)),
            _ => Ok(()),
        }
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // Only a lane that has failed still holds secrets, and its error is already on its way.
        _ = self.wipe();
    }
}
