//! Two parties over memory, against an ideal OT.

mod answers;
mod leaks;
mod support;
