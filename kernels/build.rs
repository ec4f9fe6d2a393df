//! Part of the build script of each crate whose kernels lie in one folder of `kernels/`.

mod compiler;

use std::env;

/// Each architecture's sets of AES instructions. `crates/runtime/src/aes.rs` chooses among them.
const AES_BUILDS: [(&str, &str, &[&str]); 4] = [
    ("x86_64", "aesni", &["-maes", "-mssse3"]),
    ("x86_64", "vaes256", &["-maes", "-mvaes", "-mavx2"]),
    ("x86_64", "vaes512", &["-maes", "-mvaes", "-mavx512f", "-mavx512bw"]),
    ("aarch64", "armv8", &[]),
];

/// Compiles the folder's `host.cpp`; its `vector.cpp`, once for each set of AES instructions; and
/// its `emulated.cpp`, under the feature `emulation`.
pub fn compile(folder: &str) {
    for watched in ["core", "aes", folder] {
        println!("cargo::rerun-if-changed=../../kernels/{watched}");
    }
    let cpp = compiler::cpp();
    let source = |name: &str| {
        let path = std::path::PathBuf::from(format!("../../kernels/{folder}/{name}.cpp"));
        let mut build = cpp.clone();
        build.file(&path).flags(["-fno-strict-aliasing", "-fno-exceptions", "-fno-rtti"]);
        path.exists().then_some(build)
    };
    if let Some(mut build) = source("host") {
        build.opt_level(3).compile(&format!("hg_{folder}_host"));
    }
    let target = env::var("CARGO_CFG_TARGET_ARCH").expect("set by Cargo");
    for (_, name, flags) in AES_BUILDS.into_iter().filter(|build| build.0 == target) {
        let Some(mut build) = source("vector") else { break };
        let entry = format!("hg_{folder}_{name}");
        // GCC 12 warns about its own AVX-512 header.
        build.flags(flags).flag_if_supported("-Wno-maybe-uninitialized");
        build.define("HG_ENTRY", &*entry).compile(&entry);
    }
    if let Some(build) =
        source("emulated").filter(|_| env::var_os("CARGO_FEATURE_EMULATION").is_some())
    {
        build.compile(&format!("hg_{folder}_emulated"));
    }
}
