//! One run of a program: the greeting, the computation and the outputs.

use std::time::{Duration, Instant};

use hushgrid_algebra::Device;
use hushgrid_channel::{Channel, Job, Link, Stream};
use hushgrid_circuit::{Party, Program};

use crate::compute::compute;
use crate::twice::compute_twice;
use crate::{Error, Options, Protocol, Result, Security};

/// The greeting has room for so many.
const NAMED_PUBLIC_INPUTS: usize = 100;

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
    /// What computed them: `garble`, `share` or `mixed`.
    pub protocol: &'static str,
    /// About how many messages had to follow one another while the gates were computed.
    pub rounds: u64,
    /// Where the time went.
    pub times: Times,
}

/// Where a run's time went, as this side's first thread saw it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Times {
    /// Opening the device, meeting the peer, planning and revealing the outputs.
    pub set_up: Duration,
    /// Oblivious transfers, as far as the gates had to wait for them.
    pub ot: Duration,
    /// Computing gates.
    pub gates: Duration,
    /// Waiting for the link or the peer.
    pub waiting: Duration,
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
    // The circuit's hash covers the public inputs too. Theirs are for naming the one that differs.
    let (program, inputs, public) = program.bind(inputs).map_err(crate::bad_input)?;
    let named = |job: Job, (name, hash)| job.with(&format!("the hash of {name}"), hash);
    let job = public.into_iter().take(NAMED_PUBLIC_INPUTS).fold(Job::new("run"), named);
    let job = job.with("the circuit's hash", program.digest());
    Session::open(link, job, options)?.run(&program, party, inputs)
}

pub(crate) struct Session {
    pub channel: Channel,
    pub options: Options,
    started: Instant,
}

impl Session {
    /// A GPU that was asked for is opened first, so that its faults show before the wait for the peer.
    pub fn open(link: Link, job: Job, options: &Options) -> Result<Self> {
        options.check()?;
        let (started, mut options) = (Instant::now(), options.clone());
        match (options.device.single(), options.chosen_protocol()) {
            (Device::Cuda(_), Protocol::Share) => {
                options.sharing = Some(options.open_sharing(true)?)
            }
            (Device::Cuda(_), _) => options.processor = Some(options.open_processor()?),
            _ => {}
        }
        let job = job
            .with("garbling version", hushgrid_garble::VERSION)
            .with("sharing version", hushgrid_share::VERSION)
            .with("schedule", options.schedule)
            .with("--security", options.security)
            .with("--protocol", options.chosen_protocol());
        Ok(Self { channel: Channel::open(link, &job)?, options, started })
    }

    pub fn run(
        self,
        program: &Program,
        party: Party,
        inputs: &[bool],
    ) -> Result<(Vec<bool>, Summary)> {
        let Self { channel, options, started } = self;
        let (outputs, mut summary) = if options.security == Security::DualExecution {
            compute_twice(&channel, party, &options, program, inputs)?
        } else {
            let inputs = program.inputs_of(party, inputs);
            let (shares, summary) = compute(&channel, party, &options, program.circuit(), &inputs)?;
            (reveal(channel.stream(0), program, party, &shares)?, summary)
        };
        let (traffic, Times { ot, gates, waiting, .. }) = (channel.finish()?, summary.times);
        (summary.bytes_sent, summary.bytes_received) = (traffic.sent, traffic.received);
        summary.times.set_up = started.elapsed().saturating_sub(ot + gates + waiting);
        Ok((outputs, summary))
    }
}

/// Each side sends its shares of just those outputs that the other may learn.
fn reveal(stream: Stream, program: &Program, party: Party, shares: &[bool]) -> Result<Vec<bool>> {
    let mut outputs = program.revealed(party, shares);
    for learner in [Party::B, Party::A] {
        if learner == party {
            let theirs = stream.receive_bits(outputs.len())?;
            outputs.iter_mut().zip(theirs).for_each(|(bit, other)| *bit ^= other);
        } else {
            stream.send_bits(&program.revealed(learner, shares))?;
        }
    }
    Ok(outputs)
}
