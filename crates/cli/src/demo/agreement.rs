//! Diffie-Hellman.

use super::{Demo, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Agree on the same secrets as OpenSSL")?;
    demo.run_sample("ecdh --curve p384", &sample!("ecdh-p384.csv"), "shared")?;
    demo.run_sample("ecdh --curve x25519", &sample!("ecdh-x25519.csv"), "shared")
}
