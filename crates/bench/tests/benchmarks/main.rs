//! The benchmarks, and jobs through their slow link.

mod names;
mod slow_link;
