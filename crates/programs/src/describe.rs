//! A program for people to read: its values, its gates, and what to expect of a run.

use std::io::{self, Write};

use hushgrid_circuit::{Audience, Profile, Program};
use hushgrid_garble::BYTES_PER_AND;

use crate::planner::{Card, Method, Offer, Planner};
use crate::{Error, Options, Protocol, Result};

/// The link that a description assumes if it is told of none.
pub const USUAL_LINK: &str = "1Gbit,20ms";

/// Round trips for the connections, the greetings, the plan and the outputs.
const OTHER_ROUND_TRIPS: f64 = 5.0;

/// Describes a program, with the time to expect on `link` if both sides have the `options`' threads.
pub fn describe(
    program: &Program,
    link: &str,
    options: &Options,
    output: &mut impl Write,
) -> Result<()> {
    let (speed, planner) =
        (link.parse::<hushgrid_channel::Speed>()?, Planner::new(program.circuit()));
    let offer = Offer { threads: options.thread_count(), card: Card::None };
    let mut write = || {
        list(program, output)?;
        writeln!(output, "on {link}, with {} threads a side, expect:", offer.threads)?;
        for protocol in [Protocol::Garble, Protocol::Share, Protocol::Auto] {
            let (plan, seconds) = planner.plan(protocol, speed, [offer; 2]);
            let (bytes, seconds) =
                (planner.bytes(&plan), seconds + OTHER_ROUND_TRIPS * speed.round_trip);
            let shared = plan.methods.iter().filter(|&&method| method != Method::Garbled).count();
            write!(output, "  {protocol}: {bytes} bytes in {seconds:.2} s")?;
            match protocol {
                Protocol::Auto => {
                    writeln!(output, ", sharing {shared} of {} regions", plan.methods.len())
                }
                _ => writeln!(output),
            }?;
        }
        Ok(())
    };
    write().map_err(Error::Output)
}

fn list(program: &Program, output: &mut impl Write) -> io::Result<()> {
    for port in program.inputs() {
        writeln!(output, "input {:?}: width {}, from {}", port.name, port.width, port.owner)?;
    }
    for port in program.public() {
        writeln!(output, "input {:?}: width {}, from both", port.name, port.width)?;
    }
    for port in program.outputs() {
        let audience =
            if let Audience::Only(party) = port.owner { party.to_string() } else { "both".into() };
        writeln!(output, "output {:?}: width {}, to {audience}", port.name, port.width)?;
    }
    let (ands, free) = (program.circuit().and_gates(), program.circuit().free_gates());
    writeln!(
        output,
        "AND gates: {ands}\nfree gates: {free}\nbytes of tables: {}",
        ands * BYTES_PER_AND
    )?;
    writeln!(output, "hash: {}", program.digest())?;
    let profile = Profile::of(program.circuit());
    writeln!(output, "depth: {}", profile.depth())?;
    profile.widths().try_for_each(|(widths, levels, ands)| {
        let (least, most) = widths.into_inner();
        writeln!(output, "  levels of {least} to {most} ANDs: {levels}, with {ands} ANDs")
    })
}
