//! One pass over a table on many threads.
//!
//! A table that allows it is cut into pieces, which any thread reads. A piece is only a guess: it
//! counts if it begins where the last one ended, and has nothing unusual in it. Otherwise the pieces
//! after it are dropped, and the table reads on by itself for a while. So every error comes from
//! that one reader, and the rows do not depend on the number of threads.

use crate::chunk::Chunk;
use crate::reader::{Progress, Reader};
use hushgrid_files::Error;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::ops::Range;
use std::thread;

/// Chunks in hand for each thread, so that a slow one does not hold up the others.
const CHUNKS_A_THREAD: usize = 2;
/// A smaller file has a thread for each this much of it.
const FILE_BYTES_A_THREAD: u64 = 64 << 10;
/// Each failed piece doubles the chunks that are then read in turn, up to this many. As many good
/// pieces in a row make up for it.
const LONGEST_PAUSE: usize = 64;

/// Reads some rows into a chunk that is empty but for stale text. It gives up on anything amiss.
pub(crate) type Piece = Box<dyn FnOnce(&mut Chunk) -> Option<Stretch> + Send>;
pub(crate) type Pieces = Box<dyn Iterator<Item = Piece> + Send>;

/// What a piece covered.
pub(crate) struct Stretch {
    /// In bytes of text, or in rows of Parquet.
    pub range: Range<u64>,
    pub lines: u64,
}

/// Where a pass stood after a chunk.
#[derive(Clone, Debug)]
pub struct Reached {
    /// As [`Reader::progress`].
    pub progress: Progress,
    /// As [`Reader::warnings`].
    pub warnings: Vec<String>,
}

/// Things that finish in any order, and are taken in the order in which they began.
struct InOrder<T> {
    first: usize,
    slots: VecDeque<Option<T>>,
}

impl<T> InOrder<T> {
    fn new() -> Self {
        Self { first: 0, slots: VecDeque::new() }
    }

    fn begin(&mut self) -> usize {
        self.slots.push_back(None);
        self.first + self.slots.len() - 1
    }

    fn finish(&mut self, ticket: usize, value: T) {
        if let Some(place) = ticket.checked_sub(self.first) {
            self.slots[place] = Some(value);
        }
    }

    fn take(&mut self) -> Option<T> {
        let value = self.slots.front_mut()?.take()?;
        self.slots.pop_front();
        self.first += 1;
        Some(value)
    }

    fn abandon(&mut self) {
        self.first += self.slots.len();
        self.slots.clear();
    }
}

struct Pass<'r, T, E, Sink> {
    /// Each is `None` while a thread has it.
    reader: Option<&'r mut Reader>,
    sink: Option<Sink>,
    pieces: Option<Pieces>,
    guesses: InOrder<(Chunk, Option<Stretch>)>,
    /// Chunks that have their place in the table, with their tickets for `results`.
    placed: VecDeque<(usize, Chunk, Reached)>,
    results: InOrder<Result<(T, Reached, usize), E>>,
    spare: Vec<Chunk>,
    /// The size of the chunks that are placed, and whose results are not yet taken.
    bytes_held: usize,
    most_held: (usize, usize),
    /// Chunks to read in turn before cutting again, and that number after the next failure.
    pause: (usize, usize),
    streak: usize,
    is_read: bool,
    outcome: Option<Result<(), E>>,
}

impl<T, E: From<Error>, Sink> Pass<'_, T, E, Sink> {
    fn has_room(&self) -> bool {
        let chunks = self.guesses.slots.len() + self.results.slots.len();
        !self.is_read && chunks < self.most_held.0 && self.bytes_held < self.most_held.1
    }

    fn place(&mut self, chunk: Chunk, reader: &Reader) {
        let reached = Reached { progress: reader.progress(), warnings: reader.warnings() };
        self.bytes_held += chunk.bytes();
        self.placed.push_back((self.results.begin(), chunk, reached));
    }

    fn check_guesses(&mut self) {
        let Some(reader) = self.reader.take() else { return };
        while let Some((mut chunk, stretch)) = self.guesses.take() {
            if !stretch.is_some_and(|stretch| reader.accept(&mut chunk, &stretch)) {
                self.guesses.abandon();
                (self.pieces, self.streak) = (None, 0);
                self.pause = (self.pause.1, LONGEST_PAUSE.min(2 * self.pause.1));
                break;
            }
            self.streak += 1;
            if self.streak == LONGEST_PAUSE {
                self.pause.1 = 1;
            }
            if !chunk.is_empty() {
                self.place(chunk, reader);
            }
        }
        self.reader = Some(reader);
    }

    fn after_reading(&mut self, read: Option<Result<Chunk, Error>>, reader: &Reader) {
        self.is_read = !matches!(read, Some(Ok(_)));
        match read {
            Some(Ok(chunk)) => {
                self.place(chunk, reader);
                self.pause.0 = self.pause.0.saturating_sub(1);
                self.pieces = (self.pause.0 == 0).then(|| reader.pieces()).flatten();
            }
            Some(Err(error)) => {
                let ticket = self.results.begin();
                self.results.finish(ticket, Err(error.into()));
            }
            None => {}
        }
    }
}

/// Lets the others go when a thread leaves, even by a panic.
struct Leaving<'a, 'r, T, E, Sink>(&'a Mutex<Pass<'r, T, E, Sink>>, &'a Condvar);

impl<T, E, Sink> Drop for Leaving<'_, '_, T, E, Sink> {
    fn drop(&mut self) {
        self.0.lock().outcome.get_or_insert(Ok(()));
        self.1.notify_all();
    }
}

impl Reader {
    /// Reads the remaining rows on up to so many `threads`, of which the caller's is one. Each
    /// chunk goes to `map` on any of them, and the results go to `sink` in the table's order.
    ///
    /// It ends at the first error in that order. Chunks are of about the size that was asked for,
    /// and at most four times that. Each thread has up to two in hand.
    pub fn map_chunks<T: Send, E: From<Error> + Send>(
        &mut self,
        threads: usize,
        map: impl Fn(&Chunk) -> Result<T, E> + Sync,
        sink: impl FnMut(T, Reached) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let useful = self.progress().total_bytes.unwrap_or(u64::MAX) / FILE_BYTES_A_THREAD + 1;
        let threads = useful.min(threads.max(1) as u64) as usize;
        let chunks = CHUNKS_A_THREAD * threads;
        let pass = Mutex::new(Pass {
            most_held: (chunks, chunks.saturating_mul(self.chunk_bytes().max(1))),
            reader: Some(self),
            sink: Some(sink),
            pieces: None,
            guesses: InOrder::new(),
            placed: VecDeque::new(),
            results: InOrder::new(),
            spare: Vec::new(),
            bytes_held: 0,
            pause: (0, 1),
            streak: 0,
            is_read: false,
            outcome: None,
        });
        let changed = Condvar::new();
        let work = || work(&pass, &changed, &map);
        thread::scope(|scope| {
            // The others take over the share of a thread that does not start.
            (1..threads)
                .try_for_each(|_| thread::Builder::new().spawn_scoped(scope, work).ok().map(drop));
            work();
        });
        pass.into_inner().outcome.unwrap_or(Ok(()))
    }
}

/// Does whatever is furthest along, which keeps a chunk on the core that read it.
fn work<T, E: From<Error>>(
    shared: &Mutex<Pass<T, E, impl FnMut(T, Reached) -> Result<(), E>>>,
    changed: &Condvar,
    map: &impl Fn(&Chunk) -> Result<T, E>,
) {
    /// A thread that has found work wakes one more, in case there is more.
    fn alone<S, R>(pass: &mut MutexGuard<S>, changed: &Condvar, task: impl FnOnce() -> R) -> R {
        MutexGuard::unlocked(pass, || {
            changed.notify_one();
            task()
        })
    }
    let _leaving = Leaving(shared, changed);
    let pass = &mut shared.lock();
    while pass.outcome.is_none() {
        if pass.sink.is_some()
            && let Some(result) = pass.results.take()
            && let Some(mut sink) = pass.sink.take()
        {
            let give = |(mapped, reached, bytes)| sink(mapped, reached).map(|()| bytes);
            match alone(pass, changed, || result.and_then(give)) {
                Ok(bytes) => (pass.sink, pass.bytes_held) = (Some(sink), pass.bytes_held - bytes),
                Err(error) => pass.outcome = Some(Err(error)),
            }
        } else if let Some((ticket, chunk, reached)) = pass.placed.pop_front() {
            let (mapped, bytes) = (alone(pass, changed, || map(&chunk)), chunk.bytes());
            pass.results.finish(ticket, mapped.map(|mapped| (mapped, reached, bytes)));
            // One that has grown for a huge row is not kept.
            let is_modest = bytes / 4 <= pass.most_held.1 / pass.most_held.0;
            pass.spare.extend(is_modest.then_some(chunk));
        } else if pass.has_room()
            && let Some(pieces) = &mut pass.pieces
        {
            let Some(piece) = pieces.next() else {
                pass.pieces = None;
                continue;
            };
            let (ticket, mut chunk) = (pass.guesses.begin(), pass.spare.pop().unwrap_or_default());
            chunk.forget_rows();
            let stretch = alone(pass, changed, || piece(&mut chunk));
            pass.guesses.finish(ticket, (chunk, stretch));
            pass.check_guesses();
        } else if pass.has_room()
            && pass.guesses.slots.is_empty()
            && let Some(reader) = pass.reader.take()
        {
            let spare = pass.spare.pop().unwrap_or_default();
            let read = alone(pass, changed, || reader.next_in(spare));
            pass.after_reading(read, reader);
            pass.reader = Some(reader);
        } else if pass.is_read && pass.results.slots.is_empty() && pass.sink.is_some() {
            return;
        } else {
            changed.wait(pass);
        }
    }
}
