//! The messages by which the two sides come to one plan.

use hushgrid_algebra::Device;
use hushgrid_channel::{STREAMS, Speed, Stream};
use hushgrid_circuit::Party;
use hushgrid_garble::swaps;

use super::cost::TRIPLES;
use super::{Card, Method, Offer, Plan, Planner};
use crate::options::Series;
use crate::{Error, Options, Protocol, Result, Security, violation};

/// Garbling so many ANDs sends less than measuring the link would.
const FEW_ANDS: u64 = 1 << 14;
const FIRST_PROBE_BYTES: usize = 128 << 10;
/// The share of the expected time that probes may take.
const PROBING: f64 = 0.05;
/// Looking for a GPU takes time, so the CPU must have this many seconds of triples to make.
const SECONDS_FOR_GPU: f64 = 2.0;

const CARDS: [Card; 3] = [Card::None, Card::Optional, Card::Required];
const METHODS: [Method; 3] = [Method::Garbled, Method::Shared, Method::Shallow];

fn own_card(options: &Options, ands: u64) -> Card {
    let is_long = ands as f64 > SECONDS_FOR_GPU * TRIPLES * options.thread_count() as f64;
    let may_share = options.chosen_protocol() != Protocol::Garble;
    match options.sharing.as_ref().map_or(options.device.single(), |given| given.device()) {
        Device::Cuda(_) => Card::Required,
        Device::Auto if may_share && is_long && hushgrid_runtime::Gpu::is_usable(0) => {
            Card::Optional
        }
        _ => Card::None,
    }
}

/// Gives the plan, and the larger of the two sides' numbers of threads.
pub(crate) fn agree(
    stream: Stream,
    planner: &Planner,
    party: Party,
    options: &Options,
    series: &Series,
) -> Result<(Plan, usize)> {
    let (circuit, protocol) = (planner.circuit, options.chosen_protocol());
    let ands =
        series.ands.get_or_init(|| circuit.and_gates()).saturating_mul(planner.batches as u64);
    let ours = Offer { threads: options.thread_count(), card: own_card(options, ands) };
    let [their_party, threads, card] =
        stream.exchange([party as u8, ours.threads as u8, ours.card as u8])?;
    if their_party == party as u8 {
        return Err(Error::Mismatch(format!("both are party {party}")));
    }
    let (0..2, threads @ 1..=STREAMS, Some(&card)) =
        (their_party, threads.into(), CARDS.get(usize::from(card)))
    else {
        return Err(violation("it named an impossible party, device or number of threads"));
    };
    let depends_on_link = match protocol {
        _ if options.security == Security::DualExecution => false,
        Protocol::Garble => {
            let schedule = options.schedule;
            circuit
                .steps()
                .iter()
                .any(|step| swaps(step, schedule, true) != swaps(step, schedule, false))
        }
        Protocol::Share => true,
        Protocol::Auto => circuit.and_gates() > FEW_ANDS,
    };
    let plan = match party {
        _ if !depends_on_link => Plan::garbled(circuit),
        Party::A => lead(stream, planner, protocol, [ours, Offer { threads, card }], series)?,
        Party::B => follow(stream, circuit.steps().len(), protocol, series)?,
    };
    Ok((plan, ours.threads.max(threads)))
}

fn lead(
    stream: Stream,
    planner: &Planner,
    protocol: Protocol,
    offers: [Offer; 2],
    series: &Series,
) -> Result<Plan> {
    let is_worth = |link, bytes, seconds| {
        // Weighing the protocols can take longer than a probe of a job that is soon garbled.
        let (plan, expected) = match planner.plan(Protocol::Garble, link, offers) {
            quick if quick.1 < 1.0 && protocol != Protocol::Share => quick,
            _ => planner.plan(protocol, link, offers),
        };
        seconds < PROBING * expected && (bytes as f64) < PROBING * planner.bytes(&plan) as f64
    };
    let known = series.link.get().copied().flatten();
    let link = known.map_or_else(|| Speed::measure(stream, FIRST_PROBE_BYTES, is_worth), Ok)?;
    _ = series.link.set(Some(link));
    let (plan, _) = planner.plan(protocol, link, offers);
    let flags = [plan.link_is_slow, plan.uses_gpu].map(u8::from);
    stream.send(&Vec::from_iter(
        flags.into_iter().chain(plan.methods.iter().map(|&method| method as u8)),
    ))?;
    Ok(plan)
}

fn follow(stream: Stream, steps: usize, protocol: Protocol, series: &Series) -> Result<Plan> {
    if series.link.set(None).is_ok() {
        Speed::answer(stream)?;
    }
    let message = stream.receive::<u8>(2 + steps)?;
    let is_allowed = |method: &Method| {
        protocol == Protocol::Auto || (*method == Method::Garbled) == (protocol == Protocol::Garble)
    };
    let methods =
        message[2..].iter().map(|&code| METHODS.get(usize::from(code)).copied().filter(is_allowed));
    let methods =
        methods.collect::<Option<_>>().ok_or_else(|| violation("its plan has another protocol"))?;
    Ok(Plan { methods, link_is_slow: message[0] != 0, uses_gpu: message[1] != 0 })
}
