//! Garbled tables on their way over one stream, in a buffer of bounded size.
//!
//! A large piece is one message. Small ones travel in batches, each after its length.

use hushgrid_channel::Stream;

use crate::clock::timed;
use crate::labels::Label;
use crate::{Clock, Result, violation};

/// Labels in the smallest piece that travels alone.
const LARGE: usize = 1 << 10;
/// The most labels in a batch.
const BATCH: usize = 1 << 13;

pub(crate) struct Tables<'a> {
    stream: Stream<'a>,
    clock: &'a Clock,
    buffer: Vec<Label>,
    /// Where the batch's next piece starts.
    next: usize,
    /// Where a received batch ends.
    end: usize,
}

impl<'a> Tables<'a> {
    pub fn new(stream: Stream<'a>, clock: &'a Clock) -> Self {
        Self { stream, clock, buffer: Vec::new(), next: 0, end: 0 }
    }

    /// Has `garble` fill `count` labels, and sends them by the next [`flush`](Self::flush).
    pub fn send(
        &mut self,
        count: usize,
        garble: impl FnOnce(&mut [Label]) -> Result<()>,
    ) -> Result<()> {
        if count >= LARGE || self.next + count > BATCH {
            self.flush()?;
        }
        garble(self.room(self.next, count))?;
        if count >= LARGE {
            return self.on_link(|this| this.stream.send(&this.buffer[..count]));
        }
        self.next += count;
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        let count = std::mem::take(&mut self.next);
        if count > 0 {
            self.stream.send(&[count as u32])?;
            self.on_link(|this| this.stream.send(&this.buffer[..count]))?;
        }
        Ok(())
    }

    pub fn receive(&mut self, count: usize) -> Result<&mut [Label]> {
        if self.next == self.end && count > 0 {
            let (length, stream) = (
                if count >= LARGE { count } else { self.on_link(|this| this.batch_length())? },
                self.stream,
            );
            self.on_link(|this| stream.receive_into(this.room(0, length)))?;
            (self.next, self.end) = (0, length);
        }
        if self.next + count > self.end {
            return Err(violation("a batch of tables ends inside a piece"));
        }
        self.next += count;
        Ok(&mut self.buffer[self.next - count..self.next])
    }

    fn on_link<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let clock = self.clock;
        if self.stream.index() == 0 { timed(&clock.on_link, || work(self)) } else { work(self) }
    }

    fn batch_length(&self) -> Result<usize> {
        let length = self.stream.receive_one::<u32>()? as usize;
        if length <= BATCH { Ok(length) } else { Err(violation("a batch of tables is too long")) }
    }

    fn room(&mut self, start: usize, count: usize) -> &mut [Label] {
        self.buffer.resize(self.buffer.len().max(start + count), 0);
        &mut self.buffer[start..start + count]
    }
}
