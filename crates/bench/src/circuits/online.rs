//! Both parties over loopback TLS, from the first handshake to the last output.

use std::time::Duration;

use hushgrid_channel::Link;
use hushgrid_circuit::align::{Comparison, plain};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Party, Program};

use super::{Figure, check, time_runs};
use crate::{Result, bad_input};
use hushgrid_programs::{Options, Summary, compare, run};

const TIMEOUT: Duration = Duration::from_secs(60);

fn measure<T: PartialEq + Send>(
    expected: T,
    side: impl Fn(Party, Link) -> Result<(T, Summary)> + Sync,
) -> Result<Figure> {
    let mut last = None;
    let times = time_runs(|| {
        let (a, b) =
            Link::play_both(TIMEOUT, |link| side(Party::A, link), |link| side(Party::B, link))?;
        last = Some(a.1);
        check(a.0 == expected && b.0 == expected)
    })?;
    let summary = last.expect("there was a run");
    Ok(Figure::time(summary.device, "online", summary.and_gates, times))
}

pub(super) fn program(program: &Program, options: &Options, dice: &mut Dice) -> Result<Figure> {
    let inputs = [Party::A, Party::B].map(|party| dice.bits(program.input_bits(party)));
    let expected = program.circuit().evaluate(&program.merge(&inputs[0], &inputs[1]));
    measure(expected, |party, link| run(program, party, &inputs[party as usize], link, options))
}

pub(super) fn alignment(
    comparison: &Comparison,
    length: usize,
    options: &Options,
    dice: &mut Dice,
) -> Result<Figure> {
    comparison.program([length; 2]).map_err(bad_input)?;
    let letters =
        Vec::from_iter((b'A'..=b'Z').filter(|&letter| comparison.read(&[letter], None).is_ok()));
    let [a, b] =
        [(); 2].map(|()| comparison.read(&dice.picks(&letters, length), None).map_err(bad_input));
    let sequences = [a?, b?];
    let expected = plain::compare(comparison, sequences[0].codes(), sequences[1].codes());
    measure(expected, |party, link| compare(&sequences[party as usize], link, options))
}
