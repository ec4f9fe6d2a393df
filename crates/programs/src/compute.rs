//! Carrying out a plan: each stretch of steps goes to its back end, and shares pass between them.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use hushgrid_algebra::Device;
use hushgrid_channel::{Channel, STREAMS};
use hushgrid_circuit::{Backend, Circuit, Input, Party, Shares, Step};
use hushgrid_garble::{Clock, Garbling, swap_round_trips, swaps};
use hushgrid_ot::{Silent, SoftSpoken};
use hushgrid_share::{Sharing, TRIPLE_STREAMS};

use crate::planner::{Method, Plan, Planner, agree};
use crate::{Error, Options, Protocol, Result, Summary, Times, bad_input};

type Seam<'a> = dyn Backend<Error = Error> + 'a;

/// Plans with the peer, and computes this side's shares of the outputs. The summary has no traffic.
pub(crate) fn compute(
    channel: &Channel,
    party: Party,
    options: &Options,
    circuit: &Circuit,
    inputs: &[Input],
) -> Result<(Shares, Summary)> {
    let series = options.series.clone().unwrap_or_default();
    let planner = Planner::new(circuit).one_of(series.batches);
    let (plan, streams) = agree(channel.stream(0), &planner, party, options, &series)?;
    let steps = planner.steps(&plan);
    let garbled =
        || steps.iter().zip(&plan.methods).filter(|it| *it.1 == Method::Garbled).map(|it| it.0);
    let shares = plan.methods.iter().any(|&method| method != Method::Garbled)
        || options.chosen_protocol() == Protocol::Share;
    let garbles = !shares || garbled().next().is_some();

    let total = steps.iter().map(Step::and_gates).sum();
    let count = &options.counter(total, || planner.bytes(&plan));
    let garbler =
        garbles.then(|| once(&series.garbler, || options.open_processor())).transpose()?;
    let sharer = &series.sharers[usize::from(plan.uses_gpu)];
    let sharer =
        shares.then(|| once(sharer, || options.open_sharing(plan.uses_gpu))).transpose()?;
    let (threads, clock, started) = (options.thread_count(), &Clock::default(), Instant::now());
    let (ots, schedule, link_is_slow) = (&Silent { threads }, options.schedule, plan.link_is_slow);
    let streams = streams.min(STREAMS - if shares { TRIPLE_STREAMS } else { 0 });
    let run = |sharing: Option<&mut Seam>| -> Result<_> {
        let open = |processor| {
            Garbling::open(hushgrid_garble::Setup {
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
            })
        };
        let mut garbling = garbler.as_ref().map(open).transpose()?;
        let garbling_seam = garbling.as_mut().map(|garbling| garbling as &mut Seam);
        let outputs =
            by_stretches(circuit, &steps, &plan, (party, inputs), garbling_seam, sharing)?;
        Ok((outputs, garbling.map_or(0, |garbling| garbling.swapped_regions())))
    };
    let ((outputs, swapped_regions), spent) = match &sharer {
        None => (run(None)?, Default::default()),
        Some(processor) => {
            let setup =
                hushgrid_share::Setup { channel, party, ots: &SoftSpoken, processor, count };
            let ands = total - garbled().map(Step::and_gates).sum::<u64>();
            Sharing::during(setup, ands, |sharing| Ok((run(Some(sharing))?, sharing.spent())))?
        }
    };

    let (ot, waiting) =
        (spent.on_triples + *clock.on_ots.lock(), spent.on_peer + *clock.on_link.lock());
    let gates = started.elapsed().saturating_sub(ot + waiting);
    let stretches =
        plan.methods.chunk_by(are_alike).filter(|run| run[0] == Method::Garbled).count();
    let swapped = garbled().filter(|step| swaps(step, schedule, link_is_slow));
    let devices = [garbler.as_ref().map(|it| it.device()), sharer.map(|it| it.device())];
    let summary = Summary {
        and_gates: circuit.and_gates(),
        bytes_sent: 0,
        bytes_received: 0,
        swapped_regions,
        device: devices
            .into_iter()
            .flatten()
            .find(|&device| device != Device::Cpu)
            .unwrap_or(Device::Cpu),
        protocol: if !shares {
            "garble"
        } else if garbles {
            "mixed"
        } else {
            "share"
        },
        rounds: spent.rounds + 2 * (stretches as u64 + swapped.map(swap_round_trips).sum::<u64>()),
        times: Times { set_up: Duration::ZERO, ot, gates, waiting },
    };
    Ok((outputs, summary))
}

fn once<T: Clone>(kept: &OnceLock<T>, open: impl FnOnce() -> Result<T>) -> Result<T> {
    kept.get().cloned().map_or_else(|| open().inspect(|opened| _ = kept.set(opened.clone())), Ok)
}

fn are_alike(a: &Method, b: &Method) -> bool {
    (*a == Method::Garbled) == (*b == Method::Garbled)
}

fn by_stretches(
    circuit: &Circuit,
    mut steps: &[Step],
    plan: &Plan,
    (party, inputs): (Party, &[Input]),
    garbling: Option<&mut Seam>,
    sharing: Option<&mut Seam>,
) -> Result<Shares> {
    let whole = || {
        Circuit::new(circuit.inputs(), steps.to_vec(), circuit.outputs().clone()).map_err(bad_input)
    };
    let (garbling, sharing) = match (garbling, sharing) {
        (Some(garbling), Some(sharing)) => (garbling, sharing),
        (Some(garbling), None) => return garbling.compute(circuit, inputs),
        (None, sharing) => {
            return sharing.expect("a plan has a protocol").compute(&*whole()?, inputs);
        }
    };
    let mut wires = Shares::new(Vec::with_capacity(circuit.wires()));
    wires.extend([false, party == Party::A]);
    wires.extend(inputs.iter().flat_map(Input::shares));
    let read = |wires: &[bool], list: &hushgrid_circuit::Wires| {
        let mut shares = Shares::new(Vec::with_capacity(list.len()));
        list.gather(wires, &mut shares);
        shares
    };
    for methods in plan.methods.chunk_by(are_alike) {
        let stretch = steps.split_off(..methods.len()).expect("a method for each step");
        let (segment, reads) = Circuit::segment(stretch, wires.len()).map_err(bad_input)?;
        let shares = read(&wires, &reads);
        let inputs = [Input::Shared(&shares)];
        let set = match methods[0] {
            Method::Garbled => garbling.compute(&segment, &inputs),
            _ => sharing.compute(&segment, &inputs),
        };
        wires.extend_from_slice(&set?);
    }
    Ok(read(&wires, circuit.outputs()))
}
