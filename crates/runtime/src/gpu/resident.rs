//! Jobs that stay in GPU memory, to time kernels without copies.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Gpu;
use super::event::Event;
use super::memory::DeviceMemory;
use super::module::Launcher;
use super::stream::Stream;
use crate::layout::Layout;
use crate::memory::AlignedBytes;
use crate::{Batch, Error, Job, Outcome, Result, Table};

/// A whole job in GPU memory.
pub struct Resident {
    stream: Mutex<Stream>,
    memory: DeviceMemory,
    layout: Layout,
    launchers: Vec<Launcher>,
    batches: Vec<Batch>,
    rows: usize,
    output_widths: Vec<usize>,
    secret: bool,
    /// The batches point into these.
    _tables: Vec<Arc<Table>>,
}

// SAFETY: the pointers in the batches are device addresses, which the host never follows.
unsafe impl Send for Resident {}
// SAFETY: as above, and the mutex gives the device memory to one caller at a time.
unsafe impl Sync for Resident {}

impl Resident {
    pub(super) fn new(gpu: &Gpu, job: &Job) -> Result<Self> {
        let launchers = gpu.prepare(job)?;
        if i32::try_from(job.rows()).is_err() || !job.can_number(job.rows()) {
            return Err(Error::InvalidJob("the job has too many rows to stay resident".into()));
        }
        if !job.transfers.is_empty() {
            return Err(Error::InvalidJob("a resident job makes no copies".into()));
        }
        let layout = Layout::new(job, 0..job.rows());
        let mut inputs = AlignedBytes::new(layout.inputs_end, job.secret)?;
        layout.pack_inputs(job, &mut inputs);
        let memory = gpu.store(&inputs, layout.end, job.secret)?;
        Ok(Self {
            stream: Mutex::new(Stream::new(&gpu.context)?),
            batches: layout.batches(job, memory.base()),
            memory,
            layout,
            launchers,
            rows: job.rows(),
            output_widths: job.output_widths().collect(),
            secret: job.secret,
            _tables: job.stages.iter().flat_map(|stage| stage.tables.clone()).collect(),
        })
    }

    /// Zeroes status, outputs and scratch, then runs every stage. Gives the time of the stages.
    pub fn launch(&self) -> Result<Duration> {
        Ok(self.launch_by_stage()?.iter().sum())
    }

    /// The same, with the time of each stage.
    pub fn launch_by_stage(&self) -> Result<Vec<Duration>> {
        let stream = self.stream.lock();
        let events = (0..=self.batches.len()).map(|_| Event::new(&stream));
        let events = events.collect::<Result<Vec<_>>>()?;
        stream.complete(|queue| {
            queue.zero(&self.memory, self.layout.inputs_end..self.layout.zeros_end)?;
            events[0].record()?;
            events[1..].iter().enumerate().try_for_each(|(i, end)| {
                // SAFETY: `self` owns the memory and the tables that the batches describe.
                unsafe { queue.launch(&self.launchers[i..=i], &self.batches[i..=i]) }?;
                end.record()
            })
        })?;
        events.windows(2).map(|pair| pair[1].since(&pair[0])).collect()
    }

    /// The results of the last launch.
    pub fn download(&self) -> Result<Outcome> {
        let Layout { inputs_end, results_end, .. } = self.layout;
        let mut results = AlignedBytes::new(results_end - inputs_end, self.secret)?;
        self.stream.lock().complete(|queue| {
            // SAFETY: `results` is not used again until the stream has completed.
            unsafe { queue.download(&self.memory, inputs_end, &mut results) }
        })?;
        let mut outcome = Outcome::zeroed(self.rows, self.output_widths.iter().copied())?;
        self.layout.unpack_results(&results, &mut outcome.as_chunk());
        Ok(outcome)
    }
}

impl fmt::Debug for Resident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resident").field("rows", &self.rows).finish_non_exhaustive()
    }
}
