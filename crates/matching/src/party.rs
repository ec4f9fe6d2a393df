//! The job: it reads a table, meets the peer, runs a protocol and writes the matching rows.

use crate::protocols::{self, Plan, Run};
use crate::sending::Outgoing;
use crate::storage::key_set::Marks;
use crate::storage::memory::Memory;
use crate::tables::table::{self, Table};
use crate::terms::{Proposal, in_step};
use crate::{Answer, Intersection, Options, Protocol, Reveal, Security, Summary};
use crate::{Error, Result};
use hushgrid_algebra::{Curve, Device, Engine};
use hushgrid_channel::threads::{join, no_thread, start};
use hushgrid_channel::{Channel, Link};
use hushgrid_tables::Reader;
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// How often the peer is checked on during the first pass.
const WATCH_PAUSE: Duration = Duration::from_millis(100);
/// The keys of a smaller file take the CPU less time than a GPU takes to start.
const GPU_FILE_BYTES: u64 = 256 << 10;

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
        options.check()?;
        Ok(Self { curve: options.checked_curve()?, input: open(&options)?, options })
    }

    /// Sends those of the `columns` that the table has, and gives the others.
    #[doc(hidden)]
    pub fn sending_own(mut self, columns: &[String]) -> Result<(Self, Vec<String>)> {
        if columns.is_empty() {
            return Ok((self, Vec::new()));
        }
        let table = self.input.open(&self.options, &AtomicBool::new(false))?;
        let (mut table, mut others) = (table.expect("nothing stops it"), Vec::new());
        for column in columns {
            if table.has(column)? && !self.options.send.contains(column) {
                table.send(column)?;
                self.options.send.push(column.clone());
            } else {
                others.push(column.clone());
            }
        }
        self.options.check()?;
        Ok((Self { input: Input::Open(Box::new(table)), ..self }, others))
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
        let may_use_shares = self.options.answer == Answer::Count || self.options.min_shared > 0;
        let memory = if may_use_shares { Memory::for_shares } else { Memory::of };
        let memory = Arc::new(memory(engine, &self.options));
        let Self { input, options, curve } = self;
        let is_small = matches!(&input, Input::Open(table) if table.file_bytes().is_some_and(|bytes| bytes < GPU_FILE_BYTES));
        let is_ot =
            options.protocol == Protocol::Ot || options.agreed_security() == Security::Malicious;
        let may_use_gpu = (!is_ot || options.answer == Answer::Count)
            && !(is_small && engine.device() == Device::Auto);
        let has_gpu = || may_use_gpu && engine.has_gpu();
        let ((channel, has_gpu), (mut table, keys, census)) =
            meet_while_reading(has_gpu, link, &options, &curve, |stop| {
                let Some(mut table) = input.open(&options, stop)? else { return Ok(None) };
                let read = table.read_keys(&options, &memory, stop)?;
                Ok(read.map(|(keys, census)| (table, keys, census)))
            })?;

        let sent =
            Vec::from_iter(table.sent_columns.iter().map(|&c| table.header()[c].trim().into()));
        let learns = options.reveal.includes(channel.side());
        let marks = Marks::new(census.rows, options.answer == Answer::AlignedRows);
        let (channel, (terms, mut summary, (protocol, mut matches))) =
            in_step(channel, |channel| {
                let proposal =
                    Proposal::send(channel, &options, &memory, keys.len(), sent.len() as u64)?;
                let plan = Plan::agree(channel, &keys, &memory, has_gpu, &options)?;
                let terms = proposal.settle(channel, "keys")?;
                if plan.peer().keys != terms.peer_keys {
                    return Err(hushgrid_channel::violation("it gave two numbers for its keys"));
                }
                let may_send = (options.answer, options.reveal) == (Answer::Rows, Reveal::Both);
                if terms.peer_wish != 0 && !may_send {
                    return Err(hushgrid_channel::violation("it sends columns where none belong"));
                }
                let summary =
                    Summary::new(&census, &keys, terms.peer_keys, plan.protocol(&options));
                let (ots, keys_done) = (&hushgrid_ot::Checked, 0.into());
                let run = Run { engine, channel, ots, plan: &plan, options: &options, keys_done };
                let found = protocols::answer(&run, &terms, &curve, keys, &memory, &marks)?;
                Ok((terms, summary, found))
            })?;
        let mut mark = || matches.take().map_or(Ok(()), |matches| matches.mark(&marks));
        let (channel, incoming) = if sent.is_empty() && terms.peer_wish == 0 {
            (channel, None)
        } else {
            mark()?;
            let outgoing = Outgoing::read(&mut table, &options, &memory, &marks.rows)?;
            in_step(channel, |channel| {
                outgoing.exchange(channel, &terms, &sent, &options).map(Some)
            })?
        };
        let traffic = channel.finish()?;
        mark()?;
        summary.state_security(&options, terms.min_shared);
        let received = incoming.map(|incoming| incoming.join(census.rows)).transpose()?.flatten();
        summary.conclude(protocol, &options, learns.then_some(&marks), traffic, memory.spilled());
        summary.advise(&census, &options);
        Ok(Intersection { summary, table, options, memory, marks, received })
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
    has_gpu: impl FnOnce() -> bool + Send,
    link: Link,
    options: &Options,
    curve: &Curve,
    read: impl FnOnce(&AtomicBool) -> Result<Option<T>>,
) -> Result<((Channel, bool), T)> {
    let (job, stop) = (&options.job(curve), &AtomicBool::new(false));
    let (reading, read_ended) = mpsc::channel::<()>();
    let meet = move || {
        let channel = Channel::open_unless(link, job, stop)?;
        let has_gpu = has_gpu();
        while read_ended.recv_timeout(WATCH_PAUSE) == Err(mpsc::RecvTimeoutError::Timeout) {
            channel.check()?;
        }
        Ok::<_, Error>((channel, has_gpu))
    };
    std::thread::scope(|scope| {
        let meeting = start(scope, || meet().inspect_err(|_| stop.store(true, Relaxed)))?;
        let read = read(stop);
        drop(reading);
        let read = read.inspect_err(|_| stop.store(true, Relaxed))?;
        Ok((join(meeting)?, read.expect("only a failed meeting stops the read")))
    })
}
