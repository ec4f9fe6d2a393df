//! Compiles the kernels of silent OT for the CPU.

#[path = "../../kernels/build.rs"]
mod kernels;

fn main() {
    kernels::compile("silent");
}
