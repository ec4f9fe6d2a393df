//! A published index, with its server in a process of its own.

use super::runner::column;
use super::{Demo, sample};
use crate::outcome::Result;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Look patients up in a published index, and show its server none of them")?;
    let (list, patients) = (sample!("patients-registry.csv"), sample!("patients-clinic.csv"));
    demo.write(list.path, list.bytes)?;
    demo.write(patients.path, patients.bytes)?;
    let mut identity = |file| -> Result<String> {
        Ok(String::from_utf8_lossy(&demo.run(&format!("identity {file}"))?).trim().to_owned())
    };
    let (registry, clinic) = (identity("registry.id")?, identity("clinic.id")?);
    let key = "--key name born:date";
    demo.run(&format!("index build {} {key} --secret registry.secret -o registry.hgi", list.path))?;
    let server = demo.start(&format!(
        "index serve --secret registry.secret --quota 100 --listen 127.0.0.1:0 \
         --identity registry.id --peer {clinic}"
    ))?;
    let found = demo.run(&format!(
        "index query {} {key} --index registry.hgi --connect {} --identity clinic.id --peer {registry}",
        patients.path, server.address
    ))?;
    let is_right = column(&found, "record")? == ["C-01", "C-03", "C-06", "C-07", "C-08"];
    demo.check(is_right, "the clinic finds its five rows that the registry has")
}
