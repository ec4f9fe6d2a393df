//! How a run is carried out. None of it changes the answer.

use std::sync::Arc;

use hushgrid_algebra::Device;
use hushgrid_garble::{Processor, Schedule};

use crate::Result;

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
}
