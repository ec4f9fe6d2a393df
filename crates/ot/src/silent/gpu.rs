//! The kernel for the GPU.

use hushgrid_runtime::{Blocks, Gpu, LoadedKernel, Result, Source, kernel_headers};

/// For a card with room for them. The shared memory mirrors `kTableWords`.
pub(super) const BLOCKS: Blocks = Blocks { count: 2, threads: 512, shared_bytes: 64 << 10 };

/// The kernel, as NVRTC compiles it.
pub(super) fn source(blocks: Blocks) -> Source {
    Source {
        name: "silent OT".into(),
        text: blocks.defines() + "#include \"silent/device.h\"\n",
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
pub(super) fn load(gpu: &Gpu, wanted: Blocks) -> Result<(LoadedKernel, usize)> {
    let blocks = gpu.fit(wanted)?;
    let kernel = gpu.module(&source(blocks), blocks)?;
    Ok((kernel, (gpu.info().multiprocessors * blocks.count) as usize))
}
