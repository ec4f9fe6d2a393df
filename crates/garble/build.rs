//! Compiles the garbling kernels for the CPU, once for each set of instructions.

use std::env;

const X86: [(&str, &[&str]); 3] = [
    ("aesni", &["-maes", "-mssse3"]),
    ("vaes256", &["-maes", "-mvaes", "-mavx2"]),
    ("vaes512", &["-maes", "-mvaes", "-mavx512f", "-mavx512bw"]),
];

fn main() {
    println!("cargo::rerun-if-changed=../../kernels/garble");
    println!("cargo::rerun-if-changed=../../kernels/core/target.h");
    let mut common = cc::Build::new();
    common.cpp(true).cpp_link_stdlib(None).std("c++17").opt_level(2).debug(false);
    common.include("../../kernels").flags(["-fno-strict-aliasing", "-fno-exceptions", "-fno-rtti"]);

    if env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("x86_64") {
        for (name, flags) in X86 {
            let (mut build, entry) = (common.clone(), format!("hg_garble_{name}"));
            build.file("../../kernels/garble/x86.cpp").flags(flags).define("HG_ENTRY", &*entry);
            // GCC 12 warns about its own AVX-512 header.
            build.flag_if_supported("-Wno-maybe-uninitialized").compile(&entry);
        }
    }
    if env::var_os("CARGO_FEATURE_EMULATION").is_some() {
        common.file("../../kernels/garble/emulated.cpp").compile("hg_garble_emulated");
    }
}
