//! The kernel for the GPU.

use hushgrid_runtime::{Gpu, LoadedKernel, Result, Source, kernel_headers};

/// Mirrors `kTableWords`.
const SHARED_BYTES: u32 = 64 << 10;
const THREADS: u32 = 512;
/// On each multiprocessor.
const BLOCKS: u32 = 2;

/// The kernel, as NVRTC compiles it.
pub(super) fn source() -> Source {
    Source {
        name: "silent OT".into(),
        text: format!(
            "#define HG_THREADS {THREADS}\n#define HG_BLOCKS {BLOCKS}\n#include \"silent/device.h\"\n"
        ),
        headers: kernel_headers![
            "core/target.h",
            "core/items.h",
            "aes/label.h",
            "aes/device.h",
            "silent/work.h",
            "silent/device.h"
        ],
    }
}

/// Also gives the trees of one launch: as many as run at once, so that their nodes stay in the cache.
pub(super) fn load(gpu: &Gpu) -> Result<(LoadedKernel, usize)> {
    let kernel = gpu.module(&source(), THREADS, SHARED_BYTES)?;
    Ok((kernel, (gpu.info().multiprocessors * BLOCKS) as usize))
}
