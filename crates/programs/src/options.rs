//! How a run is carried out. None of it changes the answer.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use hushgrid_algebra::Device;
use hushgrid_garble::{Processor, Schedule};

use hushgrid_channel::{Speed, unknown_name};
use strum::{Display, EnumString, VariantNames};

use crate::{Error, Result};

/// How the gates are computed. Both sides must choose the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum Protocol {
    /// `auto`: for each region, whichever should be faster on the link as it is measured.
    #[default]
    Auto,
    /// `garble`: 32 bytes an AND, in a few round trips.
    Garble,
    /// `share`: 0.55 bytes an AND, and an exchange for each level of ANDs.
    Share,
}

/// What a run holds against. Both sides must choose the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum Security {
    /// `semi-honest`: a peer that follows the protocol.
    #[default]
    SemiHonest,
    /// `dual-execution`: a peer that cheats cannot change the answer, and learns at most one bit
    /// more. Each side garbles the whole circuit.
    DualExecution,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// AND gates computed so far.
    pub done: u64,
    /// AND gates in all.
    pub total: u64,
    /// About the bytes that the whole run sends, both ways together.
    pub bytes: u64,
}

/// One side's choices for a run.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// How the gates are computed.
    pub protocol: Protocol,
    /// What the run holds against.
    pub security: Security,
    /// Which parallelism garbling uses. Naming one makes [`Protocol::Auto`] garble.
    pub schedule: Schedule,
    /// Where this side computes. The peer may choose otherwise.
    pub device: Device,
    /// This side's threads, of which a run uses at most 16. The default is one a core.
    pub threads: Option<usize>,
    /// Overrides `device`.
    #[doc(hidden)]
    pub processor: Option<Processor>,
    /// Likewise, for sharing.
    #[doc(hidden)]
    pub sharing: Option<hushgrid_share::Processor>,
    /// The wires in one batch of a search, for tests.
    #[doc(hidden)]
    pub batch_wires: Option<usize>,
    pub(crate) observer: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(crate) series: Option<Arc<Series>>,
}

/// What the batches of one job share, so that they plan alike and open each device once.
#[derive(Default)]
pub(crate) struct Series {
    pub batches: usize,
    /// The ANDs of the first.
    pub ands: OnceLock<u64>,
    /// Set once the link is measured. Only party a learns its speed.
    pub link: OnceLock<Option<Speed>>,
    pub garbler: OnceLock<Processor>,
    /// Without a GPU, and with one.
    pub sharers: [OnceLock<hushgrid_share::Processor>; 2],
}

impl Options {
    /// Has `observer` called before the first gate, with `done` zero, and then now and again from
    /// any thread.
    pub fn on_progress(&mut self, observer: impl Fn(Progress) + Send + Sync + 'static) {
        self.observer = Some(Arc::new(observer));
    }

    #[doc(hidden)]
    pub fn thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let most = if self.schedule == Schedule::Serial { 1 } else { hushgrid_channel::STREAMS };
        self.threads.unwrap_or_else(cores).clamp(1, most)
    }

    #[doc(hidden)]
    pub fn open_processor(&self) -> Result<Processor> {
        self.processor.clone().map_or_else(|| Processor::open(self.device), Ok)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let flag = match (self.security, self.protocol, self.schedule) {
            (Security::DualExecution, Protocol::Share, _) => "--protocol share",
            (Security::DualExecution, _, Schedule::Swap) => "--schedule swap",
            _ => return Ok(()),
        };
        Err(Error::Input(format!(
            "under --security dual-execution each side garbles the whole circuit, so leave out {flag}"
        )))
    }

    /// Tells the observer that a run of so many ANDs and bytes begins. It gives what to tell the ANDs
    /// of each finished piece.
    pub(crate) fn counter(&self, total: u64, bytes: impl FnOnce() -> u64) -> impl Fn(u64) + Sync {
        const STEP: u64 = 1 << 20;
        let (observer, so_far) =
            (self.observer.as_ref().map(|it| (it, bytes())), AtomicU64::new(0));
        observer.inspect(|&(observer, bytes)| observer(Progress { done: 0, total, bytes }));
        move |ands| {
            let Some((observer, bytes)) = observer else { return };
            let done = so_far.fetch_add(ands, Relaxed) + ands;
            if done % STEP < ands {
                observer(Progress { done, total, bytes });
            }
        }
    }

    /// A schedule is a way of garbling, so whoever names one means to garble.
    pub(crate) fn chosen_protocol(&self) -> Protocol {
        match (self.protocol, self.schedule) {
            (Protocol::Auto, schedule) if schedule != Schedule::Auto => Protocol::Garble,
            _ if self.security == Security::DualExecution => Protocol::Garble,
            (protocol, _) => protocol,
        }
    }

    /// Under `auto` this is a GPU only if the plan `wants_gpu`, and the card works.
    #[doc(hidden)]
    pub fn open_sharing(&self, wants_gpu: bool) -> Result<hushgrid_share::Processor> {
        let cpu = || hushgrid_share::Processor::cpu(self.thread_count());
        match (&self.sharing, self.device.single()) {
            (Some(given), _) => Ok(given.clone()),
            (None, Device::Cuda(ordinal)) => hushgrid_share::Processor::gpu(ordinal),
            (None, Device::Auto) if wants_gpu => {
                hushgrid_share::Processor::gpu(0).or_else(|_| cpu())
            }
            _ => cpu(),
        }
    }
}
