//! Cards that are not at hand, against stand-ins for the driver and for NVRTC.

use std::ffi::c_void;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, thread};

use hushgrid_runtime::{Blocks, Error, Gpu, Job, on_unused_gpu, survey};
use tempfile::TempDir;

use crate::kernels::stage;
use crate::support::{is_rerun, rerun_in};

/// A card of 1 GiB whose kernels take 50 ms and compute nothing.
const DRIVER: &str = r#"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static __thread void *stack[8] = {(void *)0x77};
static __thread int top;
static int sm(void) { return atoi(getenv("STAND_IN_SM")); }
int cuInit(int flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = 13000; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = 0; return 0; }
int cuDeviceGetName(char *name, int room, int device) { strcpy(name, "Stand-in"); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 1 << 30; return 0; }
int cuDeviceGetAttribute(int *value, int which, int device) {
  switch (which) {
    case 75: *value = sm() / 10; break;
    case 76: *value = sm() % 10; break;
    case 81: *value = atoi(getenv("STAND_IN_SHARED_KIB")) << 10; break;
    case 111: *value = sm() < 80 ? 0 : 1024; break;
    default: *value = 1;
  }
  return 0;
}
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = (void *)1; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }
int cuCtxSetCurrent(void *context) { stack[top] = context; return 0; }
int cuCtxGetCurrent(void **context) { *context = stack[top]; return 0; }
int cuCtxPushCurrent_v2(void *context) { stack[++top] = context; return 0; }
int cuCtxPopCurrent_v2(void **context) { *context = stack[top--]; return 0; }
int cuCtxSynchronize(void) { return 0; }
static _Atomic size_t taken;
int cuMemAlloc_v2(size_t *address, size_t bytes) {
  if (stack[top] != (void *)1) return 201;
  size_t before = taken;
  do {
    if (before + bytes > 1 << 30) return getenv("STAND_IN_MUST_FIT") ? 999 : 2;
  } while (!atomic_compare_exchange_weak(&taken, &before, before + bytes));
  *address = bytes << 8;
  return 0;
}
int cuMemGetInfo_v2(size_t *left, size_t *all) { *all = 1 << 30; *left = *all - taken; return 0; }
int cuMemFree_v2(size_t address) { taken -= address >> 8; return 0; }
int cuMemHostAlloc(void **address, size_t bytes) { *address = malloc(bytes); return 0; }
int cuMemFreeHost(void *address) { free(address); return 0; }
int cuLaunchKernel(void) { return usleep(50000); }
#define IDLE(name) int name(void) { return 0; }
IDLE(cuModuleLoadData) IDLE(cuModuleGetFunction) IDLE(cuModuleUnload)
IDLE(cuStreamCreateWithPriority) IDLE(cuStreamSynchronize) IDLE(cuStreamDestroy_v2)
IDLE(cuEventCreate) IDLE(cuEventRecord) IDLE(cuEventSynchronize) IDLE(cuEventDestroy_v2)
IDLE(cuMemcpyHtoDAsync_v2) IDLE(cuMemcpyDtoHAsync_v2) IDLE(cuMemsetD8Async)
"#;

const NVRTC: &str = "
#include <string.h>
static const int targets[] = {TARGETS};
int nvrtcVersion(int *major, int *minor) { *major = MAJOR; *minor = 0; return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = sizeof targets / sizeof(int); return 0; }
int nvrtcGetSupportedArchs(int *list) { memcpy(list, targets, sizeof targets); return 0; }
#define IDLE(name) int nvrtc##name(void) { return 0; }
IDLE(CreateProgram) IDLE(CompileProgram) IDLE(DestroyProgram) IDLE(GetErrorString)
IDLE(GetProgramLogSize) IDLE(GetProgramLog) IDLE(GetCUBINSize) IDLE(GetCUBIN)
";

/// A folder with the driver, an old toolkit and a new one.
struct StandIns(TempDir);

impl StandIns {
    fn new() -> Self {
        let this = Self(tempfile::tempdir().unwrap());
        this.build("driver/libcuda.so", DRIVER, &[]);
        this.build(
            "old/lib/libnvrtc.so.12",
            NVRTC,
            &["-DMAJOR=12", "-DTARGETS=60,70,75,80,86,89,90"],
        );
        this.build("new/lib/libnvrtc.so.13", NVRTC, &["-DMAJOR=13", "-DTARGETS=75,90,120"]);
        this
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn build(&self, name: &str, source: &str, flags: &[&str]) {
        fs::create_dir_all(self.0.path().join(name).parent().unwrap()).unwrap();
        fs::write(self.path("source.c"), source).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "-o", &self.path(name), &self.path("source.c")]);
        assert!(compiler.args(flags).status().unwrap().success());
    }

    /// Runs the current test again, on this card. Later settings override earlier ones.
    fn rerun(&self, sm: &str, settings: &[(&str, &str)]) {
        let folders = [
            ("LD_LIBRARY_PATH", "driver"),
            ("CUDA_HOME", "old"),
            ("CUDA_PATH", "new"),
            ("HUSHGRID_CACHE", "cache"),
        ];
        let folders = folders.map(|(name, folder)| (name, self.path(folder)));
        let all = folders.iter().map(|(name, path)| (*name, path.as_str()));
        let all = all.chain([("STAND_IN_SM", sm), ("HUSHGRID_NVRTC", "")]);
        let all = all.chain(settings.iter().copied());
        rerun_in(&Vec::from_iter(all.map(|(name, value)| (name, value.as_ref()))));
    }
}

#[test]
fn each_card_gets_the_blocks_that_its_shared_memory_holds() {
    if is_rerun() {
        let gpu = Gpu::open(0).unwrap();
        // Those of garbling, and of silent OT.
        let found = [(3, 256), (2, 512)].map(|(count, threads)| {
            let fitted = gpu.fit(Blocks { count, threads, shared_bytes: 64 << 10 }).unwrap();
            format!("{}x{}", fitted.count, fitted.threads)
        });
        return assert_eq!(found.join(" "), env::var("STAND_IN_EXPECTED").unwrap());
    }
    let stand_ins = StandIns::new();
    for (sm, shared_kib, expected) in [
        ("70", "96", "1x768 1x1024"),
        ("75", "64", "1x768 1x1024"),
        ("80", "164", "2x384 2x512"),
        ("86", "100", "1x768 1x1024"),
        ("89", "100", "1x768 1x1024"),
        ("90", "228", "3x256 2x512"),
        ("120", "100", "1x768 1x1024"),
        // No such card exists. The driver's own KiB in each block leaves no room for a second.
        ("90", "128", "1x768 1x1024"),
    ] {
        stand_ins
            .rerun(sm, &[("STAND_IN_SHARED_KIB", shared_kib), ("STAND_IN_EXPECTED", expected)]);
    }
}

#[test]
fn jobs_that_fit_a_small_card_only_alone_take_turns() {
    if !is_rerun() {
        return StandIns::new().rerun("75", &[]);
    }
    let gpu = Gpu::open(0).unwrap();
    let run = |rows, mib: usize| {
        let mut job = Job::new(rows);
        let cells = [job.scratch(mib << 20)];
        job.stage(stage("", &cells));
        gpu.run(&job).map(drop)
    };
    thread::scope(|scope| {
        for rows in [1, 1, 2] {
            scope.spawn(move || run(rows, 600).unwrap());
        }
    });
    assert!(matches!(run(1, 1025), Err(Error::GpuMemory(_))));
}

#[test]
fn a_large_batch_fits_a_small_card_at_the_first_try() {
    if !is_rerun() {
        // Running out of memory is then an error from which nothing recovers.
        return StandIns::new().rerun("75", &[("STAND_IN_MUST_FIT", "1")]);
    }
    let (gpu, mut job) = (Gpu::open(0).unwrap(), Job::new(1 << 18));
    let cells = [job.scratch(16 << 10)];
    job.stage(stage("", &cells));
    for _ in 0..2 {
        assert!(gpu.run(&job).is_ok());
    }
}

#[test]
fn each_card_gets_an_nvrtc_that_serves_it_or_advice_that_would() {
    if is_rerun() {
        return open_as_expected(&env::var("STAND_IN_EXPECTED").unwrap());
    }
    let stand_ins = StandIns::new();
    let [old, new, only_old, only_new, none] =
        ["old", "new", "old/lib", "new/lib", "none"].map(|name| stand_ins.path(name));
    for (sm, toolkits, chosen, expected) in [
        ("90", [&old, &new], "", "12"),
        ("120", [&old, &new], "", "13"),
        ("70", [&new, &old], "", "12"),
        (
            "120",
            [&none; 2],
            &only_old,
            "for the Stand-in (sm_120); run `pip install --upgrade nvidia-cuda-nvrtc`",
        ),
        (
            "70",
            [&none; 2],
            &only_new,
            "(sm_70); run `pip install --upgrade nvidia-cuda-nvrtc-cu12`",
        ),
        ("61", [&old, &new], "", "the Stand-in (sm_61) is too old"),
        ("90", [&old, &new], &none, "where no NVRTC library loads"),
    ] {
        let settings = [
            ("CUDA_HOME", toolkits[0].as_str()),
            ("CUDA_PATH", toolkits[1]),
            ("HUSHGRID_NVRTC", chosen),
            ("STAND_IN_EXPECTED", expected),
        ];
        stand_ins.rerun(sm, &settings);
    }
}

/// `expected` is NVRTC's major version, or else words of the refusal.
fn open_as_expected(expected: &str) {
    static TOLD: AtomicUsize = AtomicUsize::new(0);
    on_unused_gpu(|_| _ = TOLD.fetch_add(1, Relaxed));
    let [_, opened] = [Gpu::open(0), Gpu::open(0)];
    assert_eq!(TOLD.load(Relaxed), usize::from(opened.is_err()));
    let Ok(major) = expected.parse::<u32>() else {
        let (error, listing) = (opened.unwrap_err().to_string(), survey().to_string());
        return assert!(
            error.contains(expected) && listing.contains(expected),
            "{error}\n{listing}"
        );
    };
    assert_eq!(survey().nvrtc.unwrap().version.0, major);
    let gpu = opened.unwrap();
    assert_eq!([1, 1 << 31].map(|bytes| gpu.buffer(bytes, false).is_ok()), [true, false]);
    let mut current = std::ptr::null_mut::<c_void>();
    // SAFETY: this is the stand-in, whose function writes one pointer.
    unsafe {
        let driver = libloading::Library::new("libcuda.so").unwrap();
        driver.get::<extern "C" fn(&mut *mut c_void)>(b"cuCtxGetCurrent\0").unwrap()(&mut current);
    }
    assert_eq!(current.addr(), 0x77, "the caller has its own context back");
}
