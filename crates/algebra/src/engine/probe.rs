//! Whether a card gains by computing in double precision.

use hushgrid_runtime::{Gpu, Job, Kernel, Stage};

use crate::Result;
use crate::kernel::device;

const THREADS: u32 = 256;

/// The time of a double-precision multiply-add, over that of a wide integer one.
pub(crate) fn cost_of_doubles(gpu: &Gpu) -> Result<f64> {
    let mut job = Job::new(1);
    let cells = vec![job.output(2 * size_of::<u64>()), job.scratch(THREADS as usize)];
    // SAFETY: these are the two cells that the kernel writes, and its source has the same threads.
    let kernel = unsafe { Kernel::cooperative(device::probe(), THREADS) };
    // The first run fills the instruction cache.
    for _ in 0..2 {
        job.stage(Stage { kernel: kernel.clone(), cells: cells.clone(), tables: vec![], flags: 3 });
    }
    let cycles = gpu.run(&job)?.outputs.swap_remove(0);
    let cycles = cycles.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes) as f64);
    let [integers, doubles] = Vec::from_iter(cycles)[..] else { unreachable!("there are two") };
    Ok(doubles / integers)
}

/// Doubles gain a fifth on an H100, where they take about half the time of integers. At twice that
/// cost they would lose.
pub(super) fn has_fast_doubles(gpu: &Gpu) -> bool {
    cost_of_doubles(gpu).is_ok_and(|cost| cost < 0.7)
}
