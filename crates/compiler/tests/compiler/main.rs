//! The compiler, against the system's C compiler and against its own promises.

mod differential;
mod files;
mod floats;
mod generator;
mod loops;
mod refusals;
mod scale;
mod semantics;
mod support;
mod too_large;
