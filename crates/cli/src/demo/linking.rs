//! Linking two synthetic hospital files that have typos.

use super::runner::column;
use super::{Demo, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Link two hospitals' patients in spite of typos, and hide which rule matched")?;
    let (north, south) = (sample!("people-north.csv"), sample!("people-south.csv"));
    demo.write(north.path, north.bytes)?;
    demo.write(south.path, south.bytes)?;
    let fields = "given_name:soundex surname:soundex date_of_birth:date postcode:id soc_sec_id:id";
    let linked = demo.run(&format!(
        "linkage {} --agree 3 --fields {fields} --with {}",
        north.path, south.path
    ))?;
    let rows = column(north.bytes, "record")?.into_iter().zip(column(north.bytes, "expected")?);
    let expected = Vec::from_iter(rows.filter(|(_, cell)| cell == "linked").map(|row| row.0));
    let claim = format!("exactly {} link, though no row is spelled alike", expected.join(", "));
    demo.check(column(&linked, "record")? == expected, &claim)
}
