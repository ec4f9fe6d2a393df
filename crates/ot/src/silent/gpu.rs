//! The kernel for the GPU.

use hushgrid_runtime::{Gpu, LoadedKernel, Result, Source, kernel_headers};

/// Mirrors `kTableWords`.
const SHARED_BYTES: u32 = 64 << 10;

fn tune(name: &str, usual: u32) -> u32 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

/// The kernel, as NVRTC compiles it.
pub(super) fn source() -> Source {
    let (threads, blocks) = (tune("T", 512), tune("B", 2));
    Source {
        name: "silent OT".into(),
        text: format!(
            "#define HG_THREADS {threads}\n#define HG_BLOCKS {blocks}\n#include \"silent/device.h\"\n"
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
    let kernel = gpu.module(&source(), tune("T", 512), SHARED_BYTES)?;
    Ok((kernel, (gpu.info().multiprocessors * tune("W", 2)) as usize))
}
