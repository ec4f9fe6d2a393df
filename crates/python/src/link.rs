//! The way to a peer.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use hushgrid::peer::{self, Error};
use hushgrid_algebra::Interrupt;
use hushgrid_channel::{self as channel, Channel, Credentials, Identity, Job, Side};
use hushgrid_files::Claim;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::errors::{Result, bad_input};
use crate::interruptible::{interruptible, interruptible_by};

/// How long one side of a job that is played alone waits for the other.
const LOOPBACK_TIMEOUT: Duration = Duration::from_secs(120);
const MOST_MESSAGE_BYTES: usize = 1 << 20;

pub fn patience(seconds: f64) -> Result<Duration> {
    let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
    timeout.ok_or_else(|| bad_input("timeout is a positive number of seconds"))
}

/// Something that one call uses up.
pub struct Once<T>(Mutex<Option<T>>);

impl<T> Once<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(Some(value)))
    }

    pub fn take(&self, otherwise: &str) -> Result<T> {
        let value = self.0.lock().take();
        value.ok_or_else(|| bad_input(otherwise))
    }
}

/// The way to a peer, for one job. `hushgrid.listen` and `hushgrid.connect` make one.
#[pyclass(frozen, module = "hushgrid")]
pub struct Link {
    link: Once<channel::Link>,
    /// The port that a listener took, which tells what was picked for port 0. Else None.
    #[pyo3(get)]
    port: Option<u16>,
    /// The peer's fingerprint, or else its name or address.
    #[pyo3(get, name = "_peer")]
    peer: Option<String>,
    has_met: Arc<AtomicBool>,
    /// The files of its credentials, which no output may replace.
    _claims: Vec<Claim>,
}

#[derive(FromPyObject)]
enum Trust {
    Pinned(PathBuf, String),
    Certified(PathBuf, PathBuf, PathBuf, Option<String>),
}

impl Link {
    /// Call it within [`interruptible`].
    pub fn take(&self) -> Result<channel::Link> {
        let link = self.link.take("a link serves one job; make another")?;
        Ok(link.interrupted_by(Interrupt::current()).noting_meeting(&self.has_met))
    }
}

#[pymethods]
impl Link {
    #[staticmethod]
    fn _open(
        address: &str,
        listens: bool,
        trust: Trust,
        timeout: f64,
        connections: i64,
        proxy: Option<&str>,
    ) -> Result<Self> {
        let connections = usize::try_from(connections).ok().and_then(NonZeroUsize::new);
        let connections = connections.ok_or_else(|| bad_input("connections is 1 or more"))?;
        let timeout = patience(timeout)?;
        let files = match &trust {
            Trust::Pinned(own, _) => vec![own],
            Trust::Certified(cert, key, ca, _) => vec![cert, key, ca],
        };
        let claims = files.into_iter().map(|file| Claim::reading(file).map_err(bad_input));
        let _claims = claims.collect::<Result<_>>()?;
        let peer = match &trust {
            Trust::Pinned(_, peer) | Trust::Certified(.., Some(peer)) => Some(peer.clone()),
            Trust::Certified(.., None) => (!listens).then(|| address.to_owned()),
        };
        let credentials = match trust {
            Trust::Pinned(own, peer) => Credentials::pinned(&Identity::load(own)?, peer.parse()?),
            Trust::Certified(cert, key, ca, name) => {
                Credentials::certified(&cert, &key, &ca, name.as_deref())?
            }
        };
        let open = if listens { channel::Link::listen } else { channel::Link::connect };
        let link = open(address, credentials, timeout)?.connections(connections);
        let link = proxy.into_iter().try_fold(link, |link, proxy| link.through(proxy.parse()?))?;
        Ok(Self {
            port: link.local_address().map(|address| address.port()),
            link: Once::new(link),
            peer,
            has_met: Arc::default(),
            _claims,
        })
    }

    #[getter(_has_met)]
    fn has_met(&self) -> bool {
        self.has_met.load(Relaxed)
    }
}

#[pyfunction]
pub fn identity(file: PathBuf) -> Result<String> {
    Ok(Identity::load_or_create(file)?.fingerprint().to_string())
}

/// Plays `ours` over the link, or else against `theirs` over loopback. Call it within
/// [`interruptible`].
pub fn play<Input: Send, T: Send>(
    link: Option<&Link>,
    inputs: (Input, Option<Input>),
    side: impl Fn(Input, channel::Link) -> peer::Result<T> + Sync,
) -> Result<T> {
    Ok(play_both(link, inputs, side)?.0)
}

/// The same, and it also gives what came of `theirs`.
pub fn play_both<Input: Send, T: Send>(
    link: Option<&Link>,
    (ours, theirs): (Input, Option<Input>),
    side: impl Fn(Input, channel::Link) -> peer::Result<T> + Sync,
) -> Result<(T, Option<T>)> {
    let interrupt = Interrupt::current();
    let alone = |input, link: channel::Link| {
        interrupt.watch(|| side(input, link.interrupted_by(interrupt.clone())))
    };
    match (link, theirs) {
        (Some(link), None) => Ok((side(ours, link.take()?)?, None)),
        (None, Some(theirs)) => {
            let (first, second) = (|link| alone(ours, link), |link| alone(theirs, link));
            let (ours, theirs) = channel::Link::play_both(LOOPBACK_TIMEOUT, first, second)?;
            Ok((ours, Some(theirs)))
        }
        _ => Err(bad_input("give either link, to reach a peer, or other, to play both sides")),
    }
}

/// Short messages between two programs that direct larger jobs.
#[pyclass(module = "hushgrid._native")]
pub struct Conversation {
    channel: Option<Channel>,
    interrupt: Interrupt,
}

fn send(channel: &Channel, message: &[u8]) -> peer::Result<()> {
    channel.stream(0).send(&[message.len() as u64])?;
    channel.stream(0).send(message)
}

fn receive(channel: &Channel) -> peer::Result<Vec<u8>> {
    match channel.stream(0).receive_one::<u64>()? as usize {
        length @ ..=MOST_MESSAGE_BYTES => channel.stream(0).receive(length),
        _ => Err(Error::Peer("the peer broke the protocol: its message is too long".into())),
    }
}

#[pymethods]
impl Conversation {
    /// Meets the peer, which must have the same name and settings.
    #[new]
    fn new(py: Python, link: &Link, name: &str, settings: Vec<(String, String)>) -> Result<Self> {
        let job = settings.iter().fold(Job::new(name), |job, (name, value)| job.with(name, value));
        interruptible(py, || {
            let channel = Some(Channel::open(link.take()?, &job)?);
            Ok(Self { channel, interrupt: Interrupt::current() })
        })
    }

    #[getter]
    fn listens(&self) -> bool {
        self.channel.as_ref().is_some_and(|channel| channel.side() == Side::Listener)
    }

    /// Sends a message, and gives the peer's.
    fn exchange(&self, py: Python, message: &[u8]) -> Result<Vec<u8>> {
        let channel = self.channel.as_ref().ok_or_else(|| bad_input("it has ended"))?;
        interruptible_by(py, &self.interrupt, || {
            // In turn, so that neither side is stuck in a write.
            Ok(if self.listens() {
                send(channel, message).and_then(|()| receive(channel))
            } else {
                receive(channel).and_then(|theirs| send(channel, message).map(|()| theirs))
            }?)
        })
    }

    /// Says goodbye if all went well, and else fails the job at the peer.
    fn end(&mut self, py: Python, went_well: bool) -> Result<()> {
        let channel = self.channel.take().filter(|_| went_well);
        interruptible_by(py, &self.interrupt, || {
            Ok(channel.map(Channel::finish).transpose().map(drop)?)
        })
    }
}
