//! Compiled C programs between two parties. Their rows are AND gates.

use super::online::Pair;
use super::without_protocol;
use crate::{Family, Measurement, Result, Route, bad_input};
use hushgrid_algebra::Engine;
use hushgrid_channel::random;
use hushgrid_circuit::testing::Dice;
use hushgrid_compiler::{Options, compile};
use hushgrid_programs::Schedule;
use std::time::Instant;

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["program/biomatch", "program/mexp", "program/mvmul", "program/logreg"],
    claims: |name| name.starts_with("program/"),
    run: crate::Run::TwoParties(run),
};

const SOURCES: [(&str, &str); 4] = [
    ("program/logreg", include_str!("../../../../examples/programs/scores.c")),
    ("program/biomatch", include_str!("../../../../examples/programs/biomatch.c")),
    ("program/mexp", include_str!("../../../../examples/programs/mexp.c")),
    ("program/mvmul", include_str!("../../../../examples/programs/mvmul.c")),
];

/// `program/mexp-swap` takes one schedule, and `program/mexp-schedules` each in turn.
fn run(
    engine: &Engine,
    name: &str,
    rows: Option<usize>,
    route: &Route,
) -> Result<Vec<Measurement>> {
    let (plain_name, protocol) = without_protocol(name);
    let (program, variant) = plain_name.split_once('-').unwrap_or((plain_name, "auto"));
    let unknown = || {
        bad_input(format!(
            "there is no benchmark {name:?}; try program/mexp, program/mexp-swap or program/mvmul-schedules"
        ))
    };
    let (_, source) = SOURCES.iter().find(|(known, _)| *known == program).ok_or_else(unknown)?;
    let schedules = match variant {
        "schedules" => Schedule::ALL.map(|each| (format!("{program}-{each}"), each)).to_vec(),
        _ => vec![(name.to_owned(), variant.parse().map_err(|_| unknown())?)],
    };
    let mut sized = Options::default();
    sized.defines.extend(rows.map(|size| format!("N={size}")));
    let started = Instant::now();
    let compiled = compile(program.as_ref(), source.as_bytes(), &sized).map_err(bad_input)?;
    let seconds = started.elapsed().as_secs_f64();

    let protocol =
        if variant == "schedules" { hushgrid_programs::Protocol::Garble } else { protocol };
    let (mut pair, mut measurements) = (Pair::new(engine, name, route, protocol)?, Vec::new());
    for named in schedules {
        (pair.name, pair.options.schedule) = named;
        measurements.extend(pair.program(compiled.program(), &mut Dice(random::value()?))?);
    }
    measurements.push(Measurement {
        name: format!("{program}:compile"),
        device: "cpu".into(),
        scope: "host".into(),
        value: seconds,
        unit: "s",
        rows: compiled.program().circuit().and_gates() as usize,
        seconds,
        note: None,
    });
    Ok(measurements)
}
