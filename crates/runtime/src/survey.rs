//! What this machine has, and how to mend what it lacks.

use std::fmt;
use std::path::PathBuf;

use crate::cache::Cache;
use crate::{GpuInfo, NvrtcInfo, Result, cpu, gpu, nvrtc};

/// The devices and software that were found. Each error says how to mend it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// Threads that this process may run at once.
    pub cpu_threads: usize,
    /// The CPU's extensions that matter to cryptography.
    pub cpu_features: Vec<&'static str>,
    /// The newest CUDA version that the driver supports.
    pub driver: Result<(u32, u32)>,
    /// The GPUs, by ordinal.
    pub gpus: Vec<Result<GpuInfo>>,
    /// The compiler for GPU kernels.
    pub nvrtc: Result<NvrtcInfo>,
    /// Where compiled kernels are kept.
    pub cache_folder: Option<PathBuf>,
}

/// Looks for devices without opening them.
pub fn survey() -> Survey {
    // A fault of NVRTC's own has its own line.
    let describe = |ordinal| match (gpu::describe(ordinal)?, nvrtc::usable()) {
        (card, Ok(_)) => nvrtc::check_card(&card).map(|()| card),
        (card, Err(_)) => Ok(card),
    };
    Survey {
        cpu_threads: cpu::available_threads(),
        cpu_features: cpu_features(),
        driver: gpu::driver_version(),
        gpus: (0..gpu::device_count().unwrap_or(0)).map(describe).collect(),
        nvrtc: nvrtc::usable().cloned(),
        cache_folder: Cache::from_env().folder,
    }
}

fn cpu_features() -> Vec<&'static str> {
    macro_rules! detect {
        ($detected:ident: $($name:tt)*) => { &[$(($name, std::arch::$detected!($name))),*] };
    }
    #[cfg(target_arch = "x86_64")]
    let features: &[_] = detect!(is_x86_feature_detected:
        "bmi2" "adx" "aes" "pclmulqdq" "sha" "avx2" "vaes" "avx512f" "avx512ifma");
    #[cfg(target_arch = "aarch64")]
    let features: &[_] = detect!(is_aarch64_feature_detected: "neon" "aes" "sha2");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let features: &[(&str, bool)] = &[];
    features.iter().filter(|feature| feature.1).map(|feature| feature.0).collect()
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cpu      {} threads", self.cpu_threads)?;
        if !self.cpu_features.is_empty() {
            write!(f, ", {}", self.cpu_features.join(" "))?;
        }
        writeln!(f)?;
        for (ordinal, gpu) in self.gpus.iter().enumerate() {
            match gpu {
                Ok(gpu) => writeln!(f, "cuda:{ordinal:<3} {gpu}")?,
                Err(error) => writeln!(f, "cuda:{ordinal:<3} {error}")?,
            }
        }
        match &self.driver {
            Ok((major, minor)) => writeln!(f, "driver   CUDA {major}.{minor}")?,
            Err(error) => writeln!(f, "driver   {error}")?,
        }
        match &self.nvrtc {
            Ok(NvrtcInfo { path, version: (major, minor) }) => {
                writeln!(f, "nvrtc    {major}.{minor}, {}", path.display())?;
            }
            Err(error) => writeln!(f, "nvrtc    {error}")?,
        }
        match &self.cache_folder {
            Some(folder) => write!(f, "cache    {}", folder.display()),
            None => write!(f, "cache    none; set HUSHGRID_CACHE to keep compiled kernels"),
        }
    }
}
