//! Executors, skipping, and tests that need their own environment.

use std::ffi::OsStr;
use std::process::Command;
use std::sync::Arc;
use std::{env, thread};

use hushgrid_runtime::{Cpu, Gpu, Job, Outcome, Result, Table};

/// Something that runs device code.
pub enum Device {
    Emulated(Cpu),
    Real(Gpu),
}

impl Device {
    pub fn emulated() -> Option<Self> {
        Some(Self::Emulated(Cpu::emulating_gpu(Some(3)).unwrap()))
    }

    pub fn real() -> Option<Self> {
        gpu().map(Self::Real)
    }

    /// Another executor of the same kind.
    pub fn sibling(&self) -> Self {
        match self {
            Self::Emulated(_) => Self::emulated().unwrap(),
            Self::Real(_) => Self::real().unwrap(),
        }
    }

    pub fn run(&self, job: &Job) -> Result<Outcome> {
        match self {
            Self::Emulated(cpu) => cpu.run(job),
            Self::Real(gpu) => gpu.run(job),
        }
    }

    pub fn table(&self, job: &Job) -> Result<Arc<Table>> {
        match self {
            Self::Emulated(cpu) => cpu.table(job),
            Self::Real(gpu) => gpu.table(job),
        }
    }
}

/// Makes two tests of each `fn(&Device)`: one emulated, and one on a GPU.
macro_rules! on_each_device {
    ($($test:ident),* $(,)?) => {
        on_each_device!(@module emulated: $($test)*);
        on_each_device!(@module real: $($test)*);
    };
    (@module $kind:ident: $($test:ident)*) => {
        mod $kind {
            $(#[test]
            fn $test() {
                if let Some(device) = $crate::support::Device::$kind() {
                    super::$test(&device);
                }
            })*
        }
    };
}
pub(crate) use on_each_device;

fn test_name() -> String {
    thread::current().name().expect("tests run on named threads").to_owned()
}

pub fn gpu() -> Option<Gpu> {
    hushgrid_testkit::gpu(Gpu::open(0))
}

pub fn has_nvrtc() -> bool {
    let skip =
        |why: &_| hushgrid_testkit::skip(&format!("NVRTC ({why})"), "HUSHGRID_REQUIRE_NVRTC");
    hushgrid_runtime::survey().nvrtc.inspect_err(skip).is_ok()
}

/// Whether this process was started by [`rerun_with`].
pub fn is_rerun() -> bool {
    env::var_os("HUSHGRID_TEST_RERUN").is_some()
}

/// Runs the current test in a new process, with one more environment variable.
pub fn rerun_with(name: &str, value: impl AsRef<OsStr>) {
    rerun_in(&[(name, value.as_ref())]);
}

pub fn rerun_in(variables: &[(&str, &OsStr)]) {
    let run = Command::new(env::current_exe().unwrap())
        .args(["--exact", &test_name()])
        .env("HUSHGRID_TEST_RERUN", "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    let errors = String::from_utf8_lossy(&run.stderr);
    assert!(run.status.success() && report.contains("1 passed"), "{report}{errors}");
    assert!(!errors.contains("skipped"), "{errors}");
}
