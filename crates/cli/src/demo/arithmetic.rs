//! Points and field elements.

use super::{Demo, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Multiply and add points, and invert modulo 2^127 - 1")?;
    demo.run_sample("mul --curve brainpoolP256r1", &sample!("mul-brainpoolP256r1.csv"), "result")?;
    demo.run_sample("add --curve secp256k1", &sample!("add-secp256k1.csv"), "result")?;
    let invert = "field inv --modulus 7fffffffffffffffffffffffffffffff";
    demo.run_sample(invert, &sample!("field-inv.csv"), "result")
}
