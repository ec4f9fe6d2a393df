//! Keys and rows within a memory limit: in partitions, and spilled to disk past it.

pub(crate) mod bits;
pub(crate) mod key_set;
pub(crate) mod memory;
pub(crate) mod pages;
pub(crate) mod shelf;
pub(crate) mod sort;
pub(crate) mod spill;
