//! Cards that are not at hand, against stand-ins for the driver and for NVRTC.

use std::ffi::c_void;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs};

use hushgrid_runtime::{Gpu, on_unused_gpu, survey};

use crate::support::{is_rerun, rerun_in};

const DRIVER: &str = r#"
#include <stdlib.h>
#include <string.h>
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
  *value = which == 75 ? sm() / 10 : which == 76 ? sm() % 10 : 1;
  return 0;
}
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = (void *)1; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }
int cuCtxSetCurrent(void *context) { stack[top] = context; return 0; }
int cuCtxGetCurrent(void **context) { *context = stack[top]; return 0; }
int cuCtxPushCurrent_v2(void *context) { stack[++top] = context; return 0; }
int cuCtxPopCurrent_v2(void **context) { *context = stack[top--]; return 0; }
int cuCtxSynchronize(void) { return 0; }
int cuMemAlloc_v2(size_t *address, size_t bytes) {
  *address = 256;
  return stack[top] != (void *)1 ? 201 : bytes > 1 << 30 ? 2 : 0;
}
int cuMemFree_v2(size_t address) { return 0; }
"#;

const NVRTC: &str = "
#include <string.h>
static const int targets[] = {TARGETS};
int nvrtcVersion(int *major, int *minor) { *major = MAJOR; *minor = 0; return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = sizeof targets / sizeof(int); return 0; }
int nvrtcGetSupportedArchs(int *list) { memcpy(list, targets, sizeof targets); return 0; }
int nvrtcCreateProgram, nvrtcCompileProgram, nvrtcDestroyProgram, nvrtcGetErrorString;
int nvrtcGetProgramLogSize, nvrtcGetProgramLog, nvrtcGetCUBINSize, nvrtcGetCUBIN;
";

#[test]
fn each_card_gets_an_nvrtc_that_serves_it_or_advice_that_would() {
    if is_rerun() {
        return open_as_expected(&env::var("STAND_IN_EXPECTED").unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let build = |name: &str, source: &str, flags: &[&str]| {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(path("source.c"), source).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "-o", &path(name), &path("source.c")]).args(flags);
        assert!(compiler.status().unwrap().success());
    };
    build("driver/libcuda.so", DRIVER, &[]);
    build("old/lib/libnvrtc.so.12", NVRTC, &["-DMAJOR=12", "-DTARGETS=60,70,75,90"]);
    build("new/lib/libnvrtc.so.13", NVRTC, &["-DMAJOR=13", "-DTARGETS=75,90,120"]);
    let [old, new, only_old, only_new, none] =
        ["old", "new", "old/lib", "new/lib", "none"].map(path);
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
        rerun_in(&[
            ("LD_LIBRARY_PATH", path("driver").as_ref()),
            ("CUDA_HOME", toolkits[0].as_ref()),
            ("CUDA_PATH", toolkits[1].as_ref()),
            ("HUSHGRID_NVRTC", chosen.as_ref()),
            ("STAND_IN_SM", sm.as_ref()),
            ("STAND_IN_EXPECTED", expected.as_ref()),
        ]);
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
