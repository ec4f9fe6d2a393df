//! One run of a program: the greeting, the computation and the outputs.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hushgrid_algebra::Device;
use hushgrid_channel::{Channel, Job, Link, STREAMS, Stream};
use hushgrid_circuit::{Backend, Party, Program};
use hushgrid_garble::{Garbling, Processor, Setup, VERSION};
use hushgrid_ot::SoftSpoken;

use crate::{Error, Options, Progress, Result, violation};

/// ANDs between reports of progress.
const PROGRESS_STEP: u64 = 1 << 20;

/// What a run cost this side.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// AND gates in the circuit.
    pub and_gates: u64,
    /// Bytes written to the sockets.
    pub bytes_sent: u64,
    /// Bytes read from them.
    pub bytes_received: u64,
    /// Parallel regions of which each party garbled half.
    pub swapped_regions: usize,
    /// Where this side's gates ran.
    pub device: Device,
}

/// Runs `program` with the peer, and gives the outputs that `party` learns, in order.
///
/// # Errors
/// If `inputs` are not as many as `party` gives, the sides disagree, or the peer or device fails.
pub fn run(
    program: &Program,
    party: Party,
    inputs: &[bool],
    link: Link,
    options: &Options,
) -> Result<(Vec<bool>, Summary)> {
    let expected = program.input_bits(party);
    if inputs.len() != expected {
        return Err(Error::Input(format!(
            "party {party} gives {expected} bits, not {}",
            inputs.len()
        )));
    }
    let job = Job::new("run").with("the circuit's hash", program.digest());
    Session::open(link, job, options)?.run(program, party, inputs)
}

pub(crate) struct Session<'a> {
    pub channel: Channel,
    options: &'a Options,
    processor: Processor,
}

impl<'a> Session<'a> {
    /// The device is opened first, so that its faults show before the wait for the peer.
    pub fn open(link: Link, job: Job, options: &'a Options) -> Result<Self> {
        let processor = options.open_processor()?;
        let job = job.with("garbling version", VERSION).with("schedule", options.schedule);
        Ok(Self { channel: Channel::open(link, &job)?, options, processor })
    }

    pub fn run(
        self,
        program: &Program,
        party: Party,
        inputs: &[bool],
    ) -> Result<(Vec<bool>, Summary)> {
        let Self { channel, options, processor } = self;
        let (threads, total) = (options.thread_count(), program.circuit().and_gates());
        let [their_party, their_threads] =
            channel.stream(0).exchange([party as u8, threads as u8])?;
        if their_party == party as u8 {
            return Err(Error::Mismatch(format!("both are party {party}")));
        }
        if their_party > 1 || !(1..=STREAMS).contains(&their_threads.into()) {
            return Err(violation("it named an impossible party or number of threads"));
        }
        options.observer.iter().for_each(|observer| observer(Progress { done: 0, total }));

        let so_far = AtomicU64::new(0);
        let count = |ands| {
            let Some(observer) = &options.observer else { return };
            let done = so_far.fetch_add(ands, Relaxed) + ands;
            if done % PROGRESS_STEP < ands {
                observer(Progress { done, total });
            }
        };
        let mut garbling = Garbling::open(Setup {
            channel: &channel,
            party,
            ots: &SoftSpoken,
            schedule: options.schedule,
            streams: threads.max(their_threads.into()),
            threads,
            processor: &processor,
            count: &count,
        })?;
        let shares = garbling.compute(program.circuit(), &program.inputs_of(party, inputs))?;
        let swapped_regions = garbling.swapped_regions();
        drop(garbling);
        let outputs = reveal(channel.stream(0), program, party, &shares)?;
        let traffic = channel.finish()?;
        let (bytes_sent, bytes_received, device) =
            (traffic.sent, traffic.received, processor.device());
        Ok((
            outputs,
            Summary { and_gates: total, bytes_sent, bytes_received, swapped_regions, device },
        ))
    }
}

/// Each side sends its shares of just those outputs that the other may learn.
fn reveal(stream: Stream, program: &Program, party: Party, shares: &[bool]) -> Result<Vec<bool>> {
    let pack = |bits: &[bool]| bits.iter().rev().fold(0u8, |byte, &bit| byte << 1 | u8::from(bit));
    let mut outputs = program.revealed(party, shares);
    for learner in [Party::B, Party::A] {
        if learner == party {
            let theirs = stream.receive::<u8>(outputs.len().div_ceil(8))?;
            outputs
                .iter_mut()
                .enumerate()
                .for_each(|(i, bit)| *bit ^= theirs[i / 8] >> (i % 8) & 1 == 1);
        } else {
            stream.send(&Vec::from_iter(program.revealed(learner, shares).chunks(8).map(pack)))?;
        }
    }
    Ok(outputs)
}
