//! The four bytes before everything that a channel sends.

use crate::connection::{Connection, Patience};
use crate::tls::invalid;
use std::io;

/// The most bytes of a message in one frame.
pub(crate) const FRAME_BYTES: usize = 128 << 10;

/// On the wire: a kind in the top four bits, a stream in the next four, and a number in the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Header {
    /// A sign of life.
    Alive,
    /// So many bytes of a stream follow.
    Data(usize, usize),
    /// The sender's further frames of this stream go on the stream's own connection.
    Moved(usize),
    /// The sender has taken so much out of a stream's inbox.
    Credit(usize, usize),
    /// The sender has all that it needs.
    Goodbye,
}

impl Header {
    pub fn encode(self) -> [u8; 4] {
        let (kind, stream, number) = match self {
            Self::Alive => (0, 0, 0),
            Self::Data(stream, bytes) => (1, stream, bytes),
            Self::Moved(stream) => (2, stream, 0),
            Self::Credit(stream, bytes) => (3, stream, bytes),
            Self::Goodbye => (4, 0, 0),
        };
        (kind << 28 | (stream as u32) << 24 | number as u32).to_le_bytes()
    }

    /// The next one that is more than a sign of life.
    pub fn read(connection: &dyn Connection, patience: Patience) -> io::Result<Self> {
        loop {
            let mut bytes = [0; 4];
            connection.read(&mut bytes, patience)?;
            let word = u32::from_le_bytes(bytes) as usize;
            return Ok(match (word >> 28, word >> 24 & 15, word & 0xff_ffff) {
                (0, 0, 0) => continue,
                (1, stream, bytes @ 1..=FRAME_BYTES) => Self::Data(stream, bytes),
                (2, stream, 0) => Self::Moved(stream),
                (3, stream, bytes) => Self::Credit(stream, bytes),
                (4, 0, 0) => Self::Goodbye,
                _ => return Err(invalid("it sent a frame of no known kind")),
            });
        }
    }
}
