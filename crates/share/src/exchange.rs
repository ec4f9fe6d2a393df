//! The opened bits on their way to and from the peer.
//!
//! Both sides send before they receive. A thread of its own therefore sends what a socket might not
//! hold, and this one is free to read.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Scope;
use std::time::{Duration, Instant};

use hushgrid_channel::Stream;
use hushgrid_channel::threads::{FirstFailure, stopped};

use crate::Result;
use crate::machine::Opening;

/// With no more than this unanswered, a message is sent at once: the peer is at most one round
/// behind, and any socket holds two such rounds.
const DIRECT_BYTES: usize = 16 << 10;

pub(crate) struct Exchange<'a> {
    stream: Stream<'a>,
    to_writer: Sender<Vec<u64>>,
    written: Receiver<Vec<u64>>,
    /// Messages that the writer has not given back.
    queued: usize,
    unanswered_bytes: usize,
    spare: Vec<Vec<u64>>,
    incoming: Vec<u8>,
    pub waited: Duration,
}

impl<'a> Exchange<'a> {
    pub fn start(scope: &'a Scope<'a, '_>, stream: Stream<'a>, failure: FirstFailure<'a>) -> Self {
        let ((to_writer, messages), (give_back, written)) =
            (mpsc::channel::<Vec<u64>>(), mpsc::channel());
        failure.start(scope, move || {
            messages
                .iter()
                .try_for_each(|words| stream.send(&words).map(|()| _ = give_back.send(words)))
        });
        let (spare, incoming, waited) = Default::default();
        Self { stream, to_writer, written, queued: 0, unanswered_bytes: 0, spare, incoming, waited }
    }

    pub fn send(&mut self, opening: &Opening) -> Result<()> {
        for words in self.written.try_iter() {
            self.queued -= 1;
            self.spare.push(words);
        }
        let mut words = self.spare.pop().unwrap_or_default();
        opening.ours.read(&mut words)?;
        self.unanswered_bytes += 8 * words.len();
        if self.queued == 0 && self.unanswered_bytes <= DIRECT_BYTES {
            return self.stream.send(&words).map(|()| self.spare.push(words));
        }
        self.queued += 1;
        self.to_writer.send(words).map_err(|_| stopped())
    }

    pub fn receive(&mut self, opening: &mut Opening) -> Result<()> {
        opening.receive(&mut self.incoming, |bytes| {
            let start = Instant::now();
            self.stream.receive_into(bytes)?;
            self.waited += start.elapsed();
            self.unanswered_bytes -= bytes.len();
            Ok(())
        })
    }

    /// Waits until all is sent, so that something else may use the stream.
    pub fn flush(&mut self) -> Result<()> {
        for _ in 0..std::mem::take(&mut self.queued) {
            self.spare.push(self.written.recv().map_err(|_| stopped())?);
        }
        Ok(())
    }
}
