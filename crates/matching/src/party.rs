//! The job: it reads a table, meets the peer, runs a protocol and writes the matching rows.

use crate::protocols::{self, Plan, Run};
use crate::storage::key_set::Marks;
use crate::storage::memory::Memory;
use crate::tables::output;
use crate::tables::table::{self, Table};
use crate::{Answer, Options, Protocol, Summary};
use crate::{Error, Result};
use hushgrid_algebra::{Curve, Engine};
use hushgrid_channel::threads::join;
use hushgrid_channel::{Channel, Link};
use hushgrid_tables::{CsvFormat, Reader};
use std::collections::HashSet;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// How often the peer is checked on during the first pass.
const WATCH_PAUSE: Duration = Duration::from_millis(100);

/// One side of an intersection: a table, and the options for it.
pub struct Party {
    input: Input,
    options: Options,
    curve: Curve,
}

enum Input {
    Open(Box<Table>),
    /// Even its header may be long in coming, so it is opened while the peer is met.
    Pipe(PathBuf),
}

/// A table's keys, for a caller that cuts it into buckets.
#[doc(hidden)]
pub struct Digests {
    /// What stands for each row's key, or zero if it has none.
    pub of_rows: Vec<u128>,
    pub invalid_keys: u64,
    /// A sentence about the first invalid key.
    pub first_invalid: Option<String>,
    pub warnings: Vec<String>,
}

impl Party {
    /// Opens a file, a folder of parts, or standard input for `-`. It must not change until the
    /// rows are written. A pipe is first read, and any fault in it found, while the peer is met.
    pub fn open(path: impl AsRef<Path>, options: Options) -> Result<Self> {
        let (path, is_stdin) = (path.as_ref(), path.as_ref() == Path::new("-"));
        let found = if is_stdin { Path::new("/dev/stdin") } else { path }.metadata().ok();
        if found.as_ref().is_some_and(|found| !found.is_file() && !found.is_dir()) {
            return Self::new(options, |_| Ok(Input::Pipe(path.to_owned())));
        }
        let bytes = found.filter(|file| file.is_file()).map(|file| file.len());
        Self::new(options, |options| {
            Input::of(Reader::open(path, &table::read_options(options, bytes))?, options)
        })
    }

    /// Like [`open`](Self::open), for any stream of bytes, which is read at once. Errors call it
    /// `name`.
    pub fn from_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: Options,
    ) -> Result<Self> {
        Self::new(options, |options| {
            Input::of(
                Reader::from_stream(name, stream, &table::read_options(options, None))?,
                options,
            )
        })
    }

    fn new(options: Options, open: impl FnOnce(&Options) -> Result<Input>) -> Result<Self> {
        if options.keys.is_empty() {
            return Err(Error::Input("name at least one key column".into()));
        }
        if options.memory < Options::LEAST_MEMORY {
            let least = Options::LEAST_MEMORY >> 20;
            return Err(Error::Input(format!("--memory must be at least {least} MiB")));
        }
        options.conventions.check()?;
        Ok(Self { curve: options.checked_curve()?, input: open(&options)?, options })
    }

    /// Reads the keys, and meets no peer.
    #[doc(hidden)]
    pub fn digests(self) -> Result<Digests> {
        let table = self.input.open(&self.options, &AtomicBool::new(false))?;
        let (of_rows, census) = table.expect("nothing stops it").read_digests(&self.options)?;
        let keys = HashSet::<_>::from_iter(of_rows.iter().filter(|&&digest| digest != 0)).len();
        let (invalid_keys, warnings) = (census.invalid, census.doubts(keys as u64));
        Ok(Digests { of_rows, invalid_keys, first_invalid: census.first_invalid, warnings })
    }

    /// Meets the peer and finds the shared keys. The peer is no longer needed when it returns.
    pub fn intersect(self, engine: &Engine, link: Link) -> Result<Intersection> {
        let threads = engine.install(rayon::current_num_threads);
        let memory =
            Arc::new(Memory::new(self.options.memory, &self.options.spill_folder, threads));
        let Self { input, options, curve } = self;
        let ((channel, has_gpu), (table, keys, census)) =
            meet_while_reading(engine, link, &options, &curve, |stop| {
                let Some(mut table) = input.open(&options, stop)? else { return Ok(None) };
                let read = table.read_keys(&options, &memory, stop)?;
                Ok(read.map(|(keys, census)| (table, keys, census)))
            })?;

        let plan = Plan::agree(&channel, &keys, &memory, has_gpu, options.reveal)?;
        let learns = options.reveal.includes(channel.side());
        let marks = Marks::new(census.rows, options.answer == Answer::AlignedRows);
        let protocol = plan.protocol(&options);
        let mut summary = Summary::new(&census, &keys, plan.peer().keys, protocol);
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
        summary.advise(&census, &options);
        Ok(Intersection { summary, table, options, memory, marks })
    }
}

impl Input {
    fn of(reader: Reader, options: &Options) -> Result<Self> {
        Ok(Self::Open(Box::new(Table::new(reader, options)?)))
    }

    /// Gives `None` if `stop` is set first.
    fn open(self, options: &Options, stop: &AtomicBool) -> Result<Option<Table>> {
        let path = match self {
            Self::Open(table) => return Ok(Some(*table)),
            Self::Pipe(path) => path,
        };
        // Nothing can break off a read from a silent pipe, so its thread may be left behind.
        let ((sender, opened), reading) = (mpsc::channel(), table::read_options(options, None));
        let no_thread = |error| Error::System(format!("cannot start a thread: {error}"));
        let open = move || _ = sender.send(Reader::open(path, &reading));
        let opener = std::thread::Builder::new().spawn(open).map_err(no_thread)?;
        while !stop.load(Relaxed) {
            match opened.recv_timeout(WATCH_PAUSE) {
                Ok(reader) => return Table::new(reader?, options).map(Some),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(_) => std::panic::resume_unwind(opener.join().expect_err("it sent nothing")),
            }
        }
        Ok(None)
    }
}

/// A long read must not look like an absent peer, nor a bad file wait for one. Whichever of the two
/// fails first stops the other. It gives the channel, whether to offer a GPU, and what was read.
fn meet_while_reading<T>(
    engine: &Engine,
    link: Link,
    options: &Options,
    curve: &Curve,
    read: impl FnOnce(&AtomicBool) -> Result<Option<T>>,
) -> Result<((Channel, bool), T)> {
    let (job, stop) = (&options.job(curve), &AtomicBool::new(false));
    let may_use_gpu = options.protocol != Protocol::Ot || options.answer == Answer::Count;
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
        let read = read(stop);
        drop(reading);
        let read = read.inspect_err(|_| stop.store(true, Relaxed))?;
        Ok((join(meeting)?, read.expect("only a failed meeting stops the read")))
    })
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

    /// The matching rows' numbers, in the order in which [`write_csv`](Self::write_csv) writes
    /// them. Under [`Answer::AlignedRows`] it reads the table again, and fails if that has changed.
    pub fn row_numbers_as_written(&mut self) -> Result<Vec<u64>> {
        let Some(first_rows) = &self.marks.first_rows else {
            return Ok(self.row_numbers().collect());
        };
        let repeats = Vec::from_iter(self.row_numbers().filter(|&row| !first_rows.get(row)));
        self.table.rewind()?;
        let firsts =
            output::aligned_numbers(&mut self.table, &self.options, &self.memory, first_rows)?;
        Ok([firsts, repeats].concat())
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
