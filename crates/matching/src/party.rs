//! The job: it reads a table, meets the peer, runs a protocol and writes the matching rows.

use crate::protocols::{self, Plan, Run};
use crate::storage::key_set::{KeySet, Marks};
use crate::storage::memory::Memory;
use crate::tables::output;
use crate::tables::table::{self, Census, Table};
use crate::{Answer, Options, Protocol, Summary};
use crate::{Error, Result};
use hushgrid_algebra::{Curve, Engine};
use hushgrid_channel::threads::join;
use hushgrid_channel::{Channel, Link};
use hushgrid_tables::{CsvFormat, Reader};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// How often the peer is checked on during the first pass.
const WATCH_PAUSE: Duration = Duration::from_millis(100);

/// One side of an intersection: a table whose header has been read, and the options for it.
pub struct Party {
    table: Table,
    options: Options,
    curve: Curve,
}

impl Party {
    /// Opens a file, or standard input for `-`. It must not change until the rows are written.
    pub fn open(path: impl AsRef<Path>, options: Options) -> Result<Self> {
        let file = path.as_ref().metadata().ok().filter(|file| file.is_file());
        let reading = table::read_options(&options, file.map(|file| file.len()));
        Self::new(Reader::open(path, &reading)?, options)
    }

    /// Like [`open`](Self::open), for any stream of bytes. Errors call it `name`.
    pub fn from_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: Options,
    ) -> Result<Self> {
        Self::new(Reader::from_stream(name, stream, &table::read_options(&options, None))?, options)
    }

    fn new(reader: Reader, options: Options) -> Result<Self> {
        if options.keys.is_empty() {
            return Err(Error::Input("name at least one key column".into()));
        }
        if options.memory < Options::LEAST_MEMORY {
            let least = Options::LEAST_MEMORY >> 20;
            return Err(Error::Input(format!("--memory must be at least {least} MiB")));
        }
        Ok(Self { table: Table::new(reader, &options)?, curve: options.checked_curve()?, options })
    }

    /// What stands for each row's key, or zero if it has none, for a caller that cuts a table into
    /// buckets. With it come the number of invalid keys, and a sentence about the first.
    #[doc(hidden)]
    pub fn digests(self) -> Result<(Vec<u128>, u64, Option<String>)> {
        let (digests, census) = self.table.read_digests(&self.options)?;
        Ok((digests, census.invalid, census.first_invalid))
    }

    /// Meets the peer and finds the shared keys. The peer is no longer needed when it returns.
    pub fn intersect(mut self, engine: &Engine, link: Link) -> Result<Intersection> {
        let threads = engine.install(rayon::current_num_threads);
        let memory =
            Arc::new(Memory::new(self.options.memory, &self.options.spill_folder, threads));
        let (channel, has_gpu, keys, census) = self.meet_while_reading(engine, link, &memory)?;
        let Self { table, options, curve } = self;

        let plan = Plan::agree(&channel, &keys, &memory, has_gpu, options.reveal)?;
        let learns = options.reveal.includes(channel.side());
        let marks = Marks::new(census.rows, options.answer == Answer::AlignedRows);
        let protocol = plan.protocol(&options);
        let mut summary = Summary::new(census, &keys, plan.peer().keys, protocol);
        let needed = protocols::working_bytes(&plan, protocol);
        if needed > plan.working_bytes() {
            // The peer reaches the same verdict, and should report that and not a lost connection.
            channel.finish()?;
            let (ours, theirs) = (keys.len(), plan.peer().keys);
            return Err(Error::Input(format!(
                "{ours} keys here and {theirs} at the peer need --memory {}M or more on both sides",
                Memory::limit_for(needed).div_ceil(1 << 20)
            )));
        }
        let run = Run {
            engine,
            channel: &channel,
            ots: &hushgrid_ot::SoftSpoken,
            plan: &plan,
            options: &options,
            keys_done: 0.into(),
        };
        let protocol = protocols::intersect(&run, &curve, keys, &memory, &marks)?;
        let (traffic, spilled) = (channel.finish()?, memory.spilled.load(Relaxed));
        summary.conclude(protocol, &options, learns.then_some(&marks), traffic, spilled);
        Ok(Intersection { summary, table, options, memory, marks })
    }

    /// A long read must not look like an absent peer, nor a bad file wait for one. Whichever of
    /// the two fails first stops the other.
    fn meet_while_reading(
        &mut self,
        engine: &Engine,
        link: Link,
        memory: &Arc<Memory>,
    ) -> Result<(Channel, bool, KeySet, Census)> {
        let (job, stop) = (&self.options.job(&self.curve), &AtomicBool::new(false));
        let may_use_gpu =
            self.options.protocol != Protocol::Ot || self.options.answer == Answer::Count;
        let (reading, read_ended) = mpsc::channel::<()>();
        let meet = move || {
            let channel = Channel::open_unless(link, job, stop)?;
            let has_gpu = may_use_gpu && engine.has_gpu();
            while read_ended.recv_timeout(WATCH_PAUSE) == Err(mpsc::RecvTimeoutError::Timeout) {
                channel.check()?;
            }
            Ok::<_, Error>((channel, has_gpu))
        };
        std::thread::scope(|scope| {
            let meeting = scope.spawn(|| meet().inspect_err(|_| stop.store(true, Relaxed)));
            let read = self.table.read_keys(&self.options, memory, stop);
            drop(reading);
            let read = read.inspect_err(|_| stop.store(true, Relaxed))?;
            let (channel, has_gpu) = join(meeting)?;
            let (keys, census) = read.expect("only a failed meeting stops the read");
            Ok((channel, has_gpu, keys, census))
        })
    }
}

/// What one side learned.
pub struct Intersection {
    summary: Summary,
    table: Table,
    options: Options,
    memory: Arc<Memory>,
    marks: Marks,
}

impl Intersection {
    /// Counts and warnings. For [`Answer::Count`], the answer is its `shared_keys`.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The matching rows' numbers, from 0 and ascending. There are none if no rows were learned.
    pub fn row_numbers(&self) -> impl Iterator<Item = u64> {
        (0..self.summary.rows).filter(|&row| self.marks.rows.get(row))
    }

    /// Reads the table again, and writes its header and the matching rows.
    ///
    /// It fails if this side learned no rows, or if the table has changed.
    pub fn write_csv(&mut self, out: &mut (dyn Write + Send)) -> Result<()> {
        let Self { summary, table, options, memory, marks } = self;
        if summary.matching_rows.is_none() {
            return Err(Error::Input("this side does not learn which rows match".into()));
        }
        table.rewind()?;
        let format = CsvFormat { raw: !options.escape_formulas };
        let mut header = Vec::new();
        format.row(&mut header, table.header());
        output::write(out, &header)?;
        let width = table.header().len();
        let writer = output::RowWriter { options, memory, matching: &marks.rows, format, width };
        match &marks.first_rows {
            Some(first_rows) => writer.aligned(table, first_rows, out)?,
            None => writer.in_input_order(table, out)?,
        }
        summary.bytes_spilled = memory.spilled.load(Relaxed);
        Ok(())
    }
}
