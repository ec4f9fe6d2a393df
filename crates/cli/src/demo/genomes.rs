//! Private comparison of two synthetic genomes.

use super::{Demo, sample};
use crate::outcome::Result;
use hushgrid_circuit::align::{Alphabet, Comparison, plain};

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Compare two genomes, so that neither side sees the other's")?;
    let (ours, theirs) = (sample!("genome-a.fa"), sample!("genome-b.fa"));
    demo.write(ours.path, ours.bytes)?;
    demo.write(theirs.path, theirs.bytes)?;
    let edit = Comparison::edit(Alphabet::Dna);
    let (a, b) = (edit.read(ours.bytes, None)?, edit.read(theirs.bytes, None)?);
    let distance = plain::compare(&edit, a.codes(), b.codes());
    let found = demo.run(&format!("align edit {} --with {}", ours.path, theirs.path))?;
    let claim =
        format!("{} and {} bases are {distance} edits apart, as in the clear", a.len(), b.len());
    demo.check(found == format!("{distance}\n").as_bytes(), &claim)
}
