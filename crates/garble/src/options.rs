//! How a run is carried out. None of it changes the answer.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use hushgrid_algebra::Device;

use crate::{Error, Processor, Result};

/// Which parallelism a run uses. Both sides must choose the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// `auto`: each of those below, wherever the circuit gains from it.
    #[default]
    Auto,
    /// `serial`: one thread and one stream.
    Serial,
    /// `fine`: the gates of a wide level in parallel.
    Fine,
    /// `coarse`: independent sub-circuits in parallel.
    Coarse,
    /// `wavefront`: the anti-diagonals of a recurrence in parallel.
    Wavefront,
    /// `swap`: all three, and each party garbles half of every parallel region.
    Swap,
}

const NAMES: [&str; 6] = ["auto", "serial", "fine", "coarse", "wavefront", "swap"];

impl Schedule {
    #[doc(hidden)]
    pub const ALL: [Self; 6] =
        [Self::Auto, Self::Serial, Self::Fine, Self::Coarse, Self::Wavefront, Self::Swap];

    pub(crate) fn allows(self, parallelism: Self) -> bool {
        self == parallelism || matches!(self, Self::Auto | Self::Swap)
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES[*self as usize])
    }
}

impl FromStr for Schedule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let place = NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        let unknown = || Error::Input(format!("{name:?} is not one of {}", NAMES.join(", ")));
        place.map(|place| Self::ALL[place]).ok_or_else(unknown)
    }
}

/// How far a run has come. Each AND gate is 32 bytes on the wire.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// AND gates garbled or evaluated so far.
    pub done: u64,
    /// AND gates in all.
    pub total: u64,
}

/// One side's choices for a run.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which parallelism to use.
    pub schedule: Schedule,
    /// Where this side garbles or evaluates. The peer may choose otherwise.
    pub device: Device,
    /// This side's threads, of which a run uses at most 16. The default is one a core.
    pub threads: Option<usize>,
    /// Overrides `device`.
    #[doc(hidden)]
    pub processor: Option<Processor>,
    pub(crate) observer: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Options {
    /// Has `observer` called before the first gate, with `done` zero, and then now and again from
    /// any thread.
    pub fn on_progress(&mut self, observer: impl Fn(Progress) + Send + Sync + 'static) {
        self.observer = Some(Arc::new(observer));
    }

    pub(crate) fn thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let most = if self.schedule == Schedule::Serial {
            1
        } else {
            hushgrid_protocols::channel::STREAMS
        };
        self.threads.unwrap_or_else(cores).clamp(1, most)
    }

    pub(crate) fn open_processor(&self) -> Result<Processor> {
        self.processor.clone().map_or_else(|| Processor::open(self.device), Ok)
    }
}
