//! Files in and out.

mod input;
mod output;
