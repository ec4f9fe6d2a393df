//! Which device to use, and when `auto` gains from the GPU.

use std::fmt;
use std::str::FromStr;

use super::Load;
use crate::kernel::{Arithmetic, KernelId};
use crate::{Error, Result};

/// Where batches run. Every device gives the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first GPU, when there is one and the batch is large enough to gain; else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The NVIDIA GPU with this number.
    Cuda(usize),
    /// Every NVIDIA GPU. They share a large batch, and other work runs on the first.
    EveryCuda,
}

impl Device {
    /// The device for work that cannot be shared among GPUs.
    #[doc(hidden)]
    #[must_use]
    pub fn single(self) -> Self {
        if self == Self::EveryCuda { Self::Cuda(0) } else { self }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "cpu" => Some(Self::Cpu),
            "cuda" => Some(Self::EveryCuda),
            other => {
                other.strip_prefix("cuda:").and_then(|number| number.parse().ok()).map(Self::Cuda)
            }
        }
        .ok_or_else(|| {
            Error::UnknownName(format!(
                "unknown device {name:?}; choose from auto, cpu, cuda, cuda:N"
            ))
        })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::EveryCuda => f.write_str("cuda"),
            Self::Cuda(ordinal) => write!(f, "cuda:{ordinal}"),
        }
    }
}

// The model below is fitted to `hushgrid bench --sweep`; docs/performance.md shows the sweep.

/// Seconds for one 256-bit field product of a row's cost, on one CPU thread.
const CPU_PRODUCT: f64 = 17e-9;

/// The same with AVX-512 IFMA's eight lanes full.
const CPU_PRODUCT_IN_OCTETS: f64 = 9e-9;

/// The same on one GPU thread, since a small batch takes as long as one row; and on a full GPU.
const GPU_PRODUCT_ALONE: f64 = 320e-9;
const GPU_PRODUCT: f64 = 10e-12;

/// Seconds that a call to the GPU takes besides, and for each row's copies, which overlap its work.
const GPU_CALL: f64 = 50e-6;
const GPU_COPIES: f64 = 8e-9;

/// A CPU thread takes rows in groups of this many, which share an inversion.
const CPU_GROUP: usize = 32;

/// Seconds to start the driver, and to compile kernels that are not in the cache.
pub(super) const OPENING_SECONDS: f64 = 0.6;
pub(super) const COMPILING_SECONDS: f64 = 5.0;

/// The seconds that a running GPU saves on a batch. Below the crossover it is negative.
pub(super) fn gpu_saving(load: &Load, cpu_threads: usize, in_octets: bool) -> f64 {
    let Load { rows, row_cost, .. } = *load;
    let busiest_thread = rows.div_ceil(cpu_threads).next_multiple_of(CPU_GROUP).min(rows);
    let product = if in_octets { CPU_PRODUCT_IN_OCTETS } else { CPU_PRODUCT };
    let on_cpu = busiest_thread as f64 * row_cost * product;
    let each_row = GPU_COPIES.max(row_cost * GPU_PRODUCT);
    let sharing = load.kernels.iter().map(gain_of_sharing_a_row).fold(1.0, f64::max);
    on_cpu - (GPU_CALL + row_cost * GPU_PRODUCT_ALONE / sharing + rows as f64 * each_row)
}

/// How many times sooner a row is done by the kernels that give it several threads.
fn gain_of_sharing_a_row(kernel: &KernelId) -> f64 {
    match kernel {
        KernelId::Arithmetic(Arithmetic::VerifyOfFew, _) => 2.0,
        KernelId::Arithmetic(Arithmetic::MillerLoopOfFew, _) => 3.4,
        _ => 1.0,
    }
}

/// How many GPUs a batch keeps busy for longer than a small batch takes on one.
pub(super) fn cards_worth_using(rows: usize, row_cost: f64) -> usize {
    let least = (GPU_CALL + row_cost * GPU_PRODUCT_ALONE).max(7.0 * GPU_CALL);
    (rows as f64 * GPU_COPIES.max(row_cost * GPU_PRODUCT) / least) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_batches_and_cheap_rows_stay_on_the_cpu() {
        let load = |rows, row_cost| Load { rows, row_cost, kernels: vec![] };
        assert!(gpu_saving(&load(16, 2500.0), 16, false) < 0.0);
        assert!(gpu_saving(&load(64, 2500.0), 16, false) > 0.0);
        assert!(gpu_saving(&load(64, 2500.0), 16, true) < 0.0);
        assert!(gpu_saving(&load(1_000_000, 8.0), 64, false) < 0.0);
        assert!(gpu_saving(&load(1_000_000, 2500.0), 16, true) > OPENING_SECONDS);
    }

    #[test]
    fn a_small_batch_of_signatures_gains_from_threads_that_share_a_row() {
        let domain = crate::Curve::named("secp256k1").unwrap().domain;
        let verify = KernelId::Arithmetic(Arithmetic::Verify, domain);
        let load = |rows| Load { rows, row_cost: 2500.0, kernels: vec![verify.for_rows(rows)] };
        assert!(gpu_saving(&load(16), 16, true) < 0.0);
        assert!(gpu_saving(&load(64), 16, true) > 0.0);
    }

    #[test]
    fn device_names_round_trip() {
        for device in [Device::Auto, Device::Cpu, Device::Cuda(3), Device::EveryCuda] {
            assert_eq!(device.to_string().parse::<Device>().unwrap(), device);
        }
        assert_eq!("CUDA".parse::<Device>().unwrap(), Device::EveryCuda);
        assert!("cuda:x".parse::<Device>().is_err());
    }
}
