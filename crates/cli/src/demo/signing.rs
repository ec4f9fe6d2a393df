//! Making keys and signatures.

use super::runner::column;
use super::{Demo, sample};
use crate::outcome::Result;

const KEYS: usize = 2000;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Sign, and get the very bytes that OpenSSL gets")?;
    demo.run_sample(
        "sign --curve ed25519 --deterministic",
        &sample!("sign-ed25519.csv"),
        "signature",
    )?;

    demo.heading("Make keys, sign a message with each, and verify")?;
    let keys = demo.run(&format!("keygen --curve p256 --count {KEYS}"))?;
    let messages = Vec::from_iter((1..=KEYS).map(|number| format!("invoice {number}")));
    let (secrets, publics) = (column(&keys, "secret")?, column(&keys, "public")?);
    demo.write("unsigned.csv", &table("secret,message", &[&secrets, &messages]))?;
    let signatures = column(&demo.run("sign --curve p256 unsigned.csv")?, "signature")?;
    let signed = table("public,signature,message", &[&publics, &signatures, &messages]);
    demo.write("signed.csv", &signed)?;
    let statuses = column(&demo.run("verify --curve p256 signed.csv")?, "status")?;
    demo.check(statuses == ["ok"; KEYS], &format!("all {KEYS} signatures are valid"))
}

fn table(header: &str, columns: &[&[String]]) -> Vec<u8> {
    let rows = columns.iter().map(|cells| cells.len()).min().unwrap_or(0);
    let line = |row: usize| Vec::from_iter(columns.iter().map(|cells| &*cells[row])).join(",");
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n").into_bytes()
}
