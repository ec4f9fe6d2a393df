//! Compiles the kernels of garbling for the CPU.

#[path = "../../kernels/build.rs"]
mod kernels;

fn main() {
    kernels::compile("garble");
}
