//! Where one side's OTs, triples and shares lie, and what computes on them.

use std::sync::Arc;

use hushgrid_algebra::Device;
use hushgrid_ot::silent;
use hushgrid_runtime::{Blocks, Gpu, Site, Source, kernel_headers};

use crate::machine::{BLOCK_THREADS, Kernel, check_against_host};
use crate::{Result, device_failure};

/// Some CPU threads, or a GPU.
#[derive(Clone)]
pub struct Processor {
    pub(crate) ots: silent::Processor,
    pub(crate) kernel: Kernel,
}

impl Processor {
    /// So many threads make the triples, and one more computes the gates.
    pub fn cpu(threads: usize) -> Result<Self> {
        Ok(Self { ots: silent::Processor::cpu(threads)?, kernel: Kernel::Host })
    }

    /// Loads a GPU's kernels, and checks them.
    pub fn gpu(ordinal: usize) -> Result<Self> {
        let card = Arc::new(Gpu::open(ordinal).map_err(device_failure)?);
        let blocks = Blocks { count: 1, threads: BLOCK_THREADS, shared_bytes: 0 };
        let kernel = card.module(&Self::gpu_source(), blocks).map_err(device_failure)?;
        let processor =
            Self { ots: silent::Processor::gpu(&card)?, kernel: Kernel::Card(kernel.into()) };
        check_against_host(processor.ots.site(), &processor.kernel).map(|()| processor)
    }

    /// The GPU's kernels, compiled for the CPU.
    #[cfg(feature = "emulation")]
    pub fn emulated_gpu() -> Result<Self> {
        let (ots, kernel) = (silent::Processor::emulated_gpu()?, Kernel::Emulated);
        check_against_host(ots.site(), &kernel).map(|()| Self { ots, kernel })
    }

    /// The kernel on shares, as NVRTC compiles it.
    pub fn gpu_source() -> Source {
        Source {
            name: "shares".into(),
            text: format!("#define HG_THREADS {BLOCK_THREADS}\n#include \"share/device.h\"\n"),
            headers: kernel_headers![
                "core/target.h",
                "core/items.h",
                "share/work.h",
                "share/words.h",
                "share/device.h"
            ],
        }
    }

    /// `cpu` or `cuda:N`.
    pub fn device(&self) -> Device {
        match self.ots.site() {
            Site::Host => Device::Cpu,
            Site::Card(gpu) => Device::Cuda(gpu.ordinal()),
        }
    }
}
