//! Private set intersection of two synthetic patient files.

use super::runner::column;
use super::{Demo, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Find the patients that a clinic and a registry share, over loopback TLS")?;
    let (clinic, registry) = (sample!("patients-clinic.csv"), sample!("patients-registry.csv"));
    demo.write(clinic.path, clinic.bytes)?;
    demo.write(registry.path, registry.bytes)?;
    let (records, expected) = (column(clinic.bytes, "record")?, column(clinic.bytes, "expected")?);
    let where_expected = |wanted: &[&str]| -> Vec<String> {
        let rows =
            records.iter().zip(&expected).filter(|(_, cell)| wanted.contains(&cell.as_str()));
        rows.map(|(record, _)| record.clone()).collect()
    };
    let psi = format!("psi {} --key name born:date --with {}", clinic.path, registry.path);

    let shared = where_expected(&["shared", "repeat"]);
    for protocol in ["ot", "dh"] {
        let found = column(&demo.run(&format!("{psi} --protocol {protocol}"))?, "record")?;
        let claim = format!("of {} rows, exactly {} match", records.len(), shared.join(", "));
        demo.check(found == shared, &claim)?;
    }
    let patients = where_expected(&["shared"]).len();
    let counted = demo.run(&format!("{psi} --count"))? == format!("{patients}\n").as_bytes();
    demo.check(counted, &format!("{patients} patients are shared, and neither side learns which"))
}
