//! Compiles the small fields' kernels for the CPU, and embeds their headers for NVRTC.

#[path = "../../kernels/compiler.rs"]
mod compiler;

use std::path::Path;
use std::{env, fs};

fn main() {
    let kernels = Path::new("../../kernels").canonicalize().expect("kernels in the checkout");
    let mut headers = Vec::new();
    for folder in ["core", "small", "binary", "ternary"] {
        println!("cargo::rerun-if-changed=../../kernels/{folder}");
        for entry in fs::read_dir(kernels.join(folder)).expect("a readable folder").flatten() {
            let name = format!("{folder}/{}", entry.file_name().display());
            if name.ends_with(".h") {
                headers.push(format!("({name:?}, include_str!({:?}))", entry.path()));
            }
        }
    }
    headers.sort();
    let listing = Path::new(&env::var_os("OUT_DIR").expect("set by Cargo")).join("headers.rs");
    fs::write(listing, format!("&[{}]", headers.join(",\n"))).expect("a writable build folder");

    println!("cargo::rerun-if-changed=../../kernels/host/entry.h");
    let mut build = compiler::cpp();
    build.flags(["-fno-exceptions", "-fno-rtti"]);
    build.file(kernels.join("small/host.cpp")).compile("hushgrid_small_fields");
}
