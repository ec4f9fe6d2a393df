//! Finding the tampered rows among signatures that OpenSSL made.

use super::runner::column;
use super::{Demo, Sample, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Verify OpenSSL's signatures, and find the tampered ones")?;
    find_tampered(demo, "--curve secp256k1", &sample!("verify-secp256k1.csv"))?;
    find_tampered(demo, "--curve sm2", &sample!("verify-sm2.jsonl"))?;
    let key = sample!("signer-p256.pem");
    demo.write(key.path, key.bytes)?;
    find_tampered(demo, &format!("--key {}", key.path), &sample!("verify-p256.csv"))?;

    demo.heading("Recover the signers' keys from signatures alone")?;
    demo.run_sample("recover --curve secp256k1", &sample!("recover-secp256k1.csv"), "public")
}

fn find_tampered(demo: &mut Demo, flags: &str, sample: &Sample) -> Result<()> {
    demo.write(sample.path, sample.bytes)?;
    let statuses = column(&demo.run(&format!("verify {flags} {}", sample.path))?, "status")?;
    let expected = column(sample.bytes, "expected")?;
    let rows_other_than = |cells: &[String], good: &str| -> Vec<usize> {
        (1..).zip(cells).filter(|(_, cell)| *cell != good).map(|(row, _)| row).collect()
    };
    let tampered = rows_other_than(&expected, "valid");
    let agree = statuses.len() == expected.len() && rows_other_than(&statuses, "ok") == tampered;
    demo.check(
        agree,
        &format!("of {} rows, exactly the tampered {tampered:?} fail", expected.len()),
    )
}
