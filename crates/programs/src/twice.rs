//! A run under dual execution, which has nothing to plan.

use std::time::{Duration, Instant};

use hushgrid_channel::Channel;
use hushgrid_circuit::{Party, Program};
use hushgrid_garble::{BYTES_PER_AND, Clock, Setup, execute_twice};
use hushgrid_ot::Checked;

use crate::planner::{Planner, agree};
use crate::{Options, Result, Summary, Times};

/// Gives the outputs that `party` learns. The summary has no traffic.
pub(crate) fn compute_twice(
    channel: &Channel,
    party: Party,
    options: &Options,
    program: &Program,
    inputs: &[bool],
) -> Result<(Vec<bool>, Summary)> {
    let (_, streams) = agree(
        channel.stream(0),
        &Planner::new(program.circuit()),
        party,
        options,
        &Default::default(),
    )?;
    let (and_gates, processor) = (program.circuit().and_gates(), &options.open_processor()?);
    let count = &options.counter(2 * and_gates, || 2 * and_gates * BYTES_PER_AND);
    let (threads, clock, started) = (options.thread_count(), &Clock::default(), Instant::now());
    let (ots, schedule, link_is_slow) = (&Checked, options.schedule, false);
    let setup = Setup {
        channel,
        party,
        ots,
        schedule,
        link_is_slow,
        streams,
        threads,
        processor,
        clock,
        count,
    };
    let outputs = execute_twice(setup, program, inputs)?;

    // Both directions wait at once, and each adds to the clock.
    let (ot, waiting) = (*clock.on_ots.lock(), *clock.on_link.lock() / 2);
    let gates = started.elapsed().saturating_sub(ot + waiting);
    let summary = Summary {
        and_gates,
        bytes_sent: 0,
        bytes_received: 0,
        swapped_regions: 0,
        device: processor.device(),
        protocol: "garble",
        rounds: 6,
        times: Times { set_up: Duration::ZERO, ot, gates, waiting },
    };
    Ok((program.revealed(party, &outputs), summary))
}
