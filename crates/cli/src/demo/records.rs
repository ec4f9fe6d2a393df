//! Secret handshakes, and a provider, a router and a clinic, each in a process of its own.

use super::runner::column;
use super::{Demo, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Agree a key with a member of the same group, and with nobody else")?;
    demo.run("group new network")?;
    demo.run("group issue network --member router --count 20 -o router.cred")?;
    demo.run("group issue network --member clinic --count 20 -o clinic.cred")?;
    let fingerprint = demo.run("handshake clinic.cred --with router.cred")?;
    demo.check(fingerprint.trim_ascii().len() == 64, "two members agree a key")?;
    demo.run("group new outsiders")?;
    demo.run("group issue outsiders --count 20 -o stranger.cred")?;
    let fingerprint = demo.run("handshake clinic.cred --with stranger.cred")?;
    demo.check(fingerprint.is_empty(), "a member and a stranger do not")?;

    demo.heading("Fetch one record from a router that cannot tell which")?;
    let table = sample!("records.csv");
    demo.write(table.path, table.bytes)?;
    demo.run(&format!(
        "records seal {} --key id -k 4 --provider provider.key -o store",
        table.path
    ))?;
    let (keys, results) = (column(table.bytes, "id")?, column(table.bytes, "result")?);
    demo.run(&format!("records token store {} --provider provider.key -o known.csv", keys[6]))?;
    demo.run("records token store r-999 --provider provider.key -o unknown.csv")?;
    let router =
        demo.start("records serve store --credentials router.cred --listen 127.0.0.1:0")?;
    let fetch = |token| {
        format!("records fetch {token} --credentials clinic.cred --connect {}", router.address)
    };
    let found = demo.run(&fetch("known.csv"))?;
    let is_right =
        column(&found, "id")? == keys[6..7] && column(&found, "result")? == results[6..7];
    demo.check(is_right, &format!("the clinic gets the record {}, and no other", keys[6]))?;
    let found = demo.run(&fetch("unknown.csv"))?;
    demo.check(found.is_empty(), "only the clinic learns that there is no record r-999")
}
