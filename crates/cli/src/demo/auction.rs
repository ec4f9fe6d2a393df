//! A C program, compiled and run between two parties.

use super::{Demo, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Compile an auction written in C, and run it on two brokers' sealed bids")?;
    let files = [
        sample!("programs/auction.c"),
        sample!("programs/auction-a.json"),
        sample!("programs/auction-b.json"),
    ];
    files.iter().try_for_each(|file| demo.write(file.path, file.bytes))?;
    let [source, ours, theirs] = files.map(|file| file.path);
    let found = demo.run(&format!("run {source} --party a --input {ours} --with {theirs}"))?;
    let expected = b"{\"return\":{\"price\":610,\"winner\":22}}\n";
    demo.check(found == expected, "bidder 22 wins, and pays the second-highest bid, 610")
}
