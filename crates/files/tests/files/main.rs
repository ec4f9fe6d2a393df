//! Files in and out.

mod claims;
mod input;
mod output;
mod text;
