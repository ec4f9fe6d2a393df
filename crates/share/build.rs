//! Compiles the kernels of secret sharing for the CPU.

#[path = "../../kernels/build.rs"]
mod kernels;

fn main() {
    kernels::compile("share");
}
