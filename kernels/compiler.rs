//! Part of the build script of each crate that has C++.

/// The C++ compiler, set up for the kernels. One that is too old fails the build here, by name.
pub fn cpp() -> cc::Build {
    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None);
    build.clone().file("../../kernels/compiler.cpp").compile_intermediates();
    build.std("c++17").opt_level(2).debug(false).include("../../kernels");
    if std::env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("aarch64") {
        // Only intrinsics give these instructions, and their callers first ask the processor.
        build.flag("-march=armv8-a+crypto");
    }
    build
}
