//! A channel of several streams.
//!
//! A message has no length of its own: the receiver knows what the protocol sends next, and any
//! other size is an error. Background threads send signs of life on every connection, so the
//! timeout measures silence and never computation. A far longer limit ends a stall.

use crate::frame::FRAME_BYTES;
use crate::shared::Shared;
use crate::threads::{FirstFailure, join, no_thread, start};
use crate::{Error, Result, Side};
use bytemuck::Pod;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

/// The number of streams in a channel.
pub const STREAMS: usize = 16;

/// An open channel. Dropping it without [`finish`](Self::finish) fails the job at the peer.
pub struct Channel {
    shared: Arc<Shared>,
    side: Side,
    monitor: Option<JoinHandle<()>>,
    /// They end when the channel closes.
    helpers: Vec<JoinHandle<()>>,
}

/// Bytes on the wire, with TLS's handshakes and overhead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Bytes written to the sockets.
    pub sent: u64,
    /// Bytes read from them.
    pub received: u64,
}

impl Channel {
    pub(crate) fn start(side: Side, shared: Arc<Shared>) -> Result<Self> {
        let spawn = |task: fn(&Shared)| {
            let shared = Arc::clone(&shared);
            thread::Builder::new().spawn(move || task(&shared)).map_err(no_thread)
        };
        let mut channel =
            Self { shared: Arc::clone(&shared), side, monitor: None, helpers: Vec::new() };
        channel.monitor = Some(spawn(Shared::monitor)?);
        for task in [Shared::pulse, Shared::watchdog] {
            channel.helpers.push(spawn(task)?);
        }
        Ok(channel)
    }

    /// Runs a `task` beside the job. It is unparked, and must return, once the channel is closed.
    /// The job goes on without it if its thread does not start.
    pub(crate) fn help(&mut self, task: impl FnOnce(&Arc<Shared>) + Send + 'static) {
        let shared = Arc::clone(&self.shared);
        self.helpers.extend(thread::Builder::new().spawn(move || task(&shared)).ok());
    }

    /// Which end this is.
    pub fn side(&self) -> Side {
        self.side
    }

    /// The stream that is joined to the peer's of the same `index`.
    ///
    /// # Panics
    /// If `index` is not below [`STREAMS`].
    pub fn stream(&self, index: usize) -> Stream<'_> {
        assert!(index < STREAMS);
        Stream { shared: &self.shared, index }
    }

    /// Runs `lane` on each of the first `count` streams, each in a thread of its own. The first
    /// error closes the channel, so that no lane is left waiting, and is the one returned.
    pub fn on_streams(
        &self,
        count: usize,
        lane: impl Fn(usize, Stream<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        let failure = FirstFailure::new(self);
        let run = |index| failure.guard(|| lane(index, self.stream(index)));
        let outcome = thread::scope(|scope| {
            let lanes = || (0..count).map(|index| start(scope, move || run(index))).collect();
            let threads: Vec<_> = failure.guard(lanes)?;
            threads.into_iter().try_for_each(join)
        });
        outcome.map_err(|echo| failure.cause(echo))
    }

    /// Closes every stream, so that no thread on either side is left waiting. The job fails.
    pub fn abort(&self) {
        self.shared.close();
    }

    /// Fails if the peer is known to have failed. Long computations can ask, to stop early.
    pub fn check(&self) -> Result<()> {
        self.shared.failure.get().map_or(Ok(()), |failure| Err(Error::Peer(failure.clone())))
    }

    /// Says that this side has all it needs, and waits for the peer to say the same.
    pub fn finish(mut self) -> Result<Traffic> {
        self.shared.wait_for_peer(|| {
            self.shared.say_goodbye()?;
            self.monitor.take().map(JoinHandle::join);
            Ok(())
        })?;
        self.check()?;
        let each = self.shared.connections().map(|connection| connection.traffic());
        Ok(each.fold(Traffic::default(), |sum, one| Traffic {
            sent: sum.sent + one.sent,
            received: sum.received + one.received,
        }))
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.shared.close();
        for thread in self.helpers.drain(..).chain(self.monitor.take()) {
            thread.thread().unpark();
            let _ = thread.join();
        }
    }
}

/// One ordered, two-way stream of messages. One thread may send while another receives.
#[derive(Clone, Copy)]
pub struct Stream<'a> {
    shared: &'a Shared,
    index: usize,
}

impl Stream<'_> {
    /// Its number in the channel.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Sends one message of little-endian values. It may block until the peer receives.
    pub fn send<T: Pod>(&self, message: &[T]) -> Result<()> {
        let bytes = bytemuck::cast_slice::<T, u8>(message);
        #[cfg(feature = "testing")]
        let changed = crate::tampering::changed(bytes);
        #[cfg(feature = "testing")]
        let bytes = changed.as_deref().unwrap_or(bytes);
        bytes.chunks(FRAME_BYTES).try_for_each(|frame| {
            self.shared.wait_for_peer(|| self.shared.write_frame(self.index, frame))
        })
    }

    /// Receives the next message, which must hold exactly `count` values.
    pub fn receive<T: Pod>(&self, count: usize) -> Result<Vec<T>> {
        let mut message = vec![T::zeroed(); count];
        self.receive_into(&mut message).map(|()| message)
    }

    /// Receives a message of one value.
    pub fn receive_one<T: Pod>(&self) -> Result<T> {
        Ok(self.receive(1)?[0])
    }

    /// Receives the next message, which must fill `message` exactly.
    pub fn receive_into<T: Pod>(&self, message: &mut [T]) -> Result<()> {
        bytemuck::cast_slice_mut::<T, u8>(message).chunks_mut(FRAME_BYTES).try_for_each(|frame| {
            self.shared.wait_for_peer(|| self.shared.read_frame(self.index, frame))
        })
    }

    /// Sends one message of bits, eight to a byte.
    pub fn send_bits(&self, bits: &[bool]) -> Result<()> {
        let pack = |bits: &[bool]| bits.iter().rfold(0u8, |byte, &bit| byte << 1 | u8::from(bit));
        self.send(&Vec::from_iter(bits.chunks(8).map(pack)))
    }

    /// Receives so many bits from [`send_bits`](Self::send_bits).
    pub fn receive_bits(&self, count: usize) -> Result<impl Iterator<Item = bool> + use<>> {
        let bytes = self.receive::<u8>(count.div_ceil(8))?;
        Ok((0..count).map(move |at| bytes[at / 8] >> (at % 8) & 1 == 1))
    }

    /// Sends a small value and receives the peer's.
    pub fn exchange<T: Pod>(&self, value: T) -> Result<T> {
        self.send(&[value])?;
        self.receive_one()
    }
}
