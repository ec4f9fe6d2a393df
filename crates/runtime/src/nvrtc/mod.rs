//! NVRTC, NVIDIA's run-time compiler: choosing a copy, and compiling kernels with it.

mod library;
mod search;

pub use search::set_python_path;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;
use std::{panic, thread};

use self::library::Nvrtc;
use crate::cache::{Key, path_from_env};
use crate::gpu::{describe, device_count, driver_version};
use crate::{Error, GpuInfo, Result, Source};

/// The compiler recurses deeply on unrolled arithmetic, and the caller's stack may be small.
const STACK_BYTES: usize = 64 << 20;

const OLDEST_FOR_CUDA_13: (u32, u32) = (7, 5);

/// The copy of NVRTC in use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NvrtcInfo {
    /// The library's file, or its bare name if it is on the loader's path.
    pub path: PathBuf,
    /// Major and minor version.
    pub version: (u32, u32),
}

static NVRTC: LazyLock<Result<Nvrtc>> = LazyLock::new(find);

fn get() -> Result<&'static Nvrtc> {
    NVRTC.as_ref().map_err(Error::clone)
}

fn driver_major() -> Option<u32> {
    driver_version().ok().map(|version| version.0)
}

/// A driver loads code from its own major version of CUDA and from older ones.
fn suits(info: &NvrtcInfo, driver_major: Option<u32>) -> bool {
    driver_major.is_none_or(|major| info.version.0 <= major)
}

fn cards() -> Vec<GpuInfo> {
    (0..device_count().unwrap_or(0)).filter_map(|ordinal| describe(ordinal).ok()).collect()
}

fn advice(driver_major: Option<u32>, cards: &[GpuInfo]) -> String {
    let is_too_old = |card: &GpuInfo| card.compute_capability < OLDEST_FOR_CUDA_13;
    let needs_12 = driver_major == Some(12) || cards.iter().any(is_too_old);
    let wheel = if needs_12 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" };
    format!(
        "run `pip install --upgrade {wheel}`, or set HUSHGRID_NVRTC to the folder that holds libnvrtc.so"
    )
}

fn find() -> Result<Nvrtc> {
    let (driver_major, cards) = (driver_major(), cards());
    let chosen = path_from_env("HUSHGRID_NVRTC");
    let candidates: Box<dyn Iterator<Item = PathBuf>> = match &chosen {
        Some(path) => Box::new(search::chosen(path).into_iter()),
        None => Box::new(search::usual()),
    };
    // One that serves no card, or is too new for the driver, makes for better advice than none.
    let mut best = None;
    for path in candidates {
        match Nvrtc::load(&path) {
            Ok(nvrtc) => {
                let served =
                    cards.iter().filter(|card| nvrtc.targets.contains(&card.compute_capability));
                let merit = (suits(&nvrtc.info, driver_major), served.count());
                if merit == (true, cards.len()) {
                    return Ok(nvrtc);
                } else if best.as_ref().is_none_or(|(most, _)| merit > *most) {
                    best = Some((merit, nvrtc));
                }
            }
            Err(error) => tracing::debug!(?error, path = %path.display(), "NVRTC did not load"),
        }
    }
    best.map(|(_, nvrtc)| nvrtc).ok_or_else(|| {
        Error::NoNvrtc(match chosen {
            Some(path) => format!(
                "HUSHGRID_NVRTC is {}, where no NVRTC library loads; correct it or unset it",
                path.display()
            ),
            None => format!(
                "NVRTC, the GPU's compiler, was not found; {}",
                advice(driver_major, &cards)
            ),
        })
    })
}

fn check_against_driver(info: &NvrtcInfo, driver_major: Option<u32>) -> Result<()> {
    if suits(info, driver_major) {
        return Ok(());
    }
    Err(Error::NoNvrtc(format!(
        "{} is for CUDA {}, which is too new for the driver; update the driver, or {}",
        info.path.display(),
        info.version.0,
        advice(driver_major, &cards())
    )))
}

/// The copy in use, if the driver can load what it compiles.
pub(crate) fn usable() -> Result<&'static NvrtcInfo> {
    let info = &get()?.info;
    check_against_driver(info, driver_major())?;
    Ok(info)
}

/// Whether the copy in use can serve this card.
pub(crate) fn check_card(card: &GpuInfo) -> Result<()> {
    let (NvrtcInfo { path, version: (major, minor) }, (sm, revision)) =
        (usable()?, card.compute_capability);
    if get()?.targets.contains(&card.compute_capability) {
        return Ok(());
    }
    Err(Error::NoNvrtc(format!(
        "NVRTC {major}.{minor} ({}) cannot compile for the {} (sm_{sm}{revision}); {}",
        path.display(),
        card.name,
        advice(driver_major(), std::slice::from_ref(card))
    )))
}

fn options((major, minor): (u32, u32)) -> [String; 3] {
    ["-std=c++17".into(), "-default-device".into(), format!("-arch=sm_{major}{minor}")]
}

/// The cache key of the cubin for the source with this digest.
pub(crate) fn cubin_key(digest: Key, compute_capability: (u32, u32)) -> Result<Key> {
    let (major, minor) = get()?.info.version;
    Ok(digest.and(options(compute_capability)).and([format!("nvrtc {major}.{minor}")]))
}

/// Compiles a kernel to machine code for one kind of GPU. It needs no card, and uses no cache.
pub fn compile_cubin(source: &Source, compute_capability: (u32, u32)) -> Result<Vec<u8>> {
    let nvrtc = get()?;
    let start = Instant::now();
    let cubin = thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || nvrtc.compile(source, &options(compute_capability)))
            .map_err(|error| Error::Threads(error.to_string()))?
            .join()
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    })?;
    tracing::info!(kernel = source.name, elapsed = ?start.elapsed(), "compiled");
    Ok(cubin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cuda_12_driver_is_told_which_wheel_to_install() {
        let info = NvrtcInfo { path: "libnvrtc.so.13".into(), version: (13, 0) };
        let message = check_against_driver(&info, Some(12)).unwrap_err().to_string();
        assert!(message.contains("pip install --upgrade nvidia-cuda-nvrtc-cu12"), "{message}");
        for driver_major in [None, Some(13), Some(14)] {
            assert!(check_against_driver(&info, driver_major).is_ok());
        }
    }
}
