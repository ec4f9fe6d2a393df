//! The runtime's tests. They form one binary that reads nothing from the checkout, so that it can
//! be copied to a machine with a GPU.

mod cache;
mod columns;
mod compiler;
mod gpu;
mod host;
mod jobs;
mod kernels;
mod other_cards;
mod support;
