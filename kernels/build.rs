//! Part of the build script of each crate whose kernels lie in one folder of `kernels/`.

use std::env;

const X86: [(&str, &[&str]); 3] = [
    ("aesni", &["-maes", "-mssse3"]),
    ("vaes256", &["-maes", "-mvaes", "-mavx2"]),
    ("vaes512", &["-maes", "-mvaes", "-mavx512f", "-mavx512bw"]),
];

/// Compiles the folder's `host.cpp`; its `x86.cpp`, once for each set of AES instructions; and its
/// `emulated.cpp`, under the feature `emulation`.
pub fn compile(folder: &str) {
    for watched in ["core", "aes", folder] {
        println!("cargo::rerun-if-changed=../../kernels/{watched}");
    }
    let source = |name: &str| {
        let path = std::path::PathBuf::from(format!("../../kernels/{folder}/{name}.cpp"));
        let mut build = cc::Build::new();
        build.cpp(true).cpp_link_stdlib(None).std("c++17").opt_level(2).debug(false).file(&path);
        build.include("../../kernels").flags([
            "-fno-strict-aliasing",
            "-fno-exceptions",
            "-fno-rtti",
        ]);
        path.exists().then_some(build)
    };
    if let Some(mut build) = source("host") {
        build.opt_level(3).compile(&format!("hg_{folder}_host"));
    }
    let is_x86 = env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("x86_64");
    for (name, flags) in X86 {
        let Some(mut build) = source("x86").filter(|_| is_x86) else { break };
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
