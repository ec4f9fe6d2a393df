//! The engine against independent oracles, on the CPU, under GPU emulation and on any real GPU.

mod awkward;
mod bls;
mod cards;
mod constant_time;
mod curve25519;
mod custom_curves;
mod devices;
mod ed25519_rules;
mod every_kernel;
mod fields;
mod floating;
mod hashes;
mod laws;
mod other_spellings;
mod pairing_points;
mod pairings;
mod peers;
mod screens;
mod sums;
mod support;
mod tiny;
mod vectors;
