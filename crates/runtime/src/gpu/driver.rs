//! Finding the CUDA driver and its devices.

use std::ffi::{CStr, c_int};
use std::fmt;
use std::sync::LazyLock;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};

use crate::{Error, Result};

const OLDEST_CUDA: u32 = 12;
/// Volta. Older cards lack the shared memory that garbling needs.
const OLDEST_CARD: (u32, u32) = (7, 0);

/// What kind of GPU this is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuInfo {
    /// The product's name.
    pub name: String,
    /// All its memory, used or not.
    pub memory_bytes: usize,
    /// Major and minor version of its instruction set.
    pub compute_capability: (u32, u32),
    /// The number of streaming multiprocessors.
    pub multiprocessors: u32,
}

impl fmt::Display for GpuInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, multiprocessors, compute_capability: (major, minor), .. } = self;
        let gib = self.memory_bytes as f64 / f64::from(1 << 30);
        write!(f, "{name}, {gib:.1} GiB, {multiprocessors} multiprocessors, sm_{major}{minor}")
    }
}

fn cause(code: CUresult) -> String {
    let failure = cudarc::driver::DriverError(code);
    match failure.error_string() {
        Ok(words) => format!("{} ({code:?})", words.to_string_lossy()),
        Err(_) => format!("{code:?}"),
    }
}

/// Turns the driver's answer into a result. `action` completes "the GPU failed to".
pub(super) fn check(action: &'static str, code: CUresult) -> Result<()> {
    match code {
        CUresult::CUDA_SUCCESS => Ok(()),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
            Err(Error::GpuMemory(format!("the driver to {action}")))
        }
        _ => Err(Error::Cuda { action, cause: cause(code) }),
    }
}

/// Starts the driver, and gives its CUDA version. cudarc panics on a missing library or function,
/// so no other call may come before this one has succeeded.
pub(crate) fn driver_version() -> Result<(u32, u32)> {
    static STARTED: LazyLock<Result<(u32, u32)>> = LazyLock::new(start);
    STARTED.clone()
}

fn start() -> Result<(u32, u32)> {
    // SAFETY: this only loads NVIDIA's library and looks for a name in it.
    let present = unsafe {
        sys::is_culib_present() && sys::culib().get::<*const ()>(b"cuDriverGetVersion\0").is_ok()
    };
    if !present {
        return Err(Error::NoDriver(
            "no NVIDIA driver was found (libcuda.so.1); install one, or in a container pass \
             `--gpus all`"
                .into(),
        ));
    }
    let unusable = |code| {
        Error::NoDriver(format!(
            "the NVIDIA driver did not start: {}; check `nvidia-smi` and CUDA_VISIBLE_DEVICES",
            cause(code)
        ))
    };
    let mut version = 0;
    // SAFETY: the library is loaded, and this call needs no initialisation.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(|error| unusable(error.0))?;
    let (major, minor) = (version as u32 / 1000, version as u32 % 1000 / 10);
    if major < OLDEST_CUDA {
        return Err(Error::NoDriver(format!(
            "the NVIDIA driver supports only CUDA {major}.{minor}; update it to one for CUDA \
             {OLDEST_CUDA} or later"
        )));
    }
    // SAFETY: the library is loaded, and zero is the only valid flag.
    unsafe { sys::cuInit(0) }.result().map_err(|error| unusable(error.0))?;
    Ok((major, minor))
}

pub(crate) fn device_count() -> Result<usize> {
    driver_version()?;
    let mut count = 0;
    // SAFETY: the driver has started, and writes one integer.
    check("count devices", unsafe { sys::cuDeviceGetCount(&mut count) })?;
    Ok(count as usize)
}

pub(super) fn device(ordinal: usize) -> Result<sys::CUdevice> {
    let count = device_count()?;
    if ordinal >= count {
        return Err(Error::NoGpu { ordinal, count });
    }
    let mut device = 0;
    // SAFETY: the driver has started, and writes one handle.
    check("be found", unsafe { sys::cuDeviceGet(&mut device, ordinal as c_int) })?;
    Ok(device)
}

const DESCRIBING: &str = "describe itself";

pub(super) fn attribute(device: sys::CUdevice, which: Attribute) -> Result<u32> {
    let mut value = 0;
    // SAFETY: the driver has started, and writes one integer.
    check(DESCRIBING, unsafe { sys::cuDeviceGetAttribute(&mut value, which, device) })?;
    Ok(value as u32)
}

/// It fails for a card that is too old.
pub(crate) fn describe(ordinal: usize) -> Result<GpuInfo> {
    let device = device(ordinal)?;
    let attribute = |which| attribute(device, which);
    let mut name = [0u8; 256];
    let mut memory_bytes = 0;
    // SAFETY: the device is valid, and the name's last byte is kept back as a terminator.
    unsafe {
        check(DESCRIBING, sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
        check(DESCRIBING, sys::cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
    }
    let info = GpuInfo {
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        memory_bytes,
        compute_capability: (
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        ),
        multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
    };
    if info.compute_capability < OLDEST_CARD {
        let (major, minor) = info.compute_capability;
        return Err(Error::OldGpu(format!("{} (sm_{major}{minor})", info.name)));
    }
    Ok(info)
}
