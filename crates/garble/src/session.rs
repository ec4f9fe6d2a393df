//! One run of a program: the greeting, the inputs, the steps and the outputs.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use hushgrid_algebra::Device;
use hushgrid_circuit::{Party, Program};
use hushgrid_protocols::channel::{Channel, Job, Link, STREAMS, Stream};

use crate::executor::{Frame, Place, Setup, and_gates};
use crate::labels::{self, Labels};
use crate::swap::{Direction, Swapper};
use crate::{Error, Options, Processor, Progress, Result, lock, violation};

/// Changes whenever the bytes of a run do, which includes how circuits are cut into pieces.
const VERSION: u32 = 1;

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

        let setup = Setup {
            channel: &channel,
            options,
            processor: &processor,
            streams: threads.max(their_threads.into()),
            total,
            done: AtomicU64::new(0),
            failure: Mutex::new(None),
        };
        let (labels, swapped_regions) = compute(&setup, program, party, inputs)
            .map_err(|error| lock(&setup.failure).take().unwrap_or(error))?;
        let outputs = reveal(channel.stream(0), program, party, &labels::shares(&labels))?;
        let traffic = channel.finish()?;
        let (bytes_sent, bytes_received, device) =
            (traffic.sent, traffic.received, processor.device());
        Ok((
            outputs,
            Summary { and_gates: total, bytes_sent, bytes_received, swapped_regions, device },
        ))
    }
}

/// The labels of the outputs, and the number of regions that were swapped.
fn compute<'a>(
    setup: &'a Setup<'a>,
    program: &Program,
    party: Party,
    inputs: &[bool],
) -> Result<(Labels, usize)> {
    let (circuit, mut forward) = (program.circuit(), Direction::open(setup, party == Party::A)?);
    let mut frame = input_frame(&mut forward, program, party, inputs)?;
    let (mut swapper, mut place) = (Swapper::new(setup), Place::top(0));
    for step in circuit.steps() {
        let place = place.advance(and_gates(step));
        let outputs = swapper.step(&mut forward, place, step, &frame.operands(step))?;
        frame.append(&outputs);
    }
    Ok((frame.read(circuit.outputs()), swapper.regions))
}

fn input_frame(
    forward: &mut Direction,
    program: &Program,
    party: Party,
    inputs: &[bool],
) -> Result<Frame> {
    let a = forward.role.garblers_inputs(program.input_bits(Party::A), inputs)?;
    let no_share = vec![false; program.input_bits(Party::B)];
    let b = forward.import(if party == Party::B { inputs } else { &no_share })?;
    let mut frame = Frame::new(program.circuit().wires(), 1, forward.executor.one(), &[]);
    program.in_order(&a, &b).for_each(|port| frame.append(port));
    Ok(frame)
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
