//! Compiles the kernels for the CPU, and embeds their headers for NVRTC.

#[path = "../../kernels/compiler.rs"]
mod compiler;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The headers that the GPU compiles.
const FOLDERS: [&str; 9] =
    ["core", "limb", "field", "curve", "tower", "pairing", "hash", "ops", "msm"];

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the kernels are in the checkout");
    let mut files: Vec<_> = entries.map(|entry| entry.expect("a readable folder").path()).collect();
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    files
}

fn main() {
    let kernels =
        Path::new(&env::var("CARGO_MANIFEST_DIR").expect("set by Cargo")).join("../../kernels");
    for folder in FOLDERS.iter().chain(&["host", "octet"]) {
        println!("cargo::rerun-if-changed={}", kernels.join(folder).display());
    }

    let mut build = compiler::cpp();
    build
        .flags(["-fno-strict-aliasing", "-fno-exceptions", "-fno-rtti"])
        // Vector loads of limbs that were just stored one by one stall the processor.
        .flag("-fno-tree-vectorize")
        .flag_if_supported("-fno-slp-vectorize");
    if env::var("PROFILE").as_deref() == Ok("debug") {
        build.define("HG_CHECK_BOUNDS", None);
    }
    build.clone().files(files_in(&kernels.join("host"), "cpp")).compile("hushgrid_kernels");
    if env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("x86_64") {
        build
            .flags(["-mavx512f", "-mavx512vl", "-mavx512dq", "-mavx512ifma", "-mbmi2"])
            .files(files_in(&kernels.join("octet"), "cpp"))
            .compile("hushgrid_octets");
    }

    let mut headers = String::from("&[\n");
    for folder in FOLDERS {
        for file in files_in(&kernels.join(folder), "h") {
            let name = file.file_name().expect("a file").to_string_lossy();
            writeln!(headers, "(\"{folder}/{name}\", include_str!({file:?})),").expect("a string");
        }
    }
    let output = Path::new(&env::var("OUT_DIR").expect("set by Cargo")).join("headers.rs");
    fs::write(output, headers + "]").expect("a writable build folder");
}
