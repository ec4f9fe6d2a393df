//! The small fields against slow models, on the CPU, on the GPU's source and on a GPU.

mod binary;
mod devices;
mod eta;
mod model;
mod support;
mod ternary;
