//! BLS signatures, which rest on pairings.

use super::Demo;
use super::runner::column;
use crate::outcome::Result;

const SIGNERS: usize = 50;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Fold many BLS signatures into one, and check it with pairings")?;
    let keys = demo.run(&format!("keygen --curve bls12-381 --count {SIGNERS}"))?;
    let (secrets, publics) = (column(&keys, "secret")?, column(&keys, "public")?);
    let mut votes = String::from("secret,public,message\n");
    for (number, (secret, public)) in secrets.iter().zip(&publics).enumerate() {
        votes += &format!("{secret},{public},vote {number}\n");
    }
    demo.write("votes.csv", votes.as_bytes())?;
    demo.run("sign --curve bls12-381 votes.csv -o signed-votes.csv")?;
    let sum = demo.run("aggregate signatures --curve bls12-381 signed-votes.csv")?;
    let sum = String::from_utf8_lossy(&sum);
    let verify = format!("aggregate verify --curve bls12-381 votes.csv --signature {}", sum.trim());
    let verdict = demo.run(&verify)?;
    demo.check(verdict == b"ok\n", &format!("one signature of 96 bytes stands for all {SIGNERS}"))
}
